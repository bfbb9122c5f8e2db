// SPDX-License-Identifier: GPL-2.0
/*
 * Connecting by GID, with no IPoIB and no IP address.
 *
 *   ibsim0/1 -+- ibsim1/1
 *   ibsim0/2 -+- ibsim1/2
 */
// lab: short
#include "fabric.h"

#define PORT 7000

static int connect_with(struct conn *conn, union addr dst, const void *data, __u8 len)
{
	conn->client = ucma_new(RDMA_PS_TCP);
	return resolve_route(conn->client, gid_addr(NEAR_GID, 0), dst) ?:
	       ucma_connect(conn->client, ucma_param(fake_qpn(), data, len));
}

TEST(no_ipoib_is_loaded)
{
	EXPECT_NE(0, access("/sys/module/ib_ipoib", F_OK));
}

TEST(bind_picks_the_port_of_the_gid)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP), alias = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, ucma_bind(id, gid_addr(IBSIM_GID(1, 2), 0)));
	EXPECT_EQ(IBSIM_LID(1, 2), lid_of(id));
	EXPECT_EQ(0xffff, pkey_of(id));
	EXPECT_NE(0, addr_port(ucma_src(id)));
	EXPECT_EQ(RDMA_PS_TCP, be64toh(ucma_src(id).ib.sib_sid) >> 16);
	EXPECT_EQ(~0ULL, ucma_src(id).ib.sib_sid_mask);

	ASSERT_EQ(0, ucma_bind(alias, gid_addr("fe80::200:0:1:102", 0)));
	EXPECT_EQ(IBSIM_LID(0, 2), lid_of(alias));
}

TEST(bind_errors)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP), other = ucma_new(RDMA_PS_TCP);

	EXPECT_EQ(-ENODEV, ucma_bind(id, gid_addr(ABSENT_GID, PORT)));
	EXPECT_EQ(-EPROTONOSUPPORT, ucma_bind(id, addr_ib("::", RDMA_PS_UDP, PORT)));
	ASSERT_EQ(0, ucma_bind(id, gid_addr(NEAR_GID, PORT)));
	EXPECT_EQ(-EADDRINUSE, ucma_bind(other, gid_addr(NEAR_GID, PORT)));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(other, gid_addr("::", PORT)));
	EXPECT_EQ(0, ucma_bind(other, gid_addr(FAR_GID, PORT)));
}

TEST(connect_and_disconnect)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};

	ASSERT_EQ(0, listen_on(listener, gid_addr(IBSIM_GID(1, 2), PORT), 1));
	ASSERT_EQ(0, conn_open(&conn, listener, gid_addr(NEAR_GID, 0),
			       gid_addr(IBSIM_GID(1, 2), PORT)));
	EXPECT_EQ(IBSIM_LID(1, 2), lid_of(conn.server));
	EXPECT_STREQ(IBSIM_GID(1, 2), addr_host(ucma_src(conn.server)));
	EXPECT_STREQ(NEAR_GID, addr_host(ucma_dst(conn.server)));
	EXPECT_EQ(PORT, addr_port(ucma_src(conn.server)));
	EXPECT_EQ(IBSIM_LID(0, 1), be16toh(path_of(conn.server).dlid));
	EXPECT_EQ(IBSIM_LID(1, 2), qp_attr_of(conn.client, IBV_QPS_RTR).ah_attr.dlid);
	EXPECT_EQ(IBV_MTU_2048, qp_attr_of(conn.client, IBV_QPS_RTR).path_mtu);

	ASSERT_EQ(0, ucma_disconnect(conn.client));
	ASSERT_EQ(0, expect_event(conn.server.fd, EV_DISCONNECTED, NULL));
	ASSERT_EQ(0, ucma_disconnect(conn.server));
	EXPECT_EQ(0, expect_event(conn.client.fd, EV_DISCONNECTED, NULL));
	EXPECT_EQ(0, expect_event(conn.client.fd, EV_TIMEWAIT_EXIT, NULL));
}

