// SPDX-License-Identifier: GPL-2.0-only
/*
 * Choosing the port that an id sends from: the first, in registration order, that
 * has the address and that the id may use. The link backends say who has what.
 */
#include <rdma/ib_cache.h>

#include "core.h"

/* The limits that the client has set. */
bool cma_may_use(const struct cma_id *id, const struct cma_port *port)
{
	if (!cma_port_has_node_type(port, id->only_node_type))
		return false;
	return !cma_test(id, CMA_F_ONE_DEVICE) ||
	       (port->device->index == id->only_device &&
		(!id->only_port || port->num == id->only_port));
}

static bool cma_eligible(struct cma_id *id, const struct cma_port *port, bool by_gid)
{
	return cma_may_use(id, port) && (!by_gid || port->link->match_gid) &&
	       rdma_dev_access_netns(port->device, cma_id_net(id));
}

static void cma_drop_gid(struct rdma_dev_addr *addr)
{
	if (addr->sgid_attr)
		rdma_put_gid_attr(addr->sgid_attr);
	addr->sgid_attr = NULL;
}

void cma_source_put(struct cma_source *source)
{
	cma_drop_gid(&source->addr);
	cma_device_put(source->port->owner);
}

/* A link has matched; under RCU. */
static bool cma_source_take(struct cma_source *source, struct cma_port *port)
{
	if (!cma_device_tryget(port->owner)) {
		cma_drop_gid(&source->addr);
		return false;
	}
	source->port = port;
	return true;
}

bool cma_port_has_ip(struct cma_port *port, struct net_device *ndev, const union cma_addr *ip)
{
	struct rdma_dev_addr addr = {};
	bool found = port->link->match_ip(port, ndev, ip, &addr);

	cma_drop_gid(&addr);
	return found;
}

/* Whether the port carries the traffic of @ndev, as a VLAN's or a bond's does. */
static bool cma_port_under(const struct cma_port *port, struct net_device *ndev)
{
	struct net_device *own = cma_port_netdev(port);

	return own && (own == ndev || netdev_has_upper_dev_all_rcu(own, ndev));
}

static int cma_fail_restricted(struct cma_id *id, const union cma_addr *ip, int ifindex)
{
	const char *name = NULL;
	struct cma_port *port;

	cma_for_each_port(port)
		if (cma_test(id, CMA_F_ONE_DEVICE) && port->device->index == id->only_device)
			name = port->device->name;
	return cma_fail(id, RDMA_CM_R_DEVICE_RESTRICTED, -ENODEV, .src = ip, .ifindex = ifindex,
			.other = name);
}

/* No port would do. Say which of three quite different things is wrong. */
static int cma_fail_no_port(struct cma_id *id, struct net_device *ndev, const union cma_addr *ip)
{
	struct cma_port *port, *under = NULL;

	cma_for_each_port(port) {
		if (!rdma_dev_access_netns(port->device, cma_id_net(id)))
			continue;
		if (!cma_may_use(id, port) && cma_port_has_ip(port, ndev, ip))
			return cma_fail_restricted(id, ip, ndev->ifindex);
		if (!under && port->link->match_gid && cma_port_under(port, ndev))
			under = port;
	}
	return cma_fail(id, under ? RDMA_CM_R_NO_GID : RDMA_CM_R_NO_RDMA_DEVICE, -ENODEV,
			.src = ip, .ifindex = ndev->ifindex, .port = under);
}

static bool cma_match_ip(struct cma_id *id, struct net_device *ndev, const union cma_addr *ip,
			 bool need_uc, struct cma_source *source)
{
	struct cma_port *port;

	cma_for_each_port(port)
		if (cma_eligible(id, port, cma_addr_is_ib(cma_src(id))) &&
		    (!need_uc || port->conn->has_uc) &&
		    port->link->match_ip(port, ndev, ip, &source->addr) &&
		    cma_source_take(source, port))
			return true;
	return false;
}

