/* SPDX-License-Identifier: GPL-2.0-only */
/* The active side's request. */
#ifndef CMA_CONNECT_H
#define CMA_CONNECT_H

#include "base/id.h"

int cma_connect(struct cma_id *id, const struct rdma_conn_param *param,
		const struct rdma_ucm_ece *ece);

#endif /* CMA_CONNECT_H */
