// SPDX-License-Identifier: GPL-2.0-only
/* A listener's endpoints: one lower id for each device and protocol that it listens on. */
#include <linux/nsproxy.h>

#include "addr/claim.h"
#include "addr/netdev.h"
#include "addr/source.h"
#include "addr/steer.h"
#include "base/account.h"
#include "base/id.h"
#include "base/port.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "diag/explain.h"
#include "diag/names.h"
#include "diag/why.h"
#include "listen/endpoint.h"
#include "listen/listener.h"

/* An endpoint with its lower id, apart from the backlog. */
#define CMA_ENDPOINT_KB		4
/*
 * iw_cm refuses what overflows its backlog even for a moment, before our accept queue can
 * hold it. So a user gets a longer backlog there, while that user has little pinned.
 */
#define CMA_SPARE_BACKLOG	256
#define CMA_SPARE_KB		2048

/* In listener->failures: it has failed in this pass too. */
#define CMA_FAILED_NOW		XA_MARK_0

struct cma_endpoint {
	struct cma_port *port;		/* the first that speaks @proto; its device is held */
	const struct cma_proto_ops *proto;
	void *lower;
	int pinned_kb;
	/* How "rdma resource" shows a wildcard's endpoint. Unlike an id, it has no handler. */
	struct cma_view view;
};

static unsigned long cma_endpoint_key(const struct cma_port *port)
{
	return 2UL * port->device->index + port->proto->slot;
}

static bool cma_endpoint_is_shown(const struct cma_listener *listener)
{
	return !listener->id->port;
}

/* Drivers ask this of all that ib_core lists. NULL unless @cm_id is an endpoint of @proto. */
void *cma_endpoint_lower(struct rdma_cm_id *cm_id, const struct cma_proto_ops *proto)
{
	struct cma_endpoint *ep = container_of(cm_id, struct cma_endpoint, view.pub);

	return !cm_id->event_handler && ep->proto == proto ? ep->lower : NULL;
}

static void cma_endpoint_show(struct cma_endpoint *ep, struct cma_id *id)
{
	struct rdma_cm_id *pub = &ep->view.pub;

	memset(&ep->view, 0, sizeof(ep->view));
	pub->device = ep->port->device;
	pub->ps = id->pub.ps;
	pub->qp_type = id->pub.qp_type;
	pub->route.addr.src_addr = id->pub.route.addr.src_addr;
	ep->view.state = cma_state_legacy(RDMA_CM_S_LISTEN);
	cma_view_init_child(&ep->view, &id->view, id->owner.name);
	cma_view_add(&ep->view);
}

static u32 cma_endpoint_backlog(const struct cma_id *id)
{
	const struct cma_account *account = id->owner.account;
	u32 burst = min_t(u32, id->backlog + READ_ONCE(cma_limits.overflow), CMA_SPARE_BACKLOG);

	if (!id->counts || atomic_read(&account->used[CMA_USE_PINNED_KB]) >= CMA_SPARE_KB)
		return id->backlog;
	return max(id->backlog, burst);
}

/* Devices that share the host's TCP share its one loopback address too, so one is enough. */
static bool cma_endpoint_is_redundant(struct cma_listener *listener,
				      const struct cma_proto_ops *proto, int err)
{
	struct cma_endpoint *ep;
	unsigned long key;

	if (err == -EADDRINUSE && cma_addr_is_loopback(cma_src(listener->id)))
		xa_for_each(&listener->endpoints, key, ep)
			if (ep->proto == proto)
				return true;
	return false;
}

