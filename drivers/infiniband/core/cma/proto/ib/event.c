// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ib_cm ids of connections, and their callbacks.
 *
 * Destroying an ib_cm id waits for its callbacks, but not for the four that report a
 * failed send. In those, both the ib_cm id and our connection may be freed already, so
 * they touch neither, and look the connection up by the ib_cm id's address.
 */
#include <linux/hash.h>

#include "conn/conn.h"
#include "proto/ib/engine.h"
#include "proto/ib/event.h"
#include "proto/ib/note.h"

#define CMA_LOWER_BITS	10

static struct cma_lower_bucket {
	spinlock_t lock;	/* protects @conns */
	struct hlist_head conns;
} cma_lowers[1 << CMA_LOWER_BITS] = {
	[0 ... (1 << CMA_LOWER_BITS) - 1].lock = __SPIN_LOCK_UNLOCKED(cma_lowers.lock),
};

static struct cma_lower_bucket *cma_lower_bucket(const void *lower)
{
	return &cma_lowers[hash_ptr(lower, CMA_LOWER_BITS)];
}

static void cma_ib_on_send_error(struct ib_cm_id *lower, enum ib_cm_event_type type)
{
	struct cma_lower_bucket *bucket = cma_lower_bucket(lower);
	struct cma_news news = {
		.type = RDMA_CM_EVENT_UNREACHABLE,
		.status = -ETIMEDOUT,
		.reason = RDMA_CM_R_PEER_TIMEOUT,
		.by = RDMA_CM_SIDE_PEER,
		.how = RDMA_CM_E_STALE,		/* as for a DREP */
	};
	struct cma_conn *conn;

	spin_lock(&bucket->lock);
	hlist_for_each_entry(conn, &bucket->conns, lower_node) {
		if (conn->lower == lower) {
			cma_conn_get(conn);
			break;
		}
	}
	spin_unlock(&bucket->lock);
	if (!conn)
		return;

	if (type == IB_CM_DREQ_ERROR) {
		news.type = RDMA_CM_EVENT_DISCONNECTED;
		news.reason = RDMA_CM_R_DISCONNECT_TIMEOUT;
	}
	cma_conn_hear(conn, &news);
	cma_conn_put(conn);
}

static void cma_ib_read_rep(struct cma_news *news, const struct ib_cm_rep_event_param *rep)
{
	news->type = RDMA_CM_EVENT_CONNECT_RESPONSE;
	news->ece = rep->ece;
	news->param.qp_num = rep->remote_qpn;
	news->param.srq = rep->srq;
	news->param.flow_control = rep->flow_control;
	news->param.initiator_depth = rep->initiator_depth;
	news->param.responder_resources = rep->responder_resources;
	news->param.rnr_retry_count = rep->rnr_retry_count;
	news->param.private_data_len = IB_CM_REP_PRIVATE_DATA_SIZE;
}

static void cma_ib_read_rej(struct cma_news *news, const struct ib_cm_rej_event_param *rej)
{
	news->type = RDMA_CM_EVENT_REJECTED;
	news->status = rej->reason;
	news->param.private_data_len = IB_CM_REJ_PRIVATE_DATA_SIZE;
	news->by = RDMA_CM_SIDE_PEER;
	news->how = RDMA_CM_E_REJECT;
	switch (rej->reason) {
	case IB_CM_REJ_INVALID_SERVICE_ID:
		news->reason = RDMA_CM_R_PEER_NO_LISTENER;
		break;
	case IB_CM_REJ_TIMEOUT:
	/* Our engine gives this for a REP to a request that it has given up. */
	case IB_CM_REJ_INVALID_COMM_ID:
		news->reason = RDMA_CM_R_PEER_LEFT;
		break;
	case IB_CM_REJ_STALE_CONN:
		news->reason = RDMA_CM_R_STALE_CONNECTION;
		break;
	case IB_CM_REJ_INVALID_MTU:
		news->reason = RDMA_CM_R_MTU_MISMATCH;
		if (rej->ari_length)
			news->mtu = *(const u8 *)rej->ari >> CMA_IB_ARI_MTU_SHIFT;
		break;
	default:
		news->reason = RDMA_CM_R_PEER_REJECTED;
	}
}

