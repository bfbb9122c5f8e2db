// SPDX-License-Identifier: GPL-2.0-only
/* Service records, and the events with which librdmacm reports its own lookups. */
#include "ucma.h"

int ucma_resolve_ib_service(struct ucma_call *call)
{
	int err = ucma_check_flood(call->ctx);

	return err ? err : rdma_resolve_ib_service(call->cm_id, &call->in.resolve_ib_service.ibs);
}

/* The full count, and as many records as fit. */
int ucma_query_service(struct ucma_call *call)
{
	const struct rdma_route *route = &call->cm_id->route;
	struct rdma_ucm_query_ib_service_resp *resp;
	size_t count;

	BUILD_BUG_ON(sizeof(resp->recs[0]) != sizeof(route->service_recs[0]));
	if (call->in.query.option != RDMA_USER_CM_QUERY_IB_SERVICE)
		return -ENOSYS;
	if (call->out_len < sizeof(*resp))
		return -ENOSPC;
	if (!route->service_recs)
		return -ENODATA;

	count = min_t(size_t, route->num_service_recs,
		      (call->out_len - sizeof(*resp)) / sizeof(resp->recs[0]));
	call->reply_len = struct_size(resp, recs, count);
	resp = kvzalloc(call->reply_len, GFP_KERNEL);
	if (!resp)
		return -ENOMEM;
	resp->num_service_recs = route->num_service_recs;
	memcpy(resp->recs, route->service_recs, flex_array_size(resp, recs, count));
	call->buffer = resp;
	call->reply = resp;
	call->reply_to = call->in.query.response;
	return 0;
}

int ucma_write_cm_event(struct ucma_call *call)
{
	const struct rdma_ucm_write_cm_event *cmd = &call->in.write_cm_event;
	struct ucma_event *event;
	int err;

	if ((cmd->event != RDMA_CM_EVENT_USER && cmd->event != RDMA_CM_EVENT_INTERNAL) ||
	    !call->ctx->uid)
		return -EINVAL;
	err = ucma_check_flood(call->ctx);
	if (err)
		return err;

	event = ucma_event_alloc(cmd->event, cmd->status);
	memcpy(event->resp.param.arg32, &cmd->param.arg, sizeof(cmd->param.arg));
	ucma_event_post(call->ctx, event);
	return 0;
}
