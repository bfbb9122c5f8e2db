// SPDX-License-Identifier: GPL-2.0
/*
 * No connection is dead in silence: its address goes, its peer restarts, or its messages
 * cannot leave. The topologies are in crossover.h and topo.h.
 *
 * lab: ours
 */
#include "../lib/crossover.h"
#include "recovery.h"

#define KEEPALIVE_MS	2000
#define MOBILE_IP4	"10.8.0.50"
#define MOBILE_IP6	"fd00:8::50"
#define SIW_MOBILE	"10.2.0.50"

FIXTURE(far) {
	struct cm_id listener;
	union addr src, dst;
	struct conn conn;
};

FIXTURE_VARIANT(far) {
	const char *near, *ip;
};

FIXTURE_VARIANT_ADD(far, ipv4) { NEAR_IP4, MOBILE_IP4 };
FIXTURE_VARIANT_ADD(far, ipv6) { NEAR_IP6, MOBILE_IP6 };

FIXTURE_SETUP(far)
{
	topo_begin();
	crossover_address("far", variant->ip);
	self->listener = listener_new(RDMA_PS_TCP, variant->ip, 0);
	self->src = addr_ip(variant->near, 0);
	self->dst = ucma_src(self->listener);
}

FIXTURE_TEARDOWN(far)
{
	filter_end();
	conn_close(&self->conn);
	close(self->listener.fd);
	if (topo_has_gid("rxe_far", variant->ip))
		crossover_remove_address("far", variant->ip);
	topo_end();
	/* A send that the IP stack refuses leaves rxe's QP1 broken. */
	topo_rdma_del("rxe_near");
	topo_rdma_add("rxe_near", "rxe", "near");
	topo_rdma_del("rxe_far");
	topo_rdma_add("rxe_far", "rxe", "far");
}

TEST_F(far, removal_is_recorded)
{
	ASSERT_EQ(0, conn_open(&self->conn, self->listener, self->src, self->dst));
	crossover_remove_address("far", variant->ip);
	EXPECT_FALSE(ucma_pending(self->conn.server.fd, 2000));
	EXPECT_EQ(1, said("why", self->dst, REASON("addr_removed")));

	/* Keepalive that comes late finds it dead too. */
	ASSERT_EQ(0, set_keepalive(self->conn.server, KEEPALIVE_MS));
	EXPECT_EQ(EV_DISCONNECTED, ucma_wait(self->conn.server.fd, NULL, 100));
}

TEST_F(far, keepalive_ends_both_ends)
{
	ASSERT_EQ(0, set_keepalive(self->listener, KEEPALIVE_MS));
	ASSERT_EQ(0, conn_open(&self->conn, self->listener, self->src, self->dst));
	crossover_remove_address("far", variant->ip);
	EXPECT_EQ(EV_DISCONNECTED, ucma_wait(self->conn.server.fd, NULL, 100));
	EXPECT_FALSE(ucma_pending(self->conn.client.fd, 3000));
	crossover_address("far", variant->ip);
	EXPECT_EQ(EV_DISCONNECTED, ucma_wait(self->conn.client.fd, NULL, 2000));
	EXPECT_EQ(2, said("closed", self->dst, HOW("addr_removal")));
	EXPECT_EQ(1, said("why", self->dst, REASON("addr_removed")));
	EXPECT_EQ(0, said("why", self->dst, REASON("peer_silent")));
}

TEST_F(far, new_mac_ends_both_ends)
{
	ASSERT_EQ(0, set_keepalive(self->listener, KEEPALIVE_MS));
	ASSERT_EQ(0, conn_open(&self->conn, self->listener, self->src, self->dst));
	/* The change also drops the netdev's neighbours. */
	topo_ip("link set far address 02:00:00:00:08:77\nlink set far address 02:00:00:00:08:02\n"
		"neighbour replace " NEAR_IP4 " dev far lladdr 02:00:00:00:08:01\n"
		"neighbour replace " NEAR_IP6 " dev far lladdr 02:00:00:00:08:01");
	EXPECT_EQ(EV_DISCONNECTED, ucma_wait(self->conn.server.fd, NULL, 100));
	EXPECT_EQ(EV_DISCONNECTED, ucma_wait(self->conn.client.fd, NULL, 2000));
	EXPECT_EQ(1, said("why", self->dst, "\"value\":2"));
}

/* The farewell waits for the address, and must not make the device's removal wait as well. */
TEST_F(far, device_goes_during_the_farewell)
{
	long start;

	ASSERT_EQ(0, set_keepalive(self->listener, KEEPALIVE_MS));
	ASSERT_EQ(0, conn_open(&self->conn, self->listener, self->src, self->dst));
	crossover_remove_address("far", variant->ip);
	ASSERT_EQ(EV_DISCONNECTED, ucma_next(self->conn.server.fd, NULL));
	start = now_ms();
	topo_rdma_del("rxe_far");
	EXPECT_GT(5000, now_ms() - start);
	topo_rdma_add("rxe_far", "rxe", "far");
}

