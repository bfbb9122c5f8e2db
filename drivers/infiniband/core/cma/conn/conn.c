// SPDX-License-Identifier: GPL-2.0-only
/* A connection's life, and the way from a lower layer's callback to the id's work item. */
#include "base/account.h"
#include "base/id.h"
#include "base/port.h"
#include "base/proto.h"
#include "base/workqueue.h"
#include "conn/conn.h"
#include "conn/state.h"

/*
 * Prepares @conn, fresh from kmalloc(), for @id on @port. The one reference goes with
 * the id, until cma_conn_close() or cma_conn_drop().
 */
void cma_conn_setup(struct cma_conn *conn, struct cma_id *id, struct cma_port *port,
		    const struct cma_proto_ops *proto, void (*notify)(struct cma_id *id))
{
	memset(conn, 0, offsetof(struct cma_conn, release));
	refcount_set(&conn->refs, 1);
	spin_lock_init(&conn->lock);
	conn->proto = proto;
	conn->port = port;
	cma_device_get(port->owner);
	conn->account = cma_account_hold(id->owner.account);
	conn->notify = notify;
	conn->id = id;
}

void cma_conn_get(struct cma_conn *conn)
{
	refcount_inc(&conn->refs);
}

void cma_conn_put(struct cma_conn *conn)
{
	if (!refcount_dec_and_test(&conn->refs))
		return;
	cma_killer_put(conn->facts.killer);
	cma_account_put(conn->account);
	kfree(conn);
}

static void cma_conn_release(struct cma_conn *conn)
{
	if (conn->lower)
		conn->proto->release(conn);
	cma_device_put(conn->port->owner);
}

static void cma_conn_release_work(struct work_struct *work)
{
	struct cma_conn *conn = container_of(to_rcu_work(work), struct cma_conn, release);

	cma_conn_release(conn);
	cma_account_add(conn->account, CMA_USE_IDS, -1);
	cma_conn_put(conn);
}

/* The grace period is for those who look at the lower id under RCU. */
static void cma_conn_queue_release(struct cma_conn *conn)
{
	INIT_RCU_WORK(&conn->release, cma_conn_release_work);
	queue_rcu_work(cma_wqs[CMA_WQ_RELEASE], &conn->release);
}

/* Whether a driver has yet to report the outcome. Its lower id would make us wait for that. */
bool cma_conn_is_with_driver(const struct cma_conn *conn)
{
	return conn->proto->driver_connects &&
	       (conn->state == CMA_CONN_DIALING || conn->state == CMA_CONN_ACCEPTED ||
		conn->state == CMA_CONN_EXPIRED) &&
	       !cma_conn_has_heard(conn, CMA_NEWS_ESTABLISHED) &&
	       !cma_conn_has_heard(conn, CMA_NEWS_END);
}

/* Until it is done, the release counts as one of the owner's ids. */
static void cma_conn_release_later(struct cma_conn *conn)
{
	cma_conn_get(conn);
	cma_account_add(conn->account, CMA_USE_IDS, 1);
	spin_lock(&conn->lock);
	conn->release_when_done = cma_conn_is_with_driver(conn);
	if (!conn->release_when_done)
		cma_conn_queue_release(conn);
	spin_unlock(&conn->lock);
}

/* Takes the connection from @id. Returns whether that had it; if so, the caller releases it. */
static bool cma_conn_detach(struct cma_conn *conn, struct cma_id *id)
{
	bool had;

	spin_lock(&conn->lock);
	had = conn->id == id;
	if (had)
		WRITE_ONCE(conn->id, NULL);
	spin_unlock(&conn->lock);
	return had;
}

/* Ends the connection in the background. @id hears no more news, and keeps its reference. */
void cma_conn_abandon(struct cma_conn *conn, struct cma_id *id)
{
	if (!cma_conn_detach(conn, id))
		return;
	/* Drivers that describe ids for ib_core may be looking at the lower id. */
	cma_view_flush(&id->view);
	cma_conn_release_later(conn);
}

/* The same for a request that never had an id of its own, and drops the reference. */
void cma_conn_drop(struct cma_conn *conn, struct cma_id *listener)
{
	if (cma_conn_detach(conn, listener))
		cma_conn_release_later(conn);
	cma_conn_put(conn);
}

