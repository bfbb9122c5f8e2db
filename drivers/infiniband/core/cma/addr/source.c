// SPDX-License-Identifier: GPL-2.0-only
/*
 * Choosing the port that an id sends from: the first, in registration order, that
 * has the address and that the id may use. The links say who has what.
 */
#include "addr/attach.h"
#include "addr/ip.h"
#include "addr/netdev.h"
#include "addr/source.h"
#include "base/id.h"
#include "base/link.h"
#include "base/port.h"
#include "base/proto.h"
#include "base/restrict.h"
#include "base/sockaddr.h"
#include "diag/explain.h"

/* Whether the id may use @port, and for AF_IB (@by_gid) whether its link has GIDs. */
bool cma_may_source(struct cma_id *id, const struct cma_port *port, bool by_gid)
{
	return (!by_gid || port->link->match_gid) && cma_may_use(id, port);
}

/* Completes a source that @port's link has matched, unless the device is gone; under RCU. */
bool cma_source_take(struct cma_source *source, struct cma_port *port)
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

/*
 * Why a source that was chosen earlier cannot send now: LINK_DOWN, ADDR_REMOVED or NONE.
 * @ip is NULL if the source is no IP address of the netdev @ifindex.
 */
enum rdma_cm_reason cma_source_fault(const struct cma_port *port, struct net *net, int ifindex,
				     const union cma_addr *ip)
{
	if (!port->link->is_up(port, net, ifindex))
		return RDMA_CM_R_LINK_DOWN;
	if (ip && !cma_ip_is_local(net, ifindex, ip))
		return RDMA_CM_R_ADDR_REMOVED;
	return RDMA_CM_R_NONE;
}

/* Whether the port carries the traffic of @ndev, as a VLAN's or a bond's does. */
static bool cma_port_under(const struct cma_port *port, struct net_device *ndev)
{
	struct net_device *own = cma_port_netdev(port);

	return own && (own == ndev || netdev_has_upper_dev_all_rcu(own, ndev));
}

static int cma_explain_restricted(struct cma_id *id, const union cma_addr *ip, int ifindex)
{
	const char *name = cma_restricted_name(id);
	struct cma_port *port;

	cma_for_each_port(port)
		if (cma_test(id, CMA_F_ONE_DEVICE) && port->device->index == id->only_device)
			name = port->device->name;
	return cma_explain(id, RDMA_CM_R_DEVICE_RESTRICTED, -ENODEV, .src = ip, .ifindex = ifindex,
			.other = name);
}

/* The id has no device for @ip on @ifindex, or with no @ip none at all. */
int cma_explain_no_device(struct cma_id *id, const union cma_addr *ip, int ifindex, bool hidden)
{
	if (hidden)
		return cma_explain(id, RDMA_CM_R_DEVICE_HIDDEN, -ENODEV, .src = ip,
				   .ifindex = ifindex);
	return cma_explain(id, RDMA_CM_R_NO_RDMA_DEVICE, -ENODEV, .src = ip, .ifindex = ifindex,
			   .value = !net_eq(cma_id_net(id), &init_net));
}

/* No port has @ip: the id is limited to another, a GID is missing, or there is no device. */
static int cma_explain_no_port(struct cma_id *id, struct net_device *ndev, const union cma_addr *ip)
{
	struct cma_port *port, *under = NULL;
	bool hidden = false;

	cma_for_each_port(port) {
		if (!rdma_dev_access_netns(port->device, cma_id_net(id))) {
			hidden |= cma_port_under(port, ndev) || cma_port_has_ip(port, ndev, ip);
			continue;
		}
		if (!cma_may_use(id, port) && cma_port_has_ip(port, ndev, ip))
			return cma_explain_restricted(id, ip, ndev->ifindex);
		if (!under && port->link->match_gid && cma_port_under(port, ndev))
			under = port;
	}
	if (!under)
		return cma_explain_no_device(id, ip, ndev->ifindex, hidden);
	return cma_explain(id, RDMA_CM_R_NO_GID, -ENODEV, .src = ip, .ifindex = ndev->ifindex,
			   .port = under);
}

static bool cma_match_ip(struct cma_id *id, struct net_device *ndev, const union cma_addr *ip,
			 bool need_uc, struct cma_source *source)
{
	struct cma_port *port;

	cma_for_each_port(port)
		if (cma_may_source(id, port, cma_addr_is_ib(cma_src(id))) &&
		    (!need_uc || port->proto->has_uc) &&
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

	if (id->pub.ps == RDMA_PS_IPOIB && !cma_is_ipoib(source->addr.dev_type))
		return cma_explain(id, RDMA_CM_R_BAD_ADDRESS, -EINVAL, .src = ip,
				   .ifindex = ifindex);

	rcu_read_lock();
	ndev = dev_get_by_index_rcu(cma_id_net(id), ifindex);
	if (!ndev)
		err = cma_explain(id, RDMA_CM_R_NO_RDMA_DEVICE, -ENODEV, .src = ip);
	else if (!(id->pub.qp_type == IB_QPT_UC && cma_match_ip(id, ndev, ip, true, source)) &&
		 !cma_match_ip(id, ndev, ip, false, source))
		err = cma_explain_no_port(id, ndev, ip);
	rcu_read_unlock();
	return err;
}

void cma_source_reset(struct cma_id *id, struct cma_source *source)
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
		if (cma_may_source(id, port, true) &&
		    port->link->match_gid(port, gid, ntohs(addr->sib_pkey), &source->addr) &&
		    cma_source_take(source, port))
			break;
	rcu_read_unlock();
	if (source->port)
		return 0;
	return cma_explain(id, RDMA_CM_R_ADDR_NOT_LOCAL, -ENODEV,
			   .src = (const union cma_addr *)addr);
}

static bool cma_match_fabric(struct cma_id *id, const struct sockaddr_ib *dst,
			     struct cma_source *source)
{
	struct cma_port *port;

	cma_for_each_port(port)
		if (port->link->reach_gid && cma_may_use(id, port) &&
		    port->link->reach_gid(port, (const union ib_gid *)&dst->sib_addr,
					  ntohs(dst->sib_pkey), &source->addr) &&
		    cma_source_take(source, port))
			return true;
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
	found = (!own || cma_is_ipoib(own->type)) && cma_match_fabric(id, dst, source);
	rcu_read_unlock();
	return found;
}
