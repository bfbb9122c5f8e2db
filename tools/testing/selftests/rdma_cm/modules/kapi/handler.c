// SPDX-License-Identifier: GPL-2.0
/* When handlers run, what they may call, and who waits for them. */
#include <linux/version.h>

#include "kapi.h"

static void drive(struct kt_id *k, struct rdma_cm_event *event)
{
	struct rdma_conn_param param;

	kt_param(&param, 0);
	switch (event->event) {
	case EV(ADDR_RESOLVED):
		rdma_set_service_type(k->id, 0x20);
		EXPECT_EQ(rdma_set_ack_timeout(k->id, 18), 0);
		EXPECT_EQ(rdma_resolve_route(k->id, KT_DEADLINE_MS), 0);
		break;
	case EV(ROUTE_RESOLVED):
		EXPECT_EQ(kt_create_qp(k), 0);
		EXPECT_EQ(rdma_connect_locked(k->id, &param), 0);
		break;
	case EV(CONNECT_REQUEST):
		EXPECT_EQ(kt_create_qp(k), 0);
		EXPECT_EQ(rdma_set_min_rnr_timer(k->id, 1), 0);
		EXPECT_EQ(rdma_accept(k->id, &param), 0);
		break;
	case EV(DISCONNECTED):
		EXPECT_EQ(rdma_disconnect(k->id), 0);
		break;
	default:
		break;
	}
}

static void whole_life_inside_handlers(void)
{
	struct kt_conn c = { kt_listener(IB_QPT_RC, kt_env.server), kt_create(IB_QPT_RC) };

	c.listener->rules.call = drive;
	c.active->rules.call = drive;
	ASSERT_EQ(kt_resolve(c.active, kt_addr_of(c.listener)), 0);
	kt_wait(c.active, ADDR_RESOLVED, 0);
	kt_wait(c.active, ROUTE_RESOLVED, 0);
	kt_wait(c.active, ESTABLISHED, 0);
	c.passive = kt_wait(c.listener, CONNECT_REQUEST, 0)->child;
	kt_wait(c.passive, ESTABLISHED, 0);
	kt_send(c.active, c.passive);
	ASSERT_EQ(rdma_disconnect(c.active->id), 0);
	kt_wait(c.passive, DISCONNECTED, 0);
	kt_wait(c.active, DISCONNECTED, 0);
}

static void loopback_is_not_on_the_callers_stack(void)
{
	union kt_addr loopback = kt_parse("127.0.0.1", 7471);
	int want = kt_on(KT_IW) ? kt_differs(0, -EINVAL) : 0;
	struct kt_id *k = kt_create(IB_QPT_RC);

	ASSERT_EQ(rdma_resolve_addr(k->id, NULL, &loopback.sa, KT_DEADLINE_MS), want);
	if (want)
		return;
	kt_wait(k, ADDR_RESOLVED, 0);
	EXPECT(k->id->device);
}

static void retry(struct kt_id *k, struct rdma_cm_event *event)
{
	if (event->event == EV(ADDR_ERROR))
		EXPECT_EQ(kt_resolve(k, kt_env.server), 0);
}

static void retry_from_addr_error(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);

	kt_not_on_stock("stock deadlocks");
	k->rules.call = retry;
	ASSERT_EQ(rdma_resolve_addr(k->id, NULL, &kt_need(&kt_env.silent)->sa, 50), 0);
	kt_wait(k, ADDR_ERROR, -ETIMEDOUT);
	kt_wait(k, ADDR_RESOLVED, 0);
}

/* Clients make these calls under locks that their handlers take. */
static void calls_do_not_wait_for_the_handler(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);

	k->rules.hold_on = ON(ADDR_RESOLVED);
	ASSERT_EQ(kt_resolve(k, kt_env.server), 0);
	kt_wait(k, ADDR_RESOLVED, 0);
	rdma_set_service_type(k->id, 0);
	EXPECT_EQ(rdma_set_ack_timeout(k->id, 18), 0);
	EXPECT_EQ(rdma_set_min_rnr_timer(k->id, 1), 0);
	EXPECT_EQ(rdma_set_reuseaddr(k->id, 1), 0);
	EXPECT_EQ(rdma_set_afonly(k->id, 1), -EINVAL);
	EXPECT_EQ(rdma_disconnect(k->id), -EINVAL);
	ASSERT_EQ(kt_create_qp(k), 0);
	rdma_destroy_qp(k->id);
	k->qp = NULL;

	/* The next event waits its turn. */
	ASSERT_EQ(rdma_resolve_route(k->id, KT_DEADLINE_MS), 0);
	kt_quiet(k);
	kt_release(k);
	kt_wait(k, ROUTE_RESOLVED, 0);
}

