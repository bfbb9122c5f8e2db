// SPDX-License-Identifier: GPL-2.0-only
/*
 * Listening. An id with a device listens through its own lower id. A wildcard id
 * has no device: it owns one endpoint on each, and follows them as they come and go.
 */
#include <linux/wait_bit.h>

#include "core.h"

struct cma_listener {
	struct cma_id *id;
	struct list_head node;		/* in cma_listeners */
	struct list_head endpoints;	/* read under RCU */
	atomic_t open;			/* endpoints, linked or not, that are not yet closed */
	struct rcu_head rcu;
};

struct cma_endpoint {
	/* How "rdma resource" shows it. It has no handler, which tells it from an id. */
	struct cma_view view;
	struct cma_listener *listener;
	struct cma_device *dev;
	const struct cma_conn_ops *conn;
	void *lower;
	struct list_head listener_node;
	struct list_head device_node;
	/* Serialises requests. One for each device, so that no transport waits for another. */
	struct mutex gate;
	refcount_t refs;		/* the lists', and one for each request */
	struct completion idle;
	struct rcu_head rcu;
};

static LIST_HEAD(cma_listeners);

static struct cma_endpoint *cma_endpoint_find(struct cma_listener *listener,
					      const struct cma_device *dev,
					      const struct cma_conn_ops *conn)
{
	struct cma_endpoint *ep;

	list_for_each_entry_rcu(ep, &listener->endpoints, listener_node,
				lockdep_is_held(&cma_topology_lock))
		if (ep->conn == conn && (!dev || ep->dev == dev))
			return ep;
	return NULL;
}

static void cma_endpoint_put(struct cma_endpoint *ep)
{
	if (refcount_dec_and_test(&ep->refs))
		complete(&ep->idle);
}

static void cma_endpoint_show(struct cma_endpoint *ep, struct cma_id *id)
{
	struct rdma_cm_id *pub = &ep->view.pub;

	pub->device = ep->dev->ib;
	pub->ps = id->pub.ps;
	pub->qp_type = id->pub.qp_type;
	pub->route.addr.src_addr = id->pub.route.addr.src_addr;
	ep->view.state = cma_state_legacy(RDMA_CM_S_LISTEN);
	cma_view_init_child(&ep->view, &id->view, id->owner.name);
	cma_view_add(&ep->view);
}

static int cma_endpoint_open(struct cma_listener *listener, struct cma_port *port)
{
	struct cma_id *id = listener->id;
	const struct cma_conn_ops *conn = cma_port_conn(port, id->pub.qp_type);
	struct cma_endpoint *ep;
	int err;

	lockdep_assert_held(&cma_topology_lock);

	if (!cma_may_use(id, port) || cma_endpoint_find(listener, port->owner, conn) ||
	    (cma_addr_is_ib(cma_src(id)) && !port->link->match_gid))
		return 0;
	if (!cma_conn_suits(conn, id))
		return cma_test(id, CMA_F_ONE_DEVICE) ?
		       cma_fail(id, RDMA_CM_R_QP_TYPE_UNSUPPORTED, -EOPNOTSUPP, .port = port) : 0;

	ep = kzalloc(sizeof(*ep), GFP_KERNEL_ACCOUNT);
	if (!ep)
		return cma_fail(id, RDMA_CM_R_NO_MEMORY, -ENOMEM, .port = port);
	ep->lower = conn->listen(id, port->device);
	if (IS_ERR(ep->lower)) {
		err = PTR_ERR(ep->lower);
		kfree(ep);
		/* Devices that share the host's TCP share its one loopback address too. */
		if (err == -EADDRINUSE && cma_addr_is_loopback(cma_src(id)) &&
		    cma_endpoint_find(listener, NULL, conn))
			return 0;
		return cma_fail(id, RDMA_CM_R_LISTEN_FAILED, err, .port = port);
	}

	ep->listener = listener;
	ep->dev = port->owner;
	ep->conn = conn;
	mutex_init(&ep->gate);
	refcount_set(&ep->refs, 1);
	init_completion(&ep->idle);
	cma_device_get(ep->dev);
	atomic_inc(&listener->open);
	list_add_tail(&ep->device_node, &ep->dev->endpoints);
	list_add_tail_rcu(&ep->listener_node, &listener->endpoints);
	cma_endpoint_show(ep, id);
	return 0;
}

