// SPDX-License-Identifier: GPL-2.0-only
/* SET_OPTION. */
#include <rdma/rdma_cm_ib.h>

#include "ucma.h"

static int ucma_set_tos(struct rdma_cm_id *cm_id, const void *value)
{
	rdma_set_service_type(cm_id, *(const u8 *)value);
	return 0;
}

static int ucma_set_device(struct rdma_cm_id *cm_id, const void *value)
{
	const struct rdma_ext_device *device = value;

	if (!memchr(device->name, '\0', sizeof(device->name)))
		return -EINVAL;
	return cma_user_restrict(cm_id, device->name, device->port);
}

static int ucma_set_min_rnr_timer(struct rdma_cm_id *cm_id, const void *value)
{
	return cma_user_set_rnr_timer(cm_id, *(const u8 *)value);
}

static int ucma_set_persist(struct rdma_cm_id *cm_id, const void *value)
{
	u32 on = *(const u32 *)value;

	return on > 1 ? -EINVAL : rdma_set_persist(cm_id, on);
}

/* A setter that takes the value as it is. */
#define UCMA_SETTER(name, type) \
	static int ucma_set_##name(struct rdma_cm_id *cm_id, const void *value) \
	{ \
		return rdma_set_##name(cm_id, *(const type *)value); \
	}

UCMA_SETTER(reuseaddr, int)
UCMA_SETTER(afonly, int)
UCMA_SETTER(ack_timeout, u8)
UCMA_SETTER(qp_type, u32)
UCMA_SETTER(connect_timeout, u32)
UCMA_SETTER(keepalive, u32)

static const struct ucma_option {
	u32 level;
	u32 name;
	u32 size;
	int (*set)(struct rdma_cm_id *cm_id, const void *value);
} ucma_options[] = {
	{ RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, sizeof(u8), ucma_set_tos },
	{ RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, sizeof(int), ucma_set_reuseaddr },
	{ RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, sizeof(int), ucma_set_afonly },
	{ RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, sizeof(u8), ucma_set_ack_timeout },
	{ RDMA_OPTION_EXT, RDMA_OPTION_EXT_QP_TYPE, sizeof(u32), ucma_set_qp_type },
	{ RDMA_OPTION_EXT, RDMA_OPTION_EXT_DEVICE, sizeof(struct rdma_ext_device),
	  ucma_set_device },
	{ RDMA_OPTION_EXT, RDMA_OPTION_EXT_CONNECT_TIMEOUT, sizeof(u32), ucma_set_connect_timeout },
	{ RDMA_OPTION_EXT, RDMA_OPTION_EXT_KEEPALIVE, sizeof(u32), ucma_set_keepalive },
	{ RDMA_OPTION_EXT, RDMA_OPTION_EXT_MIN_RNR_TIMER, sizeof(u8), ucma_set_min_rnr_timer },
	{ RDMA_OPTION_EXT, RDMA_OPTION_EXT_PERSIST, sizeof(u32), ucma_set_persist },
};

/* The library waits for ROUTE_RESOLVED as if it had asked, and the core sends none. */
static int ucma_set_path(struct ucma_call *call, struct ib_path_rec_data *data, size_t size)
{
	struct ib_path_rec_data *end = data + size / sizeof(*data);
	struct sa_path_rec path = { .rec_type = SA_PATH_REC_TYPE_IB };
	struct ucma_event *event;
	int err;

	while (data < end && data->flags != UCMA_PATH_FLAGS)
		data++;
	if (size % sizeof(*data) || data == end)
		return -EINVAL;
	ib_sa_unpack_path(data->path_rec, &path);

	err = rdma_set_ib_path(call->cm_id, &path);
	if (!err && call->ctx->uid) {
		event = ucma_event_alloc(RDMA_CM_EVENT_ROUTE_RESOLVED, 0);
		ucma_event_post(call->ctx, event);
	}
	return err;
}

/* Charged, since any number of threads can wait for a busy id with one in hand. */
static void *ucma_fetch_value(const void __user *from, u32 size)
{
	void *value;

	if (size > KMALLOC_MAX_SIZE)
		return ERR_PTR(-EINVAL);
	value = kmalloc(size, CMA_GFP_USER);
	if (!value)
		return ERR_PTR(-ENOMEM);
	if (!copy_from_user(value, from, size))
		return value;
	kfree(value);
	return ERR_PTR(-EFAULT);
}

/* Fetches the value. A failure to do so is reported only once the handle has passed. */
int ucma_prepare_set_option(struct ucma_call *call)
{
	const struct rdma_ucm_set_option *cmd = &call->in.set_option;

	call->buffer = ucma_fetch_value(u64_to_user_ptr(cmd->optval), cmd->optlen);
	return 0;
}

int ucma_set_option(struct ucma_call *call)
{
	const struct rdma_ucm_set_option *cmd = &call->in.set_option;
	const struct ucma_option *option;

	if (IS_ERR(call->buffer))
		return PTR_ERR(call->buffer);
	if (cmd->level == RDMA_OPTION_IB && cmd->optname == RDMA_OPTION_IB_PATH)
		return ucma_set_path(call, call->buffer, cmd->optlen);

	for (option = ucma_options; option < ucma_options + ARRAY_SIZE(ucma_options); option++)
		if (option->level == cmd->level && option->name == cmd->optname)
			return option->size == cmd->optlen ?
			       option->set(call->cm_id, call->buffer) : -EINVAL;
	return -ENOSYS;
}