/* Returns 0, or an error with @why's reason set. */
static int cma_endpoint_open(struct cma_listener *listener, struct cma_port *port,
			     const struct cma_proto_ops *proto, struct cma_why *why)
{
	struct cma_id *id = listener->id;
	struct cma_listen_param param = {
		.listener = listener,
		.addr = cma_src(id),
		.ps = id->pub.ps,
		.backlog = proto->backlog_bytes ? cma_endpoint_backlog(id) : 0,
		.tos = cma_test(id, CMA_F_TOS_SET) ? id->tos : -1,
		.afonly = cma_test(id, CMA_F_AFONLY),
	};
	int kb = min_t(u64, CMA_ENDPOINT_KB + (u64)param.backlog * proto->backlog_bytes / SZ_1K,
		       INT_MAX / 2);
	size_t size = cma_endpoint_is_shown(listener) ? sizeof(struct cma_endpoint) :
							offsetof(struct cma_endpoint, view);
	struct cma_endpoint *ep;
	int err;

	why->reason = RDMA_CM_R_NO_MEMORY;
	err = cma_listener_pin(listener, kb, why);
	if (err)
		return err;

	/* Not charged to the cgroup: the caller may be whoever has just added the device. */
	ep = kmalloc(size, GFP_KERNEL);
	err = ep ? xa_insert(&listener->endpoints, cma_endpoint_key(port), ep, GFP_KERNEL) :
		   -ENOMEM;
	if (err)
		goto undo;
	ep->lower = proto->listen(port->device, &param);
	if (IS_ERR(ep->lower)) {
		xa_erase(&listener->endpoints, cma_endpoint_key(port));
		why->reason = RDMA_CM_R_LISTEN_FAILED;
		err = PTR_ERR(ep->lower);
		goto undo;
	}

	ep->port = port;
	ep->proto = proto;
	ep->pinned_kb = kb;
	cma_device_get(port->owner);
	if (cma_endpoint_is_shown(listener))
		cma_endpoint_show(ep, id);
	else
		WRITE_ONCE(listener->bound_lower, ep->lower);
	return 0;
undo:
	kfree(ep);
	cma_listener_unpin(listener, kb);
	return err;
}

static void cma_endpoint_close(struct cma_listener *listener, struct cma_endpoint *ep)
{
	xa_erase(&listener->endpoints, cma_endpoint_key(ep->port));
	/* Either way, this waits for drivers that are describing the lower id. */
	if (cma_endpoint_is_shown(listener)) {
		cma_view_del(&ep->view);
	} else {
		WRITE_ONCE(listener->bound_lower, NULL);
		cma_view_flush(&listener->id->view);
	}
	ep->proto->unlisten(ep->lower);
	cma_device_put(ep->port->owner);
	cma_listener_unpin(listener, ep->pinned_kb);
	kfree(ep);
}

/* For an id with an address and no device: the port, held, that can bind that address now. */
static struct cma_port *cma_endpoint_home(struct cma_id *id, struct cma_pass *pass)
{
	struct cma_port *port, *home = NULL;
	const union cma_addr *ip = cma_src(id);
	struct net_device *ndev;

	if (!cma_is_floating(id) || cma_addr_is_ib(ip))
		return NULL;
	rcu_read_lock();
	/* Asked first, so that an address that is cleared meanwhile is not missed by both. */
	pass->tentative = cma_addr_is_tentative(cma_id_net(id), ip);
	ndev = cma_source_netdev(id, ip);
	if (ndev && (!cma_addr_needs_scope(ip) || cma_netdev_has_addr(ndev, ip)))
		cma_for_each_port(port)
			if (!home && port->proto->room && cma_may_source(id, port, false) &&
			    cma_port_has_ip(port, ndev, ip) && cma_device_tryget(port->owner))
				home = port;
	rcu_read_unlock();
	return home;
}

/*
 * A listen that is a bind in the host's TCP, or its like, can only be where the address is,
 * on @home. Any other is for a port number alone, and waits on every device.
 */
static bool cma_endpoint_is_wanted(struct cma_id *id, struct cma_port *port, struct cma_port *home)
{
	if (!port->proto || !cma_may_source(id, port, cma_addr_is_ib(cma_src(id))))
		return false;
	return port == home || !port->proto->room || !cma_is_floating(id);
}

/*
 * Whether a software driver would make its socket in another namespace than the id's: it takes
 * the caller's. A worker runs in the initial namespace, so a retry helps only the ids there.
 */
static bool cma_endpoint_would_stray(struct cma_id *id, const struct cma_proto_ops *proto,
				     const struct cma_pass *pass)
{
	return proto->room && (pass->background || cma_is_floating(id)) &&
	       !net_eq(cma_id_net(id), current->nsproxy->net_ns);
}