TEST(wildcard_listener_serves_every_port)
{
	static const struct {
		const char *gid;
		int lid;
	} ports[] = {
		{ IBSIM_GID(0, 1), IBSIM_LID(0, 1) }, { IBSIM_GID(0, 2), IBSIM_LID(0, 2) },
		{ IBSIM_GID(1, 1), IBSIM_LID(1, 1) }, { IBSIM_GID(1, 2), IBSIM_LID(1, 2) },
		{ "fe80::200:0:2:101", IBSIM_LID(1, 1) }, {}
	};
	struct cm_id listener = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, listen_on(listener, gid_addr("::", PORT), 1));
	for (int i = 0; ports[i].gid; i++) {
		struct conn conn = {};

		ASSERT_EQ(0, conn_open(&conn, listener, gid_addr(NEAR_GID, 0),
				       gid_addr(ports[i].gid, PORT)));
		EXPECT_EQ(ports[i].lid, lid_of(conn.server));
		EXPECT_STREQ(ports[i].gid, addr_host(ucma_src(conn.server)));
		conn_close(&conn);
	}
}

TEST(refusals)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn closed = {}, other_device = {}, other_port = {};
	union addr src = gid_addr(NEAR_GID, 0);

	ASSERT_EQ(0, listen_on(listener, gid_addr(FAR_GID, PORT), 1));
	EXPECT_EQ(REJ_INVALID_SERVICE_ID,
		  conn_open(&closed, listener, src, gid_addr(FAR_GID, PORT + 1)));
	EXPECT_EQ(REJ_INVALID_SERVICE_ID,
		  conn_open(&other_device, listener, src, gid_addr(IBSIM_GID(0, 2), PORT)));
	EXPECT_EQ(REJ_CONSUMER,
		  conn_open(&other_port, listener, src, gid_addr(IBSIM_GID(1, 2), PORT)));
}

TEST(ip_listener_refuses_a_request_without_header)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};

	ASSERT_EQ(0, listen_on(listener, addr_ip("0.0.0.0", PORT), 1));
	EXPECT_EQ(REJ_CONSUMER,
		  conn_open(&conn, listener, gid_addr(NEAR_GID, 0), gid_addr(FAR_GID, PORT)));
}

static int source_lid(const char *dst_gid)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	int lid = resolve_addr(id, NO_ADDR, gid_addr(dst_gid, PORT)) ?: lid_of(id);

	close(id.fd);
	return lid;
}

TEST(source_is_chosen_by_gid_or_prefix)
{
	EXPECT_EQ(IBSIM_LID(0, 1), source_lid(NEAR_GID));
	EXPECT_EQ(IBSIM_LID(0, 1), source_lid(ABSENT_GID));
	/* The first port of the subnet wins, even over the one that has the GID. */
	EXPECT_EQ(IBSIM_LID(0, 1), source_lid(IBSIM_GID(1, 2)));
	EXPECT_EQ(-ENODEV, source_lid("fec0::1"));
}

TEST(named_port_is_the_source)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	int ret = set_device(id, "ibsim0", 2);

	ASSERT_EQ(DIFFERS("RDMA_OPTION_EXT exists", 0, -ENOSYS), ret);
	if (ret)
		return;
	EXPECT_EQ(-ENODEV, ucma_bind(id, gid_addr(NEAR_GID, 0)));
	ASSERT_EQ(0, resolve_addr(id, NO_ADDR, gid_addr(FAR_GID, PORT)));
	EXPECT_EQ(IBSIM_LID(0, 2), lid_of(id));
}

TEST(source_skips_a_port_that_is_down)
{
	ibsim_set_port(0, 1, false);
	/* ib_core's cache learns of the change a moment later. */
	EXPECT_TRUE(WAIT_FOR(source_lid(ABSENT_GID) == IBSIM_LID(0, 2)));
	ibsim_set_port(0, 1, true);
}

