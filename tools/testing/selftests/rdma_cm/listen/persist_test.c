// SPDX-License-Identifier: GPL-2.0
/*
 * RDMA_OPTION_EXT_PERSIST. Each fabric has two NICs, and the service's address is on
 * neither until a case puts it there. Clients reach it through the device that has it.
 *
 *   rxe_a - rxe_a_net    siw_a - siw_a_net    ibsim0 - ib0
 *   rxe_b - rxe_b_net    siw_b - siw_b_net    ibsim1 - ib2
 *
 * lab: ours
 */
#include <net/if.h>

#include "ext.h"
#include "ibsim.h"

#define PORT		7100
#define SERVICE_IP4	"10.20.0.1"
#define SERVICE_IP6	"fd00:20::1"
#define OTHER_IP4	"10.21.0.1"
#define LINK_LOCAL	"fe80::20:1"

enum { A, B };

FIXTURE(fabric) {
	struct cm_id id;
	struct conn conn;
};

FIXTURE_VARIANT(fabric) {
	const char *type;	/* NULL for the simulator */
	const char *device[2];
	const char *netdev[2];
};

FIXTURE_VARIANT_ADD(fabric, rxe) { "rxe", { "rxe_a", "rxe_b" }, { "rxe_a_net", "rxe_b_net" } };
FIXTURE_VARIANT_ADD(fabric, siw) { "siw", { "siw_a", "siw_b" }, { "siw_a_net", "siw_b_net" } };
FIXTURE_VARIANT_ADD(fabric, ib) { NULL, { "ibsim0", "ibsim1" }, { "ib0", "ib2" } };

static bool is_siw(const struct _fixture_variant_fabric *fabric)
{
	return fabric->type && !strcmp(fabric->type, "siw");
}

static void plug(const struct _fixture_variant_fabric *fabric, int nic)
{
	if (fabric->type) {
		topo_rdma_add(fabric->device[nic], fabric->type, fabric->netdev[nic]);
		return;
	}
	ibsim_set(nic == A ? "ibsim0/present" : "ibsim1/present", 1);
	topo_address(fabric->netdev[nic], 8 + nic);
}

/* An IPoIB netdev goes too, with its addresses. */
static void unplug(const struct _fixture_variant_fabric *fabric, int nic)
{
	if (fabric->type)
		topo_rdma_del(fabric->device[nic]);
	else
		ibsim_set(nic == A ? "ibsim0/present" : "ibsim1/present", 0);
}

static void give(const struct _fixture_variant_fabric *fabric, int nic, const char *ip)
{
	topo_ip("address replace %s dev %s", ip, fabric->netdev[nic]);
}

static void take(const struct _fixture_variant_fabric *fabric, int nic, const char *ip)
{
	topo_ip("address del %s dev %s", ip, fabric->netdev[nic]);
}

static void rename_device(const char *from, const char *to)
{
	if (run("exec rdma dev set %s name %s", from, to))
		exit(1);
}

static bool connects(struct cm_id listener, union addr dst, const char *device)
{
	/* libibverbs does not see the simulator, so it gets no QPs. */
	struct conn conn = { .qp_type = strncmp(device, "ibsim", 5) ? IBV_QPT_RC : 0 };
	bool ok = !conn_open(&conn, listener, NO_ADDR, dst) &&
		  ucma_device_index(conn.server) == topo_rdma_index(device) &&
		  (!conn.qp_type || !conn_transfer(&conn));

	conn_close(&conn);
	return ok;
}

/* GIDs and endpoints follow an address after a moment. */
static bool serves(struct cm_id listener, const char *device)
{
	for (int tries = 0; tries < 30; tries++) {
		usleep(QUIET_MS * 1000);
		if (connects(listener, ucma_src(listener), device))
			return true;
	}
	return false;
}

static bool refuses(struct cm_id listener, union addr dst)
{
	struct conn conn = {};
	int ret;

	usleep(QUIET_MS * 1000);
	ret = conn_start(&conn, NO_ADDR, dst) ?: conn_take(&conn, listener);
	conn_close(&conn);
	return ret > 0 || ret == -ECONNREFUSED;
}

