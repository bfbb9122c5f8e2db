// SPDX-License-Identifier: GPL-2.0-only
/* Choosing a netdev where the address alone does not settle it. */
#include "addr/ip.h"
#include "addr/netdev.h"
#include "addr/source.h"
#include "addr/steer.h"
#include "base/id.h"
#include "base/link.h"
#include "base/port.h"
#include "base/sockaddr.h"

/* The link for a link-local GID that came without one: its own, else the first. */
int cma_source_scope(struct cma_id *id, const union cma_addr *dst)
{
	struct net_device *ndev;
	struct cma_port *port;
	int ifindex = 0;

	rcu_read_lock();
	ndev = cma_netdev_with_addr(cma_id_net(id), dst);
	if (ndev)
		ifindex = ndev->ifindex;
	cma_for_each_port(port) {
		ndev = cma_port_netdev(port);
		if (!ifindex && ndev && !port->link->reach_gid && cma_may_source(id, port, true) &&
		    netif_running(ndev) && net_eq(dev_net(ndev), cma_id_net(id)))
			ifindex = ndev->ifindex;
	}
	rcu_read_unlock();
	return ifindex;
}

static bool cma_netdev_eligible(struct cma_id *id, struct net_device *ndev, sa_family_t family)
{
	struct cma_port *port;
	union cma_addr ip;

	if (!ndev || !netif_running(ndev) || !cma_netdev_addr(ndev, family, &ip))
		return false;
	cma_for_each_port(port)
		if (cma_may_source(id, port, false) && cma_port_has_ip(port, ndev, &ip))
			return true;
	return false;
}

/* The netdev with @ip; of several, as in two VRFs, one that the id may use. Under RCU. */
struct net_device *cma_source_netdev(struct cma_id *id, const union cma_addr *ip)
{
	struct net_device *ndev;

	if (cma_test(id, CMA_F_ONE_DEVICE) && !cma_addr_needs_scope(ip))
		for_each_netdev_rcu(cma_id_net(id), ndev)
			if (cma_netdev_has_addr(ndev, ip) &&
			    cma_netdev_eligible(id, ndev, ip->sa.sa_family))
				return ndev;
	return cma_netdev_with_addr(cma_id_net(id), ip);
}

/*
 * For an id that is limited to one device: the interface to look the route up on.
 * 0 leaves it to the routing table, which either agrees or has nothing better.
 */
int cma_source_steer(struct cma_id *id, const union cma_addr *dst)
{
	union cma_addr any = { .sa.sa_family = dst->sa.sa_family };
	struct net *net = cma_id_net(id);
	struct net_device *ndev;
	int oif = 0;

	rcu_read_lock();
	ndev = dev_get_by_index_rcu(net, cma_ip_out_netdev(net, &any, dst, 0));
	if (!cma_netdev_eligible(id, ndev, any.sa.sa_family)) {
		for_each_netdev_rcu(net, ndev) {
			if (cma_ip_out_netdev(net, &any, dst, ndev->ifindex) == ndev->ifindex &&
			    cma_netdev_eligible(id, ndev, any.sa.sa_family)) {
				oif = ndev->ifindex;
				break;
			}
		}
	}
	rcu_read_unlock();
	return oif;
}
