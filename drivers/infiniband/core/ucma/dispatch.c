// SPDX-License-Identifier: GPL-2.0-only
/* From a write() to a command: what each one takes, needs and runs. */
#include <linux/nospec.h>
#include <rdma/ib.h>

#include "ucma.h"

enum ucma_needs {
	UCMA_NOTHING,
	UCMA_ID,			/* its id field names a context, which gets locked */
	UCMA_DEVICE,			/* and that id has a device */
};

struct ucma_command {
	int (*prepare)(struct ucma_call *call);	/* before any lock is taken */
	int (*run)(struct ucma_call *call);
	u16 in_size;
	u16 out_min;
	u16 id_at;
	u8 needs;
};

#define UCMA_PLAIN(number, name, in, out) \
	[RDMA_USER_CM_CMD_##number] = { \
		.run = ucma_##name, .in_size = sizeof(struct rdma_ucm_##in), .out_min = (out) }

#define UCMA_COMMAND(number, name, out, what, ...) \
	[RDMA_USER_CM_CMD_##number] = { \
		.run = ucma_##name, .in_size = sizeof(struct rdma_ucm_##name), .out_min = (out), \
		.id_at = offsetof(struct rdma_ucm_##name, id), .needs = (what), __VA_ARGS__ }

#define UCMA_PREPARED(number, name, out, what) \
	UCMA_COMMAND(number, name, out, what, .prepare = ucma_prepare_##name)

/* Old libraries know replies without their last fields. GET_OPTION is not implemented. */
static const struct ucma_command ucma_commands[] = {
	UCMA_PLAIN(CREATE_ID, create_id, create_id, sizeof(u32)),
	UCMA_PLAIN(DESTROY_ID, destroy_id, destroy_id, sizeof(u32)),
	UCMA_PLAIN(MIGRATE_ID, migrate_id, migrate_id, 0),
	UCMA_PLAIN(GET_EVENT, get_event, get_event, offsetof(struct rdma_ucm_event_resp, reserved)),
	UCMA_PLAIN(JOIN_IP_MCAST, join_ip_mcast, join_ip_mcast, 0),
	UCMA_PLAIN(JOIN_MCAST, join_mcast, join_mcast, sizeof(u32)),
	UCMA_PLAIN(LEAVE_MCAST, leave_mcast, destroy_id, sizeof(u32)),
	UCMA_PREPARED(BIND_IP, bind_ip, 0, UCMA_ID),
	UCMA_PREPARED(BIND, bind, 0, UCMA_ID),
	UCMA_PREPARED(RESOLVE_IP, resolve_ip, 0, UCMA_ID),
	UCMA_PREPARED(RESOLVE_ADDR, resolve_addr, 0, UCMA_ID),
	UCMA_COMMAND(RESOLVE_ROUTE, resolve_route, 0, UCMA_DEVICE),
	UCMA_COMMAND(LISTEN, listen, 0, UCMA_ID),
	UCMA_PREPARED(CONNECT, connect, 0, UCMA_DEVICE),
	UCMA_PREPARED(ACCEPT, accept, 0, UCMA_DEVICE),
	UCMA_PREPARED(REJECT, reject, 0, UCMA_DEVICE),
	UCMA_COMMAND(DISCONNECT, disconnect, 0, UCMA_DEVICE),
	UCMA_COMMAND(NOTIFY, notify, 0, UCMA_DEVICE),
	UCMA_PREPARED(INIT_QP_ATTR, init_qp_attr, sizeof(struct ib_uverbs_qp_attr), UCMA_DEVICE),
	UCMA_PREPARED(SET_OPTION, set_option, 0, UCMA_ID),
	UCMA_COMMAND(QUERY, query, 0, UCMA_ID),
	[RDMA_USER_CM_CMD_QUERY_ROUTE] = {
		.run = ucma_query_route,
		.in_size = sizeof(struct rdma_ucm_query),
		.out_min = offsetof(struct rdma_ucm_query_route_resp, ibdev_index),
		.id_at = offsetof(struct rdma_ucm_query, id),
		.needs = UCMA_ID,
	},
	UCMA_COMMAND(RESOLVE_IB_SERVICE, resolve_ib_service, 0, UCMA_ID),
	UCMA_COMMAND(WRITE_CM_EVENT, write_cm_event, 0, UCMA_ID),
};

static int ucma_run_locked(const struct ucma_command *command, struct ucma_call *call)
{
	u32 handle = *(u32 *)((u8 *)&call->in + command->id_at);
	int err = -EINVAL;

	call->ctx = ucma_context_lock(call->file, handle);
	if (IS_ERR(call->ctx))
		return PTR_ERR(call->ctx);
	call->cm_id = call->ctx->cm_id;
	if (command->needs != UCMA_DEVICE || READ_ONCE(call->cm_id->device))
		err = command->run(call);
	ucma_context_unlock(call->ctx);
	return err;
}

/* What the write lacks of the structure is zero, as old libraries send shorter ones. */
static int ucma_run(const struct ucma_command *command, struct ucma_call *call,
		    const char __user *payload, size_t len)
{
	int err;

	if (!command->run)
		return -ENOSYS;
	if (call->out_len < command->out_min)
		return -ENOSPC;
	len = min_t(size_t, len, command->in_size);
	if (copy_from_user(&call->in, payload, len))
		return -EFAULT;
	if (len < command->in_size)
		memset((u8 *)&call->in + len, 0, command->in_size - len);

	err = command->prepare ? command->prepare(call) : 0;
	if (err)
		return err;
	err = command->needs ? ucma_run_locked(command, call) : command->run(call);
	if (!err && call->reply &&
	    copy_to_user(u64_to_user_ptr(call->reply_to), call->reply, call->reply_len))
		return -EFAULT;
	return err;
}

ssize_t ucma_write(struct file *filp, const char __user *buf, size_t len, loff_t *pos)
{
	/* Clearing all of it would cost more than most commands; each part is set before use. */
	struct ucma_call call __uninitialized;
	struct ucma_file *file = filp->private_data;
	struct rdma_ucm_cmd_hdr header;
	bool refused;
	u64 raw;
	int err;

	/* A write can be passed off on a privileged program as its output. */
	refused = !ib_safe_file_access(filp);
	if (refused != READ_ONCE(file->refused))
		WRITE_ONCE(file->refused, refused);
	if (refused)
		return cma_user_explain(NULL, RDMA_CM_R_CREDENTIALS_CHANGED, -EACCES, 0);
	if (len < sizeof(header))
		return -EINVAL;
	if (get_user(raw, (const u64 __user *)buf))
		return -EFAULT;
	memcpy(&header, &raw, sizeof(header));
	if (header.in > len - sizeof(header) || header.cmd > UCMA_LAST_COMMAND)
		return -EINVAL;

	call.filp = filp;
	call.file = file;
	call.in_len = header.in;
	call.out_len = header.out;
	call.buffer = NULL;
	call.reply = NULL;
	err = ucma_run(&ucma_commands[array_index_nospec(header.cmd, ARRAY_SIZE(ucma_commands))],
		       &call, buf + sizeof(header), len - sizeof(header));
	if (!IS_ERR_OR_NULL(call.buffer))
		kvfree(call.buffer);
	if (err)
		return err;
	return len;
}
