// SPDX-License-Identifier: GPL-2.0-only
/* Resolving a route: the three ways in which an id gets its path. */
#include "addr/attach.h"
#include "addr/claim.h"
#include "base/id.h"
#include "base/link.h"
#include "base/path.h"
#include "base/port.h"
#include "base/sockaddr.h"
#include "conn/conn.h"
#include "diag/counters.h"
#include "diag/explain.h"
#include "rule/apply.h"
#include "state.h"

/**
 * rdma_resolve_route() - find the path to a resolved address
 * @cm_id: an id that has had ADDR_RESOLVED
 * @timeout_ms: how long to wait for the subnet administrator; not 0
 *
 * Ids that ask for the same path at the same time share one query.
 *
 * Return: 0, and ROUTE_RESOLVED or ROUTE_ERROR follows; or an error, with no event.
 */
int rdma_resolve_route(struct rdma_cm_id *cm_id, unsigned long timeout_ms)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err;

	if (!timeout_ms)
		return -EINVAL;

	cma_id_get(id);
	mutex_lock(&id->lock);
	err = cma_check(id, CMA_IN_RESOLVE_ROUTE);
	if (!err) {
		cma_step_begin(id);
		err = id->port->link->resolve_route(id, timeout_ms);
	}
	if (!err || err == -EINPROGRESS)
		cma_apply(id, CMA_IN_RESOLVE_ROUTE);
	if (!err)
		cma_post_from_call(id, CMA_W_LOOKUP);
	mutex_unlock(&id->lock);
	cma_id_put(id);
	return err == -EINPROGRESS ? 0 : err;
}
EXPORT_SYMBOL(rdma_resolve_route);

/**
 * rdma_set_ib_path() - supply the path instead of resolving it
 * @cm_id: an id that has had ADDR_RESOLVED
 * @path_rec: the path, which is copied
 *
 * Return: 0, and the id can connect; there is no event.
 */
int rdma_set_ib_path(struct rdma_cm_id *cm_id, struct sa_path_rec *path_rec)
{
	struct cma_id *id = to_cma_id(cm_id);
	struct sa_path_rec path = *path_rec;
	int err;

	mutex_lock(&id->lock);
	err = cma_check(id, CMA_IN_SET_PATH);
	if (!err && id->port->link->adopt_path)
		err = id->port->link->adopt_path(id, &path);
	if (!err) {
		cma_path_store(id, &path, NULL);
		cma_apply(id, CMA_IN_SET_PATH);
	}
	mutex_unlock(&id->lock);
	return err;
}
EXPORT_SYMBOL(rdma_set_ib_path);

/* What can still change while an id connects: its ps port, its next hop and its MTU. */
struct cma_route_snapshot {
	struct cma_source source;
	union cma_addr src;
	union cma_addr dst;
	struct sa_path_rec path;
};

/* Fails unless the id is active and has a route, as no other leads from us to a listener. */
static bool cma_route_snapshot(struct cma_id *id, struct cma_route_snapshot *snap)
{
	bool found;

	mutex_lock(&id->lock);
	found = id->state == CMA_ID_ROUTE_RESOLVED ||
		(id->state == CMA_ID_CONNECTION && id->conn->active);
	snap->source = (struct cma_source){ .port = id->port, .addr = *cma_link_addr(id) };
	snap->src = *cma_src(id);
	snap->dst = *cma_dst(id);
	if (found && id->pub.route.path_rec)
		snap->path = *id->pub.route.path_rec;
	mutex_unlock(&id->lock);
	return found;
}

static int cma_path_copy(struct cma_id *id, struct cma_id *from, struct cma_route_snapshot *snap)
{
	const struct rdma_route *route = &from->pub.route;
	struct cma_source *source = &snap->source;
	int err;

	if (!cma_may_use(id, source->port))
		return cma_explain(id, RDMA_CM_R_DEVICE_RESTRICTED, -ENODEV, .port = source->port);
	err = cma_path_store_directed(id, route->path_rec_inbound, route->path_rec_outbound);
	if (err)
		return cma_explain(id, RDMA_CM_R_NO_MEMORY, err);

	cma_source_hold(source);
	cma_addr_set_ps_port(&snap->src, 0);
	err = cma_claim_source(id, &snap->src, &snap->dst, source);
	if (err) {
		cma_path_free(id);
		return err;
	}

	assign_bit(CMA_F_LOOPBACK, &id->flags, cma_test(from, CMA_F_LOOPBACK));
	set_bit(CMA_F_ANY_PS_PORT, &id->flags);
	cma_claim_review(id);
	if (route->path_rec)
		cma_path_store(id, &snap->path, NULL);
	if (id->port->link->copied_route)
		id->port->link->copied_route(id);
	cma_rules_client(id);
	cma_apply(id, CMA_IN_COPY_ROUTE);
	return 0;
}

/**
 * rdma_copy_route() - give a new id the device and route of another
 * @cm_id: an id that is not bound yet
 * @from: an active id of the same namespace and port space, whose route is resolved
 *
 * @cm_id gets a port of its own and can connect at once, so that the queues of a
 * multi-queue client cost one lookup between them. There is no event.
 *
 * Return: 0; -EINVAL if either id does not fit; -ENODEV if @cm_id is restricted to
 * another device, or the device is going away. A failure leaves @cm_id as it was.
 */
int rdma_copy_route(struct rdma_cm_id *cm_id, struct rdma_cm_id *from)
{
	struct cma_id *id = to_cma_id(cm_id), *model = to_cma_id(from);
	struct cma_route_snapshot snap;
	int err;

	if (cm_id->ps != from->ps || !net_eq(cma_id_net(id), cma_id_net(model)) ||
	    !cma_route_snapshot(model, &snap))
		return -EINVAL;

	mutex_lock(&id->lock);
	err = cma_check(id, CMA_IN_COPY_ROUTE);
	if (!err)
		err = cma_path_copy(id, model, &snap);
	mutex_unlock(&id->lock);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_copy_route);
