// SPDX-License-Identifier: GPL-2.0
/*
 * IP addresses on InfiniBand, through the kernel's IPoIB driver.
 *
 *   first namespace                     namespace "far"
 *   10.8.0.1, fd00:8::1  ibsim0/1 -+- ibsim1/1  10.8.0.2, fd00:8::2
 *   10.9.0.1             P_Key 0x8001 on those  10.9.0.2
 *   10.10.0.1            ibsim0/2 -+- ibsim1/2  10.10.0.2
 */
// lab: short
#include "fabric.h"

#include <net/if.h>

#define PORT 7000

FIXTURE(peers) {
	struct cm_id listener;
	struct conn conn;
};

FIXTURE_VARIANT(peers) {
	const char *near, *far, *any;
	int port, pkey, pkey_index;
};

FIXTURE_VARIANT_ADD(peers, ipv4) { IB_NEAR_IP4, IB_FAR_IP4, "0.0.0.0", 1, 0xffff, 0 };
FIXTURE_VARIANT_ADD(peers, ipv6) { IB_NEAR_IP6, IB_FAR_IP6, "::", 1, 0xffff, 0 };
FIXTURE_VARIANT_ADD(peers, partition) { "10.9.0.1", "10.9.0.2", "0.0.0.0", 1, 0x8001, 1 };
FIXTURE_VARIANT_ADD(peers, second_port) { "10.10.0.1", "10.10.0.2", "::", 2, 0xffff, 0 };

FIXTURE_SETUP(peers)
{
	self->listener = far_id(RDMA_PS_TCP);
}

FIXTURE_TEARDOWN(peers)
{
	conn_close(&self->conn);
}

TEST_F(peers, wildcard_listener)
{
	struct conn *conn = &self->conn;

	ASSERT_EQ(0, listen_on(self->listener, addr_ip(variant->any, PORT), 1));
	ASSERT_EQ(0, conn_open(conn, self->listener, NO_ADDR, addr_ip(variant->far, PORT)));
	EXPECT_EQ(IBSIM_LID(0, variant->port), lid_of(conn->client));
	EXPECT_EQ(IBSIM_LID(1, variant->port), lid_of(conn->server));
	EXPECT_STREQ(variant->near, addr_host(ucma_src(conn->client)));
	EXPECT_STREQ(variant->near, addr_host(ucma_dst(conn->server)));
	EXPECT_STREQ(variant->far, addr_host(ucma_src(conn->server)));
	EXPECT_EQ(addr_port(ucma_src(conn->client)), addr_port(ucma_dst(conn->server)));
	EXPECT_EQ(variant->pkey, pkey_of(conn->client));
	EXPECT_EQ(variant->pkey, pkey_of(conn->server));
	EXPECT_EQ(variant->pkey_index, qp_attr_of(conn->client, IBV_QPS_INIT).pkey_index);
	EXPECT_EQ(variant->pkey_index, qp_attr_of(conn->server, IBV_QPS_INIT).pkey_index);
	EXPECT_EQ(RDMA_PS_TCP << 16 | PORT, be64toh(path_of(conn->client).service_id));
}

TEST_F(peers, bound_ends)
{
	ASSERT_EQ(0, listen_on(self->listener, addr_ip(variant->far, PORT), 1));
	EXPECT_EQ(IBSIM_LID(1, variant->port), lid_of(self->listener));
	EXPECT_EQ(variant->pkey, pkey_of(self->listener));
	EXPECT_EQ(0, conn_open(&self->conn, self->listener, addr_ip(variant->near, 0),
			       addr_ip(variant->far, PORT)));
}

TEST_F(peers, own_address)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, listen_on(listener, addr_ip(variant->near, PORT), 1));
	ASSERT_EQ(0, conn_open(&self->conn, listener, NO_ADDR, addr_ip(variant->near, PORT)));
	EXPECT_EQ(IBSIM_LID(0, variant->port), be16toh(path_of(self->conn.client).dlid));
}

TEST_F(peers, listener_in_another_namespace_is_not_reached)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, listen_on(listener, addr_ip(variant->any, PORT), 1));
	EXPECT_EQ(REJ_CONSUMER,
		  conn_open(&self->conn, listener, NO_ADDR, addr_ip(variant->far, PORT)));
}

TEST(listener_in_another_partition_is_not_reached)
{
	struct cm_id listener = far_id(RDMA_PS_TCP);
	struct conn conn = {};

	ASSERT_EQ(0, listen_on(listener, addr_ip("10.9.0.2", PORT), 1));
	EXPECT_EQ(REJ_CONSUMER, conn_open(&conn, listener, NO_ADDR, addr_ip(IB_FAR_IP4, PORT)));
}

TEST(link_local)
{
	struct cm_id listener = far_id(RDMA_PS_TCP);
	struct conn conn = {};
	unsigned int scope;

	ASSERT_EQ(0, listen_on(listener, addr_ip("::", PORT), 1));
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, addr_ip("fe80::8:2%ib0", PORT)));
	EXPECT_STREQ("fe80::8:1", addr_host(ucma_dst(conn.server)));
	topo_enter(IBSIM_FAR);
	scope = if_nametoindex("ib2");
	EXPECT_EQ(DIFFERS("an accepted id has the scope of its link", scope, 0),
		  ucma_dst(conn.server).in6.sin6_scope_id);
}

