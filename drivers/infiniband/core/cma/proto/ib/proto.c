// SPDX-License-Identifier: GPL-2.0-only
/*
 * Speaking the IB CM, on InfiniBand and RoCE.
 *
 *   active                      passive
 *   connect   ---- REQ ---->    CONNECT_REQUEST
 *   ESTABLISHED <- REP -----    accept
 *             ---- RTU ---->    ESTABLISHED
 *
 * Without a QP the active side gets CONNECT_RESPONSE, and sends the RTU by accepting.
 * UD ids have no connection: one SIDR_REQ asks for the peer's QP number and Q_Key, and
 * one SIDR_REP answers.
 */
#include <rdma/ib_cache.h>

#include "base/port.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "conn/conn.h"
#include "diag/report.h"
#include "diag/trace.h"
#include "proto/ib/agent.h"
#include "proto/ib/engine.h"
#include "proto/ib/event.h"
#include "proto/ib/farewell.h"
#include "proto/ib/header.h"
#include "proto/ib/listen.h"
#include "proto/ib/probe.h"
#include "proto/ib/proto.h"
#include "proto/ib/timing.h"

#define CMA_IB_RETRY_COUNT_MAX	7
#define CMA_SIDR_TRY_MS		4096

/* Puts the header and the client's data, whose length the core has checked, in zeroed @data. */
static void cma_ib_request_data(const struct cma_offer *offer, u8 *data)
{
	size_t start = cma_addr_is_ib(offer->ends.dst) ? 0 : sizeof(struct cma_header);

	if (offer->param->private_data)
		memcpy(data + start, offer->param->private_data, offer->param->private_data_len);
	if (start)
		cma_header_write((struct cma_header *)data, offer->ends.src, offer->ends.dst);
	/* Every receiver reads this as the header's version, even with no header. */
	data[0] = 0;
}

/* Spread the tries over the client's timeout, so that ib_cm does not give up first. */
static u8 cma_ib_response_time(u32 timeout_ms)
{
	u32 try_ms = DIV_ROUND_UP(timeout_ms, CMA_IB_RETRIES + 1);

	if (!try_ms)
		return CMA_IB_TIME_DEFAULT;
	return clamp(CMA_IB_TIME_1MS + fls(try_ms), CMA_IB_TIME_MIN, CMA_IB_TIME_MAX);
}

static int cma_ib_connect(struct cma_conn *conn, const struct cma_offer *offer)
{
	const struct rdma_conn_param *param = offer->param;
	u8 response_time = cma_ib_response_time(offer->timeout_ms);
	const struct rdma_route *route = offer->route;
	u8 data[IB_CM_REQ_PRIVATE_DATA_SIZE] = {};
	struct sa_path_rec path = *route->path_rec;
	struct ib_cm_req_param req = {
		.primary_path = &path,
		.primary_path_inbound = route->path_rec_inbound,
		.primary_path_outbound = route->path_rec_outbound,
		.ppath_sgid_attr = route->addr.dev_addr.sgid_attr,
		.service_id = cma_addr_sid(offer->ends.dst, offer->ends.ps),
		.qp_num = offer->qp_num,
		.qp_type = offer->qp_type,
		.starting_psn = offer->psn,
		.private_data = data,
		.private_data_len = sizeof(data),
		.responder_resources = param->responder_resources,
		.initiator_depth = param->initiator_depth,
		.remote_cm_response_timeout = response_time,
		.flow_control = param->flow_control,
		/* The peer repeats a lost REP after this, which must be within our timeout too. */
		.local_cm_response_timeout = clamp_t(u8, response_time, CMA_IB_TIME_250MS,
						     CMA_IB_TIME_DEFAULT),
		.retry_count = min_t(u8, param->retry_count, CMA_IB_RETRY_COUNT_MAX),
		.rnr_retry_count = min_t(u8, param->rnr_retry_count, CMA_IB_RETRY_COUNT_MAX),
		.max_cm_retries = CMA_IB_RETRIES,
		.srq = offer->srq,
		.ece = offer->ece,
	};

	cma_ib_request_data(offer, data);
	/* A user can choose this, and ib_cm shifts by it unchecked. */
	path.packet_life_time = min_t(u8, path.packet_life_time, CMA_IB_TIME_MAX);
	trace_cm_send_req(conn->id);
	return ib_send_cm_req(conn->lower, &req);
}

