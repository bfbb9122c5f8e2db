// SPDX-License-Identifier: GPL-2.0-only
/*
 * Address resolution: from a destination to a port and the peer's link address.
 *
 * A route lookup runs in the caller's context and lands in a buffer of its own. The id
 * takes the result only under the handler lock, together with the event, so that no
 * client hears of a device's removal before it has heard of the device.
 */
#include "core.h"

/* The neighbour code gives up after three seconds; we keep it asking. */
#define CMA_PROBE_INTERVAL	(HZ / 2)

struct cma_resolve {
	struct cma_id *id;
	struct cma_route route;
	union cma_addr from;		/* the source that was asked for */
	unsigned long timeout_ms;
	unsigned long deadline;
	int status;			/* -ENODATA until there is an answer */
	bool delegated;			/* to rdma_resolve_ip() */
};

/* The id waits for us in cma_resolve_cancel(), so it is still there. */
static void cma_resolve_delegate_done(int status, struct sockaddr *src,
				      struct rdma_dev_addr *link, void *context)
{
	struct cma_resolve *op = context;

	/* Pairs with cma_resolve_poll(), which goes on to read the route. */
	smp_store_release(&op->status, status);
	cma_post(op->id, CMA_W_PROGRESS);
}

/* Only ib_core can ask user space for the GID of a peer beyond a router. */
static int cma_resolve_delegate(struct cma_resolve *op)
{
	struct cma_route *route = &op->route;
	int err;

	op->status = -ENODATA;
	err = rdma_resolve_ip(&route->src.sa, &route->dst.sa, &route->link, op->timeout_ms,
			      cma_resolve_delegate_done, false, op);
	op->delegated = !err;
	return err ?: -ENODATA;
}

static int cma_resolve_lookup(struct cma_resolve *op)
{
	int err;

	op->route.src = op->from;
	err = cma_route_lookup(&op->route);
	return err == -EREMOTE ? cma_resolve_delegate(op) : err;
}

/* One attempt. After -ENODATA, CMA_W_PROGRESS will be raised for the next. */
static int cma_resolve_try(struct cma_resolve *op)
{
	struct cma_route *route = &op->route;
	struct cma_id *id = op->id;
	int err = cma_resolve_lookup(op);

	if (err != -ENODATA || op->delegated)
		return err;
	if (id->neigh.ifindex != route->link.bound_dev_if ||
	    !ipv6_addr_equal(&id->neigh.addr, &route->next_hop)) {
		cma_neigh_wait(id, route->link.bound_dev_if, &route->next_hop);
		/* The answer may have come before we were listening. */
		err = cma_resolve_lookup(op);
	}
	if (err == -ENODATA)
		mod_timer(&id->timer, jiffies + clamp_t(long, op->deadline - jiffies, 0,
							CMA_PROBE_INTERVAL));
	return err;
}

static int cma_resolve_fail(struct cma_resolve *op, int err)
{
	struct cma_route *route = &op->route;

	if (err == -ETIMEDOUT)
		return cma_fail(op->id, RDMA_CM_R_NEIGH_TIMEOUT, err, .value = op->timeout_ms,
				.ifindex = route->link.bound_dev_if);
	rcu_read_lock();
	if (cma_addr_needs_scope(&route->dst) &&
	    !dev_get_by_index_rcu(route->link.net, route->oif))
		cma_fail(op->id, RDMA_CM_R_NO_SCOPE, err);
	else
		cma_fail(op->id, RDMA_CM_R_NO_ROUTE, err, .ifindex = route->oif);
	rcu_read_unlock();
	return err;
}

static int cma_resolve_poll(struct cma_resolve *op)
{
	/* Pairs with cma_resolve_delegate_done(). */
	int err = smp_load_acquire(&op->status);

	if (err == -ENODATA && !op->delegated) {
		err = cma_resolve_try(op);
		if (err == -ENODATA && !op->delegated && time_after_eq(jiffies, op->deadline))
			err = -ETIMEDOUT;
	}
	return err && err != -ENODATA ? cma_resolve_fail(op, err) : err;
}

