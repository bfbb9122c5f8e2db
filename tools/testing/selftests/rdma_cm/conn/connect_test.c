// SPDX-License-Identifier: GPL-2.0
/*
 * Connect, accept, reject and disconnect, with the payloads of their events.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 *
 * lab: short sample
 */
#include "../lib/transports.h"

#define REQ_DATA	56
#define REP_DATA	196
#define REJ_DATA	148
#define IWARP_DATA	255

/* The IB CM reports a message's whole data field, padded with zeros. */
static bool carries(const struct rdma_ucm_event_resp *event, const char *data, size_t len,
		    size_t reported)
{
	char wanted[RDMA_MAX_PRIVATE_DATA] = {};

	memcpy(wanted, data, len);
	return event->param.conn.private_data_len == reported &&
	       !memcmp(event->param.conn.private_data, wanted, sizeof(wanted));
}

TEST_F(each, data_moves)
{
	const char * const *hosts = variant->hosts;
	struct conn *conn = &self->conn;

	for (size_t i = 0; hosts[i]; i++) {
		struct cm_id listener = listener_new(RDMA_PS_TCP, hosts[i], 0);

		conn->qp_type = IBV_QPT_RC;
		ASSERT_EQ(0, conn_open(conn, listener, NO_ADDR, ucma_src(listener)));
		EXPECT_EQ(0, conn_transfer(conn));
		EXPECT_EQ(ucma_device_index(listener), ucma_device_index(conn->server));
		EXPECT_STREQ(hosts[i], addr_host(ucma_src(conn->server)));
		EXPECT_STREQ(hosts[i], addr_host(ucma_dst(conn->server)));
		EXPECT_EQ(addr_port(ucma_src(listener)), addr_port(ucma_src(conn->server)));
		EXPECT_EQ(addr_port(ucma_src(conn->client)), addr_port(ucma_dst(conn->server)));
		conn_close(conn);
	}
}

TEST_F(each, private_data)
{
	const __u8 req[] = { 0, 5, variant->iwarp ? IWARP_DATA - 4 : REQ_DATA };
	const __u8 rep[] = { 0, 7, variant->iwarp ? IWARP_DATA - 4 : REP_DATA };
	struct conn *conn = &self->conn;
	char data[RDMA_MAX_PRIVATE_DATA + 1];

	fill_pattern(data, sizeof(data), 0);
	for (size_t i = 0; i < ARRAY_SIZE(req); i++) {
		ASSERT_EQ(0, conn_start_with(conn, self->dst, data, req[i]));
		ASSERT_EQ(0, conn_take(conn, self->listener));
		EXPECT_TRUE(carries(&conn->request, data, req[i],
				    variant->iwarp ? req[i] : REQ_DATA));
		ASSERT_EQ(0, ucma_accept(conn->server,
					 ucma_param(conn_server_qpn(conn), data + 1, rep[i])));
		ASSERT_EQ(0, conn_finish(conn));
		EXPECT_TRUE(carries(&conn->reply, data + 1, rep[i],
				    variant->iwarp ? rep[i] : REP_DATA));
		conn_close(conn);
	}
}

TEST_F(each, depths)
{
	struct conn *conn = &self->conn;
	struct rdma_ucm_conn_param param;

	conn->client = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, resolve_route(conn->client, NO_ADDR, self->dst));
	param = ucma_param(conn_client_qpn(conn), NULL, 0);
	param.responder_resources = 5;
	param.initiator_depth = 3;
	ASSERT_EQ(0, ucma_connect(conn->client, param));
	ASSERT_EQ(0, conn_take(conn, self->listener));
	EXPECT_EQ(3, conn->request.param.conn.responder_resources);
	EXPECT_EQ(5, conn->request.param.conn.initiator_depth);

	param = ucma_param(conn_server_qpn(conn), NULL, 0);
	param.responder_resources = 3;
	param.initiator_depth = 4;
	ASSERT_EQ(0, ucma_accept(conn->server, param));
	ASSERT_EQ(0, conn_finish(conn));
	EXPECT_EQ(variant->iwarp ? 3 : 4, conn->reply.param.conn.responder_resources);
	EXPECT_EQ(variant->iwarp ? 4 : 3, conn->reply.param.conn.initiator_depth);
}