TEST(loopback)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};

	ASSERT_EQ(0, listen_on(listener, gid_addr("::", PORT), 1));
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, gid_addr("::1", PORT)));
	EXPECT_EQ(IBSIM_LID(0, 1), lid_of(conn.client));
	EXPECT_EQ(IBSIM_LID(0, 1), lid_of(conn.server));
	EXPECT_EQ(IBSIM_LID(0, 1), be16toh(path_of(conn.client).dlid));
}

TEST(pkey_reaches_the_server_and_the_qp)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};

	ASSERT_EQ(0, listen_on(listener, gid_addr("::", PORT), 1));
	ASSERT_EQ(0, conn_open(&conn, listener, with_pkey(gid_addr(NEAR_GID, 0), 0x8002),
			       with_pkey(gid_addr(FAR_GID, PORT), 0x8002)));
	EXPECT_EQ(0x8002, be16toh(path_of(conn.client).pkey));
	EXPECT_EQ(0x8002, pkey_of(conn.server));
	EXPECT_EQ(0x8002, be16toh(ucma_src(conn.server).ib.sib_pkey));
	EXPECT_EQ(2, qp_attr_of(conn.client, IBV_QPS_INIT).pkey_index);
	EXPECT_EQ(2, qp_attr_of(conn.server, IBV_QPS_INIT).pkey_index);
}

TEST(pkey_picks_the_source_port)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP), none = ucma_new(RDMA_PS_TCP);
	union addr dst = gid_addr(IBSIM_GID(1, 2), PORT);

	ASSERT_EQ(0, resolve_route(id, NO_ADDR, with_pkey(dst, 0x8004)));
	EXPECT_EQ(2, query_addr(id, RDMA_USER_CM_QUERY_ADDR).port_num);
	EXPECT_EQ(0x8004, pkey_of(id));
	EXPECT_EQ(4, qp_attr_of(id, IBV_QPS_INIT).pkey_index);
	EXPECT_EQ(-ENODEV, resolve_addr(none, NO_ADDR, with_pkey(dst, 0x8005)));
}

TEST(no_path_outside_a_shared_partition)
{
	struct cm_id limited = ucma_new(RDMA_PS_TCP), outside = ucma_new(RDMA_PS_TCP);
	union addr dst = gid_addr(FAR_GID, PORT);

	EXPECT_EQ(-EINVAL, resolve_route(limited, with_pkey(gid_addr(NEAR_GID, 0), 0x0003), dst));
	EXPECT_EQ(-EINVAL,
		  resolve_route(outside, with_pkey(gid_addr(IBSIM_GID(0, 2), 0), 0x8004), dst));
}

TEST(private_data_loses_its_first_byte)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};
	__u8 data[92];

	fill_pattern(data, sizeof(data), 0);
	data[0] = 0xff;
	ASSERT_EQ(0, listen_on(listener, gid_addr(FAR_GID, PORT), 1));
	ASSERT_EQ(0, connect_with(&conn, gid_addr(FAR_GID, PORT), data, sizeof(data)));
	ASSERT_EQ(0, conn_take(&conn, listener));
	EXPECT_EQ(sizeof(data), conn.request.param.conn.private_data_len);
	data[0] = 0;
	EXPECT_EQ(0, memcmp(data, conn.request.param.conn.private_data, sizeof(data)));
}

/* librdmacm puts an IP header in front of the data even where there is no IP. */
TEST(request_with_an_ip_header_needs_no_netdev)
{
	const __u8 header[36] = { [1] = 6 << 4 };
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};

	ASSERT_EQ(0, listen_on(listener, gid_addr(FAR_GID, PORT), 1));
	ASSERT_EQ(0, connect_with(&conn, gid_addr(FAR_GID, PORT), header, sizeof(header)));
	EXPECT_EQ(DIFFERS("connecting by GID needs no IPoIB", 0, REJ_CONSUMER),
		  conn_take(&conn, listener));
}

