// SPDX-License-Identifier: GPL-2.0
/* Address and route resolution. */
#include <rdma/rdma_cm_ib.h>

#include "kapi.h"

#define PORT 7471

static void check_address(union kt_addr dst)
{
	struct kt_id *k = kt_create(IB_QPT_RC);
	struct rdma_addr *addr = &k->id->route.addr;

	ASSERT_EQ(rdma_resolve_addr(k->id, NULL, &dst.sa, KT_DEADLINE_MS), 0);
	kt_wait(k, ADDR_RESOLVED, 0);
	EXPECT(k->id->device && k->id->port_num && addr->dev_addr.sgid_attr);
	EXPECT(kt_same_host(&addr->src_addr, &dst) && kt_port(&addr->src_addr));
	EXPECT(kt_same_host(&addr->dst_addr, &dst));
	EXPECT_EQ(kt_port(&addr->dst_addr), PORT);
	EXPECT_EQ(kt_resolve(k, dst), -EINVAL);
	EXPECT_EQ(kt_bind(k, dst), -EINVAL);
	kt_quiet(k);
}

static void ipv4(void)
{
	check_address(kt_at(&kt_env.server, PORT));
}

static void ipv6(void)
{
	check_address(kt_at(kt_need(&kt_env.server6), PORT));
}

static void source_of_family_zero_is_a_wildcard(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);
	union kt_addr none = {};

	ASSERT_EQ(rdma_resolve_addr(k->id, &none.sa, &kt_env.server.sa, KT_DEADLINE_MS), 0);
	kt_wait(k, ADDR_RESOLVED, 0);
	EXPECT(kt_same_host(kt_src(k), &kt_env.server));
}

static void bound_id_ignores_the_source(void)
{
	struct kt_id *k = kt_bound(IB_QPT_RC, kt_at(&kt_env.server, PORT));
	union kt_addr other = kt_parse("203.0.113.9", 1);

	ASSERT_EQ(rdma_resolve_addr(k->id, &other.sa, &kt_env.server.sa, KT_DEADLINE_MS), 0);
	kt_wait(k, ADDR_RESOLVED, 0);
	EXPECT(kt_same_host(kt_src(k), &kt_env.server));
	EXPECT_EQ(kt_port(kt_src(k)), PORT);
}

static void refused_at_once(void)
{
	union kt_addr other = kt_parse("203.0.113.9", PORT), v6 = kt_parse("2001:db8:f::9", PORT);
	struct kt_id *k = kt_create(IB_QPT_RC);

	EXPECT_EQ(rdma_resolve_addr(k->id, &other.sa, &kt_env.server.sa, 1000), -EADDRNOTAVAIL);
	EXPECT_EQ(rdma_resolve_addr(k->id, NULL, &other.sa, 1000), -ENETUNREACH);
	/* That one got as far as binding. */
	EXPECT_EQ(kt_bind(k, kt_env.server), -EINVAL);
	EXPECT_EQ(rdma_resolve_addr(k->id, NULL, &v6.sa, 1000), -EINVAL);
	kt_quiet(k);
	kt_route(k, kt_env.server);
}

static void no_device(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);
	union kt_addr any = kt_parse("0.0.0.0", 0);

	ASSERT_EQ(rdma_resolve_addr(k->id, NULL, &kt_need(&kt_env.plain)->sa, 1000), 0);
	kt_wait(k, ADDR_ERROR, -ENODEV);
	EXPECT(!k->id->device && kt_same_host(kt_src(k), &any));
}

static void silent_neighbour_then_retry(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);

	ASSERT_EQ(rdma_resolve_addr(k->id, NULL, &kt_need(&kt_env.silent)->sa, 100), 0);
	kt_wait(k, ADDR_ERROR, -ETIMEDOUT);
	EXPECT_EQ(rdma_resolve_route(k->id, 1000), -EINVAL);
	kt_route(k, kt_env.server);
}

static void busy_while_waiting(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);
	ktime_t start;

	ASSERT_EQ(kt_resolve(k, *kt_need(&kt_env.silent)), 0);
	EXPECT_EQ(kt_resolve(k, kt_env.server), -EINVAL);
	EXPECT_EQ(rdma_resolve_route(k->id, 1000), -EINVAL);
	EXPECT_EQ(rdma_listen(k->id, 0), -EINVAL);

	/* Destroy cancels the wait instead of sitting it out. */
	start = ktime_get();
	kt_destroy(k);
	EXPECT(ktime_ms_delta(ktime_get(), start) < KT_DEADLINE_MS / 2);
	kt_quiet(k);
}

