// SPDX-License-Identifier: GPL-2.0
/*
 * What one lost message, or one sender that cannot be answered, costs a connection on
 * either ib_cm. The client is near and the server far; the topology is in crossover.h.
 */
#include "../lib/conn.h"
#include "../lib/crossover.h"
#include "../lib/harness.h"

/* Stock's first repeat comes after 4.1 or 4.6 s, and ours after tens of milliseconds. */
#define STOCK_MS	4000
/* On the real clock, a busy host's delays count too. */
#define OURS_MS		(has_one_cpu() ? 500 : STOCK_MS * 3 / 4)
/* Longer than stock's wait before a repeat. */
#define SILENCE_MS	15000

#define UNHEARD_IP	"10.8.0.77"
#define UNHEARD_IDS	10

static bool slow_only_on_stock(long start)
{
	long ms = now_ms() - start;

	fprintf(stderr, "# took %ld ms\n", ms);
	return ENGINE_DIFFERS(ms < OURS_MS, ms >= STOCK_MS);
}

FIXTURE(wire) {
	struct cm_id listener;
	struct conn conn;
};

FIXTURE_SETUP(wire)
{
	self->listener = listener_new(RDMA_PS_TCP, FAR_IP4, 0);
}

FIXTURE_TEARDOWN(wire)
{
	conn_close(&self->conn);
	crossover_count_lost();
}

static int open_from(struct conn *conn, const char *ip, struct cm_id listener)
{
	return conn_open(conn, listener, addr_ip(ip, 0), ucma_src(listener));
}

static void lose_in_handshake(struct __test_metadata *_metadata, struct conn *conn,
			      struct cm_id listener, enum cm_message message)
{
	long start;

	ASSERT_EQ(0, crossover_lose(message));
	start = now_ms();
	ASSERT_EQ(0, open_from(conn, NEAR_IP4, listener));
	EXPECT_TRUE(slow_only_on_stock(start));
	EXPECT_EQ(1, crossover_count_lost());
	/* No repeat makes a second request, or a second answer. */
	EXPECT_FALSE(ucma_pending(listener.fd, SILENCE_MS));
	EXPECT_FALSE(ucma_pending(conn->client.fd, 0));
}

TEST_F(wire, lost_req)
{
	lose_in_handshake(_metadata, &self->conn, self->listener, CM_REQ);
}

TEST_F(wire, lost_rep)
{
	lose_in_handshake(_metadata, &self->conn, self->listener, CM_REP);
}

TEST_F(wire, lost_rtu)
{
	lose_in_handshake(_metadata, &self->conn, self->listener, CM_RTU);
}

static void lose_in_disconnect(struct __test_metadata *_metadata, struct conn *conn,
			       struct cm_id listener, enum cm_message message)
{
	long start;

	ASSERT_EQ(0, open_from(conn, NEAR_IP4, listener));
	ASSERT_EQ(0, crossover_lose(message));
	start = now_ms();
	ASSERT_EQ(0, ucma_disconnect(conn->client));
	ASSERT_EQ(0, expect_event(conn->server.fd, EV_DISCONNECTED, NULL));
	ASSERT_EQ(0, ucma_disconnect(conn->server));
	/* Stock would ignore the repeat for an id that is kept beyond its timewait. */
	ASSERT_LE(0, ucma_destroy(conn->server));
	ASSERT_EQ(0, expect_event(conn->client.fd, EV_DISCONNECTED, NULL));
	EXPECT_TRUE(slow_only_on_stock(start));
	EXPECT_EQ(1, crossover_count_lost());
}

TEST_F(wire, lost_dreq)
{
	lose_in_disconnect(_metadata, &self->conn, self->listener, CM_DREQ);
}

TEST_F(wire, lost_drep)
{
	lose_in_disconnect(_metadata, &self->conn, self->listener, CM_DREP);
}

/* Stock sends one DREQ for a closed file, so its server stays connected for ever. */
TEST_F(wire, lost_dreq_of_a_client_that_exits)
{
	struct conn *conn = &self->conn;

	ASSERT_EQ(0, open_from(conn, NEAR_IP4, self->listener));
	ASSERT_EQ(0, crossover_lose(CM_DREQ));
	close(conn->client.fd);
	conn->client.fd = 0;
	EXPECT_EQ(ENGINE_DIFFERS(EV_DISCONNECTED, -ETIME),
		  ucma_wait(conn->server.fd, NULL, ENGINE_DIFFERS(OURS_MS, SILENCE_MS)));
	EXPECT_EQ(1, crossover_count_lost());
}

/* Stock spends a second on each such request, in the worker that serves all others too. */
TEST_F(wire, behind_an_unreachable_sender)
{
	struct conn unheard[UNHEARD_IDS] = {};
	long start;

	crossover_address("near", UNHEARD_IP);
	topo_ip("route replace " UNHEARD_IP " via 10.8.0.99 dev far onlink");
	for (int i = 0; i < UNHEARD_IDS; i++)
		ASSERT_EQ(0, conn_start(&unheard[i], addr_ip(UNHEARD_IP, 0),
					ucma_src(self->listener)));
	start = now_ms();
	ASSERT_EQ(0, conn_start(&self->conn, addr_ip(NEAR_IP4, 0), ucma_src(self->listener)));
	ASSERT_EQ(0, conn_take(&self->conn, self->listener));
	EXPECT_TRUE(slow_only_on_stock(start));
	EXPECT_STREQ(NEAR_IP4, addr_host(ucma_dst(self->conn.server)));

	/* Or stock would be busy with their repeats for minutes. */
	for (int i = 0; i < UNHEARD_IDS; i++)
		conn_close(&unheard[i]);
	EXPECT_EQ(0, conn_accept(&self->conn));
}

TEST_MAIN_WITH(crossover_build)
