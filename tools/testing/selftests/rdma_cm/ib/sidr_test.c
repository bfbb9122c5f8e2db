// SPDX-License-Identifier: GPL-2.0
/*
 * Datagram service resolution, by IP address and by GID.
 *
 *   10.8.0.1, fd00:8::1  ibsim0/1 --- ibsim1/1  10.8.0.2, fd00:8::2 (namespace "far")
 */
#include "fabric.h"

#define PORT		7000
#define SERVER_QPN	0x123456
#define IPOIB_QKEY	0x0b1b

FIXTURE(sidr) {
	struct cm_id listener;
	struct conn conn;
	__u8 data[255];
};

FIXTURE_VARIANT(sidr) {
	__u16 ps;
	const char *far_ip;	/* NULL: by GID */
	__u32 qkey;
	__u8 room;
};

FIXTURE_VARIANT_ADD(sidr, udp_ipv4) { RDMA_PS_UDP, IB_FAR_IP4, DEFAULT_QKEY, 180 };
FIXTURE_VARIANT_ADD(sidr, udp_ipv6) { RDMA_PS_UDP, IB_FAR_IP6, DEFAULT_QKEY, 180 };
FIXTURE_VARIANT_ADD(sidr, udp_gid) { RDMA_PS_UDP, NULL, DEFAULT_QKEY, 216 };
FIXTURE_VARIANT_ADD(sidr, ipoib) { RDMA_PS_IPOIB, IB_FAR_IP4, IPOIB_QKEY, 180 };

FIXTURE_SETUP(sidr)
{
	const char *ip = variant->far_ip;
	union addr src = ip ? NO_ADDR : addr_ib(NEAR_GID, variant->ps, 0);
	union addr dst = ip ? addr_ip(ip, PORT) : addr_ib(FAR_GID, variant->ps, PORT);

	fill_pattern(self->data, sizeof(self->data), 0);
	/* A request without an IP header belongs to the first namespace. */
	self->listener = ip ? far_id(variant->ps) : ucma_new(variant->ps);
	self->conn.client = ucma_new(variant->ps);
	ASSERT_EQ(0, listen_on(self->listener, dst, 1));
	ASSERT_EQ(0, resolve_route(self->conn.client, src, dst));
}

FIXTURE_TEARDOWN(sidr)
{
	conn_close(&self->conn);
}

static int ask(struct _test_data_sidr *self, __u8 len)
{
	return ucma_connect(self->conn.client, ucma_param(0, self->data, len)) ?:
	       conn_take(&self->conn, self->listener);
}

TEST_F(sidr, resolves)
{
	const struct rdma_ucm_ud_param *request = &self->conn.request.param.ud;
	const struct rdma_ucm_ud_param *reply = &self->conn.reply.param.ud;

	EXPECT_EQ(-EINVAL, ask(self, variant->room + 1));
	ASSERT_EQ(0, ask(self, variant->room));
	EXPECT_EQ(variant->room, request->private_data_len);
	EXPECT_EQ(variant->far_ip ? self->data[0] : 0, request->private_data[0]);
	EXPECT_EQ(0, memcmp(self->data + 1, request->private_data + 1, variant->room - 1));
	EXPECT_EQ(IBSIM_LID(1, 1), lid_of(self->conn.server));

	ASSERT_EQ(0, ucma_accept(self->conn.server, ucma_param(SERVER_QPN, self->data, 136)));
	ASSERT_EQ(0, expect_event(self->conn.client.fd, EV_ESTABLISHED, &self->conn.reply));
	EXPECT_EQ(SERVER_QPN, reply->qp_num);
	EXPECT_EQ(variant->qkey, reply->qkey);
	EXPECT_EQ(IBSIM_LID(1, 1), reply->ah_attr.dlid);
	EXPECT_EQ(1, reply->ah_attr.port_num);
	EXPECT_EQ(136, reply->private_data_len);
	EXPECT_EQ(0, memcmp(self->data, reply->private_data, 136));
	EXPECT_EQ(variant->qkey, qp_attr_of(self->conn.client, IBV_QPS_INIT).qkey);
	EXPECT_FALSE(ucma_pending(self->listener.fd, 0));
}

TEST_F(sidr, rejected)
{
	ASSERT_EQ(0, ask(self, 0));
	ASSERT_EQ(0, ucma_reject(self->conn.server, 0, self->data, 136));
	ASSERT_EQ(EV_UNREACHABLE, ucma_next(self->conn.client.fd, &self->conn.reply));
	EXPECT_EQ(SIDR_REJECT, self->conn.reply.status);
	EXPECT_EQ(0, memcmp(self->data, self->conn.reply.param.ud.private_data, 136));
}

TEST_F(sidr, oversize_answer_rejects)
{
	ASSERT_EQ(0, ask(self, 0));
	EXPECT_EQ(-EINVAL, ucma_accept(self->conn.server, ucma_param(SERVER_QPN, self->data, 137)));
	EXPECT_EQ(SIDR_REJECT, expect_event(self->conn.client.fd, EV_UNREACHABLE, NULL));
}

TEST_F(sidr, nobody_listens)
{
	ASSERT_EQ(0, ucma_destroy(self->listener));
	EXPECT_EQ(SIDR_UNSUPPORTED, ask(self, 0));
}

TEST_F(sidr, accept_chooses_the_qkey_only_by_gid)
{
	struct rdma_ucm_conn_param param = ucma_param(SERVER_QPN, NULL, 0);

	param.qkey = 0x4242;
	ASSERT_EQ(0, ask(self, 0));
	ASSERT_EQ(0, ucma_accept(self->conn.server, param));
	ASSERT_EQ(0, expect_event(self->conn.client.fd, EV_ESTABLISHED, &self->conn.reply));
	EXPECT_EQ(variant->far_ip ? variant->qkey : param.qkey, self->conn.reply.param.ud.qkey);
}

TEST(conflicting_qkey_is_an_address_error)
{
	struct rdma_ucm_conn_param param = ucma_param(SERVER_QPN, NULL, 0);
	struct conn conn = { .client = ucma_new(RDMA_PS_UDP) };
	struct cm_id listener = ucma_new(RDMA_PS_UDP);
	union addr dst = addr_ib(FAR_GID, RDMA_PS_UDP, PORT);

	ASSERT_EQ(0, listen_on(listener, dst, 1));
	ASSERT_EQ(0, resolve_route(conn.client, addr_ib(NEAR_GID, RDMA_PS_UDP, 0), dst));
	/* Asking for QP attributes fixes the client's Q_Key. */
	ASSERT_EQ(DEFAULT_QKEY, qp_attr_of(conn.client, IBV_QPS_INIT).qkey);
	ASSERT_EQ(0, ucma_connect(conn.client, ucma_param(0, NULL, 0)));
	ASSERT_EQ(0, conn_take(&conn, listener));
	param.qkey = 0x4242;
	ASSERT_EQ(0, ucma_accept(conn.server, param));
	ASSERT_EQ(EV_ADDR_ERROR, ucma_next(conn.client.fd, &conn.reply));
	EXPECT_EQ(-EINVAL, (int)conn.reply.status);
}

TEST_MAIN_WITH(ibsim_load_ipoib)
