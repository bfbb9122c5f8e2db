// SPDX-License-Identifier: GPL-2.0-only
/* What more than one link does alike. */
#include "addr/netdev.h"
#include "base/id.h"
#include "base/link.h"
#include "base/port.h"
#include "base/sockaddr.h"
#include "link/common.h"

/* The GIDs as they lie in the link addresses. */
void cma_link_addr_gids(struct cma_id *id, union ib_gid *sgid, union ib_gid *dgid)
{
	rdma_addr_get_sgid(cma_link_addr(id), sgid);
	rdma_addr_get_dgid(cma_link_addr(id), dgid);
}

/* The match_self of a link whose addresses are those of netdevs. */
bool cma_link_match_any_netdev(struct cma_port *port, sa_family_t family, bool active,
			       struct rdma_dev_addr *addr)
{
	struct net_device *ndev;
	union cma_addr ip;

	for_each_netdev_rcu(addr->net, ndev) {
		if (netif_running(ndev) && cma_netdev_addr(ndev, family, &ip) &&
		    port->link->match_ip(port, ndev, &ip, addr)) {
			rdma_copy_src_l2_addr(addr, ndev);
			return true;
		}
	}
	return false;
}

/* The is_up of such a link. */
bool cma_link_netdev_is_up(const struct cma_port *port, struct net *net, int ifindex)
{
	struct net_device *ndev;
	bool up;

	rcu_read_lock();
	ndev = dev_get_by_index_rcu(net, ifindex);
	up = ndev && netif_running(ndev) && netif_carrier_ok(ndev) && netif_oper_up(ndev);
	rcu_read_unlock();
	return up;
}
