// SPDX-License-Identifier: GPL-2.0
/*
 * What older versions of librdmacm send: the IP-only commands, and structures
 * from before ECE and the device index.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 */
#include "../lib/transports.h"

#define CANARY 0xa5

static bool untouched(const void *buf, size_t from, size_t size)
{
	const unsigned char *byte = buf;

	for (size_t i = from; i < size; i++)
		if (byte[i] != CANARY)
			return false;
	return true;
}

TEST_F(each, ip_commands)
{
	const char * const *hosts = variant->hosts;
	struct conn *conn = &self->conn;

	for (size_t i = 0; hosts[i]; i++) {
		struct cm_id listener = ucma_new(RDMA_PS_TCP);
		union addr src = i ? addr_ip(hosts[i], 0) : NO_ADDR;

		ASSERT_EQ(0, ucma_bind_ip(listener, addr_ip(hosts[i], 0)));
		ASSERT_EQ(0, ucma_listen(listener, 0));
		conn->client = ucma_new(RDMA_PS_TCP);
		ASSERT_EQ(0, ucma_resolve_ip(conn->client, src, ucma_src(listener), 2000));
		ASSERT_EQ(EV_ADDR_RESOLVED, ucma_next(conn->client.fd, NULL));
		ASSERT_EQ(0, ucma_resolve_route(conn->client, 2000));
		ASSERT_EQ(EV_ROUTE_RESOLVED, ucma_next(conn->client.fd, NULL));
		ASSERT_EQ(0, ucma_connect(conn->client, ucma_param(conn_client_qpn(conn), "", 0)));
		ASSERT_EQ(0, conn_take(conn, listener));
		ASSERT_EQ(0, conn_accept(conn));
		EXPECT_STREQ(hosts[i], addr_host(ucma_dst(conn->server)));
		conn_close(conn);
	}
}

TEST_F(each, connect_and_accept_without_ece)
{
	struct rdma_ucm_connect connect = { .ece = { 0x123456, 7 } };
	struct rdma_ucm_accept accept = { .uid = TEST_UID, .ece = { 0x123456, 7 } };
	struct conn *conn = &self->conn;

	conn->client = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, resolve_route(conn->client, NO_ADDR, self->dst));
	connect.id = conn->client.handle;
	connect.conn_param = ucma_param(conn_client_qpn(conn), NULL, 0);
	EXPECT_EQ(-EINVAL, ucma_cmd(conn->client.fd, RDMA_USER_CM_CMD_CONNECT, &connect, 279, 0));
	/* Half of the ECE fields count as none. */
	ASSERT_EQ(0, ucma_cmd(conn->client.fd, RDMA_USER_CM_CMD_CONNECT, &connect, 284, 0));
	ASSERT_EQ(0, conn_take(conn, self->listener));
	EXPECT_EQ(0, conn->request.ece.vendor_id);

	accept.id = conn->server.handle;
	accept.conn_param = ucma_param(conn_server_qpn(conn), NULL, 0);
	EXPECT_EQ(-EINVAL, ucma_cmd(conn->server.fd, RDMA_USER_CM_CMD_ACCEPT, &accept, 287, 0));
	ASSERT_EQ(0, ucma_cmd(conn->server.fd, RDMA_USER_CM_CMD_ACCEPT, &accept, 288, 0));
	ASSERT_EQ(0, conn_finish(conn));
	EXPECT_EQ(0, conn->reply.ece.vendor_id);
}

TEST_F(each, short_event)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_event_resp event;
	struct rdma_ucm_get_event cmd = { .response = (uintptr_t)&event };

	memset(&event, CANARY, sizeof(event));
	ASSERT_EQ(0, ucma_resolve_addr(id, NO_ADDR, self->dst, 2000));
	ASSERT_TRUE(ucma_pending(id.fd, DEADLINE_MS));
	ASSERT_EQ(0, ucma_cmd(id.fd, RDMA_USER_CM_CMD_GET_EVENT, &cmd, sizeof(cmd), 324));
	EXPECT_EQ(EV_ADDR_RESOLVED, event.event);
	EXPECT_EQ(TEST_UID, event.uid);
	EXPECT_TRUE(untouched(&event, 324, sizeof(event)));
}

TEST_F(each, short_queries)
{
	static const struct {
		__u32 cmd, option, out, written;
	} queries[] = {
		{ RDMA_USER_CM_CMD_QUERY_ROUTE, 0, 200, 200 },
		{ RDMA_USER_CM_CMD_QUERY_ROUTE, 0, 512, 208 },
		{ RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_ADDR, 272, 272 },
		{ RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_ADDR, 512, 280 },
		{ RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_GID, 272, 272 },
		{ RDMA_USER_CM_CMD_QUERY, RDMA_USER_CM_QUERY_GID, 512, 280 },
	};
	unsigned char resp[512];

	for (size_t i = 0; i < ARRAY_SIZE(queries); i++) {
		struct rdma_ucm_query cmd = {
			(uintptr_t)resp, self->listener.handle, queries[i].option
		};

		memset(resp, CANARY, sizeof(resp));
		ASSERT_EQ(0, ucma_cmd(self->listener.fd, queries[i].cmd, &cmd, sizeof(cmd),
				      queries[i].out));
		EXPECT_EQ(0, resp[queries[i].written - 1]);
		EXPECT_TRUE(untouched(resp, queries[i].written, sizeof(resp)));
	}
}

/* CREATE_ID once ended with the port space and its padding. */
TEST(short_create)
{
	struct cm_id id = { .fd = ucma_open() };
	struct rdma_ucm_create_id cmd = { .response = (uintptr_t)&id.handle, .ps = RDMA_PS_TCP };

	ASSERT_EQ(0, ucma_cmd(id.fd, RDMA_USER_CM_CMD_CREATE_ID, &cmd, 18, 4));
	EXPECT_EQ(0, ucma_listen(id, 0));
}

TEST_MAIN_WITH(topo_basic)
