// SPDX-License-Identifier: GPL-2.0
/*
 * A lookup gives today's answer: no route, address or neighbour outlives its
 * change, and a neighbour that comes up late is noticed.
 *
 *   rxe0 - dummy 10.1.0.1                   siw0 - dummy 10.2.0.1
 *   rxe1 - veth 10.4.0.1 ---- 10.4.0.2      siw1 - veth 10.5.0.1 ---- 10.5.0.2
 */
#include "../lib/transports.h"

/* The source address that a new id gets for @dst, or the text of its errno. */
static const char *source_for(union addr dst)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	int ret = resolve_route(id, NO_ADDR, dst);
	const char *text = ret ? strerrorname_np(-ret) : addr_host(ucma_src(id));

	close(id.fd);
	return text;
}

TEST(route_changes)
{
	static const struct {
		const char *command, *source;
	} steps[] = {
		{ "route add 10.99.0.0/16 via 10.4.0.2", "10.4.0.1" },
		{ "route replace 10.99.0.0/16 via 10.5.0.2", "10.5.0.1" },
		{ "route add 10.99.0.7/32 dev rxe0_net", RXE_IP4 },
		{ "route replace 10.99.0.7/32 dev plain0", "ENODEV" },
		{ "route replace unreachable 10.99.0.7/32", "EHOSTUNREACH" },
		{ "route delete 10.99.0.7/32", "10.5.0.1" },
		{ "route add default dev siw0_net table 9", "10.5.0.1" },
		{ "rule add to 10.99.0.7 table 9", SIW_IP4 },
		{ "rule delete to 10.99.0.7 table 9", "10.5.0.1" },
		{ "route delete 10.99.0.0/16", "ENETUNREACH" },
	}, steps6[] = {
		{ "route add fd00:99::/64 via fd00:4::2", "fd00:4::1" },
		{ "route replace fd00:99::/64 via fd00:5::2", "fd00:5::1" },
		{ "route delete fd00:99::/64", "ENETUNREACH" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		topo_ip("%s", steps[i].command);
		EXPECT_STREQ(steps[i].source, source_for(addr_ip("10.99.0.7", 1)));
	}
	for (size_t i = 0; i < ARRAY_SIZE(steps6); i++) {
		topo_ip("%s", steps6[i].command);
		EXPECT_STREQ(steps6[i].source, source_for(addr_ip("fd00:99::7", 1)));
	}
}

TEST_F(each, address_and_device_changes)
{
	union addr dst = addr_ip("10.6.0.2", 1);
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	int other;

	topo_dummy("first", 6);
	topo_dummy("second", 7);
	topo_rdma_add("first", variant->type, "first");
	other = topo_rdma_add("second", variant->type, "second");
	EXPECT_STREQ("10.6.0.1", source_for(dst));

	topo_ip("address delete 10.6.0.1/24 dev first\naddress add 10.6.0.9/24 dev first");
	ASSERT_TRUE(variant->iwarp || WAIT_FOR(topo_has_gid("first", "10.6.0.9")));
	EXPECT_STREQ("10.6.0.9", source_for(dst));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip("10.6.0.1", 0)));

	topo_ip("address delete 10.6.0.9/24 dev first\naddress add 10.6.0.9/24 dev second");
	ASSERT_TRUE(variant->iwarp || WAIT_FOR(topo_has_gid("second", "10.6.0.9")));
	ASSERT_EQ(0, resolve_addr(id, NO_ADDR, dst));
	EXPECT_EQ(other, ucma_device_index(id));

	topo_rdma_del("second");
	EXPECT_STREQ("ENODEV", source_for(dst));
	topo_rdma_add("second", variant->type, "second");
	EXPECT_STREQ("10.6.0.9", source_for(dst));
}

TEST_F(scratch, mtu_change)
{
	static const int mtus[][2] = { { 1500, IBV_MTU_1024 }, { 9000, IBV_MTU_4096 } };

	topo_dummy("jumbo", 6);
	topo_rdma_add("jumbo", "rxe", "jumbo");
	for (size_t i = 0; i < ARRAY_SIZE(mtus); i++) {
		struct cm_id id = ucma_new(RDMA_PS_TCP);
		struct rdma_ucm_query_route_resp route;

		topo_ip("link set jumbo mtu %d", mtus[i][0]);
		ASSERT_EQ(0, resolve_route(id, NO_ADDR, addr_ip("10.6.0.2", 1)));
		ASSERT_EQ(0, ucma_query_route(id, &route));
		EXPECT_EQ(mtus[i][1], route.ib_route[0].mtu);
	}
}