void cma_resolve_cancel(struct cma_id *id)
{
	struct cma_resolve *op = id->query;

	/* Its callback takes none of our locks, so waiting for it here is safe. */
	if (op->delegated)
		rdma_addr_cancel(&op->route.link);
	if (id->neigh.ifindex) {
		cma_neigh_forget(id);
		timer_delete(&id->timer);
	}
	id->query = NULL;
	kfree(op);
}

static int cma_resolve_commit(struct cma_id *id, struct cma_route *route)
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
		err = cma_source_by_ip(id, &route->src, &source) ?: cma_attach(id, &source);
		if (err)
			return err;
	}
	cma_addr_from_ip(&src, &route->src);
	cma_addr_set_scope(&src, link->bound_dev_if);
	cma_ps_set_addr(id, cma_src(id), &src);
	return 0;
}

void cma_resolve_progress(struct cma_id *id)
{
	struct cma_resolve *op;
	int err = 0;

	mutex_lock(&id->lock);
	op = id->query;
	if (op) {
		err = cma_resolve_poll(op);
		if (err == -ENODATA) {
			mutex_unlock(&id->lock);
			return;
		}
		if (!err)
			err = cma_resolve_commit(id, &op->route);
		cma_resolve_cancel(id);
	}
	if (!err) {
		cma_bind_review(id);
		cma_count_latency(id, RDMA_CM_L_RESOLVE_ADDR);
	}
	cma_apply(id, err ? CMA_I_ADDR_FAILED : CMA_I_ADDR_FOUND);
	mutex_unlock(&id->lock);
	cma_report_status(id, err ? RDMA_CM_EVENT_ADDR_ERROR : RDMA_CM_EVENT_ADDR_RESOLVED, err);
}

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

/* Returns 0 if the answer is at hand, -ENODATA if it is to come, or an error. */
static int cma_resolve_by_route(struct cma_id *id, unsigned long timeout_ms)
{
	struct cma_resolve *op = kzalloc(sizeof(*op), GFP_KERNEL);
	struct cma_route *route;
	int err;

	if (!op)
		return cma_fail(id, RDMA_CM_R_NO_MEMORY, -ENOMEM);
	id->query = op;
	op->id = id;
	op->timeout_ms = timeout_ms;
	op->deadline = jiffies + msecs_to_jiffies(min_t(unsigned long, timeout_ms, INT_MAX));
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

	if (err && err != -ENODATA) {
		/* For a GID, no route means that no port leads there. */
		err = cma_resolve_fail(op, cma_addr_is_ib(cma_dst(id)) ? -ENODEV : err);
		cma_resolve_cancel(id);
	} else if (!op->delegated) {
		op->status = err;
		if (err)
			cma_count(cma_id_net(id), RDMA_CM_C_NEIGH_WAITS);
	}
	return err;
}

/* For what needs no IP route: attaches, and makes a zero source specific. */
static int cma_resolve_attach(struct cma_id *id, struct cma_source *source, bool loopback)
{
	union cma_addr src = *cma_src(id);
	int err = cma_attach(id, source);

	if (err)
		return err;
	if (!loopback) {
		rdma_addr_get_sgid(cma_link_addr(id), (union ib_gid *)&src.ib.sib_addr);
		ib_addr_set_pkey(cma_link_addr(id), ntohs(src.ib.sib_pkey));
	} else if (cma_addr_is_mapped(cma_dst(id))) {
		ipv6_addr_set_v4mapped(htonl(INADDR_LOOPBACK), &src.in6.sin6_addr);
	} else {
		cma_addr_set_loopback(&src);
	}
	cma_ps_set_addr(id, cma_src(id), &src);
	return 0;
}

