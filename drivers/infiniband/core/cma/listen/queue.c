// SPDX-License-Identifier: GPL-2.0-only
/*
 * A listener's accept queue. A request waits here until the listener's work item gives it
 * to a kernel client, or until a user's backlog has room. The lower layer's callback
 * appends to it, and serves it too only for ucma, whose handler never blocks.
 */
#include "base/account.h"
#include "base/counts.h"
#include "base/id.h"
#include "base/port.h"
#include "base/proto.h"
#include "conn/conn.h"
#include "diag/counters.h"
#include "diag/explain.h"
#include "diag/why.h"
#include "listen/listener.h"
#include "listen/queue.h"

/* A kernel client's queue is as long as its handler is slow, up to this. */
#define CMA_KERNEL_QUEUE	8192
/* A waiting request with its connection and lower id. */
#define CMA_PENDING_KB		3
/* A peer sends its request this many times before it gives up. */
#define CMA_REQUEST_TRIES	16
/* So that a flood lets go of the handler lock, and of the thread, now and then. */
#define CMA_USER_BATCH		16

/* How many more requests a user's file may queue. */
static long cma_backlog_room(const struct cma_user_counts *counts)
{
	return (long)READ_ONCE(counts->backlog) - atomic_read(&counts->requests);
}

static void cma_queue_count(struct cma_listener *listener, int change)
{
	lockdep_assert_held(&listener->queue_lock);

	WRITE_ONCE(listener->nr_waiting, listener->nr_waiting + change);
	/* ucma's counts last only as long as the id listens. */
	if (!listener->stopped && listener->id->counts)
		WRITE_ONCE(listener->id->counts->held, listener->nr_waiting);
}

/*
 * Makes a place for one more request, and charges its id to the owner. Returns 0, or an
 * error with @why's reason and value set. @held says that it will wait for the backlog.
 */
int cma_queue_reserve(struct cma_listener *listener, struct cma_why *why, bool *held)
{
	struct cma_id *id = listener->id;
	long room = CMA_KERNEL_QUEUE;
	int err = 0;

	*held = false;
	spin_lock(&listener->queue_lock);
	if (listener->stopped) {
		why->reason = RDMA_CM_R_NO_LISTENER;
		err = -ECONNREFUSED;
		goto unlock;
	}
	if (id->counts) {
		room = cma_backlog_room(id->counts);
		*held = room <= listener->nr_waiting;
		room += READ_ONCE(cma_limits.overflow);
	}

	if (room <= listener->nr_waiting) {
		why->reason = RDMA_CM_R_BACKLOG_OVERFLOW;
		why->value = id->counts ? READ_ONCE(id->counts->backlog) : CMA_KERNEL_QUEUE;
		err = -ENOMEM;
	} else if (!cma_account_charge(id->owner.account, CMA_USE_IDS, 1)) {
		why->reason = RDMA_CM_R_ID_LIMIT;
		why->value = READ_ONCE(cma_limits.ids);
		err = -ENOMEM;
	} else if (cma_listener_pin(listener, CMA_PENDING_KB, why)) {
		cma_account_add(id->owner.account, CMA_USE_IDS, -1);
		err = -ENOMEM;
	} else {
		cma_queue_count(listener, 1);
	}
unlock:
	spin_unlock(&listener->queue_lock);
	return err;
}

/* Undoes cma_queue_reserve(). */
void cma_queue_unreserve(struct cma_listener *listener)
{
	spin_lock(&listener->queue_lock);
	cma_queue_count(listener, -1);
	spin_unlock(&listener->queue_lock);
	cma_account_add(listener->id->owner.account, CMA_USE_IDS, -1);
	cma_listener_unpin(listener, CMA_PENDING_KB);
}

static void cma_pending_free(struct cma_pending *request)
{
	cma_source_put(&request->source);
	kfree(request);
}

