/* SPDX-License-Identifier: GPL-2.0-only */
/* Asking the IP stack for routes and next hops. */
#ifndef CMA_ADDR_IP_H
#define CMA_ADDR_IP_H

#include <net/neighbour.h>

#include "base/id.h"
#include "base/sockaddr.h"

struct cma_ip_route {
	union cma_addr src;		/* may be zero; the lookup fills it in */
	union cma_addr dst;
	int oif;
	struct rdma_dev_addr link;	/* @net is an input */
	struct in6_addr next_hop;	/* set with -ENODATA */
};

bool cma_id_local_ip(struct cma_id *id, union cma_addr *ip);
bool cma_ip_is_local(struct net *net, int ifindex, const union cma_addr *ip);
int cma_ip_lookup(struct cma_ip_route *route);
struct neighbour *cma_ip_next_hop(struct net *net, const union cma_addr *src,
				  const union cma_addr *dst, int oif);
int cma_ip_out_netdev(struct net *net, const union cma_addr *src, const union cma_addr *dst,
		      int oif);

#endif /* CMA_ADDR_IP_H */