static void cma_ib_read_sidr_rep(struct cma_news *news,
				 const struct ib_cm_sidr_rep_event_param *rep)
{
	news->param.private_data_len = IB_CM_SIDR_REP_PRIVATE_DATA_SIZE;
	if (rep->status == IB_SIDR_SUCCESS) {
		news->type = RDMA_CM_EVENT_ESTABLISHED;
		news->param.qp_num = rep->qpn;
		news->param.qkey = rep->qkey;
		return;
	}
	news->type = RDMA_CM_EVENT_UNREACHABLE;
	news->status = rep->status;
	news->reason = rep->status == IB_SIDR_UNSUPPORTED ? RDMA_CM_R_PEER_NO_LISTENER :
							    RDMA_CM_R_PEER_REJECTED;
}

/* Always returns 0, since the ib_cm id is the connection's to destroy. */
static int cma_ib_callback(struct ib_cm_id *lower, const struct ib_cm_event *event)
{
	struct cma_news news = {};

	switch (event->event) {
	case IB_CM_REQ_ERROR:
	case IB_CM_REP_ERROR:
	case IB_CM_DREQ_ERROR:
	case IB_CM_SIDR_REQ_ERROR:
		cma_ib_on_send_error(lower, event->event);
		return 0;
	case IB_CM_REP_RECEIVED:
		cma_ib_read_rep(&news, &event->param.rep_rcvd);
		break;
	case IB_CM_REJ_RECEIVED:
		cma_ib_read_rej(&news, &event->param.rej_rcvd);
		break;
	case IB_CM_SIDR_REP_RECEIVED:
		cma_ib_read_sidr_rep(&news, &event->param.sidr_rep_rcvd);
		break;
	case IB_CM_RTU_RECEIVED:
	case IB_CM_USER_ESTABLISHED:
		news.type = RDMA_CM_EVENT_ESTABLISHED;
		break;
	case IB_CM_DREQ_RECEIVED:
		news.type = RDMA_CM_EVENT_DISCONNECTED;
		news.by = RDMA_CM_SIDE_PEER;
		news.how = cma_note_read(event->private_data);
		break;
	case IB_CM_DREP_RECEIVED:
		/* If we did not ask for the DREQ, ib_cm sent it to clear a stale connection. */
		news.type = RDMA_CM_EVENT_DISCONNECTED;
		news.by = RDMA_CM_SIDE_PEER;
		news.how = RDMA_CM_E_STALE;
		break;
	case IB_CM_TIMEWAIT_EXIT:
		news.type = RDMA_CM_EVENT_TIMEWAIT_EXIT;
		break;
	default:
		/* An MRA only extends a wait, and we load no alternate paths. */
		return 0;
	}
	if (news.param.private_data_len)
		news.param.private_data = event->private_data;
	cma_conn_hear(lower->context, &news);
	return 0;
}

void cma_ib_adopt(struct cma_conn *conn)
{
	struct cma_lower_bucket *bucket = cma_lower_bucket(conn->lower);
	struct ib_cm_id *lower = conn->lower;

	lower->context = conn;
	lower->cm_handler = cma_ib_callback;
	spin_lock(&bucket->lock);
	hlist_add_head(&conn->lower_node, &bucket->conns);
	spin_unlock(&bucket->lock);
}

int cma_ib_open(struct cma_conn *conn)
{
	struct ib_cm_id *lower = ib_create_cm_id(conn->port->device, cma_ib_callback, conn);

	if (IS_ERR(lower))
		return PTR_ERR(lower);
	WRITE_ONCE(conn->lower, lower);
	cma_ib_adopt(conn);
	return 0;
}

int cma_ib_send_dreq(struct cma_conn *conn)
{
	return ib_send_cm_dreq(conn->lower, &CMA_NOTE(conn->how), sizeof(struct cma_note));
}

/*
 * The DREQ of a destroy has no note, so we send ours first. Stock's ib_cm could cancel that
 * before it has left.
 */
static void cma_ib_take_leave(struct cma_conn *conn)
{
	struct ib_cm_id *lower = conn->lower;

	if (READ_ONCE(lower->state) == IB_CM_ESTABLISHED && !conn->shares_qp)
		cma_ib_send_dreq(conn);
	if (conn->unanswered.words[1])
		cma_engine->watch_close(lower, &conn->unanswered);
}

/* Only this stops ib_cm's repeats. It also tells the peer, once. */
void cma_ib_release(struct cma_conn *conn)
{
	struct cma_lower_bucket *bucket = cma_lower_bucket(conn->lower);

	spin_lock(&bucket->lock);
	hlist_del(&conn->lower_node);
	spin_unlock(&bucket->lock);
	if (conn->how && cma_engine)
		cma_ib_take_leave(conn);
	ib_destroy_cm_id(conn->lower);
}
