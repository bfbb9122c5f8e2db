// SPDX-License-Identifier: GPL-2.0
/*
 * Loopback, v4-mapped and dual-stack addresses behave as they do for sockets.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 */
#include "../lib/transports.h"

/* Loopback takes the first device that will do, so put them back in their order. */
static void restore_devices(const char *remaining)
{
	if (remaining)
		topo_rdma_del(remaining);
	topo_rdma_add("rxe0", "rxe", "rxe0_net");
	topo_rdma_add("siw0", "siw", "siw0_net");
}

static int move_data(struct cm_id listener, const char *host)
{
	struct conn conn = { .qp_type = IBV_QPT_RC };
	int ret = conn_open(&conn, listener, NO_ADDR, addr_at(host, listener)) ?:
		  conn_transfer(&conn);

	conn_close(&conn);
	return ret;
}

TEST_F(each, loopback)
{
	static const char * const cases[][2] = {
		{ "0.0.0.0", "127.0.0.1" },
		{ "127.0.0.1", "127.0.0.1" },
		{ "::", "::1" },
		{ "::1", "::1" },
	};
	bool stock = differs_on_stock("loopback connects through a local device");
	int refusal = variant->iwarp ? -EINVAL : -ENODEV;

	topo_rdma_del(variant->iwarp ? "rxe0" : "siw0");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cm_id listener = listener_new(RDMA_PS_TCP, cases[i][0], 0);

		EXPECT_EQ(stock ? refusal : 0, move_data(listener, cases[i][1]))
			TH_LOG("%s to a listener on %s", cases[i][1], cases[i][0]);
		close(listener.fd);
	}
	restore_devices(variant->device);
}

TEST(loopback_with_both_transports)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, "127.0.0.1", 0);

	needs_own_machine("to know which device loopback takes");
	EXPECT_EQ(DIFFERS("loopback connects through a local device", 0, -ENODEV),
		  move_data(listener, "127.0.0.1"));
}

TEST_F(each, v4_mapped_destination)
{
	char mapped[INET6_ADDRSTRLEN];

	snprintf(mapped, sizeof(mapped), "::ffff:%s", variant->ip4);
	EXPECT_EQ(DIFFERS("a v4-mapped destination works", 0, -ENETUNREACH),
		  move_data(self->listener, mapped));
}

TEST_F(each, dual_stack_listener)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, "::", 0);

	EXPECT_EQ(0, move_data(listener, variant->ip6));
	EXPECT_EQ(variant->iwarp ? DIFFERS("siw listens on both stacks", 0, -ECONNRESET) : 0,
		  move_data(listener, variant->ip4));
}

TEST_F(each, other_spellings_of_loopback)
{
	static const char * const hosts[] = { "0.0.0.0", "127.0.0.2", "::ffff:127.0.0.1" };
	struct cm_id listener;

	needs_own_machine("to know which device loopback takes");
	if (differs_on_stock("loopback connects through a local device")) {
		EXPECT_EQ(-ENODEV, resolve_route(ucma_new(RDMA_PS_TCP), NO_ADDR,
						 addr_ip(hosts[0], 1)));
		return;
	}
	topo_rdma_del(variant->iwarp ? "rxe0" : "siw0");
	listener = listener_new(RDMA_PS_TCP, "0.0.0.0", 0);
	for (size_t i = 0; i < ARRAY_SIZE(hosts); i++) {
		EXPECT_EQ(0, move_data(listener, hosts[i]))
			TH_LOG("%s", hosts[i]);
	}
	restore_devices(variant->device);
}

TEST_F(each, loopback_from_a_bound_source)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, "127.0.0.1", 0);
	struct conn *conn = &self->conn;

	conn->qp_type = IBV_QPT_RC;
	ASSERT_EQ(0, conn_start(conn, addr_ip(variant->ip4, 0), ucma_src(listener)));
	if (differs_on_stock("loopback connects through a local device")) {
		EXPECT_FALSE(ucma_pending(listener.fd, QUIET_MS));
		return;
	}
	ASSERT_EQ(0, conn_take(conn, listener));
	ASSERT_EQ(0, conn_accept(conn));
	EXPECT_EQ(0, conn_transfer(conn));
	EXPECT_EQ(topo_rdma_index(variant->device), ucma_device_index(conn->server));
}

/* Programs that listen on loopback and dial the host's address work on stock. */
TEST(loopback_listener_takes_local_peers)
{
	EXPECT_EQ(0, move_data(listener_new(RDMA_PS_TCP, "127.0.0.1", 0), RXE_IP4));
}

/* An AF_IB id writes the header itself, and here claims the port of a connected client. */
TEST(forged_loopback_header)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, "127.0.0.1", 0);
	__u8 header[36] = { [1] = 4 << 4, [16] = 127, [19] = 1, [32] = 127, [35] = 1 };
	struct conn genuine = {}, forged = {};
	union addr src;
	int ret;

	needs_own_machine("to know which device loopback takes");
	ret = conn_open(&genuine, listener, NO_ADDR, ucma_src(listener));
	src = ucma_src(genuine.client);
	ASSERT_EQ(DIFFERS("loopback connects through a local device", 0, -ENODEV), ret);
	if (ret)
		return;
	memcpy(&header[2], &src.in.sin_port, sizeof(src.in.sin_port));
	ASSERT_EQ(0, conn_start_with(&forged, addr_ib("::ffff:" RXE_IP4, RDMA_PS_TCP,
						      addr_port(ucma_src(listener))),
				     header, sizeof(header)));
	EXPECT_EQ(REJ_CONSUMER, conn_take(&forged, listener));
}

TEST(datagrams_over_loopback)
{
	struct cm_id listener = listener_new(RDMA_PS_UDP, "127.0.0.1", 0);
	struct conn conn = { IBV_QPT_UD, ucma_new(RDMA_PS_UDP) };
	int ret;

	needs_own_machine("to know which device loopback takes");
	ret = conn_start(&conn, NO_ADDR, ucma_src(listener));
	ASSERT_EQ(DIFFERS("loopback connects through a local device", 0, -ENODEV), ret);
	if (!ret)
		EXPECT_EQ(0, conn_datagram(&conn, listener));
}

TEST_F(each, mapped_source_and_v6only)
{
	struct cm_id v6only = ucma_new(RDMA_PS_TCP);
	char mapped[INET6_ADDRSTRLEN];

	snprintf(mapped, sizeof(mapped), "::ffff:%s", variant->ip4);
	EXPECT_EQ(DIFFERS("a v4-mapped destination works", 0, -EADDRNOTAVAIL),
		  conn_open(&self->conn, self->listener, addr_ip(mapped, 0),
			    addr_at(mapped, self->listener)));
	ASSERT_EQ(0, ucma_set_u32(v6only, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, 1));
	EXPECT_EQ(-ENETUNREACH, resolve_addr(v6only, NO_ADDR, addr_ip(mapped, 1)));
}

TEST(no_device_at_all)
{
	struct cm_id listener;

	topo_rdma_del("rxe0");
	topo_rdma_del("siw0");
	listener = listener_new(RDMA_PS_TCP, "127.0.0.1", 0);
	EXPECT_EQ(-ENODEV, resolve_addr(ucma_new(RDMA_PS_TCP), NO_ADDR, ucma_src(listener)));
	restore_devices(NULL);
}

TEST_MAIN_WITH(topo_basic)