TEST_F(each, closed_port)
{
	struct conn *conn = &self->conn;

	ASSERT_EQ(0, ucma_destroy(self->listener));
	ASSERT_EQ(variant->iwarp ? -ECONNREFUSED : 0, conn_start(conn, NO_ADDR, self->dst));
	if (variant->iwarp) {
		/* siw finds out inside the call, which can then be tried again. */
		self->listener = ucma_new_on(self->listener.fd, RDMA_PS_TCP);
		ASSERT_EQ(0, listen_on(self->listener, self->dst, 0));
		ASSERT_EQ(0, ucma_connect(conn->client, ucma_param(conn_client_qpn(conn), "", 0)));
		EXPECT_EQ(0, conn_take(conn, self->listener));
		return;
	}
	ASSERT_EQ(EV_REJECTED, ucma_next(conn->client.fd, &conn->reply));
	EXPECT_EQ(REJ_INVALID_SERVICE_ID, conn->reply.status);
	EXPECT_TRUE(carries(&conn->reply, "", 0, REJ_DATA));
}

TEST_F(each, reject)
{
	static const __u8 reasons[] = { 0, REJ_CONSUMER, REJ_VENDOR_OPTION };
	struct conn *conn = &self->conn;
	char data[REJ_DATA];

	fill_pattern(data, sizeof(data), 0);
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++) {
		__u8 len = i ? sizeof(data) : 9;

		ASSERT_EQ(0, conn_start(conn, NO_ADDR, self->dst));
		ASSERT_EQ(0, conn_take(conn, self->listener));
		EXPECT_EQ(-EINVAL, ucma_reject(conn->server, REJ_TIMEOUT, NULL, 0));
		ASSERT_EQ(0, ucma_reject(conn->server, reasons[i], data, len));
		EXPECT_EQ(-EINVAL, ucma_reject(conn->server, 0, NULL, 0));
		ASSERT_EQ(EV_REJECTED, ucma_next(conn->client.fd, &conn->reply));
		EXPECT_EQ(variant->iwarp ? -ECONNRESET : reasons[i] ?: REJ_CONSUMER,
			  (int)conn->reply.status);
		EXPECT_TRUE(carries(&conn->reply, data, len, variant->iwarp ? len : REJ_DATA));
		conn_close(conn);
	}
}

TEST_F(each, destroying_a_request_rejects_it)
{
	struct conn *conn = &self->conn;

	ASSERT_EQ(0, conn_start(conn, NO_ADDR, self->dst));
	ASSERT_EQ(0, conn_take(conn, self->listener));
	ASSERT_EQ(0, ucma_destroy(conn->server));
	ASSERT_EQ(EV_REJECTED, ucma_next(conn->client.fd, &conn->reply));
	EXPECT_EQ(variant->refused, (int)conn->reply.status);
}

TEST_F(each, failed_accept_rejects)
{
	static const char data[REP_DATA + 1];
	struct conn *conn = &self->conn;

	ASSERT_EQ(0, conn_start(conn, NO_ADDR, self->dst));
	ASSERT_EQ(0, conn_take(conn, self->listener));
	EXPECT_EQ(-EINVAL, variant->iwarp ? ucma_establish(conn->server) :
		  ucma_accept(conn->server, ucma_param(1, data, sizeof(data))));
	ASSERT_EQ(EV_REJECTED, ucma_next(conn->client.fd, &conn->reply));
	EXPECT_EQ(variant->refused, (int)conn->reply.status);
}

