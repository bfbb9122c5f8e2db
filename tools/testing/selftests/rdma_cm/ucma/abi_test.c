// SPDX-License-Identifier: GPL-2.0
/*
 * The framing of commands: lengths, handles, pointers and old structure sizes.
 * A malformed command gets its errno, changes nothing and logs nothing.
 *
 *   rxe0 - dummy 10.1.0.1
 *
 * lab: short
 */
#include "../lib/harness.h"
#include "../lib/conn.h"

#include <fcntl.h>

#define CMD(name)	RDMA_USER_CM_CMD_##name
#define BAD_POINTER	8
#define NO_HANDLE	0x7fffff00

/* A valid payload for every command that names an id. */
union payload {
	struct rdma_ucm_destroy_id destroy_id;
	struct rdma_ucm_bind_ip bind_ip;
	struct rdma_ucm_resolve_ip resolve_ip;
	struct rdma_ucm_resolve_route resolve_route;
	struct rdma_ucm_query query;
	struct rdma_ucm_connect connect;
	struct rdma_ucm_listen listen;
	struct rdma_ucm_accept accept;
	struct rdma_ucm_reject reject;
	struct rdma_ucm_disconnect disconnect;
	struct rdma_ucm_init_qp_attr init_qp_attr;
	struct rdma_ucm_set_option set_option;
	struct rdma_ucm_notify notify;
	struct rdma_ucm_join_ip_mcast join_ip_mcast;
	struct rdma_ucm_bind bind;
	struct rdma_ucm_resolve_addr resolve_addr;
	struct rdma_ucm_join_mcast join_mcast;
};

