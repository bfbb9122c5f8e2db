// SPDX-License-Identifier: GPL-2.0-only
/*
 * The address lookup: from a destination to a port and the peer's link address.
 *
 * The route is looked up in the caller's context, into a buffer of the lookup's own. The
 * id takes the result only under the handler lock, together with the event, so that no
 * client hears of a device's removal before it has heard of the device.
 */
#include "addr/attach.h"
#include "addr/claim.h"
#include "addr/ip.h"
#include "addr/lookup.h"
#include "addr/loopback.h"
#include "addr/neigh.h"
#include "addr/portspace.h"
#include "addr/source.h"
#include "addr/steer.h"
#include "base/deadline.h"
#include "base/id.h"
#include "base/link.h"
#include "base/lookup.h"
#include "base/owner.h"
#include "base/port.h"
#include "base/sockaddr.h"
#include "diag/counters.h"
#include "diag/explain.h"

struct cma_addr_lookup {
	struct cma_lookup base;
	struct cma_ip_route route;
	union cma_addr from;		/* the source that was asked for */
	struct cma_neigh_waiter waiter;
	unsigned long timeout_ms;
	int status;			/* -ENODATA until there is an answer */
	bool delegated;			/* to rdma_resolve_ip() */
};

static struct cma_addr_lookup *to_addr_lookup(struct cma_lookup *lookup)
{
	return container_of(lookup, struct cma_addr_lookup, base);
}

/* Freeing the lookup waits for this call, so the id is still there. */
static void cma_resolve_delegate_done(int status, struct sockaddr *src,
				      struct rdma_dev_addr *link, void *context)
{
	struct cma_addr_lookup *op = context;

	/* Pairs with cma_addr_lookup_poll(), which goes on to read the route. */
	smp_store_release(&op->status, status);
	cma_post(op->base.id, CMA_W_LOOKUP);
}

/* Only ib_core can ask user space for the GID of a peer beyond a router. */
static int cma_resolve_delegate(struct cma_addr_lookup *op)
{
	struct cma_ip_route *route = &op->route;
	int err;

	op->status = -ENODATA;
	err = rdma_resolve_ip(&route->src.sa, &route->dst.sa, &route->link, op->timeout_ms,
			      cma_resolve_delegate_done, false, op);
	op->delegated = !err;
	return err ? err : -ENODATA;
}

static int cma_resolve_lookup(struct cma_addr_lookup *op)
{
	int err;

	op->route.src = op->from;
	err = cma_ip_lookup(&op->route);
	return err == -EREMOTE ? cma_resolve_delegate(op) : err;
}

/* One attempt. After -ENODATA, CMA_W_LOOKUP will be raised for the next. */
static int cma_resolve_try(struct cma_addr_lookup *op)
{
	struct cma_ip_route *route = &op->route;
	int err = cma_resolve_lookup(op);

	if (err == -ENODATA && !op->delegated &&
	    !cma_neigh_waits_for(&op->waiter, route->link.bound_dev_if, &route->next_hop)) {
		err = cma_neigh_wait(&op->waiter, op->base.id, route->link.bound_dev_if,
				     &route->next_hop);
		/* The answer may have come before we were listening. */
		if (!err)
			err = cma_resolve_lookup(op);
	}
	if (err != -ENODATA || op->delegated)
		cma_neigh_stop_waiting(&op->waiter, true);
	return err;
}

/* A neighbour that cannot hear us is not to blame for its silence. */
static enum rdma_cm_reason cma_timeout_reason(const struct rdma_dev_addr *link)
{
	struct net_device *ndev = dev_get_by_index(link->net, link->bound_dev_if);
	bool down = ndev && !(netif_running(ndev) && netif_carrier_ok(ndev));

	dev_put(ndev);
	return down ? RDMA_CM_R_LINK_DOWN : RDMA_CM_R_NEIGH_TIMEOUT;
}

static int cma_resolve_fail(struct cma_addr_lookup *op, int err)
{
	struct cma_ip_route *route = &op->route;

	if (err == -ENOMEM)
		return cma_explain(op->base.id, RDMA_CM_R_NO_MEMORY, err);
	if (err == -ETIMEDOUT)
		return cma_explain(op->base.id, cma_timeout_reason(&route->link), err,
				   .value = op->timeout_ms, .ifindex = route->link.bound_dev_if);
	rcu_read_lock();
	if (cma_addr_needs_scope(&route->dst) &&
	    !dev_get_by_index_rcu(route->link.net, route->oif))
		cma_explain(op->base.id, RDMA_CM_R_NO_SCOPE, err);
	else
		cma_explain(op->base.id, RDMA_CM_R_NO_ROUTE, err, .ifindex = route->oif);
	rcu_read_unlock();
	return err;
}

static int cma_resolve_commit(struct cma_id *id, struct cma_ip_route *route)
{
	struct rdma_dev_addr *link = cma_link_addr(id);
	union cma_addr src = *cma_src(id);
	struct cma_source source;
	int err;

	if (id->port) {
		memcpy(link->dst_dev_addr, route->link.dst_dev_addr, MAX_ADDR_LEN);
		link->network = route->link.network;
		link->hoplimit = route->link.hoplimit;
	} else {
		source.addr = route->link;
		err = cma_source_by_ip(id, &route->src, &source);
		if (!err)
			err = cma_attach(id, &source);
		if (err)
			return err;
	}
	cma_addr_from_ip(&src, &route->src);
	cma_addr_set_scope(&src, link->bound_dev_if);
	cma_ps_set_addr(id, cma_src(id), &src);
	return 0;
}

