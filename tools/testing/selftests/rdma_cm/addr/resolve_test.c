// SPDX-License-Identifier: GPL-2.0
/*
 * Address and route resolution, and what the queries say about their results.
 *
 *   rxe0, siw0 and a plain netdev on dummies
 *   rxe1 - veth 10.4.0.1 ---- 10.4.0.2      siw1 - veth 10.5.0.1 ---- 10.5.0.2
 *
 * lab: short sample
 */
#include "../lib/transports.h"

static const int families[] = { AF_INET, AF_INET6 };

TEST_F(each, neighbour)
{
	int index = topo_rdma_index(variant->wired_device);

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		union addr dst = addr_net(families[i], variant->wired_net, 2, 7000);
		union addr src = addr_net(families[i], variant->wired_net, 1, 0);
		struct rdma_ucm_event_resp event, wanted = { .uid = TEST_UID };
		struct cm_id id = ucma_new(RDMA_PS_TCP);

		wanted.id = id.handle;
		/* Stock can miss an answer that comes at once, until the timeout. */
		ASSERT_EQ(0, ucma_resolve_addr(id, NO_ADDR, dst, DEADLINE_MS / 6));
		ASSERT_EQ(EV_ADDR_RESOLVED, ucma_next(id.fd, &event));
		EXPECT_EQ(0, memcmp(&event, &wanted, sizeof(event)));
		EXPECT_EQ(index, ucma_device_index(id));
		EXPECT_STREQ(addr_host(src), addr_host(ucma_src(id)));
		EXPECT_NE(0, addr_port(ucma_src(id)));
		EXPECT_STREQ(addr_host(dst), addr_host(ucma_dst(id)));
		EXPECT_EQ(7000, addr_port(ucma_dst(id)));

		EXPECT_EQ(-EINVAL, ucma_resolve_route(id, 0));
		ASSERT_EQ(0, ucma_resolve_route(id, 1));
		ASSERT_EQ(EV_ROUTE_RESOLVED, ucma_next(id.fd, &event));
		wanted.event = EV_ROUTE_RESOLVED;
		EXPECT_EQ(0, memcmp(&event, &wanted, sizeof(event)));
	}
}

TEST_F(each, source_is_used_only_when_idle)
{
	struct cm_id idle = ucma_new(RDMA_PS_TCP), bound = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, resolve_addr(idle, addr_ip(variant->ip4, 7001), self->dst));
	EXPECT_EQ(7001, addr_port(ucma_src(idle)));
	ASSERT_EQ(0, ucma_bind(bound, addr_ip("0.0.0.0", 7002)));
	ASSERT_EQ(0, resolve_addr(bound, addr_ip(PLAIN_IP4, 7003), self->dst));
	EXPECT_EQ(7002, addr_port(ucma_src(bound)));
	EXPECT_STREQ(variant->ip4, addr_host(ucma_src(bound)));
}

TEST_F(each, refused_at_once)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP), v6 = ucma_new(RDMA_PS_TCP);

	EXPECT_EQ(-EADDRNOTAVAIL, ucma_resolve_addr(id, addr_ip("10.9.0.1", 0), self->dst, 2000));
	EXPECT_EQ(-ENODEV, resolve_addr(ucma_new(RDMA_PS_TCP), addr_ip(PLAIN_IP4, 0), self->dst));
	EXPECT_EQ(-ENETUNREACH, ucma_resolve_addr(id, NO_ADDR, addr_ip("10.9.0.1", 1), 2000));
	EXPECT_EQ(-ENETUNREACH, ucma_resolve_addr(v6, NO_ADDR, addr_ip("fd00:9::1", 1), 2000));
	EXPECT_FALSE(ucma_pending(id.fd, QUIET_MS));

	/* The implicit bind stays, and with it the family. */
	EXPECT_EQ(-EINVAL, ucma_bind(id, addr_ip(variant->ip4, 0)));
	EXPECT_EQ(-EINVAL, ucma_resolve_addr(id, NO_ADDR, addr_ip(variant->ip6, 1), 2000));
	EXPECT_EQ(0, conn_open(&(struct conn){ .client = id }, self->listener, NO_ADDR, self->dst));
}