#define SHAPE(name, member, min_out, needs_device) \
	{ CMD(name), sizeof(struct rdma_ucm_##member), offsetof(struct rdma_ucm_##member, id), \
	  min_out, needs_device }

static const struct shape {
	__u32 cmd;
	__u16 in;
	__u16 id_offset;
	/* If not 0, the payload starts with the response pointer. */
	__u16 min_out;
	bool needs_device;
} shapes[] = {
	SHAPE(DESTROY_ID, destroy_id, 4, false),
	SHAPE(BIND_IP, bind_ip, 0, false),
	SHAPE(RESOLVE_IP, resolve_ip, 0, false),
	SHAPE(RESOLVE_ROUTE, resolve_route, 0, true),
	SHAPE(QUERY_ROUTE, query, 200, false),
	SHAPE(CONNECT, connect, 0, true),
	SHAPE(LISTEN, listen, 0, false),
	SHAPE(ACCEPT, accept, 0, true),
	SHAPE(REJECT, reject, 0, true),
	SHAPE(DISCONNECT, disconnect, 0, true),
	SHAPE(INIT_QP_ATTR, init_qp_attr, 144, true),
	SHAPE(SET_OPTION, set_option, 0, false),
	SHAPE(NOTIFY, notify, 0, true),
	SHAPE(JOIN_IP_MCAST, join_ip_mcast, 4, true),
	SHAPE(QUERY, query, 272, false),
	SHAPE(BIND, bind, 0, false),
	SHAPE(RESOLVE_ADDR, resolve_addr, 0, false),
	SHAPE(JOIN_MCAST, join_mcast, 4, true),
};

static int send_shape(const struct shape *shape, int fd, __u32 handle, __u16 out)
{
	union addr addr = addr_ip(RXE_IP4, 0);
	static char response[512];
	union payload cmd;

	memset(&cmd, 0, sizeof(cmd));
	switch (shape->cmd) {
	case CMD(BIND_IP):
		cmd.bind_ip.addr = addr.in6;
		break;
	case CMD(RESOLVE_IP):
		cmd.resolve_ip.dst_addr = addr.in6;
		break;
	case CMD(CONNECT):
		cmd.connect.conn_param.valid = 1;
		break;
	case CMD(JOIN_IP_MCAST):
		cmd.join_ip_mcast.addr = addr.in6;
		break;
	case CMD(BIND):
		cmd.bind.addr_size = addr_size(addr);
		memcpy(&cmd.bind.addr, &addr, sizeof(addr));
		break;
	case CMD(RESOLVE_ADDR):
		cmd.resolve_addr.dst_size = addr_size(addr);
		memcpy(&cmd.resolve_addr.dst_addr, &addr, sizeof(addr));
		break;
	case CMD(JOIN_MCAST):
		cmd.join_mcast.addr_size = addr_size(addr);
		memcpy(&cmd.join_mcast.addr, &addr, sizeof(addr));
		break;
	}
	if (shape->min_out)
		cmd.query.response = (uintptr_t)response;
	memcpy((char *)&cmd + shape->id_offset, &handle, sizeof(handle));
	return ucma_cmd(fd, shape->cmd, &cmd, shape->in, out);
}

/* Each test gets an idle id, which must still be idle and usable afterwards. */
FIXTURE(bad) {
	struct cm_id id;
	int klog;
};

FIXTURE_SETUP(bad)
{
	self->id = ucma_new(RDMA_PS_TCP);
	self->klog = klog_open();
}

FIXTURE_TEARDOWN(bad)
{
	EXPECT_EQ(0, klog_count(self->klog));
	EXPECT_FALSE(ucma_pending(self->id.fd, 0));
	EXPECT_EQ(0, ucma_src(self->id).sa.sa_family);
	EXPECT_EQ(0, ucma_bind(self->id, addr_ip(RXE_IP4, 0)));
	EXPECT_EQ(0, ucma_destroy(self->id));
}

static int write_errno(int fd, const void *buf, size_t len)
{
	return write(fd, buf, len) < 0 ? -errno : 0;
}

TEST_F(bad, header)
{
	struct rdma_ucm_cmd_hdr hdr[2] = { { .cmd = CMD(LISTEN), .in = 8 } };
	void *unmapped = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (size_t len = 0; len < sizeof(hdr); len++)
		EXPECT_EQ(-EINVAL, write_errno(self->id.fd, hdr, len));
	EXPECT_EQ(-EFAULT, write_errno(self->id.fd, unmapped, sizeof(hdr)));
	EXPECT_EQ(-ENOSYS, ucma_cmd(self->id.fd, CMD(GET_OPTION), hdr, 8, 8));
	EXPECT_EQ(-EINVAL, ucma_cmd(self->id.fd, 25, hdr, 8, 8));
	EXPECT_EQ(-EINVAL, ucma_cmd(self->id.fd, ~0U, hdr, 8, 8));
}

TEST_F(bad, unreadable_payload)
{
	long page = sysconf(_SC_PAGESIZE);
	char *map = mmap(NULL, 2 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct rdma_ucm_cmd_hdr *hdr = (struct rdma_ucm_cmd_hdr *)(map + page) - 1;

	ASSERT_EQ(0, mprotect(map + page, page, PROT_NONE));
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		*hdr = (struct rdma_ucm_cmd_hdr){ shapes[i].cmd, shapes[i].in, 512 };
		EXPECT_EQ(-EFAULT, write_errno(self->id.fd, hdr, sizeof(*hdr) + hdr->in))
			TH_LOG("command %u", hdr->cmd);
	}
}

TEST_F(bad, handles)
{
	int other = ucma_open();

	for (const struct shape *s = shapes; s < shapes + ARRAY_SIZE(shapes); s++) {
		EXPECT_EQ(-ENOENT, send_shape(s, self->id.fd, NO_HANDLE, 512))
			TH_LOG("command %u", s->cmd);
		EXPECT_EQ(-ENOENT, send_shape(s, self->id.fd, ~0U, 512))
			TH_LOG("command %u", s->cmd);
		EXPECT_EQ(-EINVAL, send_shape(s, other, self->id.handle, 512))
			TH_LOG("command %u", s->cmd);
	}
	EXPECT_EQ(-ENOENT, ucma_leave(self->id.fd, NO_HANDLE));
}

TEST_F(bad, no_device)
{
	for (const struct shape *s = shapes; s < shapes + ARRAY_SIZE(shapes); s++) {
		if (!s->needs_device)
			continue;
		EXPECT_EQ(-EINVAL, send_shape(s, self->id.fd, self->id.handle, 512))
			TH_LOG("command %u", s->cmd);
	}
}

TEST_F(bad, no_room_for_the_response)
{
	const struct rdma_ucm_create_id create = { .ps = RDMA_PS_TCP };

	for (const struct shape *s = shapes; s < shapes + ARRAY_SIZE(shapes); s++) {
		if (!s->min_out)
			continue;
		EXPECT_EQ(-ENOSPC, send_shape(s, self->id.fd, self->id.handle, s->min_out - 1))
			TH_LOG("command %u", s->cmd);
	}
	EXPECT_EQ(-ENOSPC, ucma_cmd(self->id.fd, CMD(CREATE_ID), &create, sizeof(create), 3));
	EXPECT_EQ(-ENOSPC, ucma_cmd(self->id.fd, CMD(LEAVE_MCAST), &create, 16, 3));
	EXPECT_EQ(-ENOSPC, ucma_cmd(self->id.fd, CMD(GET_EVENT), &create, 8, 323));
}

TEST_F(bad, unwritable_response)
{
	const struct rdma_ucm_create_id cmd = { .ps = RDMA_PS_TCP, .response = BAD_POINTER };
	struct cm_id next = ucma_new_on(self->id.fd, RDMA_PS_TCP);

	ASSERT_EQ(0, ucma_destroy(next));
	EXPECT_EQ(-EFAULT, ucma_cmd(self->id.fd, CMD(CREATE_ID), &cmd, sizeof(cmd), 4));
	/* No id was left behind under the handle that it would have had. */
	EXPECT_EQ(-ENOENT, ucma_destroy(next));

	for (__u32 option = 0; option <= RDMA_USER_CM_QUERY_GID; option++)
		EXPECT_EQ(-EFAULT, ucma_query(self->id, option, (void *)BAD_POINTER, 512));
	EXPECT_EQ(-EFAULT, ucma_query_route(self->id, (void *)BAD_POINTER));
}

TEST_F(bad, port_space)
{
	struct cm_id id;

	EXPECT_EQ(-EINVAL, ucma_create(self->id.fd, 1, 0, IBV_QPT_RC, &id));
	EXPECT_EQ(-EINVAL, ucma_create(self->id.fd, 1, RDMA_PS_TCP + 1, IBV_QPT_RC, &id));
}

TEST_F(bad, address_sizes)
{
	static const __u16 sizes[] = { 1, 15, 17, 28, 128, 129, 0xffff };
	struct rdma_ucm_resolve_addr resolve = { .id = self->id.handle, .timeout_ms = 1000 };
	struct rdma_ucm_bind bind = { .id = self->id.handle };
	union addr addr = addr_ip(RXE_IP4, 0);
	int fd = self->id.fd;

	memcpy(&bind.addr, &addr, sizeof(addr));
	memcpy(&resolve.src_addr, &addr, sizeof(addr));
	memcpy(&resolve.dst_addr, &addr, sizeof(addr));
	EXPECT_EQ(-EINVAL, ucma_cmd(fd, CMD(BIND), &bind, sizeof(bind), 0));
	EXPECT_EQ(-EINVAL, ucma_cmd(fd, CMD(RESOLVE_ADDR), &resolve, sizeof(resolve), 0));

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		bind.addr_size = sizes[i];
		EXPECT_EQ(-EINVAL, ucma_cmd(fd, CMD(BIND), &bind, sizeof(bind), 0));
		resolve.src_size = sizes[i];
		resolve.dst_size = addr_size(addr);
		EXPECT_EQ(-EINVAL, ucma_cmd(fd, CMD(RESOLVE_ADDR), &resolve, sizeof(resolve), 0));
		resolve.src_size = 0;
		resolve.dst_size = sizes[i];
		EXPECT_EQ(-EINVAL, ucma_cmd(fd, CMD(RESOLVE_ADDR), &resolve, sizeof(resolve), 0));
	}

	bind.addr_size = addr_size(addr);
	bind.reserved = 1;
	EXPECT_EQ(-EINVAL, ucma_cmd(fd, CMD(BIND), &bind, sizeof(bind), 0));
	resolve.dst_size = addr_size(addr);
	resolve.reserved = 1;
	EXPECT_EQ(-EINVAL, ucma_cmd(fd, CMD(RESOLVE_ADDR), &resolve, sizeof(resolve), 0));
}

