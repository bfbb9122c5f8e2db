// SPDX-License-Identifier: GPL-2.0
/*
 * RDMA_OPTION_EXT_DEVICE. Beside rxe0 and siw0 on their dummies, two NICs in one
 * subnet, each with an rxe and then a siw device:
 *
 *   rxe_a, siw_a - nic_a 10.6.0.1 fd00:6::1 ---- 10.6.0.2 fd00:6::2
 *   rxe_b, siw_b - nic_b 10.6.0.3 fd00:6::3 ---- 10.6.0.2 fd00:6::2
 */
#include "ext.h"

static const struct {
	const char *name;
	unsigned int host;
} devices[] = { { "siw_b", 3 }, { "rxe_b", 3 }, { "siw_a", 1 }, { "rxe_a", 1 } };

static struct cm_id id_on(struct __test_metadata *_metadata, const char *device)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, set_device(id, device, 0));
	return id;
}

TEST(steers_the_route_lookup)
{
	static const int families[] = { AF_INET, AF_INET6 };
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, resolve_route(id, NO_ADDR, addr_ip("10.6.0.2", 1)));
	EXPECT_EQ(topo_rdma_index("rxe_a"), ucma_device_index(id));
	if (stock_lacks(_metadata, RDMA_OPTION_EXT_DEVICE))
		return;

	for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
		int index = topo_rdma_index(devices[i].name);

		for (size_t f = 0; f < ARRAY_SIZE(families); f++) {
			union addr src = addr_net(families[f], 6, devices[i].host, 0);

			id = ucma_new(RDMA_PS_TCP);
			ASSERT_EQ(0, set_device(id, devices[i].name, f));
			EXPECT_EQ(0, resolve_route(id, NO_ADDR, addr_net(families[f], 6, 2, 1)));
			EXPECT_EQ(index, ucma_device_index(id));
			EXPECT_STREQ(addr_host(src), addr_host(ucma_src(id)));
		}
	}
}

TEST(both_ends_on_the_named_device)
{
	if (stock_lacks(_metadata, RDMA_OPTION_EXT_DEVICE))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
		struct conn conn = { IBV_QPT_RC, id_on(_metadata, devices[i].name) };
		struct cm_id listener = id_on(_metadata, devices[i].name);

		ASSERT_EQ(0, listen_on(listener, addr_net(AF_INET, 6, devices[i].host, 0), 0));
		ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
		EXPECT_EQ(topo_rdma_index(devices[i].name), ucma_device_index(conn.client));
		EXPECT_EQ(topo_rdma_index(devices[i].name), ucma_device_index(conn.server));
		EXPECT_EQ(0, conn_transfer(&conn));
		conn_close(&conn);
	}
}

TEST(never_lands_elsewhere)
{
	struct cm_id id;

	if (stock_lacks(_metadata, RDMA_OPTION_EXT_DEVICE))
		return;
	id = id_on(_metadata, "rxe_b");
	EXPECT_EQ(-ENODEV, ucma_bind(id, addr_ip("10.6.0.1", 0)));
	EXPECT_EQ(-ENODEV, ucma_bind(id, addr_ip(SIW_IP4, 0)));
	EXPECT_EQ(-ENODEV, resolve_addr(id, NO_ADDR, addr_ip("fd00:1::2", 1)));

	id = id_on(_metadata, "siw_b");
	ASSERT_EQ(0, resolve_addr(id, NO_ADDR, addr_ip("127.0.0.1", 1)));
	EXPECT_EQ(topo_rdma_index("siw_b"), ucma_device_index(id));
}

TEST_F(each, limits_a_wildcard_listener)
{
	struct conn *conn = &self->conn;
	struct cm_id listener;

	if (stock_lacks(_metadata, RDMA_OPTION_EXT_DEVICE))
		return;
	listener = id_on(_metadata, variant->device);
	ASSERT_EQ(0, ucma_listen(listener, 0));
	topo_dummy("late", 7);
	topo_rdma_add("late", variant->type, "late");

	EXPECT_EQ(0, conn_open(conn, listener, NO_ADDR, addr_at(variant->ip4, listener)));
	conn_close(conn);
	EXPECT_EQ(REJ_INVALID_SERVICE_ID,
		  conn_open(conn, listener, NO_ADDR, addr_at("10.6.0.1", listener)));
	conn_close(conn);
	EXPECT_EQ(variant->closed,
		  conn_open(conn, listener, NO_ADDR, addr_at("10.7.0.1", listener)));
}

TEST_F(scratch, named_device_goes_away)
{
	struct cm_id id;

	if (stock_lacks(_metadata, RDMA_OPTION_EXT_DEVICE))
		return;
	topo_rdma_add("stays", "rxe", "plain0");
	topo_rdma_add("goes", "siw", "plain0");
	id = id_on(_metadata, "goes");
	topo_rdma_del("goes");
	EXPECT_EQ(-ENODEV, ucma_bind(id, addr_ip(PLAIN_IP4, 0)));
	EXPECT_EQ(-ENODEV, resolve_addr(id, NO_ADDR, addr_ip("10.3.0.2", 1)));
}