/* Whoever unlinks an endpoint, its listener or its device, closes it. */
static void cma_endpoint_unlink(struct cma_endpoint *ep, struct list_head *doomed)
{
	lockdep_assert_held(&cma_topology_lock);

	list_del_rcu(&ep->listener_node);
	list_move_tail(&ep->device_node, doomed);
}

/* Waits for handlers, so the topology lock must not be held. */
static void cma_endpoints_close(struct list_head *doomed)
{
	struct cma_endpoint *ep, *next;

	list_for_each_entry_safe(ep, next, doomed, device_node) {
		atomic_t *open = &ep->listener->open;

		cma_view_del(&ep->view);
		ep->conn->release(ep->lower);
		cma_endpoint_put(ep);
		might_lock(&ep->gate);
		wait_for_completion(&ep->idle);
		cma_device_put(ep->dev);
		kfree_rcu(ep, rcu);
		if (atomic_dec_and_test(open))
			wake_up_var(open);
	}
}

/* A listener that a new device refuses goes without it; the device is still of use. */
void cma_listen_add_device(struct cma_device *dev)
{
	struct cma_listener *listener;
	u32 i;

	list_for_each_entry(listener, &cma_listeners, node)
		for (i = 0; i < dev->nr_ports; i++)
			if (dev->ports[i].conn)
				cma_endpoint_open(listener, &dev->ports[i]);
}

void cma_listen_remove_device(struct cma_device *dev)
{
	struct cma_endpoint *ep, *next;
	LIST_HEAD(doomed);

	mutex_lock(&cma_topology_lock);
	list_for_each_entry_safe(ep, next, &dev->endpoints, device_node)
		cma_endpoint_unlink(ep, &doomed);
	mutex_unlock(&cma_topology_lock);
	cma_endpoints_close(&doomed);
}

/* Afterwards no request of a wildcard listener's is running, and none will. */
void cma_listen_stop(struct cma_id *id)
{
	struct cma_listener *listener;
	struct cma_endpoint *ep, *next;
	LIST_HEAD(doomed);

	if (!rcu_access_pointer(id->listener))
		return;
	mutex_lock(&cma_topology_lock);
	listener = rcu_replace_pointer(id->listener, NULL, lockdep_is_held(&cma_topology_lock));
	list_del(&listener->node);
	list_for_each_entry_safe(ep, next, &listener->endpoints, listener_node)
		cma_endpoint_unlink(ep, &doomed);
	mutex_unlock(&cma_topology_lock);

	cma_endpoints_close(&doomed);
	/* A device's removal may be closing others. */
	wait_var_event(&listener->open, !atomic_read_acquire(&listener->open));
	kfree_rcu(listener, rcu);
}

static int cma_listen_wildcard(struct cma_id *id)
{
	struct cma_listener *listener = kzalloc(sizeof(*listener), GFP_KERNEL_ACCOUNT);
	struct cma_port *port;
	int err = 0;

	if (!listener)
		return cma_fail(id, RDMA_CM_R_NO_MEMORY, -ENOMEM);
	listener->id = id;
	INIT_LIST_HEAD(&listener->endpoints);

	mutex_lock(&cma_topology_lock);
	rcu_assign_pointer(id->listener, listener);
	list_add_tail(&listener->node, &cma_listeners);
	list_for_each_entry(port, &cma_ports, node) {
		err = cma_endpoint_open(listener, port);
		if (err)
			break;
	}
	mutex_unlock(&cma_topology_lock);
	if (err)
		cma_listen_stop(id);
	return err;
}