TEST_F(each, silent_neighbour)
{
	union addr nobody = addr_net(AF_INET, variant->wired_net, 99, 1);
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_event_resp event;
	long start = last_tick_ms();

	ASSERT_EQ(0, ucma_resolve_addr(id, NO_ADDR, nobody, 300));
	ASSERT_EQ(EV_ADDR_ERROR, ucma_next(id.fd, &event));
	EXPECT_EQ(-ETIMEDOUT, (int)event.status);
	EXPECT_GE(now_ms() - start, 280);
	EXPECT_STREQ("0.0.0.0", addr_host(ucma_src(id)));
	EXPECT_EQ(-ENODEV, ucma_device_index(id));
	EXPECT_EQ(0, resolve_route(id, NO_ADDR, addr_net(AF_INET, variant->wired_net, 2, 1)));
}

TEST_F(each, destroy_cancels)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, ucma_resolve_addr(id, NO_ADDR, addr_net(AF_INET, variant->wired_net, 98, 1),
				       QUIET_MS));
	EXPECT_EQ(0, ucma_destroy(id));
	EXPECT_FALSE(ucma_pending(id.fd, 2 * QUIET_MS));
}

TEST(netdev_without_rdma)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_event_resp event;

	ASSERT_EQ(0, ucma_resolve_addr(id, NO_ADDR, addr_ip(PLAIN_IP4, 1), 2000));
	ASSERT_EQ(EV_ADDR_ERROR, ucma_next(id.fd, &event));
	EXPECT_EQ(-ENODEV, (int)event.status);
	EXPECT_EQ(DIFFERS("a failed lookup does not tie the id to a netdev", 0, -ENODEV),
		  resolve_route(id, NO_ADDR, addr_ip(RXE_IP4, 1)));
}

TEST_F(each, gateway)
{
	unsigned int net = variant->wired_net;
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_query_route_resp route;

	topo_ip("route add 10.%u.0.0/24 via 10.%u.0.2 hoplimit 9", net + 100, net);
	ASSERT_EQ(0, resolve_route(id, NO_ADDR, addr_net(AF_INET, net + 100, 7, 1)));
	EXPECT_EQ(topo_rdma_index(variant->wired_device), ucma_device_index(id));
	ASSERT_EQ(0, ucma_query_route(id, &route));
	EXPECT_EQ(variant->iwarp ? 0 : 9, route.ib_route[0].hop_limit);
}

TEST_F(scratch, mtu_too_small_for_roce)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	topo_ip("link add small mtu 300 up type dummy\naddress add 10.6.0.1/24 dev small");
	topo_rdma_add("rxe_small", "rxe", "small");
	EXPECT_EQ(0, resolve_addr(id, NO_ADDR, addr_ip("10.6.0.1", 1)));
	EXPECT_EQ(-EINVAL, ucma_resolve_route(id, 2000));
	topo_ip("link set small mtu 400");
	EXPECT_EQ(0, ucma_resolve_route(id, 2000));
	EXPECT_EQ(EV_ROUTE_RESOLVED, ucma_next(id.fd, NULL));
}

