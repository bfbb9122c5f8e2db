/* SPDX-License-Identifier: GPL-2.0-only */
/* The lookup of a service record. */
#ifndef CMA_LINK_IB_SERVICE_H
#define CMA_LINK_IB_SERVICE_H

#include "base/id.h"

struct rdma_ucm_ib_service;

int cma_ib_resolve_service(struct cma_id *id, const struct rdma_ucm_ib_service *service);

#endif /* CMA_LINK_IB_SERVICE_H */
