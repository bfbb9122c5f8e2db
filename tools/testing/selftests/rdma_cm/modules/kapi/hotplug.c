// SPDX-License-Identifier: GPL-2.0
/*
 * The device goes away, comes back, or fails over. The script's "plug" hook
 * runs after each case as well, so a case may leave the device out.
 */
#include "kapi.h"

#define MAX_IDS 12

struct crowd {
	struct kt_id *ids[MAX_IDS];
	int count;
};

static struct kt_id *add(struct crowd *crowd, struct kt_id *k)
{
	crowd->ids[crowd->count++] = k;
	return k;
}

static void add_conn(struct crowd *crowd, struct kt_conn *c)
{
	add(crowd, c->listener);
	add(crowd, c->active);
	add(crowd, c->passive);
}

/* One id in each state that has a device. */
static void gather(struct crowd *crowd)
{
	struct kt_conn c;
	struct kt_id *k;

	add(crowd, kt_bound(IB_QPT_RC, kt_env.server));
	k = add(crowd, kt_create(IB_QPT_RC));
	ASSERT_EQ(kt_resolve(k, kt_env.server), 0);
	kt_wait(k, ADDR_RESOLVED, 0);
	add(crowd, kt_routed(IB_QPT_RC, kt_env.server));
	if (kt_env.silent.sa.sa_family) {
		k = add(crowd, kt_bound(IB_QPT_RC, kt_env.server));
		ASSERT_EQ(kt_resolve(k, kt_env.silent), 0);
	}
	kt_establish(&c);
	add_conn(crowd, &c);
	if (kt_on(KT_IW))
		return;

	/* On the IW CM an unanswered connect holds up its own destruction. */
	kt_prepare(&c, IB_QPT_RC);
	kt_request(&c);
	add_conn(crowd, &c);
	k = add(crowd, kt_bound(IB_QPT_UD, kt_env.server));
	ASSERT_EQ(rdma_join_multicast(k->id, &kt_need(&kt_env.group)->sa, BIT(FULLMEMBER_JOIN),
				      NULL), 0);
	kt_wait(k, MULTICAST_JOIN, 0);
}

/* An id may first hear that its peer has gone, or its IPoIB netdev. */
static void wait_removal(struct kt_id *k)
{
	u32 early = ON(DISCONNECTED) | ON(REJECTED) | ON(TIMEWAIT_EXIT);
	struct kt_event *e = kt_next(k, KT_DEADLINE_MS);

	if (kt_on(KT_IB))
		early |= ON(ADDR_ERROR) | ON(MULTICAST_ERROR);
	while (e && BIT(e->cm.event) & early)
		e = kt_next(k, KT_DEADLINE_MS);
	ASSERT(e);
	ASSERT_EQ(e->cm.event, EV(DEVICE_REMOVAL));
	EXPECT_EQ(e->cm.status, 0);
}

static void removal_waits_for_every_id(void)
{
	struct kt_id *unbound = kt_bound(IB_QPT_RC, kt_parse("0.0.0.0", 0));
	struct crowd crowd = {};
	int i;

	gather(&crowd);
	kt_hook_start("unplug");
	for (i = 0; i < crowd.count; i++)
		wait_removal(crowd.ids[i]);
	for (i = crowd.count - 1; i > 0; i--) {
		EXPECT(!kt_next(crowd.ids[i], 0));
		kt_destroy(crowd.ids[i]);
	}
	kt_quiet(crowd.ids[0]);
	EXPECT(kt_hook_running());
	EXPECT(rdma_is_port_valid(crowd.ids[0]->id->device, crowd.ids[0]->id->port_num));
	kt_destroy(crowd.ids[0]);
	kt_hook_wait();
	kt_quiet(unbound);
}

static void handlers_give_up_their_ids(void)
{
	struct crowd crowd = {};
	int i;

	gather(&crowd);
	for (i = 0; i < crowd.count; i++)
		crowd.ids[i]->rules.fail_on = ON(DEVICE_REMOVAL);
	kt_hook("unplug");
	for (i = 0; i < crowd.count; i++)
		wait_removal(crowd.ids[i]);
}

static void calls_after_removal(void)
{
	struct kt_id *bound = kt_bound(IB_QPT_RC, kt_env.server);
	struct kt_id *routed = kt_routed(IB_QPT_RC, kt_env.server);
	struct rdma_conn_param param;
	struct kt_conn c;

	kt_establish(&c);
	kt_hook_start("unplug");
	wait_removal(bound);
	wait_removal(routed);
	wait_removal(c.active);
	wait_removal(c.passive);
	EXPECT_EQ(rdma_listen(bound->id, 0), -EINVAL);
	EXPECT_EQ(kt_resolve(bound, kt_env.server), -EINVAL);
	EXPECT_EQ(rdma_connect(routed->id, kt_param(&param, 0)), -EINVAL);
	EXPECT_EQ(kt_bind(kt_create(IB_QPT_RC), kt_env.server), kt_unplugged_errno());
	EXPECT_EQ(rdma_disconnect(c.active->id), 0);
	kt_quiet(c.passive);
	kt_quiet(c.active);
	/* Their QPs must go while other ids still hold the removal up. */
	kt_destroy(c.active);
	kt_destroy(c.passive);
	kt_destroy_all();
	kt_hook_wait();
}