/* No query shows an id's MAC, but an update to any other MAC raises an event. */
TEST(neighbour_change)
{
	struct cm_id old = ucma_new(RDMA_PS_TCP), new = ucma_new(RDMA_PS_TCP);
	union addr dst = addr_ip("10.4.0.7", 1);

	topo_ip("neighbour add 10.4.0.7 dev rxe1_net lladdr 02:00:00:00:00:01");
	ASSERT_EQ(0, resolve_route(old, NO_ADDR, dst));
	topo_ip("neighbour change 10.4.0.7 dev rxe1_net lladdr 02:00:00:00:00:02");
	ASSERT_EQ(0, resolve_route(new, NO_ADDR, dst));
	EXPECT_EQ(EV_UNREACHABLE, ucma_next(old.fd, NULL));

	topo_ip("neighbour delete 10.4.0.7 dev rxe1_net\n"
		"neighbour add 10.4.0.7 dev rxe1_net lladdr 02:00:00:00:00:02");
	EXPECT_FALSE(ucma_pending(new.fd, QUIET_MS));
	topo_ip("neighbour change 10.4.0.7 dev rxe1_net lladdr 02:00:00:00:00:01");
	EXPECT_EQ(EV_UNREACHABLE, ucma_next(new.fd, NULL));
}

TEST_F(each, neighbour_goes_away)
{
	union addr dst = addr_net(AF_INET, variant->wired_net, 8, 1);
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	topo_ip("neighbour add %s dev %s lladdr 02:00:00:00:00:01", addr_host(dst),
		variant->wired_netdev);
	ASSERT_EQ(0, resolve_addr(ucma_new(RDMA_PS_TCP), NO_ADDR, dst));
	topo_ip("neighbour delete %s dev %s", addr_host(dst), variant->wired_netdev);
	ASSERT_EQ(0, ucma_resolve_addr(id, NO_ADDR, dst, QUIET_MS));
	EXPECT_EQ(-ETIMEDOUT, expect_event(id.fd, EV_ADDR_ERROR, NULL));
}

/* The peer comes up, silently, after the neighbour code has stopped asking. */
TEST_F(each, late_neighbour)
{
	union addr dst = addr_net(AF_INET, variant->wired_net, 9, 1);
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	topo_ip("ntable change name arp_cache dev %s retrans 100", variant->wired_netdev);
	ASSERT_EQ(0, ucma_resolve_addr(id, NO_ADDR, dst, 10 * DEADLINE_MS));
	ASSERT_FALSE(ucma_pending(id.fd, 1500));
	topo_ip_in(variant->wired_netdev, "address add %s/24 dev peer", addr_host(dst));
	/* Stock asks again only when some other neighbour changes. */
	if (DIFFERS("a lookup keeps asking", false, true))
		topo_ip("neighbour flush to %1$s nud all\n"
			"neighbour add 10.%2$u.0.77 dev %3$s lladdr 02:00:00:00:00:01",
			addr_host(dst), variant->wired_net, variant->wired_netdev);
	EXPECT_EQ(EV_ADDR_RESOLVED, ucma_next(id.fd, NULL));
}

TEST_F(each, route_changes_during_the_wait)
{
	unsigned int net = variant->wired_net;
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	union addr dst = addr_net(AF_INET, net + 100, 7, 1);

	topo_ip("route add 10.%u.0.0/24 via 10.%u.0.99", net + 100, net);
	ASSERT_EQ(0, ucma_resolve_addr(id, NO_ADDR, dst, 8000));
	topo_ip("route replace 10.%1$u.0.0/24 via 10.%2$u.0.2\n"
		"neighbour replace 10.%2$u.0.2 dev %3$s lladdr 02:00:00:00:00:01",
		net + 100, net, variant->wired_netdev);
	EXPECT_EQ(0, expect_event(id.fd, EV_ADDR_RESOLVED, NULL));
}

TEST_MAIN_WITH(topo_wired)
