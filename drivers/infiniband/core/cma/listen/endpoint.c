// SPDX-License-Identifier: GPL-2.0-only
/* A listener's endpoints: one lower id for each device and protocol that it listens on. */
#include "addr/source.h"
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

static int cma_endpoint_open(struct cma_listener *listener, struct cma_port *port,
			     const struct cma_proto_ops *proto)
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
	struct cma_why why = { .reason = RDMA_CM_R_NO_MEMORY, .port = port };
	struct cma_endpoint *ep;

	why.status = cma_listener_pin(listener, kb, &why);
	if (why.status)
		return cma_record(NULL, id, &why);

	/* Not charged to the cgroup: the caller may be whoever has just added the device. */
	ep = kmalloc(size, GFP_KERNEL);
	why.status = ep ? xa_insert(&listener->endpoints, cma_endpoint_key(port), ep, GFP_KERNEL) :
			  -ENOMEM;
	if (why.status)
		goto undo;
	ep->lower = proto->listen(port->device, &param);
	if (IS_ERR(ep->lower)) {
		xa_erase(&listener->endpoints, cma_endpoint_key(port));
		why.reason = RDMA_CM_R_LISTEN_FAILED;
		why.status = PTR_ERR(ep->lower);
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
	if (cma_endpoint_is_redundant(listener, proto, why.status))
		return 0;
	return cma_record(NULL, id, &why);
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

static int cma_endpoint_ensure(struct cma_listener *listener, struct cma_port *port)
{
	struct cma_id *id = listener->id;
	const struct cma_proto_ops *proto;

	if (!port->proto || !cma_may_source(id, port, cma_addr_is_ib(cma_src(id))) ||
	    xa_load(&listener->endpoints, cma_endpoint_key(port)))
		return 0;
	proto = cma_port_proto(port, id->pub.qp_type);
	if (cma_proto_suits(proto, id->pub.qp_type))
		return cma_endpoint_open(listener, port, proto);
	/* That is an error only on a device that the client has named. */
	if (!id->port && !cma_test(id, CMA_F_ONE_DEVICE))
		return 0;
	return cma_explain(id, RDMA_CM_R_QP_TYPE_UNSUPPORTED, -EOPNOTSUPP, .port = port);
}

/*
 * Makes the endpoints match the listener and the devices as they are now. It may be called
 * at any time. Returns the first error; with @all_or_none, it opens no more after that.
 */
int cma_endpoints_reconcile(struct cma_listener *listener, bool all_or_none)
{
	struct cma_port *bound = listener->id->port;
	struct cma_endpoint *ep;
	struct cma_device *dev;
	int err, first_err = 0;
	unsigned long index;
	u32 i;

	lockdep_assert_held(&listener->lock);

	/* An id with a device gets DEVICE_REMOVAL, and keeps its lower id until it is destroyed. */
	xa_for_each(&listener->endpoints, index, ep)
		if (listener->stopped || (!bound && cma_port_is_leaving(ep->port)))
			cma_endpoint_close(listener, ep);
	if (listener->stopped)
		return 0;
	if (bound)
		return cma_endpoint_ensure(listener, bound);

	for (index = 0; !(all_or_none && first_err) && (dev = cma_device_next(&index)); index++) {
		for (i = 0; i < dev->nr_ports; i++) {
			err = cma_endpoint_ensure(listener, &dev->ports[i]);
			if (!first_err)
				first_err = err;
		}
		cma_device_put(dev);
	}
	return first_err;
}