/* The handler waits for another thread that is destroying ids, as isert's does. */
static void removal_handler_may_block(void)
{
	struct kt_id *a = kt_bound(IB_QPT_RC, kt_env.server);
	struct kt_id *b = kt_bound(IB_QPT_RC, kt_env.server);
	unsigned long end = jiffies + msecs_to_jiffies(KT_DEADLINE_MS);

	a->rules.hold_on = ON(DEVICE_REMOVAL);
	b->rules.hold_on = ON(DEVICE_REMOVAL);
	kt_hook_start("unplug");
	while (!kt_next(a, 10)) {
		ASSERT(time_before(jiffies, end));
		swap(a, b);
	}
	kt_release(b);
	kt_destroy(b);
	kt_destroy(kt_listener(IB_QPT_RC, kt_parse("0.0.0.0", 0)));
	kt_release(a);
	kt_destroy(a);
	kt_hook_wait();
}

static void wildcard_listener_follows_the_device(void)
{
	struct kt_conn c = { kt_listener(IB_QPT_RC, kt_parse("0.0.0.0", 0)) };

	kt_hook("unplug");
	kt_hook("plug");
	kt_quiet(c.listener);
	c.active = kt_routed(IB_QPT_RC, kt_addr_of(c.listener));
	kt_request(&c);
	kt_answer(&c);
	kt_send(c.active, c.passive);
}

#ifdef HAVE_RDMA_RESTRICT_NODE_TYPE
static void node_type_limits_a_wildcard_listener(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);

	ASSERT_EQ(rdma_restrict_node_type(k->id, kt_on(KT_IW) ? RDMA_NODE_IB_CA : RDMA_NODE_RNIC),
		  0);
	ASSERT_EQ(rdma_listen(k->id, 0), 0);
	kt_expect_no_listener(kt_addr_of(k));
	kt_hook("unplug");
	kt_hook("plug");
	kt_expect_no_listener(kt_addr_of(k));
}
#endif

static struct kt_id *successor;

/* As isert and svcrdma do. */
static void replace_listener(struct kt_id *k, struct rdma_cm_event *event)
{
	EXPECT_EQ(kt_bind(successor, kt_env.server), 0);
	EXPECT_EQ(rdma_listen(successor->id, 0), 0);
}

/* The "second" device sits on a bond. */
static void bond_failover(void)
{
	struct kt_id *listener = kt_listener(IB_QPT_RC, *kt_need(&kt_env.second));
	struct kt_id *wildcard = kt_listener(IB_QPT_RC, kt_parse("0.0.0.0", 0));
	struct kt_id *elsewhere = kt_bound(IB_QPT_RC, kt_env.server);
	struct kt_id *bound = kt_bound(IB_QPT_RC, kt_env.second);
	union kt_addr addr = kt_parse("0.0.0.0", kt_port(kt_src(listener)));

	successor = kt_create(IB_QPT_RC);
	listener->rules.call = replace_listener;
	listener->rules.fail_on = ON(ADDR_CHANGE);
	kt_hook("fail_over");
	kt_wait(listener, ADDR_CHANGE, 0);
	kt_wait(bound, ADDR_CHANGE, 0);
	kt_wait_port_free(IB_QPT_RC, addr);
	kt_quiet(wildcard);
	kt_quiet(elsewhere);
	EXPECT_EQ(rdma_listen(bound->id, 0), 0);
}

static void new_mac_fails_a_connect(void)
{
	struct kt_id *k = kt_routed(IB_QPT_RC, kt_at(kt_need(&kt_env.mute), 7471));
	struct kt_id *elsewhere = kt_routed(IB_QPT_RC, kt_env.server);

	kt_dial(k);
	kt_hook("move_neighbour");
	kt_wait(k, UNREACHABLE, -ETIMEDOUT);
	kt_quiet(elsewhere);
}

static const struct kt_case cases[] = {
	KT_CASE(bond_failover, KT_ROCE | KT_IW),
	KT_CASE(new_mac_fails_a_connect, KT_ROCE),
	KT_CASE(removal_waits_for_every_id, KT_ALL),
	KT_CASE(handlers_give_up_their_ids, KT_ALL),
	KT_CASE(calls_after_removal, KT_ALL),
	KT_CASE(removal_handler_may_block, KT_ALL),
	KT_CASE(wildcard_listener_follows_the_device, KT_ALL),
#ifdef HAVE_RDMA_RESTRICT_NODE_TYPE
	KT_CASE(node_type_limits_a_wildcard_listener, KT_ALL),
#endif
	{}
};

KT_SUITE(hotplug, cases);