static void reject_does_not_wait_for_the_handler(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	c.listener->rules.hold_on = ON(CONNECT_REQUEST);
	kt_request(&c);
	EXPECT_EQ(rdma_reject(c.passive->id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED), 0);
	kt_release(c.passive);
	kt_wait_refused(c.active);
}

static void lock_holds_events_back(void)
{
	struct kt_conn c;

	kt_establish(&c);
	rdma_lock_handler(c.passive->id);
	EXPECT_EQ(rdma_notify(c.passive->id, IB_EVENT_COMM_EST), kt_on(KT_IW) ? 0 : -EISCONN);
	EXPECT_EQ(rdma_disconnect(c.active->id), 0);
	EXPECT_EQ(rdma_disconnect(c.passive->id), 0);
	kt_quiet(c.passive);
	rdma_unlock_handler(c.passive->id);
	kt_wait(c.passive, DISCONNECTED, 0);
	kt_wait(c.active, DISCONNECTED, 0);
}

static struct kt_id *held;

static void release_held(struct work_struct *work)
{
	kt_release(held);
}

static DECLARE_DELAYED_WORK(release_work, release_held);

/* Destroys @victim while @sleeper's handler runs. */
static void check_destroy_waits(struct kt_id *victim, struct kt_id *sleeper)
{
	held = sleeper;
	queue_delayed_work(system_long_wq, &release_work, msecs_to_jiffies(KT_QUIET_MS));
	kt_destroy_id(victim);
	EXPECT_EQ(atomic_read(&sleeper->in_handler), 0);
	flush_delayed_work(&release_work);
}

static void destroy_waits_for_a_local_event(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);

	k->rules.hold_on = ON(ADDR_RESOLVED);
	ASSERT_EQ(kt_resolve(k, kt_env.server), 0);
	kt_wait(k, ADDR_RESOLVED, 0);
	ASSERT_EQ(rdma_resolve_route(k->id, KT_DEADLINE_MS), 0);
	check_destroy_waits(k, k);
	kt_next(k, 0);
	kt_quiet(k);
}

static void destroy_waits_for_a_transport_event(void)
{
	struct kt_conn c;

	kt_establish(&c);
	c.passive->rules.hold_on = ON(DISCONNECTED);
	ASSERT_EQ(rdma_disconnect(c.active->id), 0);
	kt_wait(c.passive, DISCONNECTED, 0);
	check_destroy_waits(c.passive, c.passive);
}

static void check_listener_waits(union kt_addr addr)
{
	struct kt_conn c = { kt_listener(IB_QPT_RC, addr) };

	c.listener->rules.hold_on = ON(CONNECT_REQUEST);
	c.active = kt_routed(IB_QPT_RC, kt_addr_of(c.listener));
	kt_request(&c);
	addr = kt_addr_of(c.listener);
	check_destroy_waits(c.listener, c.passive);

	/* The port is free at once, and the child lives on. */
	kt_bound(IB_QPT_RC, addr);
	kt_answer(&c);
	kt_send(c.active, c.passive);
}

static void child_outlives_its_listener(void)
{
	check_listener_waits(kt_env.server);
}

static void child_outlives_a_wildcard_listener(void)
{
	check_listener_waits(kt_parse("0.0.0.0", 0));
}

/* Connects with @call in the child's handler, in a way that lockdep must not object to. */
static void establish_for_lockdep(struct kt_conn *c,
				  void (*call)(struct kt_id *k, struct rdma_cm_event *event))
{
	if (IS_ENABLED(CONFIG_LOCKDEP))
		kt_not_on_stock("all its ids share a lock class");
	kt_prepare(c, IB_QPT_RC);
	c->listener->rules.call = call;
	kt_request(c);
	kt_answer(c);
}

static DEFINE_MUTEX(config_lock);

static void read_config(struct kt_id *k, struct rdma_cm_event *event)
{
	if (event->event == EV(ESTABLISHED)) {
		mutex_lock(&config_lock);
		mutex_unlock(&config_lock);
	}
}

/* As nvmet does with nvmet_config_sem. Lockdep must tell the listener from its child. */
static void listener_ends_under_a_lock_that_children_take(void)
{
	struct kt_conn c;

	establish_for_lockdep(&c, read_config);
	mutex_lock(&config_lock);
	kt_destroy_id(c.listener);
	mutex_unlock(&config_lock);
	kt_send(c.active, c.passive);
}

