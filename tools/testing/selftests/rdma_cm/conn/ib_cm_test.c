// SPDX-License-Identifier: GPL-2.0
/*
 * What only the IB CM has: the three-way handshake, ECE, QP types and SIDR.
 *
 *   rxe0 - dummy 10.1.0.1
 */
#include "../lib/harness.h"
#include "../lib/conn.h"

#define SIDR_REQ_DATA	180
#define SIDR_REP_DATA	136

FIXTURE(rc) {
	struct cm_id listener;
	struct conn conn;
};

FIXTURE_SETUP(rc)
{
	self->listener = listener_new(RDMA_PS_TCP, RXE_IP4, 0);
	self->conn.client = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, resolve_route(self->conn.client, NO_ADDR, ucma_src(self->listener)));
}

FIXTURE_TEARDOWN(rc)
{
	conn_close(&self->conn);
}

/* Takes the handshake as far as the client's CONNECT_RESPONSE. */
static int respond(struct conn *conn, struct cm_id listener)
{
	return ucma_connect(conn->client, ucma_param(fake_qpn(), NULL, 0)) ?:
	       conn_take(conn, listener) ?:
	       ucma_accept(conn->server, ucma_param(fake_qpn(), NULL, 0)) ?:
	       expect_event(conn->client.fd, EV_CONNECT_RESPONSE, &conn->reply);
}

TEST_F(rc, parameters_and_ece)
{
	struct conn *conn = &self->conn;
	struct rdma_ucm_conn_param *seen = &conn->request.param.conn;
	__u32 client_qpn = fake_qpn(), server_qpn = fake_qpn();
	struct rdma_ucm_connect connect = {
		.id = conn->client.handle,
		.conn_param = { .qp_num = 0xff000000 | client_qpn, .srq = 1, .flow_control = 1,
				.retry_count = 200, .rnr_retry_count = 3, .valid = 1 },
		.ece = { 0x123456, 0x89abcdef },
	};
	struct rdma_ucm_accept accept = {
		.uid = 42,
		.conn_param = { .qp_num = 0xff000000 | server_qpn, .srq = 1, .flow_control = 1,
				.rnr_retry_count = 200, .valid = 1 },
		.ece = { 0x654321, 0x76543210 },
	};
	struct rdma_ucm_event_resp event;

	ASSERT_EQ(0, ucma_cmd(conn->client.fd, RDMA_USER_CM_CMD_CONNECT, &connect,
			      sizeof(connect), 0));
	ASSERT_EQ(0, conn_take(conn, self->listener));
	EXPECT_EQ(client_qpn, seen->qp_num);
	EXPECT_EQ(1, seen->srq);
	EXPECT_EQ(1, seen->flow_control);
	EXPECT_EQ(7, seen->retry_count);
	EXPECT_EQ(3, seen->rnr_retry_count);
	EXPECT_EQ(0x123456, conn->request.ece.vendor_id);
	EXPECT_EQ(0x89abcdef, conn->request.ece.attr_mod);

	accept.id = conn->server.handle;
	ASSERT_EQ(0, ucma_cmd(conn->server.fd, RDMA_USER_CM_CMD_ACCEPT, &accept,
			      sizeof(accept), 0));
	ASSERT_EQ(EV_CONNECT_RESPONSE, ucma_next(conn->client.fd, &event));
	seen = &event.param.conn;
	EXPECT_EQ(server_qpn, seen->qp_num);
	EXPECT_EQ(1, seen->srq);
	EXPECT_EQ(1, seen->flow_control);
	EXPECT_EQ(7, seen->rnr_retry_count);
	EXPECT_EQ(0x654321, event.ece.vendor_id);
	EXPECT_EQ(0x76543210, event.ece.attr_mod);

	ASSERT_EQ(0, ucma_establish(conn->client));
	ASSERT_EQ(EV_ESTABLISHED, ucma_next(conn->server.fd, &event));
	EXPECT_EQ(42, event.uid);
	EXPECT_EQ(0, seen->private_data_len);
	/* The library makes up the active side's ESTABLISHED. */
	EXPECT_FALSE(ucma_pending(conn->client.fd, QUIET_MS));
}

