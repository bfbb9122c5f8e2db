// SPDX-License-Identifier: GPL-2.0-only
/* Links whose driver routes for itself, as under the IW CM: a netdev, and no path. */
#include <rdma/ib_cache.h>

#include "base/id.h"
#include "base/link.h"
#include "base/port.h"
#include "base/sockaddr.h"
#include "link/common.h"
#include "link/ip.h"

static bool cma_vlan_of(const struct net_device *vlan, const struct net_device *real)
{
	return is_vlan_dev(vlan) && vlan_dev_real_dev(vlan) == real;
}

static bool cma_ip_has_own_port(const struct net_device *ndev)
{
	struct cma_port *port;

	cma_for_each_port(port)
		if (port->link == &cma_ip_link && cma_port_netdev(port) == ndev)
			return true;
	return false;
}

/* A driver that names no netdev puts its MAC address in GID 0. */
static bool cma_ip_gid_is_mac(const struct ib_gid_attr *attr, const struct net_device *ndev)
{
	union ib_gid mac = {};

	memcpy(mac.raw, ndev->dev_addr, min_t(size_t, ndev->addr_len, sizeof(mac)));
	return attr && !memcmp(&attr->gid, &mac, sizeof(mac));
}

/* Whether @ndev, which is not the port's own, goes out through that one. */
static bool cma_ip_stands_in(struct net_device *own, struct net_device *ndev,
			     const struct ib_gid_attr *attr)
{
	if (cma_ip_has_own_port(ndev))
		return false;
	if (cma_vlan_of(ndev, own) || cma_vlan_of(own, ndev))
		return true;
	/* Where GIDs name no netdev, as on 6.1, so does a bond or bridge with the port's MAC. */
	return cma_ip_gid_is_mac(attr, ndev) && !rcu_access_pointer(attr->ndev) &&
	       net_eq(dev_net(own), dev_net(ndev));
}

static bool cma_ip_match_ip(struct cma_port *port, struct net_device *ndev,
			    const union cma_addr *ip, struct rdma_dev_addr *addr)
{
	const struct ib_gid_attr *attr = rdma_get_gid_attr(port->device, port->num, 0);
	struct net_device *own = cma_port_netdev(port);

	addr->sgid_attr = IS_ERR(attr) ? NULL : attr;
	if (own ? own == ndev || cma_ip_stands_in(own, ndev, addr->sgid_attr) :
		  cma_ip_gid_is_mac(addr->sgid_attr, ndev))
		return true;
	cma_drop_gid(addr);
	return false;
}

static int cma_ip_resolve_route(struct cma_id *id, unsigned long timeout_ms)
{
	return 0;
}

static u16 cma_ip_pkey(struct cma_id *id)
{
	return 0;
}

const struct cma_link_ops cma_ip_link = {
	.name = "ip",
	.needs_netdev = true,
	.match_ip = cma_ip_match_ip,
	.match_self = cma_link_match_any_netdev,
	.is_up = cma_link_netdev_is_up,
	.resolve_route = cma_ip_resolve_route,
	.read_gids = cma_link_addr_gids,
	.pkey = cma_ip_pkey,
};