TEST(queries_without_a_device)
{
	static const char zeros[512];
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_query_route_resp route;
	struct rdma_ucm_query_addr_resp addr;
	__u64 path = ~0ULL;

	ASSERT_EQ(0, ucma_query_route(id, &route));
	EXPECT_EQ(0, memcmp(&route, zeros, sizeof(route)));
	ASSERT_EQ(0, ucma_query(id, RDMA_USER_CM_QUERY_ADDR, &addr, sizeof(addr)));
	EXPECT_EQ(0, memcmp(&addr, zeros, sizeof(addr)));
	ASSERT_EQ(0, ucma_query(id, RDMA_USER_CM_QUERY_GID, &addr, sizeof(addr)));
	EXPECT_EQ(0, addr.node_guid);
	EXPECT_EQ(AF_IB, addr.src_addr.ss_family);
	ASSERT_EQ(0, ucma_query(id, RDMA_USER_CM_QUERY_PATH, &path, sizeof(path)));
	EXPECT_EQ(0, path);
	EXPECT_EQ(-ENOSPC, ucma_query(id, RDMA_USER_CM_QUERY_PATH, &path, sizeof(path) - 1));
	EXPECT_EQ(-ENOSYS, ucma_query(id, 99, &addr, sizeof(addr)));
}

TEST_F(each, query_addr_and_gid)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_query_addr_resp resp;
	union addr src, dst;
	char guid[20];
	__u64 host;

	ASSERT_EQ(0, resolve_route(id, NO_ADDR, addr_net(AF_INET, variant->wired_net, 2, 7000)));
	ASSERT_EQ(0, ucma_query(id, RDMA_USER_CM_QUERY_ADDR, &resp, sizeof(resp)));
	host = be64toh(resp.node_guid);
	snprintf(guid, sizeof(guid), "%04x:%04x:%04x:%04x", (__u16)(host >> 48),
		 (__u16)(host >> 32), (__u16)(host >> 16), (__u16)host);
	EXPECT_STREQ(file_read("/sys/class/infiniband/%s/node_guid", variant->wired_device), guid);
	EXPECT_EQ(1, resp.port_num);
	EXPECT_EQ(0, resp.pkey);
	EXPECT_EQ(sizeof(src.in), resp.src_size);
	EXPECT_EQ(sizeof(dst.in), resp.dst_size);

	ASSERT_EQ(0, ucma_query(id, RDMA_USER_CM_QUERY_GID, &resp, sizeof(resp)));
	memcpy(&src, &resp.src_addr, sizeof(src));
	memcpy(&dst, &resp.dst_addr, sizeof(dst));
	EXPECT_EQ(sizeof(src.ib), resp.src_size);
	EXPECT_EQ(sizeof(dst.ib), resp.dst_size);
	EXPECT_EQ(AF_IB, src.sa.sa_family);
	EXPECT_EQ(RDMA_PS_TCP << 16 | addr_port(ucma_src(id)), be64toh(src.ib.sib_sid));
	EXPECT_EQ(RDMA_PS_TCP << 16 | 7000, be64toh(dst.ib.sib_sid));
	if (!variant->iwarp) {
		EXPECT_STREQ("::ffff:10.4.0.1", addr_host(src));
		EXPECT_STREQ("::ffff:10.4.0.2", addr_host(dst));
	}
}

TEST_F(each, query_route)
{
	union addr dst = addr_net(AF_INET6, variant->wired_net, 2, 7000), src;
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_query_route_resp resp;
	struct ib_user_path_rec *path = resp.ib_route;

	ASSERT_EQ(0, resolve_addr(id, NO_ADDR, dst));
	src = ucma_src(id);
	ASSERT_EQ(0, ucma_query_route(id, &resp));
	EXPECT_EQ(0, resp.num_paths);
	EXPECT_EQ(1, resp.port_num);
	EXPECT_EQ(topo_rdma_index(variant->wired_device), resp.ibdev_index);
	EXPECT_EQ(0, memcmp(&resp.src_addr, &src, sizeof(src.in6)));
	EXPECT_EQ(0, memcmp(&resp.dst_addr, &dst, sizeof(dst.in6)));
	EXPECT_EQ(variant->iwarp ? 0 : 0xffff, path->pkey);

	ASSERT_EQ(0, ucma_resolve_route(id, 2000));
	ASSERT_EQ(EV_ROUTE_RESOLVED, ucma_next(id.fd, NULL));
	ASSERT_EQ(0, ucma_query_route(id, &resp));
	EXPECT_EQ(!variant->iwarp, resp.num_paths);
	if (variant->iwarp)
		return;
	EXPECT_EQ(0, memcmp(path->sgid, &src.in6.sin6_addr, 16));
	EXPECT_EQ(0, memcmp(path->dgid, &dst.in6.sin6_addr, 16));
	EXPECT_EQ((addr_port(src) * 31 + 7000) & 0xfffff, ntohl(path->flow_label));
	EXPECT_EQ(IBV_MTU_1024, path->mtu);
	EXPECT_EQ(1, path->reversible);
	EXPECT_EQ(0xffff, path->pkey);
	EXPECT_EQ(64, path->hop_limit);
	EXPECT_EQ(0, path->sl);
	EXPECT_EQ(2, path->mtu_selector);
	EXPECT_EQ(2, path->rate_selector);
	EXPECT_EQ(2, path->packet_life_time_selector);
}

