// SPDX-License-Identifier: GPL-2.0
/*
 * Requests that are made again out of the program's sight: after a stale connection, for a
 * smaller MTU, and to an address that has moved. The topologies are in crossover.h and topo.h.
 *
 * lab: ours
 */
#include <linux/if_ether.h>
#include <netpacket/packet.h>

#include "../lib/crossover.h"
#include "recovery.h"

#define STRICT_MTU	"/proc/sys/net/rdma_cm/strict_mtu"
#define OLD_HOST	"02:00:00:00:08:99"
#define FOLLOW_MS	3500

FIXTURE(wire) {
	struct cm_id listener;
	union addr dst;
	struct conn old, conn;
};

FIXTURE_SETUP(wire)
{
	topo_begin();
	self->listener = listener_new(RDMA_PS_TCP, FAR_IP4, 0);
	self->dst = ucma_src(self->listener);
}

FIXTURE_TEARDOWN(wire)
{
	filter_end();
	conn_close(&self->conn);
	conn_close(&self->old);
	topo_ip("link set near mtu 1500\nlink set far mtu 1500\n"
		"neighbour replace " FAR_IP4 " dev near lladdr 02:00:00:00:08:02\n"
		"neighbour replace " FAR_IP6 " dev near lladdr 02:00:00:00:08:02");
	topo_end();
}

TEST_F(wire, stale_connection)
{
	meets_old_connection(_metadata, &self->old, &self->conn, self->listener,
			     addr_ip(NEAR_IP4, 0));
	EXPECT_EQ(1, said("closed", self->dst, HOW("stale")));
	EXPECT_EQ(0, said("why", self->dst, REASON("peer_rejected")));
}

/* A stock server that gets no answer to its DREQ stays stale for a minute. */
TEST_F(wire, stale_for_too_long)
{
	union addr src = addr_ip(NEAR_IP4, 0);
	__u32 qpn = fake_qpn();
	long start;

	ASSERT_EQ(0, dial_with(&self->old, src, self->dst, qpn));
	ASSERT_EQ(0, conn_take(&self->old, self->listener));
	ASSERT_EQ(0, conn_accept(&self->old));
	ASSERT_LE(0, ucma_migrate(&self->old.server, ucma_open()));
	ASSERT_EQ(0, filter_drop("input", DREQS));
	start = now_ms();
	ASSERT_EQ(0, dial_with(&self->conn, src, self->dst, qpn));
	EXPECT_EQ(ENGINE_DIFFERS(0, 10), conn_take(&self->conn, self->listener));
	EXPECT_GT(ENGINE_DIFFERS(500, 6000), now_ms() - start);
}

static int path_mtu(struct cm_id id)
{
	struct ib_uverbs_qp_attr attr;

	return ucma_init_qp_attr(id, IBV_QPS_RTR, &attr) ?: (int)attr.path_mtu;
}

TEST_F(wire, larger_mtu_is_accepted_and_recorded)
{
	topo_ip("link set near mtu 9000");
	ASSERT_EQ(0, conn_open(&self->conn, self->listener, addr_ip(NEAR_IP4, 0), self->dst));
	EXPECT_EQ(IBV_MTU_4096, path_mtu(self->conn.server));
	EXPECT_EQ(1, said("why", self->dst, REASON("mtu_mismatch")));
	EXPECT_EQ(1, said("why", self->dst, "\"value\":4096"));
	EXPECT_EQ(1, said("why", self->dst, "\"limit\":1024"));
}

TEST_F(wire, strict_server_gets_a_smaller_mtu)
{
	topo_sysctl(STRICT_MTU, 1);
	topo_ip("link set near mtu 9000");
	self->conn.qp_type = IBV_QPT_RC;
	ASSERT_EQ(0, conn_open(&self->conn, self->listener, addr_ip(NEAR_IP4, 0), self->dst));
	EXPECT_EQ(IBV_MTU_1024, path_mtu(self->conn.client));
	EXPECT_EQ(IBV_MTU_1024, path_mtu(self->conn.server));
	EXPECT_EQ(0, conn_transfer(&self->conn));
	EXPECT_EQ(1, said("why", self->dst, "\"status\":26"));
	EXPECT_FALSE(ucma_pending(self->listener.fd, 10000));
}

TEST_F(wire, strict_server_takes_a_smaller_mtu)
{
	topo_sysctl(STRICT_MTU, 1);
	topo_ip("link set far mtu 9000");
	ASSERT_EQ(0, conn_open(&self->conn, self->listener, addr_ip(NEAR_IP4, 0), self->dst));
	EXPECT_EQ(0, said("why", self->dst, REASON("mtu_mismatch")));
}

static void follows(struct __test_metadata *_metadata, struct conn *conn, const char *near,
		    const char *far)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, far, 0);
	long start = now_ms();

	topo_ip("neighbour replace %s dev near lladdr " OLD_HOST " nud reachable", far);
	conn->qp_type = IBV_QPT_RC;
	ASSERT_EQ(0, conn_open(conn, listener, addr_ip(near, 0), ucma_src(listener)));
	EXPECT_GT(FOLLOW_MS, now_ms() - start);
	EXPECT_EQ(0, conn_transfer(conn));
	EXPECT_FALSE(ucma_pending(conn->client.fd, 10000));
}

TEST_F(wire, follows_ipv4)
{
	follows(_metadata, &self->conn, NEAR_IP4, FAR_IP4);
}

TEST_F(wire, follows_ipv6)
{
	follows(_metadata, &self->conn, NEAR_IP6, FAR_IP6);
}

/* Both NICs of a host can answer a broadcast, so a next hop that is well must get none. */
TEST_F(wire, slow_server_draws_no_broadcast)
{
	int arp = socket(AF_PACKET, SOCK_DGRAM | SOCK_NONBLOCK, htons(ETH_P_ARP));
	unsigned int broadcasts = 0, others = 0;
	struct sockaddr_ll from;
	socklen_t len = sizeof(from);

	ASSERT_LE(0, arp);
	topo_ip("neighbour replace " FAR_IP4 " dev near lladdr 02:00:00:00:08:02 nud reachable");
	ASSERT_EQ(0, conn_start(&self->conn, addr_ip(NEAR_IP4, 0), self->dst));
	ASSERT_EQ(0, conn_take(&self->conn, self->listener));
	sleep(3);
	EXPECT_EQ(0, conn_accept(&self->conn));
	while (recvfrom(arp, NULL, 0, 0, (struct sockaddr *)&from, &len) >= 0) {
		if (from.sll_pkttype == PACKET_BROADCAST)
			broadcasts++;
		else
			others++;
	}
	EXPECT_EQ(0, broadcasts);
	EXPECT_LT(0, others);
}

/* The far host has no listener, so its refusal shows that the request got there. */
TEST_F(scratch, siw_follows)
{
	struct conn conn = {};
	long start;

	topo_wired();
	topo_ip("neighbour replace 10.5.0.2 dev siw1_net lladdr " OLD_HOST " nud reachable");
	start = now_ms();
	EXPECT_EQ(-ECONNREFUSED, conn_start(&conn, NO_ADDR, addr_ip("10.5.0.2", 7000)));
	EXPECT_GT(2 * FOLLOW_MS, now_ms() - start);
	conn_close(&conn);
}

TEST_MAIN_WITH(crossover_build)
