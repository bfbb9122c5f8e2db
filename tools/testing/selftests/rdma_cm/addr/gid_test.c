// SPDX-License-Identifier: GPL-2.0
/*
 * Connecting by GID on RoCE, where a GID is an IP address in another form.
 *
 *   rxe0 - dummy 10.1.0.1      rxe1 - veth 10.4.0.1 ---- 10.4.0.2
 */
#include "../lib/transports.h"

#define PORT		7000
#define REQ_DATA	92
#define LINK_LOCAL	"fe80::1"
#define GID4		"::ffff:" RXE_IP4

static struct cm_id ib_id(__u8 qp_type)
{
	struct cm_id id = {};

	if (ucma_create(ucma_open(), TEST_UID, RDMA_PS_IB, qp_type, &id))
		ksft_exit_fail_msg("cannot create an id\n");
	return id;
}

static union addr gid(const char *text, unsigned int port)
{
	return addr_ib(text, RDMA_PS_IB, port);
}

static bool stock_refuses(struct __test_metadata *_metadata)
{
	if (!differs_on_stock("AF_IB works on RoCE"))
		return false;
	EXPECT_EQ(-ENODEV, ucma_bind(ib_id(IBV_QPT_RC), gid(GID4, 0)));
	return true;
}

TEST(data_moves)
{
	static const char * const cases[][3] = {
		/* listener, source, destination */
		{ GID4, GID4, GID4 },
		{ RXE_IP6, RXE_IP6, RXE_IP6 },
		{ "::", NULL, GID4 },
		{ "::", "::", RXE_IP6 },
		{ "::", NULL, "fd00:4::1" },
		{ LINK_LOCAL, NULL, LINK_LOCAL },
	};

	if (stock_refuses(_metadata))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct conn conn = { IBV_QPT_RC, ib_id(IBV_QPT_RC) };
		struct cm_id listener = ib_id(IBV_QPT_RC);
		union addr src = {};

		if (cases[i][1])
			src = gid(cases[i][1], 0);
		ASSERT_EQ(0, listen_on(listener, gid(cases[i][0], PORT), 0));
		ASSERT_EQ(0, conn_open(&conn, listener, src, gid(cases[i][2], PORT)))
			TH_LOG("case %zu", i);
		EXPECT_EQ(AF_IB, ucma_src(conn.server).sa.sa_family);
		EXPECT_STREQ(cases[i][2], addr_host(ucma_src(conn.server)));
		EXPECT_STREQ(cases[i][2], addr_host(ucma_dst(conn.server)));
		EXPECT_EQ(0, conn_transfer(&conn));
		conn_close(&conn);
		close(listener.fd);
	}
}

/* There is no header, but its version byte is cleared all the same. */
TEST(private_data)
{
	struct conn conn = { .client = ib_id(IBV_QPT_RC) };
	struct cm_id listener = ib_id(IBV_QPT_RC);
	char data[REQ_DATA + 1];

	if (stock_refuses(_metadata))
		return;
	fill_pattern(data, sizeof(data), 0);
	ASSERT_EQ(0, listen_on(listener, gid(GID4, PORT), 0));
	ASSERT_EQ(0, resolve_route(conn.client, NO_ADDR, gid(GID4, PORT)));
	EXPECT_EQ(-EINVAL, ucma_connect(conn.client, ucma_param(1, data, sizeof(data))));
	ASSERT_EQ(0, ucma_connect(conn.client, ucma_param(fake_qpn(), data, REQ_DATA)));
	ASSERT_EQ(0, conn_take(&conn, listener));
	data[0] = 0;
	EXPECT_EQ(REQ_DATA, conn.request.param.conn.private_data_len);
	EXPECT_EQ(0, memcmp(data, conn.request.param.conn.private_data, REQ_DATA));
}

TEST(datagrams)
{
	struct conn conn = { IBV_QPT_UD, ib_id(IBV_QPT_UD) };
	struct cm_id listener = ib_id(IBV_QPT_UD);

	if (stock_refuses(_metadata))
		return;
	ASSERT_EQ(0, listen_on(listener, gid(GID4, PORT), 0));
	ASSERT_EQ(0, conn_start(&conn, NO_ADDR, gid(GID4, PORT)));
	EXPECT_EQ(0, conn_datagram(&conn, listener));
}

TEST(remote_gid)
{
	struct cm_id id = ib_id(IBV_QPT_RC);

	if (stock_refuses(_metadata))
		return;
	ASSERT_EQ(0, resolve_route(id, NO_ADDR, gid("::ffff:10.4.0.2", PORT)));
	EXPECT_EQ(topo_rdma_index("rxe1"), ucma_device_index(id));
	EXPECT_STREQ("::ffff:10.4.0.1", addr_host(ucma_src(id)));
}

TEST(refusals)
{
	struct conn conn = { .client = ib_id(IBV_QPT_RC) };
	struct cm_id listener = ib_id(IBV_QPT_RC);

	EXPECT_EQ(-ENODEV, ucma_bind(ib_id(IBV_QPT_RC), gid("fd00:1::9", 0)));
	EXPECT_EQ(-ENODEV, ucma_bind(ib_id(IBV_QPT_RC), gid(SIW_IP6, 0)));
	EXPECT_EQ(-ENODEV, resolve_route(ib_id(IBV_QPT_RC), NO_ADDR, gid(SIW_IP6, PORT)));
	if (stock_refuses(_metadata))
		return;
	ASSERT_EQ(0, listen_on(listener, gid(GID4, PORT), 0));
	EXPECT_EQ(REJ_CONSUMER, conn_open(&conn, listener, NO_ADDR, gid(RXE_IP6, PORT)));
}

TEST(loopback_gid)
{
	struct conn conn = { IBV_QPT_RC, ib_id(IBV_QPT_RC) };
	struct cm_id listener = ib_id(IBV_QPT_RC);

	if (stock_refuses(_metadata))
		return;
	ASSERT_EQ(0, listen_on(listener, gid("::1", PORT), 0));
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, gid("::1", PORT)));
	EXPECT_EQ(0, conn_transfer(&conn));
}

static void topology(void)
{
	topo_wired();
	topo_ip("address add " LINK_LOCAL "/64 dev rxe1_net nodad");
	if (!WAIT_FOR(topo_has_gid("rxe1", LINK_LOCAL)))
		ksft_exit_fail_msg("no GID for " LINK_LOCAL "\n");
}

TEST_MAIN_WITH(topology)
