// SPDX-License-Identifier: GPL-2.0-only
/*
 * Connections over the IB CM, on InfiniBand and RoCE.
 *
 *   active                      passive
 *   connect   ---- REQ ---->    CONNECT_REQUEST
 *   ESTABLISHED <- REP -----    accept
 *             ---- RTU ---->    ESTABLISHED
 *
 * Without a QP the active side gets CONNECT_RESPONSE, and sends the RTU by accepting.
 */
#include "../trace.h"
#include "backends.h"
#include "header.h"

/* Times are 4.096 us times 2 to the power given: 8 is a millisecond, 20 four seconds. */
#define CMA_IB_TIME_1MS		8
#define CMA_IB_TIME_MIN		14
#define CMA_IB_TIME_DEFAULT	20
#define CMA_IB_TIME_MAX		31
#define CMA_IB_RETRY_COUNT_MAX	7

int cma_ib_check_data(struct cma_id *id, size_t len, size_t room)
{
	return len > room ? cma_fail(id, RDMA_CM_R_DATA_TOO_LONG, -EINVAL, .value = room) : 0;
}

/* Fills the @room zeroed bytes at @data with the header and the client's data. */
int cma_ib_request_data(struct cma_id *id, const struct rdma_conn_param *param, u8 *data,
			size_t room)
{
	size_t start = cma_addr_is_ib(cma_dst(id)) ? 0 : sizeof(struct cma_header);
	int err = cma_ib_check_data(id, param->private_data_len, room - start);

	if (err)
		return err;
	if (param->private_data)
		memcpy(data + start, param->private_data, param->private_data_len);
	if (start)
		cma_header_write((struct cma_header *)data, cma_src(id), cma_dst(id));
	/* Every receiver reads this as the header's version, even with no header. */
	data[0] = 0;
	return 0;
}

/* Spread the tries over the client's timeout, so that ib_cm does not give up first. */
static u8 cma_ib_response_time(const struct cma_id *id)
{
	u32 try_ms = DIV_ROUND_UP(id->connect_timeout, CMA_IB_RETRIES + 1);

	if (!try_ms)
		return CMA_IB_TIME_DEFAULT;
	return clamp(CMA_IB_TIME_1MS + fls(try_ms), CMA_IB_TIME_MIN, CMA_IB_TIME_MAX);
}

static int cma_ib_connect(struct cma_id *id, const struct rdma_conn_param *param)
{
	const struct rdma_route *route = &id->pub.route;
	u8 data[IB_CM_REQ_PRIVATE_DATA_SIZE] = {};
	struct sa_path_rec path = *route->path_rec;
	struct ib_cm_req_param req = {
		.primary_path = &path,
		.primary_path_inbound = route->path_rec_inbound,
		.primary_path_outbound = route->path_rec_outbound,
		.ppath_sgid_attr = route->addr.dev_addr.sgid_attr,
		.service_id = rdma_get_service_id(&id->pub, &cma_dst(id)->sa),
		.qp_num = id->view.qp_num,
		.qp_type = id->pub.qp_type,
		.starting_psn = id->psn,
		.private_data = data,
		.private_data_len = sizeof(data),
		.responder_resources = param->responder_resources,
		.initiator_depth = param->initiator_depth,
		.remote_cm_response_timeout = cma_ib_response_time(id),
		.flow_control = param->flow_control,
		.local_cm_response_timeout = CMA_IB_TIME_DEFAULT,
		.retry_count = min_t(u8, param->retry_count, CMA_IB_RETRY_COUNT_MAX),
		.rnr_retry_count = min_t(u8, param->rnr_retry_count, CMA_IB_RETRY_COUNT_MAX),
		.max_cm_retries = CMA_IB_RETRIES,
		.srq = id->srq,
		.ece = id->ece,
	};
	int err = cma_ib_request_data(id, param, data, sizeof(data));
	struct ib_cm_id *lower;

	if (err)
		return err;
	/* A user can choose this, and ib_cm shifts by it unchecked. */
	path.packet_life_time = min_t(u8, path.packet_life_time, CMA_IB_TIME_MAX);
	lower = ib_create_cm_id(id->pub.device, cma_ib_callback, id);
	if (IS_ERR(lower))
		return cma_fail(id, RDMA_CM_R_NO_MEMORY, PTR_ERR(lower));
	trace_cm_send_req(id);
	return cma_ib_sent(id, lower, ib_send_cm_req(lower, &req));
}

/* The outcome of a first message. Its answer waits for the handler lock, which we hold. */
int cma_ib_sent(struct cma_id *id, struct ib_cm_id *lower, int err)
{
	if (!err) {
		WRITE_ONCE(id->lower, lower);
		return 0;
	}
	ib_destroy_cm_id(lower);
	return cma_fail(id, RDMA_CM_R_TRANSPORT_ERROR, err);
}

static int cma_ib_send_rtu(struct cma_id *id)
{
	int err = cma_qp_advance(id, IB_QPS_RTS, NULL);

	if (err)
		return err;
	trace_cm_send_rtu(id);
	return ib_send_cm_rtu(id->lower, NULL, 0);
}

