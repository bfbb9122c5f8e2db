// SPDX-License-Identifier: GPL-2.0
/*
 * Scopes, VLANs, VRFs and bonds select the link, as they do for sockets.
 * Each test builds the links that it needs beside:
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 *
 * lab: short
 */
#include "../lib/transports.h"

#include <err.h>
#include <net/if.h>

static int add_link(const char *name, const char *type, unsigned int net)
{
	topo_ip("link add %1$s type dummy\n"
		"link set %1$s addrgenmode none up\n"
		"address add 10.%2$u.0.1/24 dev %1$s\n"
		"address add fe80::1/64 dev %1$s nodad", name, net);
	/* A worker adds the local route, even without DAD. */
	if (!WAIT_FOR(!run("ip -6 route show table local dev %s | grep -q fe80::1", name)))
		errx(1, "fe80::1 does not become local on %s", name);
	return topo_rdma_add(name, type, name);
}

/* A connection's children say which link they came by, even to an unbound listener. */
TEST_F(each, one_link_local_address_on_two_links)
{
	static const char * const hosts[] = { "fe80::1%link_b", "fe80::1%link_a" };
	int devices[] = { 0, add_link("link_a", variant->type, 6) };
	struct cm_id listener = listener_new(RDMA_PS_TCP, "::", 0);
	bool stock = differs_on_stock("the scope picks the link, and children get one");
	struct conn *conn = &self->conn;

	devices[0] = add_link("link_b", variant->type, 7);
	for (size_t i = 0; i < ARRAY_SIZE(hosts); i++) {
		union addr dst = addr_at(hosts[i], listener);
		__u32 scope = dst.in6.sin6_scope_id;
		int ret;

		conn->qp_type = IBV_QPT_RC;
		ret = conn_open(conn, listener, NO_ADDR, dst);
		if (stock) {
			/* siw's children all land on the first device; rxe's have no scope. */
			EXPECT_EQ(variant->iwarp && !i ? -EINVAL : 0, ret);
			EXPECT_EQ(variant->iwarp ? scope : 0,
				  ucma_src(conn->server).in6.sin6_scope_id);
			conn_close(conn);
			continue;
		}
		ASSERT_EQ(0, ret);
		EXPECT_EQ(devices[i], ucma_device_index(conn->client));
		EXPECT_EQ(devices[i], ucma_device_index(conn->server));
		EXPECT_EQ(scope, ucma_src(conn->server).in6.sin6_scope_id);
		EXPECT_EQ(scope, ucma_dst(conn->server).in6.sin6_scope_id);
		EXPECT_EQ(0, conn_transfer(conn));
		EXPECT_EQ(-ENODEV, ucma_device_index(listener));
		conn_close(conn);
	}
}

TEST_F(each, scoped_listeners_share_a_port)
{
	static const char * const hosts[] = { "fe80::1%link_a", "fe80::1%link_b" };
	struct cm_id listeners[2];
	int devices[2];

	devices[0] = add_link("link_a", variant->type, 6);
	devices[1] = add_link("link_b", variant->type, 7);
	for (int i = 0; i < 2; i++) {
		listeners[i] = ucma_new(RDMA_PS_TCP);
		ASSERT_EQ(0, listen_on(listeners[i], addr_ip(hosts[i], 7000), 0));
		EXPECT_EQ(devices[i], ucma_device_index(listeners[i]));
	}
	for (int i = 0; i < 2; i++) {
		int result = 0;

		if (variant->iwarp && i)
			result = DIFFERS("the scope picks the link", 0, -EINVAL);
		EXPECT_EQ(result,
			  conn_open(&self->conn, listeners[i], NO_ADDR, addr_ip(hosts[i], 7000)));
		conn_close(&self->conn);
	}
}

TEST_F(each, vlan)
{
	topo_ip("link add link %s name vlan7 up type vlan id 7\n"
		"address add 10.7.0.1/24 dev vlan7", variant->netdev);
	ASSERT_TRUE(variant->iwarp || WAIT_FOR(topo_has_gid(variant->device, "10.7.0.1")));
	EXPECT_EQ(topo_rdma_index(variant->device), round_trip("10.7.0.1"));
}

TEST_F(each, bond)
{
	topo_ip("link add bond6 up type bond mode active-backup\n"
		"link add slave0 master bond6 type dummy\n"
		"link add slave1 master bond6 type dummy\n"
		"address add 10.6.0.1/24 dev bond6");
	topo_rdma_add("bonded", variant->type, "bond6");
	EXPECT_EQ(topo_rdma_index("bonded"), round_trip("10.6.0.1"));
}

/* On 6.1 an iWARP port is found by its MAC, which a bridge takes from its first port. */
TEST_F(scratch, siw_under_a_bridge)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	int device;
	bool by_mac;

	topo_ip("link add bridged up type dummy\n"
		"link add bridge0 up type bridge\n"
		"link set bridged master bridge0\n"
		"address add 10.6.0.1/24 dev bridge0");
	device = topo_rdma_add("bridged", "siw", "bridged");
	by_mac = !file_read("/sys/class/infiniband/bridged/ports/1/gid_attrs/ndevs/0");
	EXPECT_EQ(by_mac ? 0 : -ENODEV, ucma_bind(id, addr_ip("10.6.0.1", 0)));
	EXPECT_EQ(by_mac ? device : -ENODEV, ucma_device_index(id));
}

/* Two VRFs hold the same subnet; the source address says which is meant. */
TEST_F(each, vrf)
{
	int devices[2];

	for (int i = 0; i < 2; i++) {
		char name[IF_NAMESIZE];

		snprintf(name, sizeof(name), "in_vrf%d", i);
		topo_ip("link add vrf%1$d up type vrf table 1%1$d\n"
			"link add in_vrf%1$d master vrf%1$d up type dummy\n"
			"address add 10.6.0.1%1$d/24 dev in_vrf%1$d", i);
		devices[i] = topo_rdma_add(name, variant->type, name);
	}
	EXPECT_EQ(-ENETUNREACH,
		  resolve_addr(ucma_new(RDMA_PS_TCP), NO_ADDR, addr_ip("10.6.0.2", 1)));
	for (int i = 0; i < 2; i++) {
		union addr own = addr_net(AF_INET, 6, 10 + i, 0);
		struct cm_id id = ucma_new(RDMA_PS_TCP);

		EXPECT_EQ(0, resolve_route(id, own, addr_ip("10.6.0.2", 1)));
		EXPECT_EQ(devices[i], ucma_device_index(id));
		id = ucma_new(RDMA_PS_TCP);
		EXPECT_EQ(0, resolve_route(id, own, own));
		EXPECT_EQ(devices[i], ucma_device_index(id));
	}
}

TEST_MAIN_WITH(topo_basic)
