// SPDX-License-Identifier: GPL-2.0-only
/* The commands of a handshake. */
#include <rdma/ib_marshall.h>

#include "ucma.h"

int ucma_listen(struct ucma_call *call)
{
	u32 backlog = call->in.listen.backlog, most = READ_ONCE(ucma_max_backlog);
	struct ucma_context *ctx = call->ctx;
	int err;

	/* Already listening; the call will fail, and must not disturb the queue. */
	if (ctx->listening)
		return rdma_listen(call->cm_id, 0);
	if (!backlog || backlog > most)
		backlog = most;
	WRITE_ONCE(ctx->counts.backlog, backlog);
	err = rdma_listen(call->cm_id, backlog);
	ctx->listening = !err;
	return err;
}

static struct rdma_conn_param ucma_param(struct rdma_cm_id *cm_id,
					 const struct rdma_ucm_conn_param *from)
{
	return (struct rdma_conn_param){
		.qp_num = from->qp_num & GENMASK(23, 0),
		.qkey = cm_id->route.addr.src_addr.ss_family == AF_IB ? from->qkey : 0,
		.srq = from->srq,
		.flow_control = from->flow_control,
		.initiator_depth = from->initiator_depth,
		.responder_resources = from->responder_resources,
		.rnr_retry_count = from->rnr_retry_count,
		.retry_count = from->retry_count,
		.private_data = from->private_data,
		.private_data_len = from->private_data_len,
	};
}

/* Old libraries send no ECE field, so it counts only if the command is long enough. */
static int ucma_check_ece(struct ucma_call *call, struct rdma_ucm_ece *ece)
{
	size_t start = (u8 *)ece - (u8 *)&call->in;

	if (call->in_len < start + sizeof(*ece))
		memset(ece, 0, sizeof(*ece));
	return call->in_len < start ? -EINVAL : 0;
}

int ucma_prepare_connect(struct ucma_call *call)
{
	if (!call->in.connect.conn_param.valid)
		return -EINVAL;
	return ucma_check_ece(call, &call->in.connect.ece);
}

int ucma_connect(struct ucma_call *call)
{
	struct rdma_conn_param param = ucma_param(call->cm_id, &call->in.connect.conn_param);

	return cma_user_connect(call->cm_id, &param, &call->in.connect.ece);
}

int ucma_prepare_accept(struct ucma_call *call)
{
	return ucma_check_ece(call, &call->in.accept.ece);
}

/* The child gets its uid under the handler lock, so no event after the accept is lost. */
int ucma_accept(struct ucma_call *call)
{
	struct rdma_ucm_accept *cmd = &call->in.accept;
	struct rdma_conn_param param = ucma_param(call->cm_id, &cmd->conn_param);
	int err;

	err = rdma_accept_ece(call->cm_id, cmd->conn_param.valid ? &param : NULL, &cmd->ece);
	if (!err && cmd->conn_param.valid)
		call->ctx->uid = cmd->uid;
	return err;
}

int ucma_prepare_reject(struct ucma_call *call)
{
	u8 reason = call->in.reject.reason;

	return !reason || reason == IB_CM_REJ_CONSUMER_DEFINED ||
	       reason == IB_CM_REJ_VENDOR_OPTION_NOT_SUPPORTED ? 0 : -EINVAL;
}

int ucma_reject(struct ucma_call *call)
{
	const struct rdma_ucm_reject *cmd = &call->in.reject;

	return rdma_reject(call->cm_id, cmd->private_data, cmd->private_data_len,
			   cmd->reason ?: IB_CM_REJ_CONSUMER_DEFINED);
}

int ucma_disconnect(struct ucma_call *call)
{
	return rdma_disconnect(call->cm_id);
}

int ucma_notify(struct ucma_call *call)
{
	return rdma_notify(call->cm_id, call->in.notify.event);
}

int ucma_prepare_init_qp_attr(struct ucma_call *call)
{
	return call->in.init_qp_attr.qp_state > IB_QPS_ERR ? -EINVAL : 0;
}

int ucma_init_qp_attr(struct ucma_call *call)
{
	struct ib_qp_attr attr = { .qp_state = call->in.init_qp_attr.qp_state };
	struct ib_uverbs_qp_attr *resp;
	int mask, err;

	err = rdma_init_qp_attr(call->cm_id, &attr, &mask);
	if (err)
		return err;
	resp = ucma_reply(call, call->in.init_qp_attr.response, sizeof(*resp));
	ib_copy_qp_attr_to_user(call->cm_id->device, resp, &attr);
	resp->qp_attr_mask = mask;
	return 0;
}