static int cma_ib_accept(struct cma_conn *conn, const struct cma_offer *offer)
{
	const struct rdma_conn_param *param = offer->param;
	struct ib_cm_rep_param rep = {
		.ece = offer->ece,
		.srq = offer->srq,
		.qp_num = offer->qp_num,
		.starting_psn = offer->psn,
		.flow_control = param->flow_control,
		.rnr_retry_count = min_t(u8, param->rnr_retry_count, CMA_IB_RETRY_COUNT_MAX),
		.initiator_depth = param->initiator_depth,
		.responder_resources = param->responder_resources,
		.private_data = param->private_data,
		.private_data_len = param->private_data ? param->private_data_len : 0,
	};

	trace_cm_send_rep(conn->id);
	return ib_send_cm_rep(conn->lower, &rep);
}

static int cma_ib_confirm(struct cma_conn *conn)
{
	trace_cm_send_rtu(conn->id);
	return ib_send_cm_rtu(conn->lower, NULL, 0);
}

static int cma_ib_reject(struct cma_conn *conn, const void *data, u8 len, u8 reason)
{
	trace_cm_send_rej(conn->id);
	return ib_send_cm_rej(conn->lower, reason, NULL, 0, data, len);
}

static void cma_ib_delay(struct cma_conn *conn)
{
	trace_cm_send_mra(conn->id);
	ib_prepare_cm_mra(conn->lower);
}

/* Either we close or we answer the peer's close; that neither applies is no error. */
static int cma_ib_disconnect(struct cma_conn *conn)
{
	if (!cma_ib_send_dreq(conn)) {
		trace_cm_sent_dreq(conn->id);
		/* ib_cm is connected a moment before we hear so. */
		if (!conn->how) {
			conn->how = RDMA_CM_E_DISCONNECT;
			conn->qp_state = CMA_QP_UNSEEN;
		}
	} else if (!ib_send_cm_drep(conn->lower, NULL, 0)) {
		trace_cm_sent_drep(conn->id);
	}
	return 0;
}

static int cma_ib_notify(void *lower, enum ib_event_type event)
{
	return ib_cm_notify(lower, event);
}

/* What can be known before there is a peer. */
static int cma_ib_local_qp_attr(const struct cma_qp_facts *facts, struct ib_qp_attr *attr,
				int *mask, int more)
{
	const struct cma_port *port = facts->port;
	int err = ib_find_cached_pkey(port->device, port->num, facts->pkey, &attr->pkey_index);

	if (err)
		return err;
	*mask = IB_QP_STATE | IB_QP_PORT | IB_QP_PKEY_INDEX | more;
	attr->port_num = port->num;
	return 0;
}

static int cma_ib_qp_attr(const struct cma_qp_facts *facts, struct ib_qp_attr *attr, int *mask)
{
	int err;

	if (facts->lower) {
		err = ib_cm_init_qp_attr(facts->lower, attr, mask);
	} else {
		attr->qp_access_flags = 0;
		err = cma_ib_local_qp_attr(facts, attr, mask, IB_QP_ACCESS_FLAGS);
	}
	if (attr->qp_state == IB_QPS_RTR)
		attr->rq_psn = facts->psn;
	return err;
}

static int cma_sidr_connect(struct cma_conn *conn, const struct cma_offer *offer)
{
	u8 data[IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE] = {};
	struct ib_cm_sidr_req_param req = {
		.path = offer->route->path_rec,
		.sgid_attr = offer->route->addr.dev_addr.sgid_attr,
		.service_id = cma_addr_sid(offer->ends.dst, offer->ends.ps),
		.timeout_ms = DIV_ROUND_UP(offer->timeout_ms, CMA_IB_RETRIES) ?: CMA_SIDR_TRY_MS,
		.private_data = data,
		.private_data_len = sizeof(data),
		.max_cm_retries = CMA_IB_RETRIES,
	};

	cma_ib_request_data(offer, data);
	trace_cm_send_sidr_req(conn->id);
	return ib_send_cm_sidr_req(conn->lower, &req);
}