TEST_F(each, failed_connect_can_be_retried)
{
	static const char data[IWARP_DATA];
	struct conn *conn = &self->conn;
	struct rdma_ucm_conn_param param;

	conn->client = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, resolve_route(conn->client, NO_ADDR, self->dst));
	param = ucma_param(conn_client_qpn(conn), NULL, 0);
	param.valid = 0;
	EXPECT_EQ(-EINVAL, ucma_connect(conn->client, param));
	if (variant->iwarp) {
		EXPECT_EQ(-EINVAL, ucma_connect(conn->client, ucma_param(0xfffff, NULL, 0)));
	} else {
		/* From 220 on, adding the 36-byte header overflows a u8. */
		for (int len = REQ_DATA + 1; len <= IWARP_DATA; len++)
			ASSERT_EQ(-EINVAL, ucma_connect(conn->client, ucma_param(1, data, len)));
	}
	param.valid = 1;
	ASSERT_EQ(0, ucma_connect(conn->client, param));
	ASSERT_EQ(0, conn_take(conn, self->listener));
	EXPECT_EQ(0, conn_accept(conn));
}

TEST_F(each, disconnect_from_either_end)
{
	struct conn *conn = &self->conn;

	for (int passive = 0; passive < 2; passive++) {
		struct cm_id first, second;

		ASSERT_EQ(0, conn_open(conn, self->listener, NO_ADDR, self->dst));
		first = passive ? conn->server : conn->client;
		second = passive ? conn->client : conn->server;
		ASSERT_EQ(0, ucma_disconnect(first));
		ASSERT_EQ(0, expect_event(second.fd, EV_DISCONNECTED, NULL));
		/* The IB CM answers only when the owner does. */
		if (!variant->iwarp)
			EXPECT_FALSE(ucma_pending(first.fd, QUIET_MS));
		EXPECT_EQ(0, ucma_disconnect(second));
		ASSERT_EQ(0, expect_event(first.fd, EV_DISCONNECTED, NULL));
		EXPECT_EQ(0, ucma_disconnect(first));
		if (!variant->iwarp) {
			EXPECT_EQ(0, expect_event(first.fd, EV_TIMEWAIT_EXIT, NULL));
			EXPECT_EQ(0, expect_event(second.fd, EV_TIMEWAIT_EXIT, NULL));
		}
		EXPECT_FALSE(ucma_pending(first.fd, QUIET_MS));
		EXPECT_FALSE(ucma_pending(second.fd, 0));
		conn_close(conn);
	}
}

TEST_F(each, destroy_disconnects)
{
	struct conn *conn = &self->conn;

	ASSERT_EQ(0, conn_open(conn, self->listener, NO_ADDR, self->dst));
	ASSERT_EQ(3, ucma_destroy(conn->client));
	EXPECT_EQ(EV_DISCONNECTED, ucma_next(conn->server.fd, NULL));
}

TEST_F(each, children_outlive_the_listener)
{
	struct conn *conn = &self->conn;

	conn->qp_type = IBV_QPT_RC;
	ASSERT_EQ(0, conn_start(conn, NO_ADDR, self->dst));
	ASSERT_EQ(0, conn_take(conn, self->listener));
	ASSERT_EQ(1, ucma_destroy(self->listener));
	ASSERT_EQ(0, conn_accept(conn));
	EXPECT_EQ(0, conn_transfer(conn));
	/* The child holds no port. */
	EXPECT_EQ(0, ucma_bind(ucma_new(RDMA_PS_TCP), self->dst));
}

TEST_F(each, qp_attributes_before_connecting)
{
	const int common = IBV_QP_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_PORT;
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct ib_uverbs_qp_attr attr;

	ASSERT_EQ(0, resolve_addr(id, NO_ADDR, self->dst));
	ASSERT_EQ(0, ucma_init_qp_attr(id, IBV_QPS_INIT, &attr));
	EXPECT_EQ(common | (variant->iwarp ? 0 : IBV_QP_PKEY_INDEX), attr.qp_attr_mask);
	EXPECT_EQ(IBV_QPS_INIT, attr.qp_state);
	EXPECT_EQ(0, attr.qp_access_flags);
	EXPECT_EQ(variant->port, attr.port_num);
	EXPECT_EQ(-EINVAL, ucma_init_qp_attr(id, IBV_QPS_ERR + 1, &attr));
	EXPECT_EQ(-EFAULT, ucma_init_qp_attr(id, IBV_QPS_INIT, NULL));
}

