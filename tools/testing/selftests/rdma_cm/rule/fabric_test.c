// SPDX-License-Identifier: GPL-2.0
/*
 * Rules on the simulated subnet of lib/ibsim.h, whose two ends are in two namespaces.
 *
 * lab: ours full
 */
#include "ib/fabric.h"
#include "rules.h"

TEST(each_namespace_has_its_own)
{
	struct cm_id listener = far_id(RDMA_PS_TCP);
	struct conn conn = {};

	rules_set("rule add dst " IB_FAR_IP4 " port 7100 set tos 40 ack-timeout 16 min-rnr 4");
	topo_enter(IBSIM_FAR);
	rules_set("rule add src " IB_FAR_IP4 " dst " IB_NEAR_IP4 " set ack-timeout 18 min-rnr 6");
	topo_enter(NULL);
	ASSERT_EQ(0, listen_on(listener, addr_ip("0.0.0.0", 7100), 0));
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, addr_ip(IB_FAR_IP4, 7100)));

	EXPECT_EQ(16, qp_attr_of(conn.client, IBV_QPS_RTS).timeout);
	EXPECT_EQ(4, qp_attr_of(conn.client, IBV_QPS_RTR).min_rnr_timer);
	EXPECT_EQ(40, number_at(listing_of(conn.client), "/tos"));
	EXPECT_EQ(18, qp_attr_of(conn.server, IBV_QPS_RTS).timeout);
	EXPECT_EQ(6, qp_attr_of(conn.server, IBV_QPS_RTR).min_rnr_timer);
	EXPECT_STREQ("1", rules_hits());
	conn_close(&conn);
}

TEST(a_gid_matches_as_ipv6)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	rules_set("rule add dst " ABSENT_GID " set keepalive 1000\n"
		  "rule add dst 0.0.0.0/0 set keepalive 2000\n"
		  "rule add src " IBSIM_GID(0, 2) " dst fe80::/64 port 7101 set keepalive 3000");
	ASSERT_EQ(0, resolve_route(id, gid_addr(IBSIM_GID(0, 2), 0), gid_addr(FAR_GID, 7101)));
	EXPECT_STREQ("0 0 1", rules_hits());
}

TEST(dev_steers_a_gid)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	rules_set("rule add dst " IBSIM_GID(0, 2) " set dev ibsim1");
	ASSERT_EQ(0, resolve_route(id, NO_ADDR, gid_addr(IBSIM_GID(0, 2), 7102)));
	EXPECT_EQ(topo_rdma_index("ibsim1"), ucma_device_index(id));
}

TEST(datagrams_take_what_suits_them)
{
	rules_set("rule add set keepalive 1000 ack-timeout 3 min-rnr 3\nrule add set tos 8");
	ASSERT_EQ(0, resolve_route(ucma_new(RDMA_PS_UDP), NO_ADDR, addr_ip(IB_FAR_IP4, 7103)));
	EXPECT_STREQ("0 1", rules_hits());
}

TEST_MAIN_WITH(ibsim_load_ipoib)
