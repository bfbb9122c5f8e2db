/* SPDX-License-Identifier: GPL-2.0-only */
/* Choosing the port that an id sends from. */
#ifndef CMA_ADDR_SOURCE_H
#define CMA_ADDR_SOURCE_H

#include <uapi/rdma/rdma_cm_netlink.h>

#include "base/id.h"
#include "base/port.h"
#include "base/sockaddr.h"

bool cma_may_source(struct cma_id *id, const struct cma_port *port, bool by_gid);
bool cma_source_take(struct cma_source *source, struct cma_port *port);
bool cma_port_has_ip(struct cma_port *port, struct net_device *ndev, const union cma_addr *ip);
enum rdma_cm_reason cma_source_fault(const struct cma_port *port, struct net *net, int ifindex,
				     const union cma_addr *ip);
int cma_explain_no_device(struct cma_id *id, const union cma_addr *ip, int ifindex, bool hidden);
int cma_source_by_ip(struct cma_id *id, const union cma_addr *ip, struct cma_source *source);
void cma_source_reset(struct cma_id *id, struct cma_source *source);
int cma_source_by_gid(struct cma_id *id, const struct sockaddr_ib *addr, struct cma_source *source);
bool cma_source_for_gid(struct cma_id *id, const struct sockaddr_ib *dst,
			struct cma_source *source);

#endif /* CMA_ADDR_SOURCE_H */
