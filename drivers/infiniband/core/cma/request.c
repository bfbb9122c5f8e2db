// SPDX-License-Identifier: GPL-2.0-only
/* Incoming requests: finding the listener, vetting the peer's claims, making the child. */
#include "core.h"
#include "trace.h"

static bool cma_request_has_ip(const struct cma_request *req)
{
	return req->local.sa.sa_family;
}

static bool cma_request_is_loopback(const struct cma_request *req)
{
	return cma_addr_is_wild(&req->local) || cma_addr_is_wild(&req->remote);
}

static int cma_refuse(struct cma_id *listener, const struct cma_request *req,
		      enum rdma_cm_reason reason, u32 value, const struct net_device *other)
{
	struct cma_why why = {
		.reason = reason,
		.status = -ECONNREFUSED,
		.value = value,
		.src = cma_request_has_ip(req) ? &req->local : NULL,
		.dst = &req->remote,
		.port = req->port,
		.ifindex = req->ndev ? req->ndev->ifindex : 0,
		.other = other ? other->name : NULL,
	};

	return cma_record(req->net, listener, &why);
}

/* With several NICs on one subnet, ARP may have led the peer to the wrong one. */
static int cma_refuse_misdirected(struct cma_id *listener, const struct cma_request *req,
				  enum rdma_cm_reason otherwise)
{
	struct net_device *owner = NULL;
	int err;

	rcu_read_lock();
	if (cma_request_has_ip(req) && !cma_request_is_loopback(req))
		owner = cma_netdev_with_addr(req->net, &req->local);
	if (owner && owner != req->ndev)
		err = cma_refuse(listener, req, RDMA_CM_R_WRONG_DEVICE, 0, owner);
	else
		err = cma_refuse(listener, req, otherwise, 0, NULL);
	rcu_read_unlock();
	return err;
}

static bool cma_listens_for(struct cma_id *id, const void *arg)
{
	const struct cma_request *req = arg;
	const union cma_addr *addr = cma_src(id);

	if (cma_state(id) != RDMA_CM_S_LISTEN || (id->port && id->pub.device != req->port->device))
		return false;
	if (cma_addr_is_ib(addr))
		return !id->port ||
		       (id->port == req->port &&
			(!id->port->link->needs_netdev ||
			 !memcmp(&addr->ib.sib_addr, &req->gid, sizeof(req->gid))));
	if (!cma_request_has_ip(req))
		return false;
	if (cma_addr_is_wild(addr))
		return !cma_test(id, CMA_F_AFONLY) || addr->sa.sa_family == req->local.sa.sa_family;
	return cma_addr_identical(addr, &req->local);
}

static bool cma_dials(struct cma_id *id, const void *arg)
{
	enum rdma_cm_id_state state = cma_state(id);
	const struct cma_request *req = arg;

	return cma_test(id, CMA_F_ACTIVE) &&
	       (state == RDMA_CM_S_ROUTE_RESOLVED || state == RDMA_CM_S_CONNECTING) &&
	       cma_addr_port(cma_dst(id)) == cma_addr_port(&req->local);
}

static bool cma_dials_loopback(struct cma_id *id, const void *arg)
{
	return cma_test(id, CMA_F_LOOPBACK) && cma_dials(id, arg);
}

static bool cma_dials_exactly(struct cma_id *id, const void *arg)
{
	const struct cma_request *req = arg;

	return cma_dials(id, req) && cma_addr_equal(cma_dst(id), &req->local) &&
	       cma_addr_equal(cma_src(id), &req->remote);
}

/*
 * The id of this host's that may be sending @req, held. Without @same_addresses, one
 * that dialled the loopback address.
 */
struct cma_id *cma_request_origin(const struct cma_request *req, struct net *net,
				  bool same_addresses)
{
	return cma_ps_find(net, be64_to_cpu(req->sid) >> CMA_SID_PORT_BITS,
			   cma_addr_port(&req->remote),
			   same_addresses ? cma_dials_exactly : cma_dials_loopback, req);
}

/* Addresses are only claims, so our answers must lead back here and find an id waiting. */
static bool cma_request_is_local(const struct cma_request *req)
{
	struct cma_id *origin;

	if (req->path && !cma_path_ends_here(req->net, req->path))
		return false;
	/* A SIDR request by GID says nothing at all of its sender. */
	if (!cma_request_has_ip(req))
		return true;
	origin = cma_request_origin(req, req->net, true);
	if (origin)
		cma_id_put(origin);
	return origin;
}