FIXTURE_SETUP(fabric)
{
	self->id = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, set_persist(self->id, 1));
}

FIXTURE_TEARDOWN(fabric)
{
	conn_close(&self->conn);
	topo_ip("address flush to 10.20.0.0/15\naddress flush to " SERVICE_IP6
		"\naddress flush to " LINK_LOCAL);
}

TEST_F(fabric, starts_before_its_address)
{
	static const char * const ips[] = { SERVICE_IP4, SERVICE_IP6, LINK_LOCAL };

	for (size_t i = 0; i < ARRAY_SIZE(ips); i++) {
		struct cm_id id = ucma_new(RDMA_PS_TCP);
		union addr addr = addr_ip(ips[i], PORT);

		if (!strcmp(ips[i], LINK_LOCAL))
			addr.in6.sin6_scope_id = if_nametoindex(variant->netdev[A]);
		ASSERT_EQ(0, set_persist(id, 1));
		ASSERT_EQ(0, listen_on(id, addr, 0));
		give(variant, A, ips[i]);
		EXPECT_TRUE(serves(id, variant->device[A]))
			TH_LOG("%s", ips[i]);
		EXPECT_EQ(-ENODEV, ucma_device_index(id));
		EXPECT_STREQ(ips[i], addr_host(ucma_src(id)));
	}
}

TEST_F(fabric, serves_only_its_address)
{
	struct cm_id neighbour = ucma_new(RDMA_PS_TCP);

	give(variant, A, SERVICE_IP4);
	give(variant, A, OTHER_IP4);
	ASSERT_EQ(0, listen_on(self->id, addr_ip(SERVICE_IP4, PORT), 0));
	EXPECT_TRUE(refuses(self->id, addr_ip(OTHER_IP4, PORT)));
	ASSERT_EQ(0, listen_on(neighbour, addr_ip(OTHER_IP4, PORT), 0));
	EXPECT_TRUE(serves(neighbour, variant->device[A]));
	EXPECT_TRUE(serves(self->id, variant->device[A]));
}

TEST_F(fabric, keeps_to_its_scope)
{
	union addr addr = addr_ip(LINK_LOCAL, PORT);

	addr.in6.sin6_scope_id = if_nametoindex(variant->netdev[A]);
	ASSERT_EQ(0, listen_on(self->id, addr, 0));
	topo_ip("address add " LINK_LOCAL " dev %s nodad", variant->netdev[B]);
	addr.in6.sin6_scope_id = if_nametoindex(variant->netdev[B]);
	EXPECT_TRUE(refuses(self->id, addr));
}

TEST_F(fabric, follows_its_address)
{
	ASSERT_EQ(0, listen_on(self->id, addr_ip(SERVICE_IP4, PORT), 0));
	give(variant, A, SERVICE_IP4);
	EXPECT_TRUE(serves(self->id, variant->device[A]));

	take(variant, A, SERVICE_IP4 "/32");
	give(variant, B, SERVICE_IP4);
	EXPECT_TRUE(serves(self->id, variant->device[B]));

	/* And back, with a moment on both. */
	give(variant, A, SERVICE_IP4);
	take(variant, B, SERVICE_IP4 "/32");
	EXPECT_TRUE(serves(self->id, variant->device[A]));
}

TEST_F(fabric, outlives_its_device)
{
	give(variant, A, SERVICE_IP4);
	ASSERT_EQ(0, listen_on(self->id, addr_ip(SERVICE_IP4, PORT), 0));
	EXPECT_TRUE(serves(self->id, variant->device[A]));
	unplug(variant, A);
	plug(variant, A);
	give(variant, A, SERVICE_IP4);
	EXPECT_FALSE(ucma_pending(self->id.fd, QUIET_MS));
	EXPECT_TRUE(serves(self->id, variant->device[A]));
}

