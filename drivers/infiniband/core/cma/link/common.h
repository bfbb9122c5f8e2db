/* SPDX-License-Identifier: GPL-2.0-only */
/* What more than one link does alike. */
#ifndef CMA_LINK_COMMON_H
#define CMA_LINK_COMMON_H

#include "base/id.h"
#include "base/port.h"

void cma_link_addr_gids(struct cma_id *id, union ib_gid *sgid, union ib_gid *dgid);
bool cma_link_match_any_netdev(struct cma_port *port, sa_family_t family, bool active,
			       struct rdma_dev_addr *addr);
bool cma_link_netdev_is_up(const struct cma_port *port, struct net *net, int ifindex);

#endif /* CMA_LINK_COMMON_H */
