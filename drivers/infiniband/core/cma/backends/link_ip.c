// SPDX-License-Identifier: GPL-2.0-only
/* Links whose driver routes for itself, as under the IW CM: a netdev, and no path. */
#include "backends.h"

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

static bool cma_ip_match_ip(struct cma_port *port, struct net_device *ndev,
			    const union cma_addr *ip, struct rdma_dev_addr *addr)
{
	struct net_device *own = cma_port_netdev(port);
	const struct ib_gid_attr *attr;

	/* A VLAN and its parent stand in for each other, unless each has a port. */
	if (own && own != ndev &&
	    !((cma_vlan_of(ndev, own) || cma_vlan_of(own, ndev)) && !cma_ip_has_own_port(ndev)))
		return false;

	attr = rdma_get_gid_attr(port->device, port->num, 0);
	if (IS_ERR(attr))
		attr = NULL;
	if (own || cma_ip_gid_is_mac(attr, ndev)) {
		addr->sgid_attr = attr;
		return true;
	}
	if (attr)
		rdma_put_gid_attr(attr);
	return false;
}

static int cma_ip_resolve_route(struct cma_id *id, unsigned long timeout_ms)
{
	return 0;
}

/* The GIDs as they lie in the link addresses. */
void cma_link_addr_gids(struct cma_id *id, union ib_gid *sgid, union ib_gid *dgid)
{
	rdma_addr_get_sgid(cma_link_addr(id), sgid);
	rdma_addr_get_dgid(cma_link_addr(id), dgid);
}

static u16 cma_ip_pkey(struct cma_id *id)
{
	return 0;
}

const struct cma_link_ops cma_ip_link = {
	.name = "ip",
	.needs_netdev = true,
	.match_ip = cma_ip_match_ip,
	.resolve_route = cma_ip_resolve_route,
	.read_gids = cma_link_addr_gids,
	.pkey = cma_ip_pkey,
};