TEST(flow_label_of_the_source)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_query_route_resp resp;
	union addr src = addr_ip(RXE_IP6, 0);

	needs_roce();
	src.in6.sin6_flowinfo = htonl(0x12345);
	ASSERT_EQ(0, resolve_route(id, src, addr_ip(RXE_IP6, 1)));
	ASSERT_EQ(0, ucma_query_route(id, &resp));
	EXPECT_EQ(0x12345, ntohl(resp.ib_route[0].flow_label));
}

/* The path that one id reports can be given to another in place of a lookup. */
TEST(query_and_set_path)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 0), id = ucma_new(RDMA_PS_TCP);
	struct conn conn = { .qp_type = IBV_QPT_RC, .client = ucma_new(RDMA_PS_TCP) };
	struct {
		__u32 num_paths, reserved;
		struct ib_path_rec_data data[2];
	} resp = {};
	const __u32 level = RDMA_OPTION_IB, name = RDMA_OPTION_IB_PATH, size = sizeof(resp.data[0]);

	ASSERT_EQ(0, resolve_route(id, NO_ADDR, ucma_src(listener)));
	ASSERT_EQ(0, ucma_query(id, RDMA_USER_CM_QUERY_PATH, &resp, 8 + size - 1));
	EXPECT_EQ(1, resp.num_paths);
	EXPECT_EQ(0, resp.data[0].flags);
	ASSERT_EQ(0, ucma_query(id, RDMA_USER_CM_QUERY_PATH, &resp, sizeof(resp)));
	ASSERT_EQ(PATH_FLAGS, resp.data[0].flags);
	EXPECT_EQ(-EINVAL, ucma_set_option(id, level, name, resp.data, size));

	resp.data[1] = resp.data[0];
	resp.data[0].flags = IB_PATH_GMP | IB_PATH_PRIMARY;
	id = conn.client;
	EXPECT_EQ(-EINVAL, ucma_set_option(id, level, name, &resp.data[1], size));
	ASSERT_EQ(0, resolve_addr(id, NO_ADDR, ucma_src(listener)));
	EXPECT_EQ(-EINVAL, ucma_set_option(id, level, name, resp.data, 0));
	EXPECT_EQ(-EINVAL, ucma_set_option(id, level, name, resp.data, size));
	EXPECT_EQ(-EINVAL, ucma_set_option(id, level, name, resp.data, 2 * size - 1));
	ASSERT_EQ(0, ucma_set_option(id, level, name, resp.data, 2 * size));
	ASSERT_EQ(EV_ROUTE_RESOLVED, ucma_wait(id.fd, NULL, 0));

	ASSERT_EQ(0, ucma_connect(id, ucma_param(conn_client_qpn(&conn), NULL, 0)));
	ASSERT_EQ(0, conn_take(&conn, listener));
	ASSERT_EQ(0, conn_accept(&conn));
	EXPECT_EQ(0, conn_transfer(&conn));
}

TEST_MAIN_WITH(topo_wired)