/* As for sockets, the zero address too means this host. */
static int cma_resolve_loopback(struct cma_id *id)
{
	struct rdma_dev_addr *link = cma_link_addr(id);
	struct cma_source source;
	union cma_addr ip;
	int err;

	if (!id->port) {
		cma_addr_to_ip(cma_dst(id), &ip);
		err = cma_source_for_loopback(id, ip.sa.sa_family, &source) ?:
		      cma_resolve_attach(id, &source, true);
		if (err)
			return err;
	}
	memcpy(link->dst_dev_addr, link->src_dev_addr, MAX_ADDR_LEN);
	link->hoplimit = IPV6_DEFAULT_HOPLIMIT;
	set_bit(CMA_F_LOOPBACK, &id->flags);
	return 0;
}

static int cma_resolve_start(struct cma_id *id, unsigned long timeout_ms)
{
	union cma_addr *dst = cma_dst(id);
	struct cma_source source;
	int err;

	if (cma_addr_is_wild(dst))
		return cma_resolve_loopback(id);
	if (!cma_addr_is_ib(dst))
		return cma_resolve_by_route(id, timeout_ms);

	if (!id->port && cma_source_for_gid(id, &dst->ib, &source)) {
		err = cma_resolve_attach(id, &source, false);
		if (err)
			return err;
	}
	if (!id->port || id->port->link->needs_netdev)
		return cma_resolve_by_route(id, timeout_ms);
	rdma_addr_set_dgid(cma_link_addr(id), (union ib_gid *)&dst->ib.sib_addr);
	return 0;
}

static int cma_resolve_bind(struct cma_id *id, const struct sockaddr *src_addr,
			    const union cma_addr *dst)
{
	union cma_addr src = { .sa.sa_family = dst->sa.sa_family };
	int err;

	if (src_addr && src_addr->sa_family)
		cma_addr_copy(&src, src_addr);
	else if (dst->sa.sa_family == AF_INET6)
		src.in6.sin6_scope_id = dst->in6.sin6_scope_id;
	else if (cma_addr_is_ib(dst))
		src.ib.sib_pkey = dst->ib.sib_pkey;
	err = cma_bind(id, &src, src.sa.sa_family == dst->sa.sa_family ? dst : NULL);
	if (!err && !cma_addr_port(&src))
		set_bit(CMA_F_ANY_PORT, &id->flags);
	return err;
}

/**
 * rdma_resolve_addr() - find the device and the link address that lead to a peer
 * @cm_id: a new or a bound id
 * @src_addr: what to bind a new id to first; NULL for the wildcard
 * @dst_addr: the peer
 * @timeout_ms: how long to keep asking for its link address
 *
 * Return: 0, and ADDR_RESOLVED or ADDR_ERROR follows; or an error from binding or
 * routing, with no event. After either kind of failure a bound id may try again.
 */
int rdma_resolve_addr(struct rdma_cm_id *cm_id, struct sockaddr *src_addr,
		      const struct sockaddr *dst_addr, unsigned long timeout_ms)
{
	struct cma_id *id = to_cma_id(cm_id);
	union cma_addr dst;
	int err = 0;

	cma_addr_copy(&dst, dst_addr);
	cma_call_begin(id);
	mutex_lock(&id->lock);
	if (id->state == RDMA_CM_S_IDLE)
		err = cma_resolve_bind(id, src_addr, &dst);
	err = err ?: cma_check(id, CMA_I_RESOLVE_ADDR);
	if (!err && cma_src(id)->sa.sa_family != dst.sa.sa_family)
		err = cma_fail(id, RDMA_CM_R_BAD_ADDRESS, -EINVAL, .dst = &dst);
	if (err)
		goto unlock;

	id->started = local_clock();
	cma_ps_set_addr(id, cma_dst(id), &dst);
	err = cma_resolve_start(id, timeout_ms);
	if (err && err != -ENODATA)
		goto unlock;
	cma_apply(id, CMA_I_RESOLVE_ADDR);
	if (!err)
		cma_post_answer(id);
	err = 0;
unlock:
	mutex_unlock(&id->lock);
	cma_call_end(id);
	return err;
}
EXPORT_SYMBOL(rdma_resolve_addr);