/* Ends the connection within this call if that needs no peer, and drops the reference. */
void cma_conn_close(struct cma_conn *conn, struct cma_id *id)
{
	if (cma_conn_detach(conn, id)) {
		if (cma_conn_is_with_driver(conn))
			cma_conn_release_later(conn);
		else
			cma_conn_release(conn);
	}
	cma_conn_put(conn);
}

/*
 * Releases a lower id whose request was never sent, so that no callback can come. Drivers
 * that describe ids for ib_core are the only others who may be looking at it.
 */
void cma_conn_undial(struct cma_conn *conn, struct cma_id *id)
{
	WRITE_ONCE(conn->id, NULL);
	cma_view_flush(&id->view);
	conn->proto->release(conn);
	WRITE_ONCE(conn->lower, NULL);
	WRITE_ONCE(conn->id, id);
}

/* Gives an unanswered request to another id, which is then told all its news from the start. */
void cma_conn_hand_over(struct cma_conn *conn, struct cma_id *id)
{
	spin_lock(&conn->lock);
	WRITE_ONCE(conn->id, id);
	conn->told = 0;
	conn->state = CMA_CONN_NEW;
	spin_unlock(&conn->lock);
}

static enum cma_news_kind cma_news_kind(enum rdma_cm_event_type type)
{
	switch (type) {
	case RDMA_CM_EVENT_CONNECT_REQUEST:
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
		return CMA_NEWS_OPENING;
	case RDMA_CM_EVENT_ESTABLISHED:
		return CMA_NEWS_ESTABLISHED;
	case RDMA_CM_EVENT_TIMEWAIT_EXIT:
		return CMA_NEWS_TIMEWAIT_EXIT;
	default:
		return CMA_NEWS_END;
	}
}

/* Copies the news and its data. What repeats, or comes out of order, is left out. */
void cma_conn_store(struct cma_conn *conn, const struct cma_news *news)
{
	enum cma_news_kind kind = cma_news_kind(news->type);
	struct rdma_conn_param *param = &conn->news[kind].param;
	u8 len = 0;

	if (conn->heard >> kind)
		return;
	/* This can overtake the timeout that has ended the connection, and must not hide that. */
	if (kind == CMA_NEWS_TIMEWAIT_EXIT && !cma_conn_has_heard(conn, CMA_NEWS_END))
		return;
	conn->news[kind] = *news;
	if (param->private_data) {
		len = min_t(size_t, param->private_data_len, sizeof(conn->data) - conn->data_used);
		param->private_data =
			memcpy(conn->data + conn->data_used, param->private_data, len);
		conn->data_used += len;
	}
	param->private_data_len = len;
	WRITE_ONCE(conn->heard, conn->heard | BIT(kind));
}

/* For protocols, in a lower layer's callback. It waits for no client, and needs no memory. */
void cma_conn_hear(struct cma_conn *conn, const struct cma_news *news)
{
	struct cma_id *id;

	spin_lock(&conn->lock);
	cma_conn_store(conn, news);
	if (conn->release_when_done) {
		conn->release_when_done = false;
		cma_conn_queue_release(conn);
	}
	id = conn->id;
	if (id)
		cma_id_get(id);
	spin_unlock(&conn->lock);

	if (id) {
		conn->notify(id);
		cma_id_put(id);
	}
}

/* The news of the end, if that has come while the connection is still up; else NULL. */
const struct cma_news *cma_conn_untold_end(struct cma_conn *conn)
{
	bool heard;

	spin_lock(&conn->lock);
	heard = cma_conn_has_heard(conn, CMA_NEWS_END);
	spin_unlock(&conn->lock);
	return heard ? &conn->news[CMA_NEWS_END] : NULL;
}

/* The oldest news that @id has not been told, or NULL. It lasts as long as @conn. */
const struct cma_news *cma_conn_next_news(struct cma_conn *conn, const struct cma_id *id)
{
	const struct cma_news *news = NULL;

	/* Whoever stores more also raises the work that leads here. */
	if (!(READ_ONCE(conn->heard) >> READ_ONCE(conn->told)))
		return NULL;
	spin_lock(&conn->lock);
	if (conn->id == id && conn->heard >> conn->told) {
		conn->told += __ffs(conn->heard >> conn->told);
		news = &conn->news[conn->told++];
	}
	spin_unlock(&conn->lock);
	return news;
}