/* The port for @ip, on the netdev that source->addr already describes. */
int cma_source_by_ip(struct cma_id *id, const union cma_addr *ip, struct cma_source *source)
{
	int ifindex = source->addr.bound_dev_if;
	struct net_device *ndev;
	int err = 0;

	if (id->pub.ps == RDMA_PS_IPOIB && source->addr.dev_type != ARPHRD_INFINIBAND)
		return cma_fail(id, RDMA_CM_R_BAD_ADDRESS, -EINVAL, .src = ip, .ifindex = ifindex);

	rcu_read_lock();
	ndev = dev_get_by_index_rcu(cma_id_net(id), ifindex);
	if (!ndev)
		err = cma_fail(id, RDMA_CM_R_NO_RDMA_DEVICE, -ENODEV, .src = ip);
	else if (!(id->pub.qp_type == IB_QPT_UC && cma_match_ip(id, ndev, ip, true, source)) &&
		 !cma_match_ip(id, ndev, ip, false, source))
		err = cma_fail_no_port(id, ndev, ip);
	rcu_read_unlock();
	return err;
}

static void cma_source_reset(struct cma_id *id, struct cma_source *source)
{
	*source = (struct cma_source){ .addr.net = cma_id_net(id) };
}

/* The port that has this GID of ours. */
int cma_source_by_gid(struct cma_id *id, const struct sockaddr_ib *addr, struct cma_source *source)
{
	const union ib_gid *gid = (const union ib_gid *)&addr->sib_addr;
	struct cma_port *port;

	cma_source_reset(id, source);
	source->addr.bound_dev_if = addr->sib_scope_id;
	rcu_read_lock();
	cma_for_each_port(port)
		if (cma_eligible(id, port, true) &&
		    port->link->match_gid(port, gid, ntohs(addr->sib_pkey), &source->addr) &&
		    cma_source_take(source, port))
			break;
	rcu_read_unlock();
	if (source->port)
		return 0;
	return cma_fail(id, RDMA_CM_R_ADDR_NOT_LOCAL, -ENODEV, .src = (const union cma_addr *)addr);
}

static bool cma_port_has_lid(const struct cma_port *port, u32 lid)
{
	struct ib_port_attr attr;

	return !ib_query_port(port->device, port->num, &attr) && !((lid ^ attr.lid) >> attr.lmc);
}

/* Whether @path leads to a port of ours. Where it has a LID, that decides delivery. */
bool cma_path_ends_here(struct net *net, const struct sa_path_rec *path)
{
	u32 lid = be32_to_cpu(sa_path_get_dlid((struct sa_path_rec *)path));
	struct cma_source source = { .addr.net = net };
	struct cma_port *port;
	bool here;

	rcu_read_lock();
	cma_for_each_port(port)
		if (port->link->match_gid &&
		    port->link->match_gid(port, &path->dgid, ntohs(path->pkey), &source.addr) &&
		    cma_source_take(&source, port))
			break;
	rcu_read_unlock();
	if (!source.port)
		return false;
	here = !lid || cma_port_has_lid(source.port, lid);
	cma_source_put(&source);
	return here;
}

/* A GID of the port's on the subnet of @dst. */
static bool cma_port_gid_near(const struct cma_port *port, const union ib_gid *dst,
			      union ib_gid *gid)
{
	u32 i, count = port->device->port_data[port->num].immutable.gid_tbl_len;

	for (i = 0; i < count; i++)
		if (!rdma_query_gid(port->device, port->num, i, gid) &&
		    gid->global.subnet_prefix == dst->global.subnet_prefix)
			return true;
	return false;
}

static bool cma_match_fabric(struct cma_id *id, const struct sockaddr_ib *dst,
			     struct cma_source *source)
{
	const union ib_gid *dgid = (const union ib_gid *)&dst->sib_addr;
	u16 index, pkey = ntohs(dst->sib_pkey);
	struct cma_port *port;
	union ib_gid gid;

	cma_for_each_port(port) {
		if (port->link->needs_netdev || !cma_eligible(id, port, true) ||
		    ib_find_cached_pkey(port->device, port->num, pkey, &index))
			continue;
		if (!port->link->match_gid(port, dgid, pkey, &source->addr) &&
		    !(cma_port_is_active(port) && cma_port_gid_near(port, dgid, &gid) &&
		      port->link->match_gid(port, &gid, pkey, &source->addr)))
			continue;
		if (cma_source_take(source, port))
			return true;
	}
	return false;
}

