// SPDX-License-Identifier: GPL-2.0-only
/* Giving a queued request to the listener's client, as a new id. */
#include "addr/attach.h"
#include "base/id.h"
#include "base/limits.h"
#include "base/owner.h"
#include "base/path.h"
#include "base/port.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "child.h"
#include "conn/conn.h"
#include "conn/state.h"
#include "create.h"
#include "deliver.h"
#include "destroy.h"
#include "diag/explain.h"
#include "event.h"
#include "listen/queue.h"
#include "news.h"
#include "rule/apply.h"
#include "state.h"

static void cma_child_set_gids(struct cma_id *child, struct cma_id *listener,
			       const struct cma_pending *request)
{
	struct sockaddr_ib *src = &cma_src(child)->ib, *dst = &cma_dst(child)->ib;
	const struct sa_path_rec *path = request->paths;

	dst->sib_family = AF_IB;
	if (!request->nr_paths) {
		*src = cma_src(listener)->ib;
		return;
	}
	dst->sib_pkey = path->pkey;
	dst->sib_flowinfo = path->flow_label;
	*src = *dst;
	memcpy(&dst->sib_addr, &path->dgid, sizeof(dst->sib_addr));
	memcpy(&src->sib_addr, &path->sgid, sizeof(src->sib_addr));
	src->sib_sid = request->sid;
	src->sib_sid_mask = cpu_to_be64(U64_MAX);
}

/* Children hold no ps port: theirs is the listener's, which they outlive. */
static int cma_child_setup(struct cma_id *child, struct cma_id *listener,
			   const struct cma_pending *request)
{
	struct cma_source source = request->source;
	struct cma_conn *conn = request->conn;
	int err;

	lockdep_assert_held(&child->lock);

	if (cma_addr_is_ib(cma_src(listener))) {
		cma_child_set_gids(child, listener, request);
	} else {
		*cma_src(child) = request->local;
		*cma_dst(child) = request->remote;
		assign_bit(CMA_F_LOOPBACK, &child->flags, request->loopback);
	}
	/* A protocol that shares the host's port numbers has only TCP's. */
	if (conn->proto->room)
		child->pub.ps = RDMA_PS_TCP;
	if (request->nr_paths && cma_path_store(child, &request->paths[0],
						request->nr_paths > 1 ? &request->paths[1] : NULL))
		return -ENOMEM;
	cma_source_hold(&source);
	err = cma_attach(child, &source);
	if (err)
		return err;

	cma_rules_child(child, listener);
	cma_conn_hand_over(conn, child);
	/* Pairs with cma_id_lower(). */
	smp_store_release(&child->conn, conn);
	cma_conn_apply(child, CMA_CONN_IN_REQUEST);
	cma_apply(child, CMA_IN_REQUEST);
	return 0;
}

/* What follows the handler's @verdict. Returns as the serve of struct cma_listener_ops. */
static int cma_child_settle(struct cma_id *child, struct cma_id *listener, int verdict)
{
	struct cma_conn *conn = child->conn;

	lockdep_assert_held(&child->lock);

	if (conn->state != CMA_CONN_REQUESTED)
		return 0;
	/* The client may take its time to answer, and the peer should wait. */
	if (!verdict && conn->proto->delay)
		conn->proto->delay(conn);
	if (verdict != -ENOMEM)
		return 0;
	/* The child keeps a reference, for its teardown to drop. */
	cma_conn_get(conn);
	cma_conn_hand_over(conn, listener);
	return -ENOMEM;
}

static int cma_child_run(struct cma_id *child, struct cma_id *listener,
			 const struct cma_pending *request)
{
	struct cma_conn *conn = request->conn;
	struct rdma_cm_event event = {};
	int err, verdict;

	mutex_lock(&child->lock);
	err = cma_child_setup(child, listener, request);
	mutex_unlock(&child->lock);
	verdict = err;
	if (!err) {
		cma_news_to_event(conn, cma_conn_next_news(conn, child), &event);
		verdict = cma_deliver(child, &event);
		mutex_lock(&child->lock);
		err = cma_child_settle(child, listener, verdict);
		mutex_unlock(&child->lock);
	}
	if (err == -ENOMEM)
		cma_explain_by_default(child, RDMA_CM_R_NO_MEMORY, err);
	if (verdict)
		cma_id_condemn(child);
	/* News that came while the request was the listener's has woken only that. */
	else if (READ_ONCE(conn->heard) != BIT(CMA_NEWS_OPENING))
		cma_post(child, CMA_W_CONN);
	return err;
}

/* The serve of struct cma_listener_ops. */
int cma_child_serve(struct cma_id *listener, struct cma_pending *request, bool may_block)
{
	gfp_t gfp = may_block ? cma_gfp(&listener->owner) : CMA_GFP_SHARED;
	struct cma_id *child = cma_id_create_child(listener, request->qp_type, gfp);
	int err;

	if (!child && !may_block)
		return -EAGAIN;
	if (!child)
		return cma_explain(listener, RDMA_CM_R_NO_MEMORY, -ENOMEM, .dst = &request->remote);

	/* Once the handler has seen the child, its owner may destroy it at any time. */
	cma_id_get(child);
	/* Held from before the attach, so that the device's removal is reported second. */
	mutex_lock_nested(&child->handler_lock, SINGLE_DEPTH_NESTING);
	err = cma_child_run(child, listener, request);
	cma_unlock_events(child);
	cma_id_put(child);
	return err;
}
