/* SPDX-License-Identifier: GPL-2.0-only */
/* What both ends do before they speak. */
#ifndef CMA_OFFER_H
#define CMA_OFFER_H

#include "base/id.h"
#include "base/proto.h"

int cma_check_data(struct cma_id *id, size_t len, size_t room);
int cma_offer_prepare(struct cma_id *id, const struct rdma_conn_param *param);
void cma_offer_fill(struct cma_offer *offer, struct cma_id *id, const struct rdma_conn_param *param,
		    const struct rdma_ucm_ece *ece);

#endif /* CMA_OFFER_H */
