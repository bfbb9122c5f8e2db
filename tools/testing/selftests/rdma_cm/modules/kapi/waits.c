// SPDX-License-Identifier: GPL-2.0
/* The calls of <rdma/rdma_cm_ext.h> that bound a wait. */
#include <rdma/rdma_cm_ext.h>

#include "kapi.h"

#define WAIT_MS 300

static void limits(void)
{
	struct rdma_cm_id *id = kt_create(IB_QPT_RC)->id;

	EXPECT_EQ(rdma_set_connect_timeout(id, RDMA_EXT_WAIT_MAX_MS), 0);
	EXPECT_EQ(rdma_set_connect_timeout(id, RDMA_EXT_WAIT_MAX_MS + 1), -EINVAL);
	EXPECT_EQ(rdma_set_connect_timeout(id, 0), 0);
	EXPECT_EQ(rdma_set_keepalive(id, RDMA_EXT_KEEPALIVE_MIN_MS), 0);
	EXPECT_EQ(rdma_set_keepalive(id, RDMA_EXT_KEEPALIVE_MIN_MS - 1), -EINVAL);
	EXPECT_EQ(rdma_set_keepalive(id, RDMA_EXT_WAIT_MAX_MS + 1), -EINVAL);
	EXPECT_EQ(rdma_set_keepalive(id, 0), 0);
}

static void check_times_out(struct kt_id *k)
{
	ktime_t start = ktime_get();

	ASSERT_EQ(rdma_set_connect_timeout(k->id, WAIT_MS), 0);
	kt_dial(k);
	kt_wait(k, UNREACHABLE, -ETIMEDOUT);
	EXPECT(ktime_ms_delta(ktime_get(), start) >= WAIT_MS - 1);
}

static void connect_to_nobody(void)
{
	union kt_addr mute = kt_at(kt_need(&kt_env.mute), 7471);

	check_times_out(kt_routed(IB_QPT_RC, mute));
	check_times_out(kt_routed(IB_QPT_UD, mute));
}

static void late_answer_raises_no_second_event(void)
{
	struct rdma_conn_param param;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	check_times_out(c.active);
	c.passive = kt_wait(c.listener, CONNECT_REQUEST, 0)->child;
	/* ib_cm sets up no QP for a request that its sender has withdrawn. */
	if (kt_on(KT_IW))
		ASSERT_EQ(kt_create_qp(c.passive), 0);
	kt_param(&param, 0)->qp_num = 0x4370;
	kt_accept(c.passive, &param);
	EXPECT(!kt_next(c.active, WAIT_MS));
}

static void handler_gives_up_on_the_timeout(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	c.active->rules.fail_on = ON(UNREACHABLE);
	check_times_out(c.active);
	c.passive = kt_wait(c.listener, CONNECT_REQUEST, 0)->child;
	kt_destroy(c.passive);
	kt_quiet(c.active);
}

static void destroy_cancels_the_timeout(void)
{
	struct kt_id *k = kt_routed(IB_QPT_RC, kt_at(kt_need(&kt_env.mute), 7471));

	ASSERT_EQ(rdma_set_connect_timeout(k->id, WAIT_MS), 0);
	kt_dial(k);
	kt_destroy(k);
	kt_next(k, 0);
	EXPECT(!kt_next(k, 2 * WAIT_MS));
}

/* The active side never answers the DREQ; the child has its listener's bound. */
static void unanswered_disconnect(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	ASSERT_EQ(rdma_set_connect_timeout(c.listener->id, 10 * WAIT_MS), 0);
	kt_request(&c);
	kt_answer(&c);
	ASSERT_EQ(rdma_disconnect(c.passive->id), 0);
	kt_wait(c.active, DISCONNECTED, 0);
	kt_wait(c.passive, DISCONNECTED, -ETIMEDOUT);
	ASSERT_EQ(rdma_disconnect(c.active->id), 0);
	kt_quiet(c.passive);
}

static void idle_connection_survives_both_timers(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	ASSERT_EQ(rdma_set_connect_timeout(c.active->id, 10 * WAIT_MS), 0);
	ASSERT_EQ(rdma_set_keepalive(c.active->id, 10 * WAIT_MS), 0);
	ASSERT_EQ(rdma_set_keepalive(c.listener->id, 10 * WAIT_MS), 0);
	kt_request(&c);
	kt_answer(&c);
	EXPECT(!kt_next(c.active, 15 * WAIT_MS));
	EXPECT(!kt_next(c.passive, 0));
	kt_send(c.active, c.passive);
}

static void keepalive_reports_a_dead_link(void)
{
	struct kt_event *e;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	ASSERT_EQ(rdma_set_keepalive(c.active->id, 5 * WAIT_MS), 0);
	c.active->rules.fail_on = ON(DISCONNECTED);
	kt_request(&c);
	kt_answer(&c);
	kt_hook("link_down");
	e = kt_next(c.active, KT_DEADLINE_MS);
	kt_hook("link_up");
	ASSERT(e);
	EXPECT_EQ(e->cm.event, EV(DISCONNECTED));
	EXPECT_EQ(e->cm.status, -ETIMEDOUT);
}

static const struct kt_case cases[] = {
	KT_CASE(limits, KT_ALL),
	KT_CASE(connect_to_nobody, KT_ROCE),
	KT_CASE(late_answer_raises_no_second_event, KT_ALL),
	KT_CASE(handler_gives_up_on_the_timeout, KT_ALL),
	KT_CASE(destroy_cancels_the_timeout, KT_ROCE),
	KT_CASE(unanswered_disconnect, KT_IB_CM),
	KT_CASE(idle_connection_survives_both_timers, KT_ALL),
	KT_CASE(keepalive_reports_a_dead_link, KT_ALL),
	{}
};

KT_SUITE(waits, cases);