static int cma_ib_send_rep(struct cma_id *id, const struct rdma_conn_param *param)
{
	struct ib_cm_rep_param rep = {
		.ece = id->ece,
		.srq = id->srq,
		.qp_num = id->view.qp_num,
		.starting_psn = id->psn,
		.flow_control = param->flow_control,
		.rnr_retry_count = min_t(u8, param->rnr_retry_count, CMA_IB_RETRY_COUNT_MAX),
		.initiator_depth = param->initiator_depth,
		.responder_resources = param->responder_resources,
		.private_data = param->private_data,
		.private_data_len = param->private_data ? param->private_data_len : 0,
	};
	int err = cma_ib_check_data(id, rep.private_data_len, IB_CM_REP_PRIVATE_DATA_SIZE) ?:
		  cma_qp_advance(id, IB_QPS_RTS, param);

	if (err)
		return err;
	trace_cm_send_rep(id);
	return ib_send_cm_rep(id->lower, &rep);
}

static int cma_ib_accept(struct cma_id *id, const struct rdma_conn_param *param)
{
	int err = param ? cma_ib_send_rep(id, param) : cma_ib_send_rtu(id);

	if (!err && !param)
		cma_conn_established(id);
	return err;
}

static int cma_ib_reject(struct cma_id *id, const void *data, u8 len, u8 reason)
{
	int err = cma_ib_check_data(id, data ? len : 0, IB_CM_REJ_PRIVATE_DATA_SIZE);

	if (err)
		return err;
	trace_cm_send_rej(id);
	return ib_send_cm_rej(id->lower, reason, NULL, 0, data, len);
}

/* Either we close or we answer the peer's close; that neither applies is no error. */
int cma_ib_disconnect(struct cma_id *id)
{
	int err;

	mutex_lock(&id->lock);
	err = cma_qp_error(id);
	/* Having given up, we hold the lower id only to keep it silent on a dead link. */
	if (!err && id->lower && !cma_test(id, CMA_F_GAVE_UP)) {
		if (!ib_send_cm_dreq(id->lower, NULL, 0))
			trace_cm_sent_dreq(id);
		else if (!ib_send_cm_drep(id->lower, NULL, 0))
			trace_cm_sent_drep(id);
	}
	mutex_unlock(&id->lock);
	return err;
}

/* Only destroying an ib_cm id stops its retries. That also tells the peer, once. */
bool cma_ib_abort(struct cma_id *id)
{
	return true;
}

void cma_ib_release(void *lower)
{
	ib_destroy_cm_id(lower);
}

int cma_ib_notify(void *lower, enum ib_event_type event)
{
	struct cma_id *id = ((struct ib_cm_id *)lower)->context;

	/* ib_cm would switch to a path that is not there, and leak the one that is. */
	if (event == IB_EVENT_PATH_MIG && id && id->pub.route.num_pri_alt_paths < 2)
		return -EINVAL;
	return ib_cm_notify(lower, event);
}

/* What can be known before there is a peer. */
static int cma_ib_local_qp_attr(struct cma_id *id, struct ib_qp_attr *attr, int *mask)
{
	bool datagram = id->pub.qp_type == IB_QPT_UD;
	int err;

	err = ib_find_cached_pkey(id->pub.device, id->pub.port_num, id->port->link->pkey(id),
				  &attr->pkey_index);
	if (!err && datagram)
		err = cma_qkey_default(id);
	if (err)
		return err;

	*mask = IB_QP_STATE | IB_QP_PORT | IB_QP_PKEY_INDEX |
		(datagram ? IB_QP_QKEY : IB_QP_ACCESS_FLAGS);
	attr->port_num = id->pub.port_num;
	if (datagram)
		attr->qkey = READ_ONCE(id->qkey);
	else
		attr->qp_access_flags = 0;
	return 0;
}

int cma_ib_qp_attr(struct cma_id *id, void *lower, struct ib_qp_attr *attr, int *mask)
{
	int err;

	if (lower && id->pub.qp_type != IB_QPT_UD)
		err = ib_cm_init_qp_attr(lower, attr, mask);
	else
		err = cma_ib_local_qp_attr(id, attr, mask);
	if (attr->qp_state == IB_QPS_RTR)
		attr->rq_psn = id->psn;
	return err;
}