TEST(private_data_limits)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};
	__u8 data[255];

	fill_pattern(data, sizeof(data), 0);
	ASSERT_EQ(0, listen_on(listener, gid_addr(FAR_GID, PORT), 1));
	EXPECT_EQ(-EINVAL, connect_with(&conn, gid_addr(FAR_GID, PORT), data, 93));
	EXPECT_EQ(-EINVAL, ucma_connect(conn.client, ucma_param(fake_qpn(), data, 255)));
	ASSERT_EQ(0, ucma_connect(conn.client, ucma_param(fake_qpn(), NULL, 0)));
	ASSERT_EQ(0, conn_take(&conn, listener));
	EXPECT_EQ(92, conn.request.param.conn.private_data_len);
	ASSERT_EQ(0, ucma_accept(conn.server, ucma_param(fake_qpn(), data, 196)));
	ASSERT_EQ(0, conn_finish(&conn));
	EXPECT_EQ(196, conn.reply.param.conn.private_data_len);
	EXPECT_EQ(0, memcmp(data, conn.reply.param.conn.private_data, 196));
}

TEST(reject_carries_data)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};
	__u8 data[149];

	fill_pattern(data, sizeof(data), 0);
	ASSERT_EQ(0, listen_on(listener, gid_addr(FAR_GID, PORT), 1));
	ASSERT_EQ(0, connect_with(&conn, gid_addr(FAR_GID, PORT), NULL, 0));
	ASSERT_EQ(0, conn_take(&conn, listener));
	EXPECT_EQ(-EINVAL, ucma_reject(conn.server, 0, data, 149));
	ASSERT_EQ(0, ucma_reject(conn.server, 0, data, 148));
	ASSERT_EQ(REJ_CONSUMER, expect_event(conn.client.fd, EV_REJECTED, &conn.reply));
	EXPECT_EQ(148, conn.reply.param.conn.private_data_len);
	EXPECT_EQ(0, memcmp(data, conn.reply.param.conn.private_data, 148));
}

TEST(ib_port_space_with_uc)
{
	struct cm_id listener;
	struct conn uc = {}, rc = { .client = ucma_new(RDMA_PS_IB) };
	union addr src = addr_ib(NEAR_GID, RDMA_PS_IB, 0), dst = addr_ib(FAR_GID, RDMA_PS_IB, PORT);

	ASSERT_EQ(0, ucma_create(ucma_open(), TEST_UID, RDMA_PS_IB, IBV_QPT_UC, &listener));
	ASSERT_EQ(0, ucma_create(ucma_open(), TEST_UID, RDMA_PS_IB, IBV_QPT_UC, &uc.client));
	ASSERT_EQ(0, listen_on(listener, dst, 1));
	EXPECT_EQ(REJ_CONSUMER, conn_open(&rc, listener, src, dst));
	ASSERT_EQ(0, conn_open(&uc, listener, src, dst));
	EXPECT_EQ(IBV_QP_STATE | IBV_QP_SQ_PSN, qp_attr_of(uc.server, IBV_QPS_RTS).qp_attr_mask);
}

TEST(removal_and_return_of_a_device)
{
	struct cm_id wildcard = ucma_new(RDMA_PS_TCP), bound = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};

	ASSERT_EQ(0, listen_on(wildcard, gid_addr("::", PORT), 1));
	ASSERT_EQ(0, listen_on(bound, gid_addr(FAR_GID, PORT + 1), 1));
	ibsim_set("ibsim1/present", 0);
	ibsim_set("ibsim1/present", 1);
	EXPECT_EQ(0, expect_event(bound.fd, EV_DEVICE_REMOVAL, NULL));
	EXPECT_FALSE(ucma_pending(wildcard.fd, 0));
	EXPECT_EQ(0, conn_open(&conn, wildcard, gid_addr(NEAR_GID, 0), gid_addr(FAR_GID, PORT)));
}

TEST_MAIN_WITH(ibsim_load)