TEST_F(rc, qp_attributes_agree)
{
	struct ib_uverbs_qp_attr client_rtr, client_rts, server_rtr, server_rts;
	struct conn *conn = &self->conn;

	ASSERT_EQ(0, respond(conn, self->listener));
	ASSERT_EQ(0, ucma_init_qp_attr(conn->client, IBV_QPS_RTR, &client_rtr));
	ASSERT_EQ(0, ucma_init_qp_attr(conn->client, IBV_QPS_RTS, &client_rts));
	ASSERT_EQ(0, ucma_init_qp_attr(conn->server, IBV_QPS_RTR, &server_rtr));
	ASSERT_EQ(0, ucma_init_qp_attr(conn->server, IBV_QPS_RTS, &server_rts));
	EXPECT_EQ(client_rtr.rq_psn, server_rts.sq_psn);
	EXPECT_EQ(server_rtr.rq_psn, client_rts.sq_psn);
	/* They are random, so that a stale packet of an earlier connection does not fit. */
	EXPECT_NE(client_rtr.rq_psn, server_rtr.rq_psn);
	EXPECT_EQ(0, (client_rtr.rq_psn | server_rtr.rq_psn) >> 24);
	EXPECT_EQ(conn->reply.param.conn.qp_num, client_rtr.dest_qp_num);
	EXPECT_EQ(conn->request.param.conn.qp_num, server_rtr.dest_qp_num);
	EXPECT_EQ(existing ? client_rtr.path_mtu : IBV_MTU_1024, server_rtr.path_mtu);
	if (!existing || !existing->infiniband)
		EXPECT_EQ(1, server_rtr.ah_attr.is_global);
	EXPECT_EQ(client_rtr.ah_attr.grh.flow_label, server_rtr.ah_attr.grh.flow_label);
}

TEST_F(rc, notify_replaces_the_rtu)
{
	ASSERT_EQ(0, respond(&self->conn, self->listener));
	ASSERT_EQ(0, ucma_notify(self->conn.server, IBV_EVENT_COMM_EST));
	ASSERT_EQ(EV_ESTABLISHED, ucma_next(self->listener.fd, NULL));
	ASSERT_EQ(0, ucma_establish(self->conn.client));
	EXPECT_FALSE(ucma_pending(self->listener.fd, QUIET_MS));
}

TEST_F(rc, client_rejects_the_reply)
{
	struct rdma_ucm_event_resp event;

	ASSERT_EQ(0, respond(&self->conn, self->listener));
	ASSERT_EQ(0, ucma_reject(self->conn.client, 0, "no", 3));
	ASSERT_EQ(EV_REJECTED, ucma_next(self->listener.fd, &event));
	EXPECT_EQ(REJ_CONSUMER, event.status);
	EXPECT_STREQ("no", (char *)event.param.conn.private_data);
}

TEST_F(rc, oversize_reject_changes_nothing)
{
	static const char data[149];

	ASSERT_EQ(0, ucma_connect(self->conn.client, ucma_param(fake_qpn(), NULL, 0)));
	ASSERT_EQ(0, conn_take(&self->conn, self->listener));
	EXPECT_EQ(-EINVAL, ucma_reject(self->conn.server, 0, data, sizeof(data)));
	EXPECT_EQ(0, conn_accept(&self->conn));
}

/* A child without a uid has its events dropped. */
TEST_F(rc, client_gives_up)
{
	struct ib_uverbs_qp_attr attr;
	struct conn *conn = &self->conn;

	ASSERT_EQ(0, ucma_connect(conn->client, ucma_param(fake_qpn(), NULL, 0)));
	ASSERT_EQ(0, conn_take(conn, self->listener));
	ASSERT_EQ(2, ucma_destroy(conn->client));
	ASSERT_TRUE(WAIT_FOR(ucma_init_qp_attr(conn->server, IBV_QPS_RTR, &attr) == -EINVAL));
	EXPECT_FALSE(ucma_pending(conn->server.fd, QUIET_MS));
	EXPECT_EQ(-EINVAL, ucma_accept(conn->server, ucma_param(fake_qpn(), NULL, 0)));
	EXPECT_EQ(0, ucma_destroy(conn->server));
}

TEST(qp_types_in_the_ib_space)
{
	static const struct {
		__u8 listener, client;
		int result;
	} cases[] = {
		{ IBV_QPT_RC, IBV_QPT_RC, 0 },
		{ IBV_QPT_UC, IBV_QPT_UC, 0 },
		{ 0, IBV_QPT_UC, 0 },
		{ IBV_QPT_XRC_RECV, IBV_QPT_XRC_SEND, 0 },
		{ IBV_QPT_RC, IBV_QPT_UC, REJ_CONSUMER },
		{ IBV_QPT_UC, IBV_QPT_RC, REJ_CONSUMER },
		{ IBV_QPT_UD, IBV_QPT_RC, REJ_CONSUMER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cm_id listener;
		struct conn conn = {};

		ASSERT_EQ(0, ucma_create(ucma_open(), 1, RDMA_PS_IB, cases[i].listener, &listener));
		ASSERT_EQ(0, listen_on(listener, addr_ip(RXE_IP4, 0), 0));
		ASSERT_EQ(0, ucma_create(ucma_open(), 1, RDMA_PS_IB, cases[i].client,
					 &conn.client));
		EXPECT_EQ(cases[i].result, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)))
			TH_LOG("case %zu", i);
		conn_close(&conn);
	}
}

FIXTURE(sidr) {
	struct cm_id listener;
	struct conn conn;
};

