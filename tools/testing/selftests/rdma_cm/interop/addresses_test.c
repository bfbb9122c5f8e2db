// SPDX-License-Identifier: GPL-2.0
/*
 * Which address, device and QP type a connection gets, with a stock peer at the
 * other end: each addition here needs only one new end. The topology is in pair.h.
 *
 * lab: peer timeout=600
 */
#include <net/if.h>

#include "fixture.h"

/* The client is refused, with @reason on the IB CM, and the server hears nothing. */
static void expect_refusal(struct __test_metadata *_metadata, struct end *end, int reason)
{
	if (!end->server) {
		int ret = end_connect(end, 0) ?: end_expect(end, EV_REJECTED);

		if (end->transport == RXE)
			EXPECT_EQ(reason, ret);
		if (end->transport == SIW)
			EXPECT_TRUE(ret == -ECONNREFUSED || ret == -ECONNRESET);
	}
	MEET();
	if (end->server)
		EXPECT_FALSE(ucma_pending(end->listener.fd, 0));
}

static void expect_traffic(struct __test_metadata *_metadata, struct end *end)
{
	ASSERT_EQ(0, ends_handshake(end));
	EXPECT_EQ(0, ends_transfer(end));
}

TEST_F(dial, v4_mapped_destination)
{
	bool stock = pair_differs("a v4-mapped destination is reachable");
	struct end *end = &self->end;
	int ret = ends_prepare_at(end, my_addr(end->transport, IPV4, 0),
				  other_addr(end->transport, V4_MAPPED, 0));

	ASSERT_EQ(stock && !on_peer ? -ENETUNREACH : 0, ret);
	if (!stock)
		expect_traffic(_metadata, end);
}

/* A second NIC in the same subnet, to which no route leads by itself. */
TEST_F(dial, named_device)
{
	bool stock = pair_differs("an id can be restricted to a device");
	struct end *end = &self->end;

	if (!on_peer) {
		link_add_second(end->transport);
		ASSERT_EQ(stock ? -ENOSYS : 0, set_device(end_first_id(end), "second", 0));
	}
	ASSERT_EQ(0, ends_prepare(end, IPV4));
	expect_traffic(_metadata, end);
	if (!on_peer)
		EXPECT_EQ(!stock, ucma_device_index(end->id) == topo_rdma_index("second"));
	if (on_peer)
		EXPECT_EQ(!stock, !strcmp(addr_host(ucma_dst(end->id)),
					  addr_host(second_addr(end->transport))));
}

TEST_F(serve, ipv4_client_of_dual_stack_listener)
{
	struct end *end = &self->end;
	bool refused = end->transport == SIW && pair_differs("siw listens on both families");

	ASSERT_EQ(0, ends_prepare_at(end, addr_ip("::", 0), other_addr(end->transport, IPV4, 0)));
	if (refused)
		expect_refusal(_metadata, end, 0);
	else
		expect_traffic(_metadata, end);
}

/* siw binds its socket to the address, so there stock keeps the peer out too. */
TEST_F(serve, loopback_listener_refuses_a_remote_peer)
{
	struct end *end = &self->end;
	bool let_in = end->transport == RXE && pair_differs("a loopback listener is local");

	ASSERT_EQ(0, ends_prepare_at(end, addr_ip("127.0.0.1", 0),
				     other_addr(end->transport, IPV4, 0)));
	if (let_in)
		expect_traffic(_metadata, end);
	else
		expect_refusal(_metadata, end, REJ_CONSUMER);
}

TEST_F(serve, link_local_child_has_a_scope)
{
	struct end *end = &self->end;
	bool unscoped = end->transport == RXE && pair_differs("a child has its link's scope");
	unsigned int scope = unscoped ? 0 : if_nametoindex(link_netdev(end->transport));

	ASSERT_EQ(0, ends_prepare_at(end, addr_ip("::", 0),
				     other_addr(end->transport, LINK_LOCAL, 0)));
	expect_traffic(_metadata, end);
	if (end->server) {
		EXPECT_EQ(scope, ucma_src(end->id).in6.sin6_scope_id);
		EXPECT_EQ(scope, ucma_dst(end->id).in6.sin6_scope_id);
	}
}