/* Our answers must leave the way that the request came. */
static int cma_request_check_route(struct cma_id *listener, const struct cma_request *req)
{
	struct net_device *ndev = req->ndev;
	int back, err = 0;

	if (!ndev)
		return cma_refuse_misdirected(listener, req, RDMA_CM_R_NO_RDMA_DEVICE);

	rcu_read_lock();
	if (!(ndev->flags & IFF_UP) ||
	    cma_route_netdev(req->net, &req->local, &req->remote, ndev->ifindex) != ndev->ifindex) {
		back = cma_route_netdev(req->net, &req->local, &req->remote, 0);
		err = cma_refuse(listener, req, RDMA_CM_R_RETURN_ROUTE, 0,
				 dev_get_by_index_rcu(req->net, back));
	}
	rcu_read_unlock();
	return err;
}

/* For a protocol that shares its listens, and takes the addresses on the peer's word. */
static int cma_request_vet(struct cma_id *listener, const struct cma_request *req)
{
	bool by_ip = !cma_addr_is_ib(cma_src(listener));
	bool loopback = by_ip && cma_request_is_loopback(req);

	if ((loopback || cma_addr_is_loopback(cma_src(listener))) && !cma_request_is_local(req))
		return cma_refuse(listener, req, RDMA_CM_R_LOOPBACK_ONLY, 0, NULL);
	return by_ip && !loopback ? cma_request_check_route(listener, req) : 0;
}

/* The child's link, as the port of arrival describes it. */
static bool cma_request_source(const struct cma_request *req, bool by_gid,
			       struct cma_source *source)
{
	const struct cma_link_ops *link = req->port->link;
	bool loopback = cma_request_is_loopback(req), found;

	*source = (struct cma_source){ .port = req->port, .addr.net = req->net };
	if (req->ndev && (link->needs_netdev || !(by_gid || loopback)))
		rdma_copy_src_l2_addr(&source->addr, req->ndev);

	rcu_read_lock();
	if (by_gid || loopback)
		found = !link->match_gid ||
			link->match_gid(req->port, &req->gid, req->pkey, &source->addr);
	else
		found = link->match_ip(req->port, req->ndev, &req->local, &source->addr);
	rcu_read_unlock();
	if (!found)
		return false;

	if (req->path)
		rdma_addr_set_dgid(&source->addr, (union ib_gid *)&req->path->dgid);
	cma_device_get(req->port->owner);
	return true;
}

static void cma_child_set_gids(struct cma_id *child, struct cma_id *listener,
			       const struct cma_request *req)
{
	struct sockaddr_ib *src = &cma_src(child)->ib, *dst = &cma_dst(child)->ib;

	dst->sib_family = AF_IB;
	if (!req->path) {
		*src = cma_src(listener)->ib;
		return;
	}
	dst->sib_pkey = req->path->pkey;
	dst->sib_flowinfo = req->path->flow_label;
	*src = *dst;
	memcpy(&dst->sib_addr, &req->path->dgid, sizeof(dst->sib_addr));
	memcpy(&src->sib_addr, &req->path->sgid, sizeof(src->sib_addr));
	src->sib_sid = req->sid;
	src->sib_sid_mask = cpu_to_be64(U64_MAX);
}

/* Consumes @source. Children hold no port: theirs is the listener's, which they outlive. */
static int cma_child_setup(struct cma_id *child, struct cma_id *listener, struct cma_request *req,
			   struct cma_source *source)
{
	int err;

	mutex_lock(&child->lock);
	if (cma_addr_is_ib(cma_src(listener))) {
		cma_child_set_gids(child, listener, req);
	} else {
		*cma_src(child) = req->local;
		*cma_dst(child) = req->remote;
		assign_bit(CMA_F_LOOPBACK, &child->flags, cma_request_is_loopback(req));
		/* The conn and ud members begin alike. */
		req->event.param.conn.private_data += req->header_len;
		req->event.param.conn.private_data_len -= req->header_len;
	}
	if (req->path && cma_path_store(child, req->path, req->alt_path)) {
		err = cma_fail(child, RDMA_CM_R_NO_MEMORY, -ENOMEM);
		cma_source_put(source);
	} else {
		err = cma_attach(child, source);
	}
	if (!err) {
		set_bit(CMA_F_UNANSWERED, &child->flags);
		child->lower = req->lower;
		cma_apply(child, CMA_I_REQUEST);
		req->adopt(child);
	}
	mutex_unlock(&child->lock);
	return err;
}

