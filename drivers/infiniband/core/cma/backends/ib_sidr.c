// SPDX-License-Identifier: GPL-2.0-only
/*
 * UD ids over the IB CM. There is no connection: one SIDR_REQ asks for the peer's
 * QP number and Q_Key, and one SIDR_REP answers.
 */
#include "../trace.h"
#include "backends.h"

#define CMA_SIDR_TRY_MS		4096

static int cma_sidr_connect(struct cma_id *id, const struct rdma_conn_param *param)
{
	u8 data[IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE] = {};
	struct ib_cm_sidr_req_param req = {
		.path = id->pub.route.path_rec,
		.sgid_attr = cma_link_addr(id)->sgid_attr,
		.service_id = rdma_get_service_id(&id->pub, &cma_dst(id)->sa),
		.timeout_ms = DIV_ROUND_UP(id->connect_timeout, CMA_IB_RETRIES) ?: CMA_SIDR_TRY_MS,
		.private_data = data,
		.private_data_len = sizeof(data),
		.max_cm_retries = CMA_IB_RETRIES,
	};
	int err = cma_ib_request_data(id, param, data, sizeof(data));
	struct ib_cm_id *lower;

	if (err)
		return err;
	lower = ib_create_cm_id(id->pub.device, cma_ib_callback, id);
	if (IS_ERR(lower))
		return cma_fail(id, RDMA_CM_R_NO_MEMORY, PTR_ERR(lower));
	trace_cm_send_sidr_req(id);
	return cma_ib_sent(id, lower, ib_send_cm_sidr_req(lower, &req));
}

static int cma_sidr_send_rep(struct cma_id *id, struct ib_cm_sidr_rep_param *rep, const void *data,
			     u8 len)
{
	int err = cma_ib_check_data(id, data ? len : 0, IB_CM_SIDR_REP_PRIVATE_DATA_SIZE);

	if (err)
		return err;
	rep->private_data = data;
	rep->private_data_len = len;
	trace_cm_send_sidr_rep(id);
	return ib_send_cm_sidr_rep(id->lower, rep);
}

static int cma_sidr_accept(struct cma_id *id, const struct rdma_conn_param *param)
{
	static const struct rdma_conn_param none;
	struct ib_cm_sidr_rep_param rep = {
		.status = IB_SIDR_SUCCESS,
		.qp_num = id->view.qp_num,
		.ece = id->ece,
	};
	int err;

	param = param ?: &none;
	err = param->qkey ? cma_qkey_set(id, param->qkey) : cma_qkey_default(id);
	rep.qkey = READ_ONCE(id->qkey);
	err = err ?: cma_sidr_send_rep(id, &rep, param->private_data, param->private_data_len);
	if (!err)
		cma_conn_established(id);
	return err;
}

static int cma_sidr_reject(struct cma_id *id, const void *data, u8 len, u8 reason)
{
	struct ib_cm_sidr_rep_param rep = { .status = IB_SIDR_REJECT };

	return cma_sidr_send_rep(id, &rep, data, len);
}

/* A SIDR_REP has come; under the handler lock. */
void cma_sidr_event(struct cma_id *id, const struct ib_cm_event *from)
{
	const struct ib_cm_sidr_rep_event_param *rep = &from->param.sidr_rep_rcvd;
	struct rdma_cm_event event = {
		.event = RDMA_CM_EVENT_ESTABLISHED,
		.param.ud.private_data = from->private_data,
		.param.ud.private_data_len = IB_CM_SIDR_REP_PRIVATE_DATA_SIZE,
	};
	struct rdma_ud_param *ud = &event.param.ud;
	enum rdma_cm_reason reason = RDMA_CM_R_NONE;

	if (!cma_conn_expects(id, CMA_I_RESPONSE))
		return;

	if (rep->status != IB_SIDR_SUCCESS) {
		event.event = RDMA_CM_EVENT_UNREACHABLE;
		event.status = rep->status;
		reason = rep->status == IB_SIDR_UNSUPPORTED ? RDMA_CM_R_PEER_NO_LISTENER :
							      RDMA_CM_R_PEER_REJECTED;
	} else if (cma_qkey_set(id, rep->qkey)) {
		event.event = RDMA_CM_EVENT_ADDR_ERROR;
		event.status = -EINVAL;
	} else {
		ud->qp_num = rep->qpn;
		ud->qkey = rep->qkey;
		event.status = ib_init_ah_attr_from_path(id->pub.device, id->pub.port_num,
							 id->pub.route.path_rec, &ud->ah_attr,
							 rep->sgid_attr);
		if (event.status) {
			event.event = RDMA_CM_EVENT_ADDR_ERROR;
			reason = RDMA_CM_R_NO_GID;
		}
	}
	cma_conn_report(id, &event, reason);
	rdma_destroy_ah_attr(&ud->ah_attr);
}

const struct cma_conn_ops cma_sidr_conn = {
	.name = "sidr",
	.disconnected = CMA_I_CLOSE,
	.listen = cma_ib_listen,
	.connect = cma_sidr_connect,
	.accept = cma_sidr_accept,
	.reject = cma_sidr_reject,
	.disconnect = cma_ib_disconnect,
	.abort = cma_ib_abort,
	.release = cma_ib_release,
	.notify = cma_ib_notify,
	.qp_attr = cma_ib_qp_attr,
	.reject_msg = ibcm_reject_msg,
	.consumer_reject = IB_CM_REJ_CONSUMER_DEFINED,
};