TEST(loopback)
{
	static const char * const hosts[] = { "127.0.0.1", "::1" };
	struct cm_id listener = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, listen_on(listener, addr_ip("::", PORT), 1));
	for (int i = 0; i < 2; i++) {
		struct conn conn = {};

		ASSERT_EQ(0, conn_start(&conn, NO_ADDR, addr_ip(hosts[i], PORT)));
		EXPECT_EQ(IBSIM_LID(0, 1), lid_of(conn.client));
		EXPECT_EQ(IBSIM_LID(0, 1), be16toh(path_of(conn.client).dlid));
		EXPECT_EQ(DIFFERS("loopback addresses connect", 0, REJ_CONSUMER),
			  conn_take(&conn, listener) ?: conn_accept(&conn));
		conn_close(&conn);
	}
}

TEST(loopback_listener_and_a_remote_peer)
{
	struct cm_id listener = far_id(RDMA_PS_TCP);
	struct conn conn = {};

	ASSERT_EQ(0, listen_on(listener, addr_ip("127.0.0.1", PORT), 1));
	EXPECT_EQ(DIFFERS("a loopback listener takes only local peers", REJ_CONSUMER, 0),
		  conn_open(&conn, listener, NO_ADDR, addr_ip(IB_FAR_IP4, PORT)));
}

TEST(absent_neighbour)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, ucma_resolve_addr(id, NO_ADDR, addr_ip("10.8.0.99", PORT), 300));
	EXPECT_EQ(-ETIMEDOUT, expect_event(id.fd, EV_ADDR_ERROR, NULL));
}

TEST(tos_is_the_qos_class_of_an_ipv4_query)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, ucma_set_u8(id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, 0x68));
	ASSERT_EQ(0, resolve_route(id, NO_ADDR, addr_ip(IB_FAR_IP4, PORT)));
	EXPECT_EQ(0x68, be16toh(path_of(id).qosclass_sl) >> 4);
}

TEST(flowinfo_is_the_traffic_class_of_an_ipv6_query)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	union addr src = addr_ip(IB_NEAR_IP6, 0);

	src.in6.sin6_flowinfo = htobe32(0x68 << 20);
	ASSERT_EQ(0, resolve_route(id, src, addr_ip(IB_FAR_IP6, PORT)));
	EXPECT_EQ(0x68, path_of(id).tclass);
}

TEST(gids_come_from_the_hardware_addresses)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_query_addr_resp resp;

	ASSERT_EQ(0, resolve_addr(id, NO_ADDR, addr_ip("10.10.0.2", PORT)));
	resp = query_addr(id, RDMA_USER_CM_QUERY_GID);
	EXPECT_STREQ(IBSIM_GID(0, 2), addr_host(*(union addr *)&resp.src_addr));
	EXPECT_STREQ(IBSIM_GID(1, 2), addr_host(*(union addr *)&resp.dst_addr));
}

TEST(request_data_follows_the_header)
{
	struct conn conn = { .client = ucma_new(RDMA_PS_TCP) };
	struct cm_id listener = far_id(RDMA_PS_TCP);
	__u8 data[57];

	fill_pattern(data, sizeof(data), 0);
	ASSERT_EQ(0, listen_on(listener, addr_ip(IB_FAR_IP4, PORT), 1));
	ASSERT_EQ(0, resolve_route(conn.client, NO_ADDR, addr_ip(IB_FAR_IP4, PORT)));
	EXPECT_EQ(-EINVAL, ucma_connect(conn.client, ucma_param(fake_qpn(), data, 57)));
	ASSERT_EQ(0, ucma_connect(conn.client, ucma_param(fake_qpn(), data, 56)));
	ASSERT_EQ(0, conn_take(&conn, listener));
	EXPECT_EQ(56, conn.request.param.conn.private_data_len);
	EXPECT_EQ(0, memcmp(data, conn.request.param.conn.private_data, 56));
}

/* As librdmacm does with ibacm: the client writes the header itself. */
static int connect_with_header(struct conn *conn, __u8 far_host)
{
	const __u8 header[36] = {
		[1] = 4 << 4, 0x12, 0x34, [16] = 10, 8, 0, 1, [32] = 10, 8, 0, far_host,
	};

	conn->client = ucma_new(RDMA_PS_TCP);
	return resolve_route(conn->client, gid_addr(NEAR_GID, 0), gid_addr(FAR_GID, PORT)) ?:
	       ucma_connect(conn->client, ucma_param(fake_qpn(), header, sizeof(header)));
}

TEST(af_ib_client_reaches_an_ip_listener)
{
	struct cm_id listener = far_id(RDMA_PS_TCP);
	struct conn conn = {}, astray = {};

	ASSERT_EQ(0, listen_on(listener, addr_ip(IB_FAR_IP4, PORT), 1));
	ASSERT_EQ(0, connect_with_header(&conn, 2) ?: conn_take(&conn, listener));
	EXPECT_STREQ(IB_NEAR_IP4, addr_host(ucma_dst(conn.server)));
	EXPECT_EQ(0x1234, addr_port(ucma_dst(conn.server)));
	EXPECT_EQ(REJ_CONSUMER, connect_with_header(&astray, 99) ?: conn_take(&astray, listener));
}

TEST(af_ib_listener_sees_the_header_of_an_ip_client)
{
	struct cm_id listener = far_id(RDMA_PS_TCP);
	struct conn conn = {};

	ASSERT_EQ(0, listen_on(listener, gid_addr("::", PORT), 1));
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, addr_ip(IB_FAR_IP4, PORT)));
	EXPECT_EQ(92, conn.request.param.conn.private_data_len);
	EXPECT_EQ(4 << 4, conn.request.param.conn.private_data[1]);
	EXPECT_EQ(AF_IB, ucma_src(conn.server).sa.sa_family);
}

TEST_MAIN_WITH(ibsim_load_ipoib)