TEST(refusals_leave_the_device_alone)
{
	struct rdma_ext_device endless = {};
	struct cm_id id;

	if (stock_lacks(_metadata, RDMA_OPTION_EXT_DEVICE))
		return;
	id = id_on(_metadata, "siw_b");
	EXPECT_EQ(-ENODEV, set_device(id, "nonesuch", 0));
	EXPECT_EQ(-ENODEV, set_device(id, "rxe_", 0));
	EXPECT_EQ(-ENODEV, set_device(id, "nic_a", 0));
	EXPECT_EQ(-EINVAL, set_device(id, "rxe_a", 2));
	EXPECT_EQ(-EINVAL, set_device(id, "rxe_a", ~0U));
	memset(endless.name, 'x', sizeof(endless.name));
	EXPECT_EQ(-EINVAL, ucma_set_option(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_DEVICE, &endless,
					   sizeof(endless)));
	ASSERT_EQ(0, ucma_bind(id, addr_ip("0.0.0.0", 0)));
	EXPECT_EQ(-EINVAL, set_device(id, "rxe_a", 0));
	ASSERT_EQ(0, resolve_addr(id, NO_ADDR, addr_ip("10.6.0.2", 1)));
	EXPECT_EQ(topo_rdma_index("siw_b"), ucma_device_index(id));
}

/* One address in two VRFs: only the device can say which is meant. */
TEST_F(each, picks_the_vrf)
{
	static const char * const names[] = { "in_vrf0", "in_vrf1" };

	if (stock_lacks(_metadata, RDMA_OPTION_EXT_DEVICE))
		return;
	for (int i = 0; i < 2; i++) {
		topo_ip("link add vrf%1$d up type vrf table 1%1$d\n"
			"link add in_vrf%1$d master vrf%1$d up type dummy\n"
			"address add 10.7.0.1/24 dev in_vrf%1$d", i);
		topo_rdma_add(names[i], variant->type, names[i]);
	}
	for (int i = 0; i < 2; i++) {
		struct cm_id routed = id_on(_metadata, names[i]);
		struct cm_id bound = id_on(_metadata, names[i]);
		int index = topo_rdma_index(names[i]);

		EXPECT_EQ(0, resolve_route(routed, NO_ADDR, addr_ip("10.7.0.2", 1)));
		EXPECT_EQ(index, ucma_device_index(routed));
		EXPECT_EQ(0, ucma_bind(bound, addr_ip("10.7.0.1", 0)));
		EXPECT_EQ(index, ucma_device_index(bound));
	}
}

TEST_F(each, steers_through_a_vlan_and_a_gateway)
{
	const char *name = variant->iwarp ? "siw_b" : "rxe_b";
	struct cm_id vlan, gateway;

	if (stock_lacks(_metadata, RDMA_OPTION_EXT_DEVICE))
		return;
	topo_ip("link add link nic_a name vlan_a up arp off type vlan id 7\n"
		"link add link nic_b name vlan_b up arp off type vlan id 7\n"
		"address add 10.7.0.1/24 dev vlan_a\n"
		"address add 10.7.0.3/24 dev vlan_b\n"
		"route replace 10.99.0.0/16 via 10.6.0.2 dev nic_a metric 1\n"
		"route replace 10.99.0.0/16 via 10.6.0.2 dev nic_b metric 2");
	ASSERT_TRUE(WAIT_FOR(topo_has_gid("rxe_b", "10.7.0.3")));
	vlan = id_on(_metadata, name);
	gateway = id_on(_metadata, name);
	EXPECT_EQ(0, resolve_route(vlan, NO_ADDR, addr_ip("10.7.0.2", 1)));
	EXPECT_STREQ("10.7.0.3", addr_host(ucma_src(vlan)));
	EXPECT_EQ(0, resolve_route(gateway, NO_ADDR, addr_ip("10.99.0.7", 1)));
	EXPECT_STREQ("10.6.0.3", addr_host(ucma_src(gateway)));
}

static void topology(void)
{
	static const char * const nics[] = { "nic_a", "nic_b" };

	topo_basic();
	topo_veth("nic_a", 6);
	topo_veth("nic_b", 8);
	topo_ip("address flush dev nic_b scope global\n"
		"address add 10.6.0.3/24 dev nic_b\n"
		"address add fd00:6::3/64 dev nic_b nodad");
	topo_rdma_add("rxe_a", "rxe", "nic_a");
	topo_rdma_add("siw_a", "siw", "nic_a");
	topo_rdma_add("rxe_b", "rxe", "nic_b");
	topo_rdma_add("siw_b", "siw", "nic_b");
	for (size_t i = 0; i < ARRAY_SIZE(nics); i++) {
		topo_ip_in(nics[i], "address add 10.6.0.2/24 dev peer\n"
			   "address add fd00:6::2/64 dev peer nodad");
		topo_wait_peer(nics[i], "fd00:6::2");
	}
}

TEST_MAIN_WITH(topology)
