/* SPDX-License-Identifier: GPL-2.0-only */
/* Choosing a netdev where the address alone does not settle it. */
#ifndef CMA_ADDR_STEER_H
#define CMA_ADDR_STEER_H

#include "base/id.h"
#include "base/sockaddr.h"

int cma_source_scope(struct cma_id *id, const union cma_addr *dst);
struct net_device *cma_source_netdev(struct cma_id *id, const union cma_addr *ip);
int cma_source_steer(struct cma_id *id, const union cma_addr *dst);

#endif /* CMA_ADDR_STEER_H */
