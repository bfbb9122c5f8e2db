// SPDX-License-Identifier: GPL-2.0
/*
 * Changes below an id: bond failover and a neighbour's new address. Namespaces.
 *
 *   bonded (rxe or siw) - bond6 10.6.0.1 - slave0, slave1 (dummies)
 *   rxe1 - veth 10.4.0.1 ---- 10.4.0.2      siw1 - veth 10.5.0.1 ---- 10.5.0.2
 */
#include "../lib/transports.h"

#include <sched.h>

#define BOND_IP "10.6.0.1"
#define PEER_IP "10.4.0.2"

static void set_peer_mac(const char *netns, const char *netdev, int last_byte)
{
	topo_ip_in(netns, "neighbour replace " PEER_IP " dev %s lladdr 02:00:00:00:00:%02x",
		   netdev, last_byte);
}

static struct cm_id routed_to_peer(struct __test_metadata *_metadata)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	set_peer_mac(NULL, "rxe1_net", 1);
	ASSERT_EQ(0, resolve_route(id, NO_ADDR, addr_ip(PEER_IP, 7000)));
	return id;
}

TEST_F(each, bond_failover)
{
	struct cm_id wildcard = listener_new(RDMA_PS_TCP, "0.0.0.0", 0), bound, resolved;
	struct rdma_ucm_event_resp event;

	topo_ip("link add bond6 up type bond mode active-backup fail_over_mac active\n"
		"link add slave0 master bond6 type dummy\n"
		"link add slave1 master bond6 type dummy\n"
		"address add " BOND_IP "/24 dev bond6");
	topo_rdma_add("bonded", variant->type, "bond6");
	bound = listener_new(RDMA_PS_TCP, BOND_IP, 0);
	resolved = ucma_new(RDMA_PS_TCP);
	EXPECT_EQ(0, resolve_route(resolved, NO_ADDR, ucma_src(bound)));

	topo_ip("link set bond6 type bond active_slave slave1");
	EXPECT_EQ(EV_ADDR_CHANGE, ucma_next(bound.fd, &event));
	EXPECT_EQ(0, event.status);
	EXPECT_EQ(EV_ADDR_CHANGE, ucma_next(resolved.fd, NULL));
	EXPECT_FALSE(ucma_pending(bound.fd, QUIET_MS));
	EXPECT_FALSE(ucma_pending(wildcard.fd, 0));
	EXPECT_FALSE(ucma_pending(self->listener.fd, 0));

	/* Back to the address that the ids know. */
	topo_ip("link set bond6 type bond active_slave slave0");
	EXPECT_FALSE(ucma_pending(bound.fd, QUIET_MS));
}

TEST_F(scratch, failover_in_another_namespace)
{
	const char *bond =
		"link add bond6 index 6000 up type bond mode active-backup fail_over_mac active\n"
		"link add slave0 master bond6 type dummy\n"
		"link add slave1 master bond6 type dummy";
	struct cm_id bound;

	topo_ip("%s\naddress add " BOND_IP "/24 dev bond6\nnetns add other", bond);
	topo_rdma_add("bonded", "siw", "bond6");
	bound = listener_new(RDMA_PS_TCP, BOND_IP, 0);
	topo_ip_in("other", "%s\nlink set bond6 type bond active_slave slave1", bond);
	EXPECT_FALSE(ucma_pending(bound.fd, QUIET_MS));
}

TEST(neighbour_change_fails_a_connect)
{
	struct cm_id id = routed_to_peer(_metadata), no_route = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_event_resp event;

	ASSERT_EQ(0, resolve_addr(no_route, NO_ADDR, addr_ip(PEER_IP, 7000)));
	ASSERT_EQ(0, ucma_connect(id, ucma_param(fake_qpn(), NULL, 0)));
	set_peer_mac(NULL, "rxe1_net", 1);
	topo_ip("neighbour replace 10.4.0.3 dev rxe1_net lladdr 02:00:00:00:00:03");
	EXPECT_FALSE(ucma_pending(id.fd, QUIET_MS));

	set_peer_mac(NULL, "rxe1_net", 2);
	ASSERT_EQ(EV_UNREACHABLE, ucma_next(id.fd, &event));
	EXPECT_EQ(-ETIMEDOUT, (int)event.status);
	EXPECT_FALSE(ucma_pending(no_route.fd, QUIET_MS));
}