static int cma_sidr_accept(struct cma_conn *conn, const struct cma_offer *offer)
{
	struct ib_cm_sidr_rep_param rep = {
		.status = IB_SIDR_SUCCESS,
		.qp_num = offer->qp_num,
		.qkey = offer->qkey,
		.ece = offer->ece,
		.private_data = offer->param->private_data,
		.private_data_len = offer->param->private_data_len,
	};

	trace_cm_send_sidr_rep(conn->id);
	return ib_send_cm_sidr_rep(conn->lower, &rep);
}

static int cma_sidr_reject(struct cma_conn *conn, const void *data, u8 len, u8 reason)
{
	struct ib_cm_sidr_rep_param rep = {
		.status = IB_SIDR_REJECT,
		.private_data = data,
		.private_data_len = len,
	};

	trace_cm_send_sidr_rep(conn->id);
	return ib_send_cm_sidr_rep(conn->lower, &rep);
}

static int cma_sidr_qp_attr(const struct cma_qp_facts *facts, struct ib_qp_attr *attr, int *mask)
{
	if (attr->qp_state == IB_QPS_RTR)
		attr->rq_psn = facts->psn;
	attr->qkey = facts->qkey;
	return cma_ib_local_qp_attr(facts, attr, mask, IB_QP_QKEY);
}

static const struct cma_proto_ops cma_sidr_proto = {
	.name = "sidr",
	.is_datagram = true,
	.header_len = sizeof(struct cma_header),
	.request_room = IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE,
	.accept_room = IB_CM_SIDR_REP_PRIVATE_DATA_SIZE,
	.reject_room = IB_CM_SIDR_REP_PRIVATE_DATA_SIZE,
	.consumer_reject = IB_CM_REJ_CONSUMER_DEFINED,
	.listen = cma_ib_listen,
	.unlisten = cma_ib_unlisten,
	.open = cma_ib_open,
	.connect = cma_sidr_connect,
	.accept = cma_sidr_accept,
	.reject = cma_sidr_reject,
	.disconnect = cma_ib_disconnect,
	.tally = cma_ib_tally,
	.release = cma_ib_release,
	.notify = cma_ib_notify,
	.qp_attr = cma_sidr_qp_attr,
	.reject_msg = ibcm_reject_msg,
};

const struct cma_proto_ops cma_ib_proto = {
	.name = "ib_cm",
	.datagram = &cma_sidr_proto,
	.has_uc = true,
	.has_timewait = true,
	.header_len = sizeof(struct cma_header),
	.request_room = IB_CM_REQ_PRIVATE_DATA_SIZE,
	.accept_room = IB_CM_REP_PRIVATE_DATA_SIZE,
	.reject_room = IB_CM_REJ_PRIVATE_DATA_SIZE,
	.consumer_reject = IB_CM_REJ_CONSUMER_DEFINED,
	.port_start = cma_agent_start,
	.port_stop = cma_agent_stop,
	.port_fault = cma_agent_fault,
	.listen = cma_ib_listen,
	.unlisten = cma_ib_unlisten,
	.open = cma_ib_open,
	.connect = cma_ib_connect,
	.accept = cma_ib_accept,
	.confirm = cma_ib_confirm,
	.reject = cma_ib_reject,
	.delay = cma_ib_delay,
	.disconnect = cma_ib_disconnect,
	.farewell = cma_ib_farewell,
	.tally = cma_ib_tally,
	.release = cma_ib_release,
	.notify = cma_ib_notify,
	.qp_attr = cma_ib_qp_attr,
	.reject_msg = ibcm_reject_msg,
	.probe = cma_ib_probe,
	.probe_stop = cma_ib_probe_stop,
};