TEST_F(bad, address_families)
{
	const union addr families[] = {
		NO_ADDR, { .sa.sa_family = AF_UNIX }, addr_ib("::", RDMA_PS_TCP, 0),
	};
	union addr good = addr_ip(RXE_IP4, 1);

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		EXPECT_EQ(-EINVAL, ucma_bind_ip(self->id, families[i]));
		EXPECT_EQ(-EINVAL, ucma_resolve_ip(self->id, NO_ADDR, families[i], 1000));
		if (families[i].sa.sa_family)
			EXPECT_EQ(-EINVAL, ucma_resolve_ip(self->id, families[i], good, 1000));
	}
	EXPECT_EQ(-EINVAL, ucma_bind(self->id, families[1]));
}

TEST_F(bad, read_and_seek)
{
	char byte;

	EXPECT_EQ(-1, read(self->id.fd, &byte, 1));
	EXPECT_EQ(EINVAL, errno);
	EXPECT_EQ(-1, lseek(self->id.fd, 0, SEEK_SET));
	EXPECT_EQ(ESPIPE, errno);
}

TEST(changed_credentials)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	become_user(1000);
	EXPECT_EQ(-EACCES, ucma_listen(id, 0));
	EXPECT_EQ(0, ucma_listen(ucma_new(RDMA_PS_TCP), 0));
}

TEST(handles_are_global_and_lowest_first)
{
	struct cm_id a = ucma_new(RDMA_PS_TCP), b = ucma_new(RDMA_PS_UDP);

	needs_own_machine("to be the only user of the CM");
	EXPECT_EQ(0, a.handle);
	EXPECT_EQ(1, b.handle);
	ASSERT_EQ(0, ucma_destroy(a));
	EXPECT_EQ(-ENOENT, ucma_destroy(a));
	EXPECT_EQ(0, ucma_new_on(b.fd, RDMA_PS_IB).handle);
	EXPECT_EQ(2, ucma_new_on(a.fd, RDMA_PS_IPOIB).handle);
}

TEST(longer_payload_and_write)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct {
		struct rdma_ucm_cmd_hdr hdr;
		struct rdma_ucm_listen cmd;
		char more[2000];
	} msg = { { CMD(LISTEN), 1500, 0 }, { id.handle } };

	memset(msg.more, 0xff, sizeof(msg.more));
	EXPECT_EQ(sizeof(msg), write(id.fd, &msg, sizeof(msg)));
	EXPECT_NE(0, addr_port(ucma_src(id)));
}

static void topology(void)
{
	topo_dummy("rxe0_net", 1);
	topo_rdma_add("rxe0", "rxe", "rxe0_net");
}

TEST_MAIN_WITH(topology)