FIXTURE_SETUP(sidr)
{
	self->listener = listener_new(RDMA_PS_UDP, RXE_IP4, 0);
	self->conn.client = ucma_new(RDMA_PS_UDP);
	ASSERT_EQ(0, resolve_route(self->conn.client, NO_ADDR, ucma_src(self->listener)));
}

FIXTURE_TEARDOWN(sidr)
{
	conn_close(&self->conn);
}

static int sidr_request(struct conn *conn, struct cm_id listener, const void *data, __u8 len)
{
	return ucma_connect(conn->client, ucma_param(0, data, len)) ?: conn_take(conn, listener);
}

TEST_F(sidr, data_moves)
{
	struct conn *conn = &self->conn;
	struct rdma_ucm_ud_param *ud = &conn->reply.param.ud;
	struct rdma_ucm_conn_param param;
	char data[SIDR_REQ_DATA + 1];

	conn->qp_type = IBV_QPT_UD;
	conn_client_qpn(conn);
	fill_pattern(data, sizeof(data), 0);
	EXPECT_EQ(-EINVAL, ucma_connect(conn->client, ucma_param(0, data, sizeof(data))));
	ASSERT_EQ(0, sidr_request(conn, self->listener, data, SIDR_REQ_DATA));
	EXPECT_EQ(SIDR_REQ_DATA, conn->request.param.ud.private_data_len);
	EXPECT_EQ(0, memcmp(data, conn->request.param.ud.private_data, SIDR_REQ_DATA));
	EXPECT_EQ(addr_port(ucma_src(conn->client)), addr_port(ucma_dst(conn->server)));

	param = ucma_param(conn_server_qpn(conn), data + 1, SIDR_REP_DATA);
	/* A Q_Key counts only with AF_IB. */
	param.qkey = 0x99;
	ASSERT_EQ(0, ucma_accept(conn->server, param));
	ASSERT_EQ(EV_ESTABLISHED, ucma_next(conn->client.fd, &conn->reply));
	EXPECT_EQ(param.qp_num, ud->qp_num);
	EXPECT_EQ(DEFAULT_QKEY, ud->qkey);
	EXPECT_EQ(SIDR_REP_DATA, ud->private_data_len);
	EXPECT_EQ(0, memcmp(data + 1, ud->private_data, SIDR_REP_DATA));
	ASSERT_EQ(0, qp_set_peer(conn->client_qp, ud));
	EXPECT_EQ(0, qp_transfer(conn->client_qp, conn->server_qp));
	EXPECT_FALSE(ucma_pending(conn->server.fd, QUIET_MS));
}

TEST_F(sidr, accept_without_parameters)
{
	ASSERT_EQ(0, sidr_request(&self->conn, self->listener, NULL, 0));
	ASSERT_EQ(0, ucma_establish(self->conn.server));
	ASSERT_EQ(EV_ESTABLISHED, ucma_next(self->conn.client.fd, &self->conn.reply));
	EXPECT_EQ(0, self->conn.reply.param.ud.qp_num);
}

TEST_F(sidr, reject)
{
	struct conn *conn = &self->conn;

	ASSERT_EQ(0, sidr_request(conn, self->listener, NULL, 0));
	ASSERT_EQ(0, ucma_reject(conn->server, 0, "busy", 5));
	EXPECT_EQ(-EINVAL, ucma_reject(conn->server, 0, NULL, 0));
	ASSERT_EQ(EV_UNREACHABLE, ucma_next(conn->client.fd, &conn->reply));
	EXPECT_EQ(SIDR_REJECT, conn->reply.status);
	EXPECT_STREQ("busy", (char *)conn->reply.param.ud.private_data);
}

TEST_F(sidr, destroying_a_request_rejects_it)
{
	ASSERT_EQ(0, sidr_request(&self->conn, self->listener, NULL, 0));
	ASSERT_EQ(0, ucma_destroy(self->conn.server));
	EXPECT_EQ(SIDR_REJECT, expect_event(self->conn.client.fd, EV_UNREACHABLE, NULL));
}

TEST_F(sidr, closed_port)
{
	ASSERT_EQ(0, ucma_destroy(self->listener));
	EXPECT_EQ(SIDR_UNSUPPORTED, sidr_request(&self->conn, self->listener, NULL, 0));
	EXPECT_EQ(EV_UNREACHABLE, self->conn.reply.event);
}

TEST_F(sidr, qp_attributes)
{
	struct ib_uverbs_qp_attr attr;

	ASSERT_EQ(0, ucma_init_qp_attr(self->conn.client, IBV_QPS_INIT, &attr));
	EXPECT_EQ(IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY, attr.qp_attr_mask);
	EXPECT_EQ(DEFAULT_QKEY, attr.qkey);
}

TEST_MAIN_WITH(topo_basic)
