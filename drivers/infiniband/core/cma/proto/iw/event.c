// SPDX-License-Identifier: GPL-2.0-only
/* The iw_cm ids of connections, and their callbacks. */
#include "conn/conn.h"
#include "proto/iw/event.h"

void cma_iw_read_param(struct rdma_conn_param *param, const struct iw_cm_event *event)
{
	param->responder_resources = event->ord;
	param->initiator_depth = event->ird;
	param->private_data_len = event->private_data_len;
	param->private_data = event->private_data;
}

static void cma_iw_read_failure(struct cma_news *news)
{
	if (news->status == -ECONNREFUSED || news->status == -ECONNRESET) {
		news->type = RDMA_CM_EVENT_REJECTED;
		news->reason = RDMA_CM_R_PEER_REJECTED;
	} else if (news->status == -ETIMEDOUT) {
		news->type = RDMA_CM_EVENT_UNREACHABLE;
		news->reason = RDMA_CM_R_PEER_TIMEOUT;
	} else {
		news->type = RDMA_CM_EVENT_CONNECT_ERROR;
		news->reason = RDMA_CM_R_TRANSPORT_ERROR;
	}
}

/* Always returns 0: the iw_cm id is the connection's to destroy, which waits for this call. */
static int cma_iw_callback(struct iw_cm_id *lower, struct iw_cm_event *event)
{
	struct cma_news news = { .type = RDMA_CM_EVENT_ESTABLISHED, .status = event->status };

	/* A driver reports the peer's close just as it does the end of our own QP. */
	news.by = RDMA_CM_SIDE_UNKNOWN;
	cma_iw_read_param(&news.param, event);
	if (event->event == IW_CM_EVENT_CLOSE)
		news.type = RDMA_CM_EVENT_DISCONNECTED;
	else if (event->event == IW_CM_EVENT_CONNECT_REPLY && event->status)
		cma_iw_read_failure(&news);
	if (news.type != RDMA_CM_EVENT_ESTABLISHED) {
		news.param.responder_resources = 0;
		news.param.initiator_depth = 0;
	}
	cma_conn_hear(lower->context, &news);
	return 0;
}

void cma_iw_adopt(struct cma_conn *conn)
{
	struct iw_cm_id *lower = conn->lower;

	lower->context = conn;
	lower->cm_handler = cma_iw_callback;
}

int cma_iw_open(struct cma_conn *conn)
{
	struct iw_cm_id *lower = iw_create_cm_id(conn->port->device, cma_iw_callback, conn);

	if (IS_ERR(lower))
		return PTR_ERR(lower);
	WRITE_ONCE(conn->lower, lower);
	return 0;
}

void cma_iw_release(struct cma_conn *conn)
{
	iw_destroy_cm_id(conn->lower);
}

void cma_iw_set_tos(struct iw_cm_id *lower, int tos)
{
	lower->tos_set = tos >= 0;
	lower->tos = max(tos, 0);
}