/* Releasing the lower id refuses the peer. */
static void cma_pending_refuse(struct cma_listener *listener, struct cma_pending *request,
			       bool may_wait)
{
	cma_queue_unreserve(listener);
	if (may_wait)
		cma_conn_close(request->conn, listener->id);
	else
		cma_conn_drop(request->conn, listener->id);
	cma_pending_free(request);
}

static bool cma_pending_is_stranded(const struct cma_listener *listener,
				    const struct cma_pending *request)
{
	return listener->stopped || cma_port_is_leaving(request->source.port);
}

/* Puts the request on @list, unless the listener or the device has gone meanwhile. */
static void cma_queue_link(struct cma_listener *listener, struct cma_pending *request,
			   struct list_head *list, bool first)
{
	bool stranded;

	spin_lock(&listener->queue_lock);
	stranded = cma_pending_is_stranded(listener, request);
	if (!stranded)
		list_add(&request->node, first ? list : list->prev);
	if (!stranded && list == &listener->parked)
		timer_reduce(&listener->unpark, request->due);
	spin_unlock(&listener->queue_lock);
	if (stranded)
		cma_pending_refuse(listener, request, false);
}

/* Takes over a request whose place is reserved. */
void cma_queue_add(struct cma_listener *listener, struct cma_pending *request)
{
	cma_queue_link(listener, request, &listener->queue, false);
	listener->ops->wake(listener->id, CMA_W_REQUESTS);
}

/*
 * A handler that returns -ENOMEM expects the peer to ask again. The lower layer has taken
 * this request as delivered, and drops the repeats, so we bring it back when one is due.
 */
static void cma_pending_park(struct cma_listener *listener, struct cma_pending *request)
{
	u32 repeat_ms = request->conn->request_repeat_ms;

	if (!repeat_ms || ++request->tries >= CMA_REQUEST_TRIES) {
		cma_pending_refuse(listener, request, false);
		return;
	}
	request->due = jiffies + msecs_to_jiffies(repeat_ms);
	cma_queue_link(listener, request, &listener->parked, false);
}

static void cma_queue_unpark(struct cma_listener *listener)
{
	struct cma_pending *request, *next;

	lockdep_assert_held(&listener->queue_lock);

	if (!READ_ONCE(listener->unpark_due))
		return;
	WRITE_ONCE(listener->unpark_due, false);
	list_for_each_entry_safe(request, next, &listener->parked, node) {
		if (time_before(jiffies, request->due))
			timer_reduce(&listener->unpark, request->due);
		else
			list_move_tail(&request->node, &listener->queue);
	}
}

static void cma_queue_timer(struct timer_list *timer)
{
	struct cma_listener *listener = container_of(timer, struct cma_listener, unpark);

	WRITE_ONCE(listener->unpark_due, true);
	cma_post(listener->id, CMA_W_REQUESTS);
}

static bool cma_pending_is_deserted(const struct cma_listener *listener,
				    const struct cma_pending *request)
{
	return cma_conn_has_heard(request->conn, CMA_NEWS_END);
}

static bool cma_pending_sees_peer(struct cma_pending *request)
{
	const struct rdma_dev_addr *link = &request->source.addr;
	struct cma_conn *conn = request->conn;

	return conn->proto->sees_peer &&
	       conn->proto->sees_peer(conn, link->net, link->bound_dev_if);
}

/* For a request that will wait for the backlog, before it is added. */
void cma_pending_note_held(struct cma_pending *request)
{
	struct cma_conn *conn = request->conn;

	if (conn->proto->delay)
		conn->proto->delay(conn);
	request->peer_was_seen = cma_pending_sees_peer(request);
	cma_count(request->source.addr.net, RDMA_CM_C_REQUESTS_HELD);
}

/* The client never hears of a request whose peer has left. */
static void cma_pending_forget(struct cma_listener *listener, struct cma_pending *request)
{
	int status = -ECONNRESET;

	if (cma_pending_is_deserted(listener, request))
		status = request->conn->news[CMA_NEWS_END].status;
	cma_explain(listener->id, RDMA_CM_R_PEER_LEFT, status, .port = request->source.port,
		    .src = request->local.sa.sa_family ? &request->local : NULL,
		    .dst = &request->remote, .ifindex = request->source.addr.bound_dev_if);
	cma_pending_refuse(listener, request, false);
}

