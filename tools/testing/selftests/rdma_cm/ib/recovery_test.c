// SPDX-License-Identifier: GPL-2.0
/*
 * Stale connections, and addresses that move or go, on the simulated subnet of ibsim.h.
 *
 * lab: ours
 */
#include "../conn/recovery.h"
#include "../lib/ibsim.h"

#define KEEPALIVE_MS	2000
#define MOBILE_IP	"10.8.0.50"

FIXTURE(subnet) {
	struct cm_id listener;
	union addr dst;
	struct conn old, conn;
};

FIXTURE_SETUP(subnet)
{
	topo_enter(IBSIM_FAR);
	self->listener = listener_new(RDMA_PS_TCP, IB_FAR_IP4, 0);
	topo_enter(NULL);
	self->dst = ucma_src(self->listener);
}

FIXTURE_TEARDOWN(subnet)
{
	ibsim_set("ibsim1/port2/blackhole", 0);
	conn_close(&self->conn);
	conn_close(&self->old);
}

TEST_F(subnet, stale_connection)
{
	meets_old_connection(_metadata, &self->old, &self->conn, self->listener, NO_ADDR);
}

/* The new host needs another path, so the program hears of the move, and its next try works. */
TEST_F(subnet, follows_a_moved_address)
{
	const char *old_host = run_output("ip netns exec %s cat %s", IBSIM_FAR,
					  "/sys/class/net/ib3/address");
	long start = now_ms();

	ASSERT_NE(NULL, old_host);
	topo_ip("neighbour replace " IB_FAR_IP4 " dev ib0 lladdr %.59s nud reachable", old_host);
	ibsim_set("ibsim1/port2/blackhole", 1);
	ASSERT_EQ(0, conn_start(&self->old, NO_ADDR, self->dst));
	EXPECT_EQ(EV_UNREACHABLE, ucma_next(self->old.client.fd, NULL));
	EXPECT_EQ(0, conn_open(&self->conn, self->listener, NO_ADDR, self->dst));
	EXPECT_GT(4000, now_ms() - start);
	EXPECT_EQ(1, said("why", self->dst, REASON("neigh_changed")));
}

TEST_F(subnet, address_goes)
{
	struct conn *conn = &self->conn;

	topo_ip("address add " MOBILE_IP "/32 dev ib0");
	ASSERT_EQ(0, conn_open(conn, self->listener, addr_ip(MOBILE_IP, 0), self->dst));
	topo_ip("address delete " MOBILE_IP "/32 dev ib0");
	EXPECT_FALSE(ucma_pending(conn->client.fd, 10000));
	EXPECT_EQ(1, said("why", self->dst, REASON("addr_removed")));

	ASSERT_EQ(0, set_keepalive(conn->client, KEEPALIVE_MS));
	EXPECT_EQ(EV_DISCONNECTED, ucma_wait(conn->client.fd, NULL, 2 * KEEPALIVE_MS));
	EXPECT_EQ(EV_DISCONNECTED, ucma_wait(conn->server.fd, NULL, 100));
	EXPECT_EQ(1, said("closed", self->dst, HOW("addr_removal")));
	EXPECT_EQ(0, said("why", self->dst, REASON("peer_silent")));
}

TEST_MAIN_WITH(ibsim_load_ipoib)
