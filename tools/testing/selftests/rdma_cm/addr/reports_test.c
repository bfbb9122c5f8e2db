// SPDX-License-Identifier: GPL-2.0
/*
 * Addressing trouble that users have reported, and the results they rely on.
 * Each test names its report, and adds what it needs to:
 *
 *   rxe0, siw0 and a plain netdev on dummies
 *   rxe1 - veth 10.4.0.1 ---- 10.4.0.2      siw1 - veth 10.5.0.1 ---- 10.5.0.2
 */
#include "../lib/transports.h"

/*
 * https://github.com/Mellanox/docker-sriov-plugin/issues/11
 * rxe sends only in the initial namespace, so this is siw.
 */
TEST_F(scratch, container_with_a_device)
{
	struct conn conn = { .qp_type = IBV_QPT_RC };
	union addr addr = addr_ip("10.6.0.1", 7000);
	struct cm_id inside;

	ASSERT_EQ(0, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip("0.0.0.0", 7000)));
	topo_ip("netns add container");
	topo_enter("container");
	topo_dummy("eth0", 6);
	topo_rdma_add("inside", "siw", "eth0");
	inside = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, listen_on(inside, addr, 0));
	ASSERT_EQ(0, conn_open(&conn, inside, NO_ADDR, addr));
	EXPECT_EQ(0, conn_transfer(&conn));
	conn_close(&conn);
}

/* https://github.com/Mellanox/docker-sriov-plugin/issues/11 */
TEST(container_without_a_device)
{
	struct rdma_ucm_event_resp event;
	struct cm_id id;

	topo_enter("rxe1_net");
	id = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, ucma_resolve_addr(id, NO_ADDR, addr_ip("10.4.0.1", 1), DEADLINE_MS / 2));
	ASSERT_EQ(EV_ADDR_ERROR, ucma_next(id.fd, &event));
	EXPECT_EQ(-ENODEV, (int)event.status);
}

/* https://github.com/linux-rdma/perftest/issues/132 */
TEST_F(each, four_ways_to_fail)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	EXPECT_EQ(-ENODEV, resolve_addr(ucma_new(RDMA_PS_TCP), NO_ADDR, addr_ip("10.3.0.2", 1)));
	EXPECT_EQ(-ENETUNREACH, ucma_resolve_addr(id, NO_ADDR, addr_ip("192.0.2.200", 1), 100));
	EXPECT_EQ(0, ucma_resolve_addr(id, NO_ADDR, addr_net(AF_INET, variant->wired_net, 99, 1),
				       100));
	EXPECT_EQ(-ETIMEDOUT, expect_event(id.fd, EV_ADDR_ERROR, NULL));
	EXPECT_EQ(variant->closed,
		  conn_open(&self->conn, self->listener, NO_ADDR, addr_ip(variant->ip4, 1)));
}

/* https://github.com/k8snetworkplumbingwg/sriov-network-operator/issues/267 */
TEST_F(scratch, equal_guids)
{
	char guid[32];
	int a, b;

	topo_dummy("twin_a", 6);
	topo_dummy("twin_b", 7);
	topo_ip("link set twin_a address 02:00:00:00:00:01\n"
		"link set twin_b address 02:00:00:00:00:01");
	a = topo_rdma_add("twin_a", "rxe", "twin_a");
	b = topo_rdma_add("twin_b", "rxe", "twin_b");
	snprintf(guid, sizeof(guid), "%s", file_read("/sys/class/infiniband/twin_a/node_guid"));
	ASSERT_STREQ(guid, file_read("/sys/class/infiniband/twin_b/node_guid"));
	EXPECT_EQ(b, round_trip("10.7.0.1"));
	EXPECT_EQ(a, round_trip("10.6.0.1"));
}

/* https://github.com/ofiwg/libfabric/issues/5466; link_test.c has the connections. */
TEST_F(scratch, link_local_scopes)
{
	struct cm_id a = ucma_new(RDMA_PS_TCP), b = ucma_new(RDMA_PS_TCP);

	topo_dummy("link_a", 6);
	topo_dummy("link_b", 7);
	topo_ip("address add fe80::1/64 dev link_a nodad\naddress add fe80::1/64 dev link_b nodad");
	topo_rdma_add("link_a", "rxe", "link_a");
	topo_rdma_add("link_b", "rxe", "link_b");

	EXPECT_EQ(-EINVAL, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip("fe80::1", 0)));
	/* A destination without a scope takes the first link that has the prefix. */
	EXPECT_EQ(0, ucma_resolve_addr(ucma_new(RDMA_PS_TCP), NO_ADDR, addr_ip("fe80::2", 1), 100));
	EXPECT_EQ(-ENETUNREACH, ucma_resolve_addr(ucma_new(RDMA_PS_TCP), NO_ADDR,
						  addr_ip("fe80::2%9999", 1), 2000));
	ASSERT_EQ(0, resolve_route(b, addr_ip("fe80::1%link_b", 7000),
				   addr_ip("fe80::2%link_b", 1)));
	ASSERT_EQ(0, resolve_route(a, addr_ip("fe80::1%link_a", 7000),
				   addr_ip("fe80::2%link_a", 1)));
	EXPECT_EQ(topo_rdma_index("link_a"), ucma_device_index(a));
	EXPECT_EQ(topo_rdma_index("link_b"), ucma_device_index(b));
	EXPECT_EQ(-EADDRINUSE, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip("fe80::1%link_a", 7000)));
}

