// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <rdma/rdma_cm_ext.h>
#include <stdio.h>
#include <string.h>

#include "ucma.h"

#define COMMAND(fd, name, payload, out) \
	ucma_cmd(fd, RDMA_USER_CM_CMD_##name, &(payload), sizeof(payload), out)

int ucma_open(void)
{
	int fd = open(UCMA_PATH, O_RDWR | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		err(1, UCMA_PATH);
	return fd;
}

int ucma_cmd(int fd, __u32 cmd, const void *payload, __u16 in, __u16 out)
{
	struct {
		struct rdma_ucm_cmd_hdr hdr;
		char payload[1024];
	} msg;
	ssize_t len = sizeof(msg.hdr) + in, written;

	if (in > sizeof(msg.payload))
		errx(1, "a payload of %u bytes is too long", in);
	msg.hdr = (struct rdma_ucm_cmd_hdr){ .cmd = cmd, .in = in, .out = out };
	memcpy(msg.payload, payload, in);
	/* Stock reads a command's whole structure even if @in is shorter. */
	memset(msg.payload + in, 0, sizeof(msg.payload) - in);

	written = write(fd, &msg, len);
	if (written < 0)
		return -errno;
	if (written != len)
		errx(1, "command %u: write() returned %zd, not %zd", cmd, written, len);
	return 0;
}

int ucma_create(int fd, __u64 uid, __u16 ps, __u8 qp_type, struct cm_id *id)
{
	struct rdma_ucm_create_id cmd = {
		.uid = uid, .response = (uintptr_t)&id->handle, .ps = ps, .qp_type = qp_type,
	};

	id->fd = fd;
	return COMMAND(fd, CREATE_ID, cmd, sizeof(id->handle));
}

struct cm_id ucma_new_on(int fd, __u16 ps)
{
	const __u8 qpt_rc = 2;
	struct cm_id id;
	int ret = ucma_create(fd, TEST_UID, ps, qpt_rc, &id);

	if (ret)
		errx(1, "CREATE_ID: %s", strerror(-ret));
	return id;
}

struct cm_id ucma_new(__u16 ps)
{
	return ucma_new_on(ucma_open(), ps);
}

int ucma_destroy(struct cm_id id)
{
	__u32 reported = ~0U;
	struct rdma_ucm_destroy_id cmd = { .response = (uintptr_t)&reported, .id = id.handle };

	return COMMAND(id.fd, DESTROY_ID, cmd, sizeof(reported)) ?: (int)reported;
}

int ucma_migrate(struct cm_id *id, int new_fd)
{
	__u32 reported = ~0U;
	struct rdma_ucm_migrate_id cmd = {
		.response = (uintptr_t)&reported, .id = id->handle, .fd = id->fd,
	};
	int ret = COMMAND(new_fd, MIGRATE_ID, cmd, sizeof(reported));

	if (ret)
		return ret;
	id->fd = new_fd;
	return reported;
}

int ucma_leave(int fd, __u32 membership)
{
	__u32 reported = ~0U;
	struct rdma_ucm_destroy_id cmd = { .response = (uintptr_t)&reported, .id = membership };

	return COMMAND(fd, LEAVE_MCAST, cmd, sizeof(reported)) ?: (int)reported;
}

int ucma_bind(struct cm_id id, union addr addr)
{
	struct rdma_ucm_bind cmd = { .id = id.handle, .addr_size = addr_size(addr) };

	memcpy(&cmd.addr, &addr, sizeof(cmd.addr));
	return COMMAND(id.fd, BIND, cmd, 0);
}

int ucma_bind_ip(struct cm_id id, union addr addr)
{
	struct rdma_ucm_bind_ip cmd = { .id = id.handle, .addr = addr.in6 };

	return COMMAND(id.fd, BIND_IP, cmd, 0);
}

int ucma_resolve_addr(struct cm_id id, union addr src, union addr dst, __u32 timeout_ms)
{
	struct rdma_ucm_resolve_addr cmd = {
		.id = id.handle, .timeout_ms = timeout_ms,
		.src_size = addr_size(src), .dst_size = addr_size(dst),
	};

	memcpy(&cmd.src_addr, &src, sizeof(cmd.src_addr));
	memcpy(&cmd.dst_addr, &dst, sizeof(cmd.dst_addr));
	return COMMAND(id.fd, RESOLVE_ADDR, cmd, 0);
}

int ucma_resolve_ip(struct cm_id id, union addr src, union addr dst, __u32 timeout_ms)
{
	struct rdma_ucm_resolve_ip cmd = {
		.id = id.handle, .timeout_ms = timeout_ms, .src_addr = src.in6, .dst_addr = dst.in6,
	};

	return COMMAND(id.fd, RESOLVE_IP, cmd, 0);
}

int ucma_resolve_route(struct cm_id id, __u32 timeout_ms)
{
	struct rdma_ucm_resolve_route cmd = { .id = id.handle, .timeout_ms = timeout_ms };

	return COMMAND(id.fd, RESOLVE_ROUTE, cmd, 0);
}

int ucma_listen(struct cm_id id, __u32 backlog)
{
	struct rdma_ucm_listen cmd = { .id = id.handle, .backlog = backlog };

	return COMMAND(id.fd, LISTEN, cmd, 0);
}

struct rdma_ucm_conn_param ucma_param(__u32 qp_num, const void *data, __u8 len)
{
	struct rdma_ucm_conn_param param = {
		.qp_num = qp_num, .private_data_len = len, .valid = 1,
		.responder_resources = 1, .initiator_depth = 1,
		.retry_count = 7, .rnr_retry_count = 7,
	};

	if (len)
		memcpy(param.private_data, data, len);
	return param;
}

int ucma_connect(struct cm_id id, struct rdma_ucm_conn_param param)
{
	struct rdma_ucm_connect cmd = { .id = id.handle, .conn_param = param };

	return COMMAND(id.fd, CONNECT, cmd, 0);
}

int ucma_accept(struct cm_id id, struct rdma_ucm_conn_param param)
{
	struct rdma_ucm_accept cmd = { .uid = TEST_UID, .id = id.handle, .conn_param = param };

	return COMMAND(id.fd, ACCEPT, cmd, 0);
}

int ucma_establish(struct cm_id id)
{
	struct rdma_ucm_accept cmd = { .id = id.handle };

	return COMMAND(id.fd, ACCEPT, cmd, 0);
}

int ucma_reject(struct cm_id id, __u8 reason, const void *data, __u8 len)
{
	struct rdma_ucm_reject cmd = { .id = id.handle, .reason = reason, .private_data_len = len };

	if (len)
		memcpy(cmd.private_data, data, len);
	return COMMAND(id.fd, REJECT, cmd, 0);
}

int ucma_disconnect(struct cm_id id)
{
	struct rdma_ucm_disconnect cmd = { .id = id.handle };

	return COMMAND(id.fd, DISCONNECT, cmd, 0);
}

int ucma_notify(struct cm_id id, __u32 event)
{
	struct rdma_ucm_notify cmd = { .id = id.handle, .event = event };

	return COMMAND(id.fd, NOTIFY, cmd, 0);
}

int ucma_init_qp_attr(struct cm_id id, __u32 qp_state, struct ib_uverbs_qp_attr *attr)
{
	struct rdma_ucm_init_qp_attr cmd = {
		.response = (uintptr_t)attr, .id = id.handle, .qp_state = qp_state,
	};

	return COMMAND(id.fd, INIT_QP_ATTR, cmd, sizeof(*attr));
}

int ucma_join(struct cm_id id, union addr group, __u16 flags, __u64 uid)
{
	__u32 handle = ~0U;
	struct rdma_ucm_join_mcast cmd = {
		.response = (uintptr_t)&handle, .uid = uid, .id = id.handle,
		.addr_size = addr_size(group), .join_flags = flags,
	};

	memcpy(&cmd.addr, &group, sizeof(cmd.addr));
	return COMMAND(id.fd, JOIN_MCAST, cmd, sizeof(handle)) ?: (int)handle;
}

int ucma_join_ip(struct cm_id id, union addr group, __u64 uid)
{
	__u32 handle = ~0U;
	struct rdma_ucm_join_ip_mcast cmd = {
		.response = (uintptr_t)&handle, .uid = uid, .id = id.handle, .addr = group.in6,
	};

	return COMMAND(id.fd, JOIN_IP_MCAST, cmd, sizeof(handle)) ?: (int)handle;
}

int ucma_set_option(struct cm_id id, __u32 level, __u32 name, const void *value, __u32 len)
{
	struct rdma_ucm_set_option cmd = {
		.optval = (uintptr_t)value, .id = id.handle,
		.level = level, .optname = name, .optlen = len,
	};

	return COMMAND(id.fd, SET_OPTION, cmd, 0);
}

int ucma_set_u8(struct cm_id id, __u32 level, __u32 name, __u8 value)
{
	return ucma_set_option(id, level, name, &value, sizeof(value));
}

int ucma_set_u32(struct cm_id id, __u32 level, __u32 name, __u32 value)
{
	return ucma_set_option(id, level, name, &value, sizeof(value));
}

int set_device(struct cm_id id, const char *name, __u32 port)
{
	struct rdma_ext_device device = { .port = port };

	snprintf(device.name, sizeof(device.name), "%s", name);
	return ucma_set_option(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_DEVICE, &device,
			       sizeof(device));
}

int ucma_query(struct cm_id id, __u32 option, void *resp, __u16 size)
{
	struct rdma_ucm_query cmd = {
		.response = (uintptr_t)resp, .id = id.handle, .option = option,
	};

	return COMMAND(id.fd, QUERY, cmd, size);
}

int ucma_query_route(struct cm_id id, struct rdma_ucm_query_route_resp *resp)
{
	struct rdma_ucm_query cmd = { .response = (uintptr_t)resp, .id = id.handle };

	return COMMAND(id.fd, QUERY_ROUTE, cmd, sizeof(*resp));
}

static union addr query_end(struct cm_id id, bool local)
{
	struct rdma_ucm_query_addr_resp resp;
	union addr addr = {};

	if (!ucma_query(id, RDMA_USER_CM_QUERY_ADDR, &resp, sizeof(resp)))
		memcpy(&addr, local ? &resp.src_addr : &resp.dst_addr, sizeof(addr));
	return addr;
}

union addr ucma_src(struct cm_id id)
{
	return query_end(id, true);
}

union addr ucma_dst(struct cm_id id)
{
	return query_end(id, false);
}

int ucma_device_index(struct cm_id id)
{
	struct rdma_ucm_query_addr_resp resp;
	int ret = ucma_query(id, RDMA_USER_CM_QUERY_ADDR, &resp, sizeof(resp));

	if (ret)
		return ret;
	return resp.node_guid ? (int)resp.ibdev_index : -ENODEV;
}

int ucma_get_event(int fd, struct rdma_ucm_event_resp *event)
{
	struct rdma_ucm_get_event cmd = { .response = (uintptr_t)event };

	return COMMAND(fd, GET_EVENT, cmd, sizeof(*event));
}

bool ucma_pending(int fd, int timeout_ms)
{
	struct pollfd pollfd = { .fd = fd, .events = POLLIN };

	return poll(&pollfd, 1, timeout_ms) == 1;
}

int ucma_wait(int fd, struct rdma_ucm_event_resp *event, int timeout_ms)
{
	struct rdma_ucm_event_resp unused;

	if (!event)
		event = &unused;
	if (!ucma_pending(fd, timeout_ms))
		return -ETIME;
	return ucma_get_event(fd, event) ?: (int)event->event;
}

int ucma_next(int fd, struct rdma_ucm_event_resp *event)
{
	return ucma_wait(fd, event, DEADLINE_MS);
}