static void try_own_address(struct kt_id *k, struct rdma_cm_event *event)
{
	union kt_addr addr = kt_env.server;
	struct rdma_cm_id *scratch;

	if (event->event != EV(CONNECT_REQUEST))
		return;
	scratch = rdma_create_id(k->id->route.addr.dev_addr.net, kt_handler, NULL, RDMA_PS_TCP,
				 IB_QPT_RC);
	EXPECT(!IS_ERR(scratch));
	if (IS_ERR(scratch))
		return;
	EXPECT_EQ(rdma_bind_addr(scratch, &addr.sa), 0);
	rdma_destroy_id(scratch);
}

/* As RDS does for each new peer. */
static void request_handler_tries_an_address(void)
{
	struct kt_conn c;

	establish_for_lockdep(&c, try_own_address);
}

static void requests_come_one_at_a_time(void)
{
	struct kt_id *other;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	other = kt_routed(IB_QPT_RC, kt_addr_of(c.listener));
	c.listener->rules.hold_on = ON(CONNECT_REQUEST);
	kt_request(&c);
	c.listener->rules.hold_on = 0;
	kt_dial(other);
	kt_quiet(c.listener);
	kt_release(c.passive);
	kt_wait(c.listener, CONNECT_REQUEST, 0);
}

static atomic_t detours;

static int detour(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	atomic_inc(&detours);
	return kt_handler(id, event);
}

static void handler_and_context_may_change(void)
{
	struct kt_id *first = kt_listener(IB_QPT_RC, kt_env.server), *second = kt_alloc();
	struct kt_conn c = { second, kt_routed(IB_QPT_RC, kt_addr_of(first)) };

	atomic_set(&detours, 0);
	first->id->context = second;
	first->id->event_handler = detour;
	kt_request(&c);
	EXPECT(c.passive->id->event_handler == detour);
	c.passive->id->event_handler = kt_handler;
	kt_answer(&c);
	EXPECT_EQ(atomic_read(&detours), 1);
}

static void check_sleeper(u32 event, bool parallel_on_stock)
{
	struct kt_id *sleeper = kt_create(IB_QPT_RC), *other = kt_create(IB_QPT_RC);
	bool parallel = kt_differs(true, parallel_on_stock);

	sleeper->rules.hold_on = event;
	ASSERT_EQ(kt_resolve(other, kt_env.server), 0);
	kt_wait(other, ADDR_RESOLVED, 0);
	if (event == ON(ROUTE_RESOLVED)) {
		kt_route(sleeper, kt_env.server);
		ASSERT_EQ(rdma_resolve_route(other->id, KT_DEADLINE_MS), 0);
	} else {
		ASSERT_EQ(kt_resolve(sleeper, kt_env.server), 0);
		kt_wait(sleeper, ADDR_RESOLVED, 0);
		other = kt_create(IB_QPT_RC);
		ASSERT_EQ(kt_resolve(other, kt_env.server), 0);
	}
	EXPECT_EQ(!!kt_next(other, parallel ? KT_DEADLINE_MS : 1000), parallel);
}

static void sleeping_in_addr_resolved_delays_no_other_id(void)
{
	/* Stock calls this handler from ib_core's queue, which on 7.3 is not ordered. */
	check_sleeper(ON(ADDR_RESOLVED), LINUX_VERSION_MAJOR > 6);
}

static void sleeping_in_route_resolved_delays_no_other_id(void)
{
	check_sleeper(ON(ROUTE_RESOLVED), false);
}

static const struct kt_case cases[] = {
	KT_CASE(whole_life_inside_handlers, KT_ALL),
	KT_CASE(loopback_is_not_on_the_callers_stack, KT_ALL),
	KT_CASE(retry_from_addr_error, KT_ALL),
	KT_CASE(calls_do_not_wait_for_the_handler, KT_ALL),
	KT_CASE(reject_does_not_wait_for_the_handler, KT_ALL),
	KT_CASE(lock_holds_events_back, KT_ALL),
	KT_CASE(destroy_waits_for_a_local_event, KT_ALL),
	KT_CASE(destroy_waits_for_a_transport_event, KT_ALL),
	KT_CASE(child_outlives_its_listener, KT_ALL),
	KT_CASE(child_outlives_a_wildcard_listener, KT_ALL),
	KT_CASE(listener_ends_under_a_lock_that_children_take, KT_ALL),
	KT_CASE(request_handler_tries_an_address, KT_ALL),
	KT_CASE(requests_come_one_at_a_time, KT_ALL),
	KT_CASE(handler_and_context_may_change, KT_ALL),
	KT_CASE(sleeping_in_addr_resolved_delays_no_other_id, KT_ALL),
	KT_CASE(sleeping_in_route_resolved_delays_no_other_id, KT_ROCE | KT_IW),
	{}
};

KT_SUITE(handler, cases);