/* https://github.com/openucx/ucx/pull/6165 */
TEST_F(each, own_address)
{
	EXPECT_EQ(topo_rdma_index(variant->wired_device),
		  round_trip(addr_host(addr_net(AF_INET, variant->wired_net, 1, 0))));
}

/* https://github.com/apache/brpc/issues/1183 */
TEST_F(scratch, two_devices_on_a_netdev)
{
	static const char * const types[] = { "rxe", "siw" };

	topo_dummy("shared", 6);
	for (int order = 0; order < 2; order++) {
		int first = topo_rdma_add("first", types[order], "shared"), fd = ucma_open();

		topo_rdma_add("second", types[!order], "shared");
		for (int i = 0; i < 64; i++) {
			struct cm_id id = ucma_new_on(fd, RDMA_PS_TCP);

			ASSERT_EQ(0, resolve_addr(id, NO_ADDR, addr_ip("10.6.0.2", 1)));
			ASSERT_EQ(first, ucma_device_index(id));
		}
		close(fd);
		topo_rdma_del("first");
		topo_rdma_del("second");
	}
}

/* https://github.com/Mellanox/libvma/issues/109 */
TEST_F(scratch, two_vlans_on_a_bond)
{
	int index;

	topo_ip("link add bond6 up type bond mode active-backup\n"
		"link add slave0 master bond6 type dummy\n"
		"link add link bond6 name vlan7 up type vlan id 7\n"
		"link add link bond6 name vlan8 up type vlan id 8");
	index = topo_rdma_add("bonded", "rxe", "bond6");
	for (int first = 7; first <= 8; first++) {
		topo_ip("address add 10.%1$d.0.1/24 dev vlan%1$d\n"
			"address add 10.%2$d.0.1/24 dev vlan%2$d", first, 15 - first);
		for (int net = 7; net <= 8; net++) {
			union addr addr = addr_net(AF_INET, net, 1, 0);
			struct cm_id id = ucma_new(RDMA_PS_TCP);
			int early = ucma_bind(id, addr);

			EXPECT_TRUE(!early || early == -ENODEV);
			ASSERT_TRUE(WAIT_FOR(topo_has_gid("bonded", addr_host(addr))));
			id = ucma_new(RDMA_PS_TCP);
			EXPECT_EQ(0, ucma_bind(id, addr));
			EXPECT_EQ(index, ucma_device_index(id));
		}
		topo_ip("address flush dev vlan7\naddress flush dev vlan8");
		ASSERT_TRUE(WAIT_FOR(!topo_has_gid("bonded", "10.7.0.1") &&
				     !topo_has_gid("bonded", "10.8.0.1")));
	}
}

/* https://github.com/nasty-project/nasty/issues/625 */
TEST_F(each, address_that_comes_late)
{
	union addr addr = addr_ip(variant->iwarp ? "10.2.0.9" : "10.1.0.9", 7000);
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(id, addr));
	topo_ip("address add %s/24 dev %s", addr_host(addr), variant->netdev);
	ASSERT_TRUE(variant->iwarp || WAIT_FOR(topo_has_gid(variant->device, addr_host(addr))));
	ASSERT_EQ(0, listen_on(id, addr, 0));
	EXPECT_EQ(0, conn_open(&self->conn, id, NO_ADDR, addr));
}

/* https://github.com/SoftRoCE/rxe-dev/issues/31; conn/multicast_test.c has real groups. */
TEST(unicast_address_as_a_group)
{
	struct cm_id id = ucma_new(RDMA_PS_UDP);

	ASSERT_EQ(0, ucma_bind(id, addr_ip(RXE_IP4, 0)));
	EXPECT_EQ(0, ucma_join(id, addr_ip("10.1.0.7", 0), RDMA_MC_JOIN_FLAG_FULLMEMBER, 1));
	EXPECT_EQ(EV_MULTICAST_JOIN, ucma_next(id.fd, NULL));
	EXPECT_EQ(1, ucma_leave(id.fd, 0));
}

TEST_MAIN_WITH(topo_wired)
