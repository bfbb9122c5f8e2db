// SPDX-License-Identifier: GPL-2.0-only
/* Bind and resolve. The _IP commands are the older forms, which cannot hold AF_IB. */
#include "ucma.h"

int ucma_prepare_bind_ip(struct ucma_call *call)
{
	return rdma_addr_size_in6(&call->in.bind_ip.addr) ? 0 : -EINVAL;
}

int ucma_bind_ip(struct ucma_call *call)
{
	return rdma_bind_addr(call->cm_id, (struct sockaddr *)&call->in.bind_ip.addr);
}

int ucma_prepare_bind(struct ucma_call *call)
{
	struct rdma_ucm_bind *cmd = &call->in.bind;

	return !cmd->reserved && ucma_size_fits(&cmd->addr, cmd->addr_size) ? 0 : -EINVAL;
}

int ucma_bind(struct ucma_call *call)
{
	return rdma_bind_addr(call->cm_id, (struct sockaddr *)&call->in.bind.addr);
}

static int ucma_resolve(struct ucma_call *call, void *src, void *dst, u32 timeout_ms)
{
	int err = ucma_check_flood(call->ctx);

	return err ? err : rdma_resolve_addr(call->cm_id, src, dst, timeout_ms);
}

int ucma_prepare_resolve_ip(struct ucma_call *call)
{
	struct rdma_ucm_resolve_ip *cmd = &call->in.resolve_ip;

	if (cmd->src_addr.sin6_family && !rdma_addr_size_in6(&cmd->src_addr))
		return -EINVAL;
	return rdma_addr_size_in6(&cmd->dst_addr) ? 0 : -EINVAL;
}

int ucma_resolve_ip(struct ucma_call *call)
{
	struct rdma_ucm_resolve_ip *cmd = &call->in.resolve_ip;

	return ucma_resolve(call, &cmd->src_addr, &cmd->dst_addr, cmd->timeout_ms);
}

int ucma_prepare_resolve_addr(struct ucma_call *call)
{
	struct rdma_ucm_resolve_addr *cmd = &call->in.resolve_addr;

	if (cmd->reserved || (cmd->src_size && !ucma_size_fits(&cmd->src_addr, cmd->src_size)))
		return -EINVAL;
	return ucma_size_fits(&cmd->dst_addr, cmd->dst_size) ? 0 : -EINVAL;
}

int ucma_resolve_addr(struct ucma_call *call)
{
	struct rdma_ucm_resolve_addr *cmd = &call->in.resolve_addr;

	return ucma_resolve(call, &cmd->src_addr, &cmd->dst_addr, cmd->timeout_ms);
}

int ucma_resolve_route(struct ucma_call *call)
{
	int err = ucma_check_flood(call->ctx);

	return err ? err : rdma_resolve_route(call->cm_id, call->in.resolve_route.timeout_ms);
}