TEST_F(serve, wildcard_listener_on_a_named_device)
{
	bool stock = pair_differs("a listener can be restricted to a device");
	struct end *end = &self->end;

	for (enum transport named = RXE; named <= SIW; named++) {
		const char *name = named == RXE ? "rxe0" : "siw0";

		if (end->server)
			ASSERT_EQ(stock ? -ENOSYS : 0, set_device(end_first_id(end), name, 0));
		ASSERT_EQ(0, ends_prepare_at(end, addr_ip("0.0.0.0", 0),
					     other_addr(end->transport, IPV4, 0)));
		if (stock || named == end->transport)
			expect_traffic(_metadata, end);
		else
			expect_refusal(_metadata, end, REJ_INVALID_SERVICE_ID);
		MEET();
		end_close(end);
	}
}

/* With arp_ignore set, a request for the second NIC's address arrives on its device. */
TEST_F(serve, two_nics_in_one_subnet)
{
	union addr second = second_addr(variant->transport);
	struct end *end = &self->end;

	if (end->server)
		link_add_second(end->transport);
	ASSERT_EQ(0, ends_prepare_at(end, second, second));
	expect_traffic(_metadata, end);
	if (end->server)
		EXPECT_EQ(topo_rdma_index("second"), ucma_device_index(end->id));
}

/* The only port space in which a stock peer can be UC. */
TEST_F(roce, uc_in_the_ib_port_space)
{
	struct end *end = &self->end;

	end->ps = RDMA_PS_IB;
	end->qp_type = IBV_QPT_UC;
	ASSERT_EQ(0, ends_prepare(end, IPV4));
	expect_traffic(_metadata, end);
}

/* In the TCP port space the peer is always RC, and must not be paired with UC. */
TEST_F(roce, uc_does_not_meet_rc)
{
	bool stock = pair_differs("the TCP port space honours UC");
	struct end *end = &self->end;

	if (!on_peer) {
		/* Stock makes the id RC regardless, and then needs an RC QP. */
		end->qp_type = IBV_QPT_UC;
		end_first_id(end);
		end->qp_type = stock ? IBV_QPT_RC : IBV_QPT_UC;
	}
	ASSERT_EQ(0, ends_prepare(end, IPV4));
	if (stock)
		expect_traffic(_metadata, end);
	else
		expect_refusal(_metadata, end, REJ_CONSUMER);
}

/* Both QPs send with the client's type of service; the listener's has no effect. */
TEST_F(roce, type_of_service)
{
	struct end *end = &self->end;
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	ASSERT_EQ(0, ucma_set_u8(end_first_id(end), RDMA_OPTION_ID, RDMA_OPTION_ID_TOS,
				 end->server ? 0x20 : 0x68));
	ASSERT_EQ(0, ends_open(end));
	ASSERT_EQ(0, ibv_query_qp(end->qp->qp, &attr, IBV_QP_AV, &init));
	EXPECT_EQ(0x68, attr.ah_attr.grh.traffic_class);
}

/* Traffic that lacked its VLAN's tag would not reach the other guest's VLAN. */
TEST_F(roce, two_vlans)
{
	struct end *end = &self->end;
	/* They stay: rxe does not recover from sending a late reply to a deleted one. */
	int first = end->server == on_peer ? 11 : 13;
	char mine[32], other[32];

	for (int vlan = first; vlan <= first + 1; vlan++) {
		sprintf(mine, "10.%d.0.%d", vlan, 1 + on_peer);
		sprintf(other, "10.%d.0.%d", vlan, 2 - on_peer);
		link_add_vlan(vlan, mine);
		MEET();
		ASSERT_EQ(0, ends_prepare_at(end, addr_ip(mine, 0), addr_ip(other, 0)));
		expect_traffic(_metadata, end);
		end_close(end);
	}
}
