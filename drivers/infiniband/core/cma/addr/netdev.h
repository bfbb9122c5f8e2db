/* SPDX-License-Identifier: GPL-2.0-only */
/* The IP addresses of netdevs. */
#ifndef CMA_ADDR_NETDEV_H
#define CMA_ADDR_NETDEV_H

#include <linux/if_arp.h>

#include "base/sockaddr.h"

static inline bool cma_is_ipoib(unsigned short netdev_type)
{
	return netdev_type == ARPHRD_INFINIBAND;
}

bool cma_netdev_has_addr(struct net_device *ndev, const union cma_addr *ip);
bool cma_addr_is_tentative(struct net *net, const union cma_addr *ip);
struct net_device *cma_netdev_with_addr(struct net *net, const union cma_addr *ip);
bool cma_netdev_addr(struct net_device *ndev, sa_family_t family, union cma_addr *ip);

#endif /* CMA_ADDR_NETDEV_H */
