// SPDX-License-Identifier: GPL-2.0-only
/* Multicast memberships, which have a handle space of their own. */
#include "ucma.h"

/* An entry is added and removed under its context's lock, or once nothing can take that. */
static DEFINE_XARRAY_ALLOC(ucma_group_handles);

static void ucma_group_free(struct ucma_group *group)
{
	xa_erase(&ucma_group_handles, group->handle);
	list_del(&group->node);
	kfree(group);
}

/* The id is gone, and has left them all. */
void ucma_groups_free(struct ucma_context *ctx)
{
	struct ucma_group *group, *next;

	list_for_each_entry_safe(group, next, &ctx->groups, node)
		ucma_group_free(group);
}

static int ucma_group_join(struct ucma_context *ctx, u64 uid, struct sockaddr *addr, u8 join_state,
			   u32 *handle)
{
	struct ucma_group *group;
	int err;

	group = kzalloc(sizeof(*group), CMA_GFP_USER);
	if (group) {
		group->ctx = ctx;
		group->uid = uid;
		INIT_LIST_HEAD(&group->events);
	}
	if (!group ||
	    xa_alloc(&ucma_group_handles, &group->handle, group, xa_limit_32b, GFP_KERNEL)) {
		kfree(group);
		return cma_user_explain(ctx->cm_id, RDMA_CM_R_NO_MEMORY, -ENOMEM, 0);
	}
	list_add_tail(&group->node, &ctx->groups);
	*handle = group->handle;

	group->member = cma_user_join(ctx->cm_id, addr, join_state, group);
	err = PTR_ERR_OR_ZERO(group->member);
	if (err)
		ucma_group_free(group);
	return err;
}

/* The membership with this handle, if it is @ctx's. */
static struct ucma_group *ucma_group_find(struct ucma_context *ctx, u32 handle)
{
	struct ucma_group *group;

	xa_lock(&ucma_group_handles);
	group = xa_load(&ucma_group_handles, handle);
	if (group && group->ctx != ctx)
		group = NULL;
	xa_unlock(&ucma_group_handles);
	return group;
}

static int ucma_group_leave(struct ucma_file *file, u32 handle, u32 *reported)
{
	struct ucma_context *ctx = NULL;
	struct ucma_group *group;
	int err;

	/* A context outlives its memberships' entries. */
	xa_lock(&ucma_group_handles);
	group = xa_load(&ucma_group_handles, handle);
	if (group) {
		ctx = group->ctx;
		refcount_inc(&ctx->refs);
	}
	xa_unlock(&ucma_group_handles);
	err = ctx ? ucma_context_enter(ctx, file) : -ENOENT;
	if (err)
		return err;

	group = ucma_group_find(ctx, handle);
	if (group) {
		cma_user_leave(group->member);
		ucma_events_discard(ctx, group);
		*reported = group->reported;
		ucma_group_free(group);
	}
	ucma_context_unlock(ctx);
	return group ? 0 : -ENOENT;
}

static int ucma_join(struct ucma_call *call, const struct rdma_ucm_join_mcast *cmd, void *addr)
{
	bool send_only = cmd->join_flags == RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER;
	struct ucma_context *ctx = ucma_context_lock(call->file, cmd->id);
	u32 handle, reported;
	int err;

	if (IS_ERR(ctx))
		return PTR_ERR(ctx);
	err = ucma_group_join(ctx, cmd->uid, addr,
			      BIT(send_only ? SENDONLY_FULLMEMBER_JOIN : FULLMEMBER_JOIN), &handle);
	ucma_context_unlock(ctx);
	if (err)
		return err;

	err = ucma_reply_number(cmd->response, handle);
	if (err)
		ucma_group_leave(call->file, handle, &reported);
	return err;
}

int ucma_join_mcast(struct ucma_call *call)
{
	struct rdma_ucm_join_mcast *cmd = &call->in.join_mcast;

	if (!ucma_size_fits(&cmd->addr, cmd->addr_size) ||
	    cmd->join_flags >= RDMA_MC_JOIN_FLAG_RESERVED)
		return -EINVAL;
	return ucma_join(call, cmd, &cmd->addr);
}

/* The older form: an IP group, as a full member. */
int ucma_join_ip_mcast(struct ucma_call *call)
{
	struct rdma_ucm_join_ip_mcast *old = &call->in.join_ip_mcast;
	struct rdma_ucm_join_mcast cmd = {
		.response = old->response,
		.uid = old->uid,
		.id = old->id,
	};

	if (!rdma_addr_size_in6(&old->addr))
		return -EINVAL;
	if (call->out_len < sizeof(struct rdma_ucm_create_id_resp))
		return -ENOSPC;
	return ucma_join(call, &cmd, &old->addr);
}

int ucma_leave_mcast(struct ucma_call *call)
{
	const struct rdma_ucm_destroy_id *cmd = &call->in.leave_mcast;
	u32 reported;
	int err = ucma_group_leave(call->file, cmd->id, &reported);

	return err ? err : ucma_reply_number(cmd->response, reported);
}