/* A device that goes without a word and comes back is a reboot, as the wire shows it. */
TEST_F(far, restart_within_the_keepalive_time)
{
	struct conn *conn = &self->conn, later = {};
	struct cm_id listener;

	conn->client = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, set_keepalive(conn->client, 8000));
	ASSERT_EQ(0, conn_open(conn, self->listener, self->src, self->dst));
	ASSERT_FALSE(ucma_pending(conn->client.fd, 2000));
	ASSERT_EQ(0, filter_drop("input", DREQS));
	topo_rdma_del("rxe_far");
	topo_rdma_add("rxe_far", "rxe", "far");
	ASSERT_TRUE(WAIT_FOR(topo_has_gid("rxe_far", variant->ip)));
	filter_end();

	listener = listener_new(RDMA_PS_TCP, variant->ip, 0);
	later.client = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, set_keepalive(later.client, 8000));
	ASSERT_EQ(0, conn_open(&later, listener, self->src, ucma_src(listener)));
	EXPECT_EQ(EV_DISCONNECTED, ucma_wait(conn->client.fd, NULL, 2000));
	EXPECT_EQ(1, said("why", self->dst, REASON("peer_restarted")));
	EXPECT_FALSE(ucma_pending(later.client.fd, 10000));
	conn_close(&later);
}

TEST_F(far, replies_are_lost)
{
	struct conn *conn = &self->conn;

	conn->client = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, ucma_set_u32(conn->client, RDMA_OPTION_EXT, RDMA_OPTION_EXT_CONNECT_TIMEOUT,
				  3000));
	ASSERT_EQ(0, filter_drop("input", CM_MESSAGES(0x13)));
	ASSERT_EQ(0, conn_start(conn, self->src, self->dst));
	ASSERT_EQ(0, conn_take(conn, self->listener));
	ASSERT_EQ(0, ucma_accept(conn->server, ucma_param(fake_qpn(), NULL, 0)));
	ASSERT_EQ(EV_REJECTED, ucma_next(conn->server.fd, NULL));
	EXPECT_EQ(1, said("why", self->dst, REASON("replies_lost")));
	EXPECT_EQ(0, said("why", self->dst, REASON("peer_left")));
}

/* Only our engine still listens for the answer when the id has gone. */
TEST_F(far, close_that_is_never_answered)
{
	ASSERT_EQ(0, conn_open(&self->conn, self->listener, self->src, self->dst));
	ASSERT_EQ(0, filter_drop("input", DREQS));
	ASSERT_LE(0, ucma_destroy(self->conn.client));
	sleep(12);
	EXPECT_EQ(ENGINE_DIFFERS(1, 0), said("why", self->dst, REASON("disconnect_timeout")));
}

static void open_on_siw(struct __test_metadata *_metadata, struct conn *conn, union addr *dst)
{
	struct cm_id listener;

	topo_up(1 << TOPO_SIW);
	topo_ip("address add " SIW_MOBILE "/32 dev siw0_net");
	listener = listener_new(RDMA_PS_TCP, SIW_MOBILE, 0);
	*dst = ucma_src(listener);
	ASSERT_EQ(0, conn_open(conn, listener, addr_ip(SIW_IP4, 0), *dst));
}

TEST_F(scratch, siw_waits_for_its_address)
{
	struct conn conn = {};
	union addr dst;

	open_on_siw(_metadata, &conn, &dst);
	ASSERT_EQ(0, set_keepalive(conn.server, KEEPALIVE_MS));
	topo_ip("address delete " SIW_MOBILE "/32 dev siw0_net");
	EXPECT_FALSE(ucma_pending(conn.server.fd, KEEPALIVE_MS / 4));
	topo_ip("address add " SIW_MOBILE "/32 dev siw0_net");
	EXPECT_FALSE(ucma_pending(conn.server.fd, 2 * KEEPALIVE_MS));
	EXPECT_EQ(0, conn_transfer(&conn));

	topo_ip("address delete " SIW_MOBILE "/32 dev siw0_net");
	EXPECT_EQ(EV_DISCONNECTED, ucma_wait(conn.server.fd, NULL, 2 * KEEPALIVE_MS));
	EXPECT_EQ(1, said("closed", dst, HOW("addr_removal")));
	EXPECT_EQ(0, said("why", dst, REASON("peer_silent")));
	topo_ip("address add " SIW_MOBILE "/32 dev siw0_net");
	EXPECT_EQ(0, expect_event(conn.client.fd, EV_DISCONNECTED, NULL));
	conn_close(&conn);
}

/* The server's socket gives up on its close within a second or two, all of it unheard. */
TEST_F(scratch, siw_peer_has_forgotten)
{
	struct conn conn = {};
	union addr dst;

	open_on_siw(_metadata, &conn, &dst);
	ASSERT_EQ(0, set_keepalive(conn.client, 20000));
	topo_sysctl("/proc/sys/net/ipv4/tcp_orphan_retries", 1);
	ASSERT_EQ(0, filter_drop("input", "ip saddr " SIW_MOBILE));
	ASSERT_LE(0, ucma_destroy(conn.server));
	EXPECT_FALSE(ucma_pending(conn.client.fd, 5000));
	filter_end();
	EXPECT_EQ(EV_DISCONNECTED, ucma_wait(conn.client.fd, NULL, 20000));
	conn_close(&conn);
}

TEST_MAIN_WITH(crossover_build)
