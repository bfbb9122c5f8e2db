/* SPDX-License-Identifier: GPL-2.0-only */
/* The id's QP. */
#ifndef CMA_QP_H
#define CMA_QP_H

#include "base/id.h"

int cma_qp_advance(struct cma_id *id, enum ib_qp_state last, const struct rdma_conn_param *param);
u8 cma_qp_state(struct cma_id *id);
int cma_qp_error(struct cma_id *id);

#endif /* CMA_QP_H */