static int cma_addr_lookup_poll(struct cma_lookup *lookup)
{
	struct cma_addr_lookup *op = to_addr_lookup(lookup);
	/* Pairs with cma_resolve_delegate_done(). */
	int err = smp_load_acquire(&op->status);

	if (err == -ENODATA && !op->delegated) {
		err = cma_resolve_try(op);
		if (err == -ENODATA && !op->delegated && cma_deadline_passed(&lookup->deadline))
			err = -ETIMEDOUT;
	}
	if (err == -ENODATA)
		return -EINPROGRESS;
	return err ? cma_resolve_fail(op, err) : cma_resolve_commit(lookup->id, &op->route);
}

static void cma_addr_lookup_free(struct cma_lookup *lookup)
{
	struct cma_addr_lookup *op = to_addr_lookup(lookup);

	/* Its callback takes none of our locks, so waiting for it here is safe. */
	if (op->delegated)
		rdma_addr_cancel(&op->route.link);
	cma_neigh_stop_waiting(&op->waiter, false);
	kfree(op);
}

static const struct cma_lookup_ops cma_addr_lookup_ops = {
	.poll = cma_addr_lookup_poll,
	.free = cma_addr_lookup_free,
};

static int cma_resolve_oif(struct cma_id *id, const union cma_addr *dst)
{
	if (id->port)
		return cma_link_addr(id)->bound_dev_if;
	if (cma_addr_needs_scope(dst) && dst->in6.sin6_scope_id)
		return dst->in6.sin6_scope_id;
	if (cma_addr_needs_scope(dst) && cma_addr_is_ib(cma_dst(id)))
		return cma_source_scope(id, dst);
	if (cma_test(id, CMA_F_ONE_DEVICE))
		return cma_source_steer(id, dst);
	return 0;
}

static int cma_resolve_by_route(struct cma_id *id, unsigned long timeout_ms)
{
	struct cma_addr_lookup *op = kzalloc(sizeof(*op), cma_gfp(&id->owner));
	struct cma_ip_route *route;
	int err;

	if (!op)
		return cma_explain(id, RDMA_CM_R_NO_MEMORY, -ENOMEM);
	cma_lookup_begin(&op->base, &cma_addr_lookup_ops, id);
	op->timeout_ms = timeout_ms;
	route = &op->route;
	route->link.net = cma_id_net(id);
	cma_addr_to_ip(cma_dst(id), &route->dst);
	route->oif = cma_resolve_oif(id, &route->dst);
	if (cma_addr_is_zero(cma_src(id)))
		op->from.sa.sa_family = route->dst.sa.sa_family;
	else
		cma_addr_to_ip(cma_src(id), &op->from);

	if (op->from.sa.sa_family != route->dst.sa.sa_family ||
	    (cma_addr_is_mapped(cma_dst(id)) && cma_test(id, CMA_F_AFONLY)))
		err = -ENETUNREACH;
	else
		err = cma_resolve_try(op);

	if (!err) {
		op->status = 0;
		return 0;
	}
	if (err != -ENODATA) {
		/* For a GID, no route means that no port leads there. */
		err = cma_resolve_fail(op, cma_addr_is_ib(cma_dst(id)) && err != -ENOMEM ?
					   -ENODEV : err);
		cma_lookup_end(id);
		return err;
	}
	if (!op->delegated) {
		op->status = -ENODATA;
		cma_deadline_set(&op->base.deadline, id, CMA_W_LOOKUP, timeout_ms);
		cma_count(cma_id_net(id), RDMA_CM_C_NEIGH_WAITS);
	}
	return -EINPROGRESS;
}

/* For a port that reaches the GID with no IP route. The source becomes that port's GID. */
static int cma_resolve_attach(struct cma_id *id, struct cma_source *source)
{
	union cma_addr src = *cma_src(id);
	int err = cma_attach(id, source);

	if (err)
		return err;
	rdma_addr_get_sgid(cma_link_addr(id), (union ib_gid *)&src.ib.sib_addr);
	ib_addr_set_pkey(cma_link_addr(id), ntohs(src.ib.sib_pkey));
	cma_ps_set_addr(id, cma_src(id), &src);
	return 0;
}

/* Returns 0 if the answer is at hand, -EINPROGRESS if it is to come, or an error. */
int cma_addr_lookup_start(struct cma_id *id, unsigned long timeout_ms)
{
	union cma_addr *dst = cma_dst(id);
	struct cma_source source;
	int err = cma_claim_device(id);

	if (err)
		return err;
	/* As for sockets, the zero address too means this host. */
	if (cma_addr_is_deviceless(dst))
		return cma_loopback_resolve(id);
	if (!cma_addr_is_ib(dst))
		return cma_resolve_by_route(id, timeout_ms);

	if (!id->port && cma_source_for_gid(id, &dst->ib, &source)) {
		err = cma_resolve_attach(id, &source);
		if (err)
			return err;
	}
	if (!id->port || !id->port->link->reach_gid)
		return cma_resolve_by_route(id, timeout_ms);
	rdma_addr_set_dgid(cma_link_addr(id), (union ib_gid *)&dst->ib.sib_addr);
	return 0;
}