/* However often an endpoint is tried, only a new error gets into the history. */
static void cma_endpoint_failed(struct cma_listener *listener, const struct cma_why *why,
				struct cma_pass *pass)
{
	unsigned long key = cma_endpoint_key(why->port);
	void *error = xa_mk_value(-why->status);

	if (xa_store(&listener->failures, key, error, GFP_KERNEL) != error)
		cma_record(NULL, listener->id, why);
	xa_set_mark(&listener->failures, key, CMA_FAILED_NOW);
	pass->failed |= why->status != -EOPNOTSUPP;
	if (!pass->err)
		pass->err = why->status;
}

static void cma_endpoints_forget_mended(struct cma_listener *listener)
{
	unsigned long key;
	void *error;

	xa_for_each(&listener->failures, key, error) {
		if (xa_get_mark(&listener->failures, key, CMA_FAILED_NOW))
			xa_clear_mark(&listener->failures, key, CMA_FAILED_NOW);
		else
			xa_erase(&listener->failures, key);
	}
}

static void cma_endpoint_ensure(struct cma_listener *listener, struct cma_port *port,
				struct cma_port *home, struct cma_pass *pass)
{
	struct cma_why why = { .status = -EOPNOTSUPP, .port = port };
	struct cma_id *id = listener->id;
	const struct cma_proto_ops *proto;

	if (!cma_endpoint_is_wanted(id, port, home) ||
	    xa_load(&listener->endpoints, cma_endpoint_key(port)) ||
	    xa_get_mark(&listener->failures, cma_endpoint_key(port), CMA_FAILED_NOW))
		return;

	proto = cma_port_proto(port, id->pub.qp_type);
	if (!cma_proto_suits(proto, id->pub.qp_type)) {
		/* That is an error only on a device that the client has named. */
		if (!id->port && !cma_test(id, CMA_F_ONE_DEVICE) && port != home)
			return;
		why.reason = RDMA_CM_R_QP_TYPE_UNSUPPORTED;
	} else if (cma_endpoint_would_stray(id, proto, pass)) {
		if (net_eq(cma_id_net(id), &init_net)) {
			pass->failed = true;
			return;
		}
		why.reason = RDMA_CM_R_LISTEN_FAILED;
	} else {
		why.status = cma_endpoint_open(listener, port, proto, &why);
	}

	if (!why.status || cma_endpoint_is_redundant(listener, proto, why.status))
		return;
	/* An address that is just coming or going does not fail a listen that needs none. */
	if (port == home && pass->starting && why.status == -EADDRNOTAVAIL)
		pass->failed = true;
	else
		cma_endpoint_failed(listener, &why, pass);
}

static void cma_endpoints_open(struct cma_listener *listener, struct cma_port *home,
			       struct cma_pass *pass)
{
	struct cma_device *dev;
	unsigned long index;
	u32 i;

	if (listener->id->port) {
		cma_endpoint_ensure(listener, listener->id->port, NULL, pass);
		return;
	}
	for (index = 0; !(pass->starting && pass->err) && (dev = cma_device_next(&index));
	     index++) {
		for (i = 0; i < dev->nr_ports; i++)
			cma_endpoint_ensure(listener, &dev->ports[i], home, pass);
		cma_device_put(dev);
	}
}

/*
 * Makes the endpoints match the listener, the devices and the addresses as they are now.
 * It may be called at any time.
 */
void cma_endpoints_reconcile(struct cma_listener *listener, struct cma_pass *pass)
{
	struct cma_id *id = listener->id;
	struct cma_port *home = listener->stopped ? NULL : cma_endpoint_home(id, pass);
	struct cma_endpoint *ep;
	unsigned long key;

	lockdep_assert_held(&listener->lock);

	/* An id with a device gets DEVICE_REMOVAL, and keeps its lower id until it is destroyed. */
	xa_for_each(&listener->endpoints, key, ep)
		if (listener->stopped ||
		    (!id->port && (cma_port_is_leaving(ep->port) ||
				   !cma_endpoint_is_wanted(id, ep->port, home))))
			cma_endpoint_close(listener, ep);
	if (!listener->stopped)
		cma_endpoints_open(listener, home, pass);
	cma_endpoints_forget_mended(listener);
	if (home)
		cma_device_put(home->owner);
}
