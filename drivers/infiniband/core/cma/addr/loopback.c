// SPDX-License-Identifier: GPL-2.0-only
/*
 * Connections to this host by the loopback or the zero address. No device has such an
 * address, so they borrow a port that can talk to itself.
 */
#include "addr/attach.h"
#include "addr/loopback.h"
#include "addr/netdev.h"
#include "addr/portspace.h"
#include "addr/source.h"
#include "base/id.h"
#include "base/link.h"
#include "base/port.h"
#include "base/proto.h"
#include "base/sockaddr.h"

static bool cma_match_loopback(struct cma_id *id, sa_family_t family, bool active,
			       struct cma_source *source)
{
	struct cma_port *port;

	cma_for_each_port(port)
		if (cma_may_source(id, port, cma_addr_is_ib(cma_src(id))) &&
		    (!active || cma_proto_suits(port->proto, id->pub.qp_type)) &&
		    port->link->match_self(port, family, active, &source->addr) &&
		    cma_source_take(source, port))
			return true;
	return false;
}

/* Any port that can talk to itself, at best with an address of the id's family. */
static int cma_source_for_loopback(struct cma_id *id, sa_family_t family, struct cma_source *source)
{
	sa_family_t first = family == AF_INET6 ? AF_INET6 : AF_INET;
	sa_family_t second = first == AF_INET ? AF_INET6 : AF_INET;
	bool found, hidden = false, seen = false;
	struct cma_port *port;

	cma_source_reset(id, source);
	rcu_read_lock();
	found = cma_match_loopback(id, first, true, source) ||
		cma_match_loopback(id, second, true, source) ||
		cma_match_loopback(id, first, false, source);
	if (!found) {
		cma_for_each_port(port) {
			if (rdma_dev_access_netns(port->device, cma_id_net(id)))
				seen = true;
			else
				hidden = true;
		}
	}
	rcu_read_unlock();
	return found ? 0 : cma_explain_no_device(id, NULL, 0, hidden && !seen);
}

/* Address resolution for such a destination. It has its answer at once. */
int cma_loopback_resolve(struct cma_id *id)
{
	struct rdma_dev_addr *link = cma_link_addr(id);
	union cma_addr ip, src = *cma_src(id);
	struct cma_source source;
	int err;

	if (!id->port) {
		cma_addr_to_ip(cma_dst(id), &ip);
		err = cma_source_for_loopback(id, ip.sa.sa_family, &source);
		if (!err)
			err = cma_attach(id, &source);
		if (err)
			return err;
		if (cma_addr_is_mapped(cma_dst(id)))
			ipv6_addr_set_v4mapped(htonl(INADDR_LOOPBACK), &src.in6.sin6_addr);
		else
			cma_addr_set_loopback(&src);
		cma_ps_set_addr(id, cma_src(id), &src);
	}
	memcpy(link->dst_dev_addr, link->src_dev_addr, MAX_ADDR_LEN);
	link->hoplimit = IPV6_DEFAULT_HOPLIMIT;
	set_bit(CMA_F_LOOPBACK, &id->flags);
	return 0;
}

static bool cma_listens_everywhere(struct cma_id *id, const void *unused)
{
	return cma_state(id) == CMA_ID_LISTEN && cma_addr_is_zero(cma_src(id));
}

/*
 * An IW CM driver's wildcard listen hears its own netdev only, and never the loopback
 * interface. To reach one, this replaces both addresses by one of that netdev.
 */
void cma_loopback_redirect(const struct cma_ends *ends, union cma_addr *local,
			   union cma_addr *remote)
{
	u16 from = cma_addr_ps_port(local), to = cma_addr_ps_port(remote);
	struct cma_id *listener =
		cma_ps_find(ends->net, ends->ps, to, cma_listens_everywhere, NULL);
	struct net_device *ndev;
	union cma_addr own;

	if (!listener)
		return;
	cma_id_put(listener);

	rcu_read_lock();
	ndev = dev_get_by_index_rcu(ends->net, ends->ifindex);
	if (ndev && cma_netdev_addr(ndev, remote->sa.sa_family, &own)) {
		*local = own;
		*remote = own;
		cma_addr_set_ps_port(local, from);
		cma_addr_set_ps_port(remote, to);
	}
	rcu_read_unlock();
}

static bool cma_dials(struct cma_id *id, const struct cma_ends *request)
{
	return cma_test(id, CMA_F_DIALING) &&
	       cma_addr_ps_port(cma_dst(id)) == cma_addr_ps_port(request->src);
}

static bool cma_dials_loopback(struct cma_id *id, const void *request)
{
	return cma_test(id, CMA_F_LOOPBACK) && cma_dials(id, request);
}

static bool cma_dials_exactly(struct cma_id *id, const void *arg)
{
	const struct cma_ends *request = arg;

	return cma_dials(id, request) && cma_addr_equal(cma_dst(id), request->src) &&
	       cma_addr_equal(cma_src(id), request->dst);
}

/* Undoes cma_loopback_redirect() for an incoming request, if an id of ours has sent it. */
void cma_loopback_restore(struct net *net, u32 ps, union cma_addr *local, union cma_addr *remote)
{
	struct cma_ends request = { .src = local, .dst = remote };
	struct cma_id *origin;

	if (!cma_addr_equal(local, remote))
		return;
	origin = cma_ps_find(net, ps, cma_addr_ps_port(remote), cma_dials_loopback, &request);
	if (!origin)
		return;
	cma_addr_to_ip(cma_dst(origin), local);
	cma_addr_to_ip(cma_src(origin), remote);
	cma_id_put(origin);
}

static bool cma_port_has_lid(const struct cma_port *port, u32 lid)
{
	struct ib_port_attr attr;

	return !ib_query_port(port->device, port->num, &attr) && !((lid ^ attr.lid) >> attr.lmc);
}

/* Whether @path leads to a port of ours. Where it has a LID, that decides delivery. */
static bool cma_path_ends_here(struct net *net, const struct sa_path_rec *path)
{
	u32 lid = be32_to_cpu(sa_path_get_dlid((struct sa_path_rec *)path));
	struct cma_source source = { .addr.net = net };
	struct cma_port *port;
	bool here;

	rcu_read_lock();
	cma_for_each_port(port)
		if (port->link->match_gid && rdma_dev_access_netns(port->device, net) &&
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

/*
 * Whether an incoming request is from this host. A peer can claim any address, so our
 * answers must lead back here, and one of our ids must be waiting for them.
 */
bool cma_loopback_is_genuine(const struct cma_ends *request, const struct sa_path_rec *path)
{
	struct cma_id *origin;

	if (path && !cma_path_ends_here(request->net, path))
		return false;
	/* A SIDR request by GID says nothing at all of its sender. */
	if (!request->src->sa.sa_family)
		return true;
	origin = cma_ps_find(request->net, request->ps, cma_addr_ps_port(request->dst),
			     cma_dials_exactly, request);
	if (origin)
		cma_id_put(origin);
	return origin;
}
