// SPDX-License-Identifier: GPL-2.0-only
/* Turning a connection's news into events for the client. */
#include "addr/qkey.h"
#include "base/id.h"
#include "base/proto.h"
#include "conn/blame.h"
#include "conn/conn.h"
#include "conn/state.h"
#include "cut.h"
#include "deliver.h"
#include "diag/counters.h"
#include "diag/explain.h"
#include "disconnect.h"
#include "ending.h"
#include "news.h"
#include "qp.h"
#include "redial.h"
#include "state.h"

static enum cma_conn_input cma_news_input(const struct cma_conn *conn, enum rdma_cm_event_type type)
{
	switch (type) {
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
		return CMA_CONN_IN_REPLY;
	case RDMA_CM_EVENT_ESTABLISHED:
		return CMA_CONN_IN_ESTABLISH;
	case RDMA_CM_EVENT_DISCONNECTED:
		return conn->proto->has_timewait ? CMA_CONN_IN_ENTER_TIMEWAIT : CMA_CONN_IN_CLOSE;
	case RDMA_CM_EVENT_TIMEWAIT_EXIT:
		return CMA_CONN_IN_EXIT_TIMEWAIT;
	default:
		return CMA_CONN_IN_FAIL;
	}
}

/* @event must be zeroed. */
void cma_news_to_event(const struct cma_conn *conn, const struct cma_news *news,
		       struct rdma_cm_event *event)
{
	event->event = news->type;
	event->status = news->status;
	event->ece = news->ece;
	if (conn->proto->is_datagram) {
		event->param.ud.private_data = news->param.private_data;
		event->param.ud.private_data_len = news->param.private_data_len;
	} else {
		event->param.conn = news->param;
	}
}

/* If the id manages a QP, its client never sees the response: we confirm it ourselves. */
static void cma_take_response(struct cma_id *id, struct rdma_cm_event *event)
{
	struct cma_conn *conn = id->conn;

	WRITE_ONCE(conn->facts.peer_qpn, event->param.conn.qp_num);
	conn->proto->delay(conn);
	if (!id->pub.qp)
		return;
	event->event = RDMA_CM_EVENT_ESTABLISHED;
	event->status = cma_qp_advance(id, IB_QPS_RTS, NULL);
	if (!event->status) {
		event->status = conn->proto->confirm(conn);
		if (!event->status)
			return;
		cma_explain(id, RDMA_CM_R_TRANSPORT_ERROR, event->status);
	}
	event->event = RDMA_CM_EVENT_CONNECT_ERROR;
	cma_qp_error(id);
	conn->proto->reject(conn, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED);
}

/* Completes the answer to a UD id's question with the way to the peer. */
static void cma_take_datagram(struct cma_id *id, const struct cma_news *news,
			      struct rdma_cm_event *event)
{
	struct rdma_ud_param *ud = &event->param.ud;

	event->status = cma_qkey_set(id, news->param.qkey);
	if (!event->status) {
		ud->qp_num = news->param.qp_num;
		ud->qkey = news->param.qkey;
		event->status = ib_init_ah_attr_from_path(id->pub.device, id->pub.port_num,
							  id->pub.route.path_rec, &ud->ah_attr,
							  cma_link_addr(id)->sgid_attr);
		if (event->status)
			cma_explain(id, RDMA_CM_R_NO_GID, event->status);
	}
	if (event->status)
		event->event = RDMA_CM_EVENT_ADDR_ERROR;
}

static void cma_explain_news(struct cma_id *id, const struct cma_news *news)
{
	bool ends = news->type != RDMA_CM_EVENT_ESTABLISHED && cma_id_is_connected(id);
	struct cma_why why;

	if (!ends && !news->reason)
		return;
	why = (struct cma_why){ .reason = news->reason, .status = news->status };
	if (why.reason == RDMA_CM_R_PEER_TIMEOUT) {
		why.value = cma_step_ms(id);
	} else if (why.reason == RDMA_CM_R_MTU_MISMATCH) {
		why.value = id->conn->facts.path_mtu;
		why.limit = cma_mtu_bytes(news->mtu);
	}
	cma_blame(id, &why);
	if (ends)
		cma_end_by_news(id, news, &why);
	else
		cma_record(NULL, id, &why);
}

/* Returns false for news that no longer fits the connection's state. */
static bool cma_take_news(struct cma_id *id, const struct cma_news *news,
			  struct rdma_cm_event *event)
{
	struct cma_conn *conn = id->conn;

	if (cma_conn_next_state(conn->state, cma_news_input(conn, news->type)) < 0)
		return false;

	cma_news_to_event(conn, news, event);
	if (news->type == RDMA_CM_EVENT_CONNECT_RESPONSE)
		cma_take_response(id, event);
	else if (news->type == RDMA_CM_EVENT_ESTABLISHED && conn->proto->is_datagram)
		cma_take_datagram(id, news, event);
	else if (news->type == RDMA_CM_EVENT_REJECTED && !conn->proto->driver_connects)
		cma_qp_error(id);
	cma_explain_news(id, news);
	cma_conn_apply(id, cma_news_input(conn, event->event));

	if (conn->close_when_up && conn->state == CMA_CONN_ESTABLISHED)
		cma_disconnect(id);
	return true;
}

static void cma_tell_news(struct cma_id *id, const struct cma_news *news, bool may_redial)
{
	struct rdma_cm_event event = {};
	bool fits;

	mutex_lock(&id->lock);
	fits = !(may_redial && cma_redial_later(id, news)) && cma_take_news(id, news, &event);
	mutex_unlock(&id->lock);
	if (!fits)
		return;
	cma_report(id, &event);
	if (id->proto->is_datagram)
		rdma_destroy_ah_attr(&event.param.ud.ah_attr);
}

/* News comes before the deadline, so an answer that has arrived always counts. */
void cma_conn_progress(struct cma_id *id)
{
	const struct cma_news *news;

	lockdep_assert_held(&id->handler_lock);

	while (cma_is_live(id) && (news = cma_conn_next_news(id->conn, id)))
		cma_tell_news(id, news, true);
	if (cma_is_live(id) && id->conn->dial) {
		news = cma_redial_if_due(id);
		if (news)
			cma_tell_news(id, news, false);
	}
	if (cma_is_live(id) && READ_ONCE(id->conn->deadline.when))
		cma_check_deadline(id);
}