TEST_F(each, notify_when_established)
{
	struct conn *conn = &self->conn;

	ASSERT_EQ(0, conn_open(conn, self->listener, NO_ADDR, self->dst));
	EXPECT_EQ(variant->iwarp ? 0 : -EISCONN, ucma_notify(conn->server, IBV_EVENT_COMM_EST));
	EXPECT_EQ(variant->iwarp ? 0 : -EINVAL, ucma_notify(conn->server, IBV_EVENT_CQ_ERR));
	/* On stock this would damage ib_cm; see known-limits.rst. */
	if (!variant->iwarp && !differs_on_stock("PATH_MIG needs an alternate path"))
		EXPECT_EQ(-EINVAL, ucma_notify(conn->server, IBV_EVENT_PATH_MIG));
	EXPECT_FALSE(ucma_pending(conn->server.fd, QUIET_MS));
}

TEST_F(each, wildcard_listeners)
{
	struct cm_id v4 = listener_new(RDMA_PS_TCP, "0.0.0.0", 0), v6 = ucma_new(RDMA_PS_TCP);
	int index = topo_rdma_index(variant->device);
	struct conn *conn = &self->conn;

	ASSERT_EQ(0, ucma_set_u32(v6, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, 1));
	ASSERT_EQ(0, listen_on(v6, addr_at("::", v4), 0));

	ASSERT_EQ(0, conn_open(conn, v4, NO_ADDR, addr_at(variant->ip4, v4)));
	EXPECT_STREQ(variant->ip4, addr_host(ucma_src(conn->server)));
	EXPECT_EQ(index, ucma_device_index(conn->server));
	EXPECT_EQ(-ENODEV, ucma_device_index(v4));
	conn_close(conn);
	ASSERT_EQ(0, conn_open(conn, v6, NO_ADDR, addr_at(variant->ip6, v6)));
	EXPECT_STREQ(variant->ip6, addr_host(ucma_src(conn->server)));
	conn_close(conn);

	ASSERT_EQ(1, ucma_destroy(v4));
	EXPECT_EQ(variant->iwarp ? variant->closed : variant->refused,
		  conn_open(conn, v6, NO_ADDR, addr_at(variant->ip4, v6)));
}

TEST_F(each, listener_on_another_address)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, variant->ip4, 0);
	union addr dst = addr_at(variant->ip6, listener);

	/* The IB CM listens on a service ID, which holds the port but no address. */
	EXPECT_EQ(variant->iwarp ? variant->closed : variant->refused,
		  conn_open(&self->conn, listener, NO_ADDR, dst));
}

/* siw listens with a real TCP socket, and one device that fails, fails all. */
TEST(listen_on_a_busy_tcp_port)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	union addr addr = addr_ip("0.0.0.0", 0);
	int sock = socket(AF_INET, SOCK_STREAM, 0);
	struct conn conn = {};

	needs_own_machine("both RoCE and iWARP");
	ASSERT_EQ(0, bind(sock, &addr.sa, addr_size(addr)));
	ASSERT_EQ(0, listen(sock, 1));
	ASSERT_EQ(0, getsockname(sock, &addr.sa, &(socklen_t){ sizeof(addr) }));
	ASSERT_EQ(0, ucma_bind(id, addr));
	EXPECT_EQ(-EADDRINUSE, ucma_listen(id, 0));
	EXPECT_EQ(REJ_INVALID_SERVICE_ID, conn_open(&conn, id, NO_ADDR, addr_at(RXE_IP4, id)));
	conn_close(&conn);
	close(sock);
	ASSERT_EQ(0, ucma_listen(id, 0));
	EXPECT_EQ(0, conn_open(&conn, id, NO_ADDR, addr_at(RXE_IP4, id)));
}

TEST_MAIN_WITH(topo_basic)