static int cma_listen_bound(struct cma_id *id)
{
	void *lower;

	if (!cma_conn_suits(id->conn, id))
		return cma_fail(id, RDMA_CM_R_QP_TYPE_UNSUPPORTED, -EOPNOTSUPP);
	lower = id->conn->listen(id, id->pub.device);
	if (IS_ERR(lower))
		return cma_fail(id, RDMA_CM_R_LISTEN_FAILED, PTR_ERR(lower));
	WRITE_ONCE(id->lower, lower);
	return 0;
}

/**
 * rdma_listen() - take connection requests
 * @cm_id: a bound id; a new one is bound to 0.0.0.0 and a free port
 * @backlog: for the IW CM; 0 is its default
 *
 * Each request arrives as CONNECT_REQUEST on a new id. An id with no device listens
 * on all, present and future, and hears nothing of their removal.
 *
 * Return: 0, or an error that leaves the id bound.
 */
int rdma_listen(struct rdma_cm_id *cm_id, int backlog)
{
	const union cma_addr any = { .in.sin_family = AF_INET };
	struct cma_id *id = to_cma_id(cm_id);
	int err = 0;

	cma_call_begin(id);
	mutex_lock(&id->lock);
	if (id->state == RDMA_CM_S_IDLE)
		err = cma_bind_explicit(id, &any);
	err = err ?: cma_check(id, CMA_I_LISTEN) ?: cma_ps_make_exclusive(id);
	if (err)
		goto unlock;

	/* A request may come as soon as a lower id listens, so the state goes first. */
	id->backlog = max(backlog, 0);
	cma_apply(id, CMA_I_LISTEN);
	if (id->port) {
		err = cma_listen_bound(id);
	} else {
		mutex_unlock(&id->lock);
		err = cma_listen_wildcard(id);
		mutex_lock(&id->lock);
	}
	if (err)
		cma_apply(id, CMA_I_LISTEN_FAILED);
unlock:
	mutex_unlock(&id->lock);
	cma_call_end(id);
	return err;
}
EXPORT_SYMBOL(rdma_listen);

static struct cma_endpoint *cma_endpoint_get(struct cma_id *id, const struct cma_port *port)
{
	struct cma_endpoint *ep = NULL;
	struct cma_listener *listener;

	rcu_read_lock();
	listener = rcu_dereference(id->listener);
	if (listener)
		ep = cma_endpoint_find(listener, port->owner, cma_port_conn(port, id->pub.qp_type));
	if (ep && !refcount_inc_not_zero(&ep->refs))
		ep = NULL;
	rcu_read_unlock();
	return ep;
}

/* Calls @serve if @id still listens there, and keeps it from being destroyed meanwhile. */
int cma_listen_serve(struct cma_id *id, struct cma_request *req,
		     int (*serve)(struct cma_id *id, struct cma_request *req))
{
	struct cma_endpoint *ep = cma_endpoint_get(id, req->port);
	struct mutex *gate = ep ? &ep->gate : &id->handler_lock;
	int err;

	mutex_lock(gate);
	if (cma_state(id) == RDMA_CM_S_LISTEN && (ep || id->port) && cma_may_use(id, req->port))
		err = serve(id, req);
	else
		err = cma_fail(id, RDMA_CM_R_NO_LISTENER, -ECONNREFUSED, .port = req->port,
			       .dst = &req->remote);
	mutex_unlock(gate);
	if (ep)
		cma_endpoint_put(ep);
	return err;
}

/* The lower id, if it is of @conn. Drivers also ask this of the endpoints that ib_core lists. */
void *cma_lower_id(struct rdma_cm_id *cm_id, const struct cma_conn_ops *conn)
{
	struct cma_endpoint *ep = container_of(cm_id, struct cma_endpoint, view.pub);
	struct cma_id *id = to_cma_id(cm_id);

	if (!cm_id->event_handler)
		return ep->conn == conn ? ep->lower : NULL;
	return id->conn == conn ? READ_ONCE(id->lower) : NULL;
}
