// SPDX-License-Identifier: GPL-2.0
/* rdma_set_persist(). */
#include <rdma/rdma_cm_ext.h>

#include "kapi.h"

static struct kt_id *persistent(enum ib_qp_type type)
{
	struct kt_id *k = kt_create(type);

	ASSERT_EQ(rdma_set_persist(k->id, true), 0);
	return k;
}

static void listen_at(struct kt_id *k, union kt_addr addr)
{
	ASSERT_EQ(kt_bind(k, addr), 0);
	ASSERT_EQ(rdma_listen(k->id, 0), 0);
	EXPECT(!k->id->device);
}

static void expect_served(struct kt_id *listener)
{
	struct kt_conn c = { listener };

	c.active = kt_routed(IB_QPT_RC, *(union kt_addr *)kt_src(listener));
	kt_request(&c);
	EXPECT(c.passive->id->device == c.active->id->device);
	kt_answer(&c);
	kt_send(c.active, c.passive);
}

static void only_before_bind(void)
{
	union kt_addr absent = kt_parse("198.51.100.1", 0);
	struct kt_id *k = persistent(IB_QPT_RC);

	EXPECT_EQ(rdma_set_persist(k->id, false), 0);
	EXPECT_EQ(kt_bind(k, absent), -EADDRNOTAVAIL);
	EXPECT_EQ(rdma_set_persist(k->id, true), 0);
	listen_at(k, absent);
	EXPECT_EQ(rdma_set_persist(k->id, false), -EINVAL);
	EXPECT_EQ(rdma_set_persist(kt_bound(IB_QPT_RC, kt_env.server)->id, true), -EINVAL);
}

/* The removal would wait for ever for an id that held the device. */
static void outlives_the_device(void)
{
	struct kt_id *k = persistent(IB_QPT_RC);

	listen_at(k, kt_env.server);
	kt_hook("unplug");
	kt_hook("plug");
	kt_quiet(k);
	expect_served(k);
}

static void restriction_outlives_the_device(void)
{
	struct kt_id *probe = kt_bound(IB_QPT_RC, kt_env.server), *k = persistent(IB_QPT_RC);
	struct kt_id *elsewhere = persistent(IB_QPT_RC);

	ASSERT_EQ(rdma_restrict_device(k->id, probe->id->device, 0), 0);
	ASSERT_EQ(rdma_restrict_device(elsewhere->id, probe->id->device, 0), 0);
	listen_at(k, kt_env.server);
	listen_at(elsewhere, *kt_need(&kt_env.second));
	kt_destroy(probe);
	kt_hook("unplug");
	kt_hook("plug");
	kt_quiet(k);
	kt_expect_no_listener(*(union kt_addr *)kt_src(elsewhere));
	expect_served(k);
}

/* The "second" device sits on a bond. */
static void hears_of_no_failover(void)
{
	struct kt_id *k = persistent(IB_QPT_RC), *plain;

	listen_at(k, *kt_need(&kt_env.second));
	plain = kt_bound(IB_QPT_RC, kt_env.second);
	kt_hook("fail_over");
	kt_wait(plain, ADDR_CHANGE, 0);
	kt_quiet(k);
}

static void client_gets_its_device(void)
{
	struct kt_conn c = { kt_listener(IB_QPT_RC, kt_env.server), persistent(IB_QPT_RC) };

	ASSERT_EQ(kt_bind(c.active, kt_env.server), 0);
	EXPECT(!c.active->id->device);
	kt_route(c.active, kt_addr_of(c.listener));
	kt_request(&c);
	kt_answer(&c);
	kt_send(c.active, c.passive);
}

static void member_gets_its_device(void)
{
	struct kt_id *k = persistent(IB_QPT_UD);

	ASSERT_EQ(kt_bind(k, kt_env.server), 0);
	ASSERT_EQ(rdma_join_multicast(k->id, &kt_need(&kt_env.group)->sa, BIT(FULLMEMBER_JOIN),
				      NULL), 0);
	kt_wait(k, MULTICAST_JOIN, 0);
	EXPECT(k->id->device);
}

static const struct kt_case cases[] = {
	KT_CASE(only_before_bind, KT_ALL),
	KT_CASE(outlives_the_device, KT_ALL),
	KT_CASE(restriction_outlives_the_device, KT_ALL),
	KT_CASE(hears_of_no_failover, KT_ROCE | KT_IW),
	KT_CASE(client_gets_its_device, KT_ALL),
	KT_CASE(member_gets_its_device, KT_IB_CM),
	{}
};

KT_SUITE(persist, cases);