static int cma_child_run(struct cma_id *child, struct cma_id *listener, struct cma_request *req,
			 struct cma_source *source)
{
	int ret;

	/*
	 * Held from before the attach, so that a device's removal comes second. Nobody
	 * has it yet: the listener's gate does not wait for what later events wait for.
	 */
	mutex_lock_nested(&child->handler_lock, SINGLE_DEPTH_NESTING);
	ret = cma_child_setup(child, listener, req, source) ?: cma_deliver(child, &req->event);
	if (!ret) {
		if (req->taken)
			req->taken(child);
	} else if (child->lower && !cma_test(child, CMA_F_UNANSWERED)) {
		/* Once answered, the lower id may raise events, so it stays ours. */
		cma_id_condemn(child);
		ret = 0;
	} else {
		/* The lower layer answers for itself: for -ENOMEM, by letting the peer retry. */
		cma_id_disown_lower(child);
		cma_id_condemn(child);
	}
	mutex_unlock(&child->handler_lock);
	return ret;
}

static int cma_request_serve(struct cma_id *listener, struct cma_request *req)
{
	bool by_gid = cma_addr_is_ib(cma_src(listener));
	struct cma_source source;
	struct cma_id *child;
	int ret;

	trace_cm_req_handler(listener, req->qp_type);
	if (listener->pub.qp_type && listener->pub.qp_type != req->qp_type)
		return cma_refuse(listener, req, RDMA_CM_R_QP_TYPE_MISMATCH, req->qp_type, NULL);
	/* With no path to say otherwise, the child has its listener's address and partition. */
	if (by_gid && !req->path && listener->port)
		req->pkey = ntohs(cma_src(listener)->ib.sib_pkey);
	if (!cma_request_source(req, by_gid, &source))
		return cma_refuse_misdirected(listener, req, RDMA_CM_R_NO_GID);

	child = cma_id_create_child(listener, req->qp_type);
	if (!child) {
		cma_source_put(&source);
		cma_refuse(listener, req, RDMA_CM_R_NO_MEMORY, 0, NULL);
		return -ENOMEM;
	}
	cma_count(req->net, RDMA_CM_C_REQUESTS);
	/* Once the handler has seen the child, its owner may destroy it at any time. */
	cma_id_get(child);
	ret = cma_child_run(child, listener, req, &source);
	cma_id_put(child);
	return ret;
}

static int cma_request_dispatch(struct cma_request *req)
{
	u64 sid = be64_to_cpu(req->sid);
	struct cma_id *listener = NULL;
	int err;

	if (req->header_err != -EINVAL)
		listener = cma_ps_find(req->net, sid >> CMA_SID_PORT_BITS, sid, cma_listens_for,
				       req);
	if (!listener)
		return cma_refuse_misdirected(NULL, req, req->header_err ? RDMA_CM_R_BAD_HEADER :
									   RDMA_CM_R_NO_LISTENER);
	err = cma_request_vet(listener, req) ?: cma_listen_serve(listener, req, cma_request_serve);
	cma_id_put(listener);
	return err;
}

/*
 * For a connection backend, in the lower layer's callback. 0: the core has taken
 * the lower id. Otherwise it is still the lower layer's, to be refused with this.
 */
int cma_request(struct cma_request *req)
{
	int err;

	req->event.event = RDMA_CM_EVENT_CONNECT_REQUEST;
	if (req->ndev) {
		cma_addr_set_scope(&req->local, req->ndev->ifindex);
		cma_addr_set_scope(&req->remote, req->ndev->ifindex);
	}
	if (req->listener) {
		req->net = cma_id_net(req->listener);
		if (!req->ndev)
			return cma_refuse(req->listener, req, RDMA_CM_R_ADDR_NOT_LOCAL, 0, NULL);
		return cma_listen_serve(req->listener, req, cma_request_serve);
	}

	rcu_read_lock();
	req->net = maybe_get_net(req->ndev ? dev_net(req->ndev) : &init_net);
	rcu_read_unlock();
	if (!req->net)
		return -ENODEV;
	err = cma_request_dispatch(req);
	put_net(req->net);
	return err;
}