static void cma_queue_extract(struct cma_listener *listener, struct list_head *to,
			      bool (*test)(const struct cma_listener *listener,
					   const struct cma_pending *request))
{
	struct cma_pending *request, *next;

	spin_lock(&listener->queue_lock);
	list_for_each_entry_safe(request, next, &listener->queue, node)
		if (test(listener, request))
			list_move_tail(&request->node, to);
	list_for_each_entry_safe(request, next, &listener->parked, node)
		if (test(listener, request))
			list_move_tail(&request->node, to);
	spin_unlock(&listener->queue_lock);
}

/* Frees the places of the requests whose peers have left. Does not block. */
void cma_queue_sweep(struct cma_listener *listener)
{
	struct cma_pending *request, *next;
	LIST_HEAD(deserted);

	cma_queue_extract(listener, &deserted, cma_pending_is_deserted);
	list_for_each_entry_safe(request, next, &deserted, node)
		cma_pending_forget(listener, request);
}

/* Refuses the requests on devices that are leaving, or all once the listener has stopped. */
void cma_queue_reconcile(struct cma_listener *listener)
{
	struct cma_pending *request, *next;
	LIST_HEAD(stranded);

	cma_queue_extract(listener, &stranded, cma_pending_is_stranded);
	list_for_each_entry_safe(request, next, &stranded, node) {
		cma_pending_refuse(listener, request, true);
		cond_resched();
	}
}

/* The next request that the client has room for, or NULL. It keeps its place. */
static struct cma_pending *cma_queue_take(struct cma_listener *listener)
{
	const struct cma_user_counts *counts = listener->id->counts;
	struct cma_pending *request = NULL;

	spin_lock(&listener->queue_lock);
	cma_queue_unpark(listener);
	if (!list_empty(&listener->queue) && (!counts || cma_backlog_room(counts) > 0)) {
		request = list_first_entry(&listener->queue, struct cma_pending, node);
		list_del(&request->node);
	}
	spin_unlock(&listener->queue_lock);
	return request;
}

/* Returns false if the request has gone back to the head of the queue. */
static bool cma_pending_serve(struct cma_listener *listener, struct cma_pending *request,
			      bool may_block)
{
	int err = listener->ops->serve(listener->id, request, may_block);

	if (err == -EAGAIN) {
		cma_queue_link(listener, request, &listener->queue, true);
	} else if (err == -ENOMEM) {
		cma_pending_park(listener, request);
	} else if (err) {
		cma_pending_refuse(listener, request, false);
	} else {
		cma_queue_unreserve(listener);
		cma_pending_free(request);
	}
	return err != -EAGAIN;
}

/* Gives the client what it has room for, or has the id's work item go on with that. */
void cma_queue_run(struct cma_listener *listener, bool may_block)
{
	unsigned int budget = listener->id->counts ? CMA_USER_BATCH : 1;
	struct cma_pending *request;

	lockdep_assert_held(&listener->id->handler_lock);

	while (READ_ONCE(listener->nr_waiting) && (request = cma_queue_take(listener))) {
		if (cma_pending_is_deserted(listener, request) ||
		    (request->peer_was_seen && !cma_pending_sees_peer(request))) {
			cma_pending_forget(listener, request);
		} else if (!cma_pending_serve(listener, request, may_block) || !--budget) {
			if (READ_ONCE(listener->nr_waiting))
				cma_post(listener->id, CMA_W_REQUESTS);
			return;
		}
	}
}

void cma_queue_setup(struct cma_listener *listener)
{
	spin_lock_init(&listener->queue_lock);
	INIT_LIST_HEAD(&listener->queue);
	INIT_LIST_HEAD(&listener->parked);
	timer_setup(&listener->unpark, cma_queue_timer, 0);
}