TEST_F(fabric, restriction_follows_the_name)
{
	const char *name = variant->device[A];

	ASSERT_EQ(0, set_device(self->id, name, 1));
	ASSERT_EQ(0, listen_on(self->id, addr_ip(SERVICE_IP4, PORT), 0));
	unplug(variant, A);
	plug(variant, A);
	give(variant, A, SERVICE_IP4);
	EXPECT_TRUE(serves(self->id, name));

	rename_device(name, "former");
	EXPECT_TRUE(refuses(self->id, ucma_src(self->id)));
	take(variant, A, SERVICE_IP4 "/32");
	give(variant, B, SERVICE_IP4);
	EXPECT_TRUE(refuses(self->id, ucma_src(self->id)));
	rename_device(variant->device[B], name);
	EXPECT_TRUE(serves(self->id, name));

	rename_device(name, variant->device[B]);
	rename_device("former", name);
}

TEST_F(fabric, starts_before_its_named_device)
{
	unplug(variant, A);
	EXPECT_EQ(-ENODEV, set_device(ucma_new(RDMA_PS_TCP), variant->device[A], 0));
	EXPECT_EQ(-ENODEV, set_device(self->id, "", 0));
	EXPECT_EQ(0, set_device(self->id, variant->device[A], 0));
	EXPECT_EQ(0, listen_on(self->id, addr_ip(SERVICE_IP4, PORT), 0));
	plug(variant, A);
	give(variant, A, SERVICE_IP4);
	EXPECT_TRUE(serves(self->id, variant->device[A]));
}

/* No event says that detection is over, and siw cannot bind the address until then. */
TEST_F(fabric, waits_out_duplicate_address_detection)
{
	const char *netdev = variant->netdev[A];
	char path[64];
	long start;

	if (!variant->type)
		SKIP(return, "starts_before_its_address has detection on IPoIB");
	ASSERT_EQ(0, listen_on(self->id, addr_ip(SERVICE_IP6, PORT), 0));
	snprintf(path, sizeof(path), "/proc/sys/net/ipv6/conf/%s/accept_dad", netdev);
	ASSERT_EQ(0, file_write(path, "1"));
	snprintf(path, sizeof(path), "/proc/sys/net/ipv6/conf/%s/dad_transmits", netdev);
	ASSERT_EQ(0, file_write(path, "12"));
	topo_ip("link set %s arp on", netdev);
	give(variant, A, SERVICE_IP6);
	sleep(10);
	EXPECT_EQ(0, run("ip address show tentative | grep -q " SERVICE_IP6));
	start = now_ms();
	sleep(4);
	EXPECT_TRUE(serves(self->id, variant->device[A]));
	/* Detection lasts three seconds more at most, and our pause between tries four. */
	EXPECT_GT(8000, now_ms() - start);
	EXPECT_EQ(0, file_write(path, "1"));
	topo_ip("link set %s arp off", netdev);
}

TEST_F(fabric, client_gets_its_device_when_it_resolves)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	union addr dst = addr_ip(OTHER_IP4, PORT);

	give(variant, A, OTHER_IP4);
	ASSERT_TRUE(WAIT_FOR(!listen_on(listener, dst, 0)));
	ASSERT_EQ(0, ucma_bind(self->id, addr_ip(SERVICE_IP4, 0)));
	EXPECT_EQ(-EADDRNOTAVAIL, resolve_addr(self->id, NO_ADDR, dst));

	give(variant, A, SERVICE_IP4);
	usleep(QUIET_MS * 1000);
	self->conn.client = self->id;
	ASSERT_EQ(0, conn_open(&self->conn, listener, NO_ADDR, dst));
	EXPECT_EQ(topo_rdma_index(variant->device[A]), ucma_device_index(self->id));
	EXPECT_STREQ(SERVICE_IP4, addr_host(ucma_dst(self->conn.server)));
}