TEST(neighbour_change_before_connect)
{
	struct cm_id id = routed_to_peer(_metadata);

	set_peer_mac(NULL, "rxe1_net", 2);
	EXPECT_EQ(-ETIMEDOUT, expect_event(id.fd, EV_UNREACHABLE, NULL));
}

TEST(neighbour_is_forgotten)
{
	struct cm_id id = routed_to_peer(_metadata);

	topo_ip("neighbour delete " PEER_IP " dev rxe1_net");
	EXPECT_FALSE(ucma_pending(id.fd, QUIET_MS));
}

TEST(neighbour_change_when_established)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, "10.4.0.1", 0);
	struct conn conn = { .qp_type = IBV_QPT_RC };

	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
	for (int i = 1; i <= 2; i++) {
		topo_ip("neighbour replace 10.4.0.1 dev rxe1_net lladdr 02:00:00:00:00:0%d", i);
		EXPECT_EQ(-ETIMEDOUT, expect_event(conn.client.fd, EV_UNREACHABLE, NULL));
	}
	topo_ip("neighbour delete 10.4.0.1 dev rxe1_net");
	EXPECT_FALSE(ucma_pending(conn.server.fd, QUIET_MS));
	EXPECT_EQ(0, conn_transfer(&conn));
}

TEST(neighbour_change_means_nothing_to_iwarp)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, resolve_route(id, NO_ADDR, addr_ip("10.5.0.2", 7000)));
	topo_ip("neighbour replace 10.5.0.2 dev siw1_net lladdr 02:00:00:00:00:02");
	EXPECT_FALSE(ucma_pending(id.fd, QUIET_MS));
}

TEST(neighbour_in_another_namespace)
{
	struct cm_id id = routed_to_peer(_metadata);

	topo_ip("netns add twin");
	topo_ip_in("twin", "link add twin0 index %ld up type veth",
		   file_read_long("/sys/class/net/rxe1_net/ifindex"));
	set_peer_mac("twin", "twin0", 2);
	if (differs_on_stock("neighbours of other namespaces are ignored")) {
		EXPECT_EQ(EV_UNREACHABLE, ucma_next(id.fd, NULL));
		return;
	}
	EXPECT_FALSE(ucma_pending(id.fd, QUIET_MS));
}

TEST_F(each, namespaces_have_their_own_ports_and_routes)
{
	struct cm_id early = ucma_new(RDMA_PS_TCP), id;

	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	/* An id belongs to its creator's namespace, not to its file's. */
	id = ucma_new_on(early.fd, RDMA_PS_TCP);
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(id, addr_ip(variant->ip4, 0)));
	EXPECT_EQ(0, ucma_bind(id, addr_at("0.0.0.0", self->listener)));
	EXPECT_EQ(-ENETUNREACH, ucma_resolve_addr(id, NO_ADDR, self->dst, 2000));
	EXPECT_EQ(0, resolve_route(early, NO_ADDR, self->dst));
}

TEST(request_stays_in_its_namespace)
{
	struct conn conn = { .client = ucma_new(RDMA_PS_TCP) };
	struct cm_id listener;

	topo_enter("rxe1_net");
	listener = listener_new(RDMA_PS_TCP, "0.0.0.0", 0);
	topo_enter(NULL);
	EXPECT_EQ(REJ_CONSUMER, conn_open(&conn, listener, NO_ADDR, addr_at(RXE_IP4, listener)));
}

TEST(id_keeps_its_namespace_alive)
{
	struct cm_id id, second;

	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	id = ucma_new(RDMA_PS_TCP);
	second = ucma_new(RDMA_PS_TCP);
	topo_enter(NULL);
	ASSERT_EQ(0, ucma_bind(id, addr_ip("0.0.0.0", 7000)));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(second, addr_ip("0.0.0.0", 7000)));
	EXPECT_EQ(0, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip("0.0.0.0", 7000)));
}

TEST_MAIN_WITH(topo_wired)