/*
 * A port that reaches the GID @dst with no IP routing: the first that has it, or is
 * active on its subnet. False leaves it to the IP stack.
 */
bool cma_source_for_gid(struct cma_id *id, const struct sockaddr_ib *dst,
			struct cma_source *source)
{
	struct net_device *own;
	union cma_addr ip;
	bool found;

	cma_source_reset(id, source);
	cma_addr_to_ip((const union cma_addr *)dst, &ip);
	rcu_read_lock();
	/* An IPoIB link-local address can equal a GID, but it does not say the P_Key. */
	own = cma_netdev_with_addr(cma_id_net(id), &ip);
	found = (!own || own->type == ARPHRD_INFINIBAND) && cma_match_fabric(id, dst, source);
	rcu_read_unlock();
	return found;
}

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
		if (!ifindex && ndev && port->link->needs_netdev && cma_eligible(id, port, true) &&
		    netif_running(ndev) && net_eq(dev_net(ndev), cma_id_net(id)))
			ifindex = ndev->ifindex;
	}
	rcu_read_unlock();
	return ifindex;
}

static bool cma_match_first_gid(struct cma_port *port, struct cma_source *source)
{
	union ib_gid gid;
	u16 pkey;

	return !rdma_query_gid(port->device, port->num, 0, &gid) &&
	       !ib_get_cached_pkey(port->device, port->num, 0, &pkey) &&
	       port->link->match_gid(port, &gid, pkey, &source->addr);
}

static bool cma_match_any_netdev(struct cma_port *port, sa_family_t family,
				 struct cma_source *source)
{
	struct net_device *ndev;
	union cma_addr ip;

	for_each_netdev_rcu(source->addr.net, ndev) {
		if (netif_running(ndev) && cma_netdev_addr(ndev, family, &ip) &&
		    port->link->match_ip(port, ndev, &ip, &source->addr)) {
			rdma_copy_src_l2_addr(&source->addr, ndev);
			return true;
		}
	}
	return false;
}

static bool cma_match_loopback(struct cma_id *id, sa_family_t family, bool active,
			       struct cma_source *source)
{
	struct cma_port *port;

	cma_for_each_port(port) {
		if (!cma_eligible(id, port, cma_addr_is_ib(cma_src(id))) ||
		    (active && !cma_conn_suits(port->conn, id)))
			continue;
		if (port->link->needs_netdev ? !cma_match_any_netdev(port, family, source) :
		    (active && !cma_port_is_active(port)) || !cma_match_first_gid(port, source))
			continue;
		if (cma_source_take(source, port))
			return true;
	}
	return false;
}

/* Any port that can talk to itself, at best with an address of the id's family. */
int cma_source_for_loopback(struct cma_id *id, sa_family_t family, struct cma_source *source)
{
	sa_family_t first = family == AF_INET6 ? AF_INET6 : AF_INET;
	sa_family_t second = first == AF_INET ? AF_INET6 : AF_INET;
	bool found;

	cma_source_reset(id, source);
	rcu_read_lock();
	found = cma_match_loopback(id, first, true, source) ||
		cma_match_loopback(id, second, true, source) ||
		cma_match_loopback(id, first, false, source);
	rcu_read_unlock();
	return found ? 0 : cma_fail(id, RDMA_CM_R_NO_RDMA_DEVICE, -ENODEV);
}

static bool cma_netdev_eligible(struct cma_id *id, struct net_device *ndev, sa_family_t family)
{
	struct cma_port *port;
	union cma_addr ip;

	if (!ndev || !netif_running(ndev) || !cma_netdev_addr(ndev, family, &ip))
		return false;
	cma_for_each_port(port)
		if (cma_eligible(id, port, false) && cma_port_has_ip(port, ndev, &ip))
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
	ndev = dev_get_by_index_rcu(net, cma_route_netdev(net, &any, dst, 0));
	if (!cma_netdev_eligible(id, ndev, any.sa.sa_family)) {
		for_each_netdev_rcu(net, ndev) {
			if (cma_route_netdev(net, &any, dst, ndev->ifindex) == ndev->ifindex &&
			    cma_netdev_eligible(id, ndev, any.sa.sa_family)) {
				oif = ndev->ifindex;
				break;
			}
		}
	}
	rcu_read_unlock();
	return oif;
}