TEST_F(fabric, datagrams_and_groups)
{
	struct cm_id listener = ucma_new(RDMA_PS_UDP), member = ucma_new(RDMA_PS_UDP);
	union addr group = addr_ip("239.1.2.3", 0);

	if (is_siw(variant))
		SKIP(return, "siw has no datagrams");
	ASSERT_EQ(0, set_persist(listener, 1) ?: set_persist(member, 1));
	ASSERT_EQ(0, listen_on(listener, addr_ip(SERVICE_IP4, PORT), 0));
	ASSERT_EQ(0, ucma_bind(member, addr_ip(SERVICE_IP4, PORT + 1)));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_join_ip(member, group, 1));

	give(variant, A, SERVICE_IP4);
	usleep(QUIET_MS * 1000);
	self->conn.client = ucma_new(RDMA_PS_UDP);
	EXPECT_EQ(0, conn_start(&self->conn, NO_ADDR, ucma_src(listener)));
	EXPECT_EQ(0, conn_take(&self->conn, listener));
	EXPECT_LE(0, ucma_join_ip(member, group, 1));
	EXPECT_EQ(0, expect_event(member.fd, EV_MULTICAST_JOIN, NULL));
	EXPECT_EQ(topo_rdma_index(variant->device[A]), ucma_device_index(member));
}

TEST(serves_only_its_gid)
{
	union addr addr = addr_ib(IBSIM_GID(1, 1), RDMA_PS_TCP, PORT);
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	unplug(&_fabric_ib_variant, B);
	EXPECT_EQ(0, set_persist(id, 1) ?: listen_on(id, addr, 0));
	plug(&_fabric_ib_variant, B);
	EXPECT_TRUE(serves(id, "ibsim1"));
	EXPECT_TRUE(refuses(id, addr_ib(IBSIM_GID(0, 1), RDMA_PS_TCP, PORT)));
}

TEST(holds_its_port_meanwhile)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP), rival = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, set_persist(id, 1) ?: set_persist(rival, 1));
	ASSERT_EQ(0, listen_on(id, addr_ip(SERVICE_IP4, PORT), 0));
	EXPECT_EQ(-EADDRINUSE, ucma_bind(rival, addr_ip(SERVICE_IP4, PORT)));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(rival, addr_ip("0.0.0.0", PORT)));
	EXPECT_EQ(0, ucma_bind(rival, addr_ip(OTHER_IP4, PORT)));
}

TEST(refusals_leave_the_id_alone)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	EXPECT_EQ(-EINVAL, set_persist(id, 2));
	EXPECT_EQ(-EINVAL, ucma_set_u8(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_PERSIST, 1));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(id, addr_ip(SERVICE_IP4, PORT)));

	ASSERT_EQ(0, set_persist(id, 1));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(id, addr_ip("239.1.2.3", PORT)));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(id, addr_ip("255.255.255.255", PORT)));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(id, addr_ip("ff05::1", PORT)));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(id, addr_ip("::ffff:" SERVICE_IP4, PORT)));
	EXPECT_EQ(-EINVAL, ucma_bind(id, addr_ip(LINK_LOCAL, PORT)));
	EXPECT_EQ(-ENODEV, ucma_bind(id, addr_ip(LINK_LOCAL "%99999", PORT)));
	EXPECT_EQ(-EADDRNOTAVAIL,
		  resolve_addr(id, addr_ip(SERVICE_IP4, 0), addr_ip(OTHER_IP4, PORT)));
	EXPECT_EQ(0, ucma_bind(id, addr_ip(SERVICE_IP4, PORT)));
	EXPECT_EQ(-EINVAL, set_persist(id, 0));
	EXPECT_EQ(-EINVAL, set_device(id, "nonesuch", 0));
}

static void topology(void)
{
	const struct _fixture_variant_fabric *soft[] = {
		&_fabric_rxe_variant, &_fabric_siw_variant
	};

	ibsim_load();
	topo_modprobe("ib_ipoib", NULL);
	for (int nic = A; nic <= B; nic++) {
		topo_address(_fabric_ib_variant.netdev[nic], 8 + nic);
		for (size_t i = 0; i < ARRAY_SIZE(soft); i++) {
			topo_dummy(soft[i]->netdev[nic], 1 + 2 * i + nic);
			plug(soft[i], nic);
		}
	}
}

TEST_MAIN_WITH(topology)