static void route(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);

	ASSERT_EQ(kt_resolve(k, kt_env.server), 0);
	kt_wait(k, ADDR_RESOLVED, 0);
	EXPECT_EQ(rdma_resolve_route(k->id, 0), -EINVAL);
	ASSERT_EQ(rdma_resolve_route(k->id, KT_DEADLINE_MS), 0);
	kt_wait(k, ROUTE_RESOLVED, 0);
	EXPECT_EQ(!!k->id->route.path_rec, kt_on(KT_IB_CM));
	EXPECT_EQ(k->id->route.num_pri_alt_paths, kt_on(KT_IB_CM));
	EXPECT_EQ(rdma_resolve_route(k->id, KT_DEADLINE_MS), -EINVAL);
	kt_quiet(k);
}

static void gids(void)
{
	struct kt_id *k = kt_routed(IB_QPT_RC, kt_env.server);
	struct rdma_route *r = &k->id->route;
	union ib_gid sgid, dgid;

	rdma_read_gids(k->id, &sgid, NULL);
	rdma_read_gids(k->id, NULL, &dgid);
	if (kt_on(KT_IW)) {
		EXPECT(!memcmp(&sgid, r->addr.dev_addr.src_dev_addr, ETH_ALEN));
		EXPECT(!memcmp(&dgid, r->addr.dev_addr.dst_dev_addr, ETH_ALEN));
		return;
	}
	EXPECT(!memcmp(&sgid, &r->addr.dev_addr.sgid_attr->gid, sizeof(sgid)));
	EXPECT(!memcmp(&sgid, &r->path_rec->sgid, sizeof(sgid)));
	EXPECT(!memcmp(&dgid, &r->path_rec->dgid, sizeof(dgid)));
}

static void roce_path(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);
	struct sa_path_rec *path;

	rdma_set_service_type(k->id, 0x68);
	EXPECT_EQ(rdma_set_ack_timeout(k->id, 14), 0);
	kt_route(k, kt_at(kt_need(&kt_env.mute), PORT));
	path = k->id->route.path_rec;

	EXPECT_EQ(path->rec_type, SA_PATH_REC_TYPE_ROCE_V2);
	EXPECT(!memcmp(&path->dgid.raw[12], &kt_env.mute.in.sin_addr, sizeof(struct in_addr)));
	EXPECT(ether_addr_equal(path->roce.dmac, k->id->route.addr.dev_addr.dst_dev_addr));
	EXPECT(is_valid_ether_addr(path->roce.dmac) && path->roce.route_resolved);
	EXPECT_EQ(path->traffic_class, 0x68);
	EXPECT_EQ(path->packet_life_time, 13);
	EXPECT_EQ(be16_to_cpu(path->pkey), 0xffff);
	EXPECT_EQ(path->hop_limit, 64);
	EXPECT_EQ(path->reversible, 1);
	EXPECT_EQ(path->mtu, IB_MTU_1024);
	EXPECT_EQ(path->mtu_selector, IB_SA_EQ);
	EXPECT_EQ(be32_to_cpu(path->flow_label), (kt_port(kt_src(k)) * 31 + PORT) & 0xfffff);
}

static void path_from_the_client(void)
{
	struct sa_path_rec path;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	path = *c.active->id->route.path_rec;
	EXPECT_EQ(rdma_set_ib_path(c.active->id, &path), -EINVAL);

	c.active = kt_create(IB_QPT_RC);
	EXPECT_EQ(rdma_set_ib_path(c.active->id, &path), -EINVAL);
	ASSERT_EQ(kt_resolve(c.active, kt_addr_of(c.listener)), 0);
	kt_wait(c.active, ADDR_RESOLVED, 0);
	ASSERT_EQ(rdma_set_ib_path(c.active->id, &path), 0);
	EXPECT(c.active->id->route.path_rec != &path);
	EXPECT_EQ(c.active->id->route.num_pri_alt_paths, 1);
	kt_quiet(c.active);
	kt_request(&c);
	kt_answer(&c);
}

static const struct kt_case cases[] = {
	KT_CASE(ipv4, KT_ALL),
	KT_CASE(ipv6, KT_ALL),
	KT_CASE(source_of_family_zero_is_a_wildcard, KT_ALL),
	KT_CASE(bound_id_ignores_the_source, KT_ALL),
	KT_CASE(refused_at_once, KT_ALL),
	KT_CASE(no_device, KT_ALL),
	KT_CASE(silent_neighbour_then_retry, KT_ALL),
	KT_CASE(busy_while_waiting, KT_ALL),
	KT_CASE(route, KT_ALL),
	KT_CASE(gids, KT_ALL),
	KT_CASE(roce_path, KT_ROCE),
	KT_CASE(path_from_the_client, KT_IB_CM),
	{}
};

KT_SUITE(resolve, cases);