static void cma_ib_on_rep(struct cma_id *id, const struct ib_cm_event *from)
{
	const struct ib_cm_rep_event_param *rep = &from->param.rep_rcvd;
	struct rdma_cm_event event = {
		.event = RDMA_CM_EVENT_CONNECT_RESPONSE,
		.ece = rep->ece,
		.param.conn = {
			.qp_num = rep->remote_qpn,
			.srq = rep->srq,
			.flow_control = rep->flow_control,
			.initiator_depth = rep->initiator_depth,
			.responder_resources = rep->responder_resources,
			.rnr_retry_count = rep->rnr_retry_count,
			.private_data = from->private_data,
			.private_data_len = IB_CM_REP_PRIVATE_DATA_SIZE,
		},
	};

	if (!cma_conn_expects(id, CMA_I_RESPONSE))
		return;
	trace_cm_send_mra(id);
	ib_prepare_cm_mra(id->lower);

	mutex_lock(&id->lock);
	if (id->pub.qp) {
		event.status = cma_ib_send_rtu(id);
		event.event = event.status ? RDMA_CM_EVENT_CONNECT_ERROR :
					     RDMA_CM_EVENT_ESTABLISHED;
	}
	if (event.status) {
		cma_qp_error(id);
		cma_ib_reject(id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED);
	}
	mutex_unlock(&id->lock);
	cma_conn_report(id, &event, event.status && id->last_reason != RDMA_CM_R_QP_SETUP ?
				    RDMA_CM_R_TRANSPORT_ERROR : RDMA_CM_R_NONE);
}

static void cma_ib_on_rej(struct cma_id *id, const struct ib_cm_event *from)
{
	struct rdma_cm_event event = {
		.event = RDMA_CM_EVENT_REJECTED,
		.status = from->param.rej_rcvd.reason,
		.param.conn.private_data = from->private_data,
		.param.conn.private_data_len = IB_CM_REJ_PRIVATE_DATA_SIZE,
	};
	enum rdma_cm_reason reason = RDMA_CM_R_PEER_REJECTED;

	if (!cma_conn_expects(id, CMA_I_FAIL))
		return;
	if (event.status == IB_CM_REJ_INVALID_SERVICE_ID)
		reason = RDMA_CM_R_PEER_NO_LISTENER;
	else if (event.status == IB_CM_REJ_TIMEOUT)
		reason = RDMA_CM_R_PEER_LEFT;

	mutex_lock(&id->lock);
	cma_qp_error(id);
	mutex_unlock(&id->lock);
	cma_conn_report(id, &event, reason);
}

static void cma_ib_report(struct cma_id *id, enum rdma_cm_event_type type,
			  enum rdma_cm_reason timeout)
{
	struct rdma_cm_event event = { .event = type, .status = timeout ? -ETIMEDOUT : 0 };

	cma_conn_report(id, &event, timeout);
}

/* Always returns 0: the lower id is ours until teardown, which waits for this call. */
int cma_ib_callback(struct ib_cm_id *lower, const struct ib_cm_event *event)
{
	struct cma_id *id = lower->context;

	mutex_lock(&id->handler_lock);
	switch (event->event) {
	case IB_CM_REP_RECEIVED:
		cma_ib_on_rep(id, event);
		break;
	case IB_CM_REJ_RECEIVED:
		cma_ib_on_rej(id, event);
		break;
	case IB_CM_SIDR_REP_RECEIVED:
		cma_sidr_event(id, event);
		break;
	case IB_CM_RTU_RECEIVED:
	case IB_CM_USER_ESTABLISHED:
		cma_ib_report(id, RDMA_CM_EVENT_ESTABLISHED, RDMA_CM_R_NONE);
		break;
	case IB_CM_DREQ_RECEIVED:
	case IB_CM_DREP_RECEIVED:
		cma_ib_report(id, RDMA_CM_EVENT_DISCONNECTED, RDMA_CM_R_NONE);
		break;
	case IB_CM_TIMEWAIT_EXIT:
		cma_ib_report(id, RDMA_CM_EVENT_TIMEWAIT_EXIT, RDMA_CM_R_NONE);
		break;
	case IB_CM_DREQ_ERROR:
		cma_ib_report(id, RDMA_CM_EVENT_DISCONNECTED, RDMA_CM_R_DISCONNECT_TIMEOUT);
		break;
	case IB_CM_REQ_ERROR:
	case IB_CM_REP_ERROR:
	case IB_CM_SIDR_REQ_ERROR:
		cma_ib_report(id, RDMA_CM_EVENT_UNREACHABLE, RDMA_CM_R_PEER_TIMEOUT);
		break;
	default:
		/* An MRA only extends a wait, and we load no alternate paths. */
		break;
	}
	mutex_unlock(&id->handler_lock);
	return 0;
}

const struct cma_conn_ops cma_ib_conn = {
	.name = "ib_cm",
	.datagram = &cma_sidr_conn,
	.disconnected = CMA_I_ENTER_TIMEWAIT,
	.has_uc = true,
	.can_abort_accept = true,
	.listen = cma_ib_listen,
	.connect = cma_ib_connect,
	.accept = cma_ib_accept,
	.reject = cma_ib_reject,
	.disconnect = cma_ib_disconnect,
	.abort = cma_ib_abort,
	.release = cma_ib_release,
	.notify = cma_ib_notify,
	.qp_attr = cma_ib_qp_attr,
	.reject_msg = ibcm_reject_msg,
	.consumer_reject = IB_CM_REJ_CONSUMER_DEFINED,
	.probe = cma_ib_probe,
	.probe_stop = cma_ib_probe_stop,
};
