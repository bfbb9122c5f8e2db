// SPDX-License-Identifier: GPL-2.0
/*
 * A handler that returns non-zero gives its id up. For each event: the id's
 * port comes free, the peer is told, and (see ids.c) no event follows.
 */
#include "kapi.h"

#define PORT 7471

/* An id that gives up on @event; @addr receives the port that it holds. */
static struct kt_id *doomed(enum ib_qp_type type, u32 event, union kt_addr *addr)
{
	struct kt_id *k;

	*addr = kt_env.server;
	k = kt_bound(type, *addr);
	addr->in.sin_port = htons(kt_port(kt_src(k)));
	k->rules.fail_on = event;
	return k;
}

static void doomed_conn(struct kt_conn *c, enum ib_qp_type type, u32 event, union kt_addr *addr)
{
	c->listener = kt_listener(type, kt_env.server);
	c->active = doomed(type, event, addr);
	kt_route(c->active, kt_addr_of(c->listener));
}

static void ask_for_route(struct kt_id *k, struct rdma_cm_event *event)
{
	if (event->event == EV(ADDR_RESOLVED))
		EXPECT_EQ(rdma_resolve_route(k->id, KT_DEADLINE_MS), 0);
}

static void addr_resolved(void)
{
	union kt_addr addr;
	struct kt_id *k = doomed(IB_QPT_RC, ON(ADDR_RESOLVED), &addr);

	/* A positive value counts too, and cancels what the handler began. */
	k->rules.verdict = 1;
	k->rules.call = ask_for_route;
	ASSERT_EQ(kt_resolve(k, kt_env.server), 0);
	kt_wait(k, ADDR_RESOLVED, 0);
	kt_wait_port_free(IB_QPT_RC, addr);
	kt_quiet(k);
}

static void addr_error(void)
{
	union kt_addr addr;
	struct kt_id *k = doomed(IB_QPT_RC, ON(ADDR_ERROR), &addr);

	ASSERT_EQ(rdma_resolve_addr(k->id, NULL, &kt_need(&kt_env.silent)->sa, 50), 0);
	kt_wait(k, ADDR_ERROR, -ETIMEDOUT);
	kt_wait_port_free(IB_QPT_RC, addr);
}

static void route_resolved(void)
{
	union kt_addr addr;
	struct kt_id *k = doomed(IB_QPT_RC, ON(ROUTE_RESOLVED), &addr);

	k->rules.call = ask_for_route;
	ASSERT_EQ(kt_resolve(k, kt_env.server), 0);
	kt_wait(k, ADDR_RESOLVED, 0);
	kt_wait(k, ROUTE_RESOLVED, 0);
	kt_wait_port_free(IB_QPT_RC, addr);
}

/* Asked for outside a handler, the event can end the id before the call returns. */
static void route_resolved_during_the_call(void)
{
	union kt_addr addr;
	int i;

	kt_not_on_stock("on RoCE, stock corrupts memory");
	for (i = 0; i < 50; i++) {
		kt_route(doomed(IB_QPT_RC, ON(ROUTE_RESOLVED), &addr), kt_env.server);
		kt_wait_port_free(IB_QPT_RC, addr);
	}
}

static void route_error(void)
{
	union kt_addr addr;
	struct kt_id *k = doomed(IB_QPT_RC, ON(ROUTE_ERROR), &addr);
	struct kt_event *e;

	ASSERT_EQ(kt_resolve(k, kt_env.server), 0);
	kt_wait(k, ADDR_RESOLVED, 0);
	kt_hook("break_sa");
	EXPECT_EQ(rdma_resolve_route(k->id, 500), 0);
	e = kt_next(k, KT_DEADLINE_MS);
	kt_hook("mend_sa");
	ASSERT(e && e->cm.event == EV(ROUTE_ERROR) && e->cm.status == -EINVAL);
	kt_wait_port_free(IB_QPT_RC, addr);
}

static void connect_request(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	c.listener->rules.fail_on = ON(CONNECT_REQUEST);
	kt_request(&c);
	kt_wait_refused(c.active);

	/* Only the child is gone. */
	c.listener->rules.fail_on = 0;
	c.active = kt_routed(IB_QPT_RC, kt_addr_of(c.listener));
	kt_request(&c);
	kt_answer(&c);
}

static void say_no(struct kt_id *k, struct rdma_cm_event *event)
{
	EXPECT_EQ(rdma_reject(k->id, kt_pattern, 6, IB_CM_REJ_CONSUMER_DEFINED), 0);
}

static void connect_request_after_a_reject(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	c.listener->rules = (struct kt_rules) { say_no, 0, ON(CONNECT_REQUEST), -ENOMEM };
	kt_request(&c);
	EXPECT(!memcmp(kt_wait_refused(c.active)->data, kt_pattern, 6));
}

static void connect_request_out_of_memory(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	c.listener->rules = (struct kt_rules) { NULL, 0, ON(CONNECT_REQUEST), -ENOMEM };
	kt_request(&c);
	c.listener->rules.fail_on = 0;
	if (kt_on(KT_IW)) {
		kt_wait_refused(c.active);
		return;
	}
	/* The IB CM says nothing, and the peer's next try gets through. */
	c.passive = kt_wait(c.listener, CONNECT_REQUEST, 0)->child;
	kt_answer(&c);
}

static void datagram_request(void)
{
	union kt_addr addr;
	struct kt_conn c;

	doomed_conn(&c, IB_QPT_UD, ON(UNREACHABLE), &addr);
	c.listener->rules = (struct kt_rules) { NULL, 0, ON(CONNECT_REQUEST), -ENOMEM };
	kt_request(&c);
	kt_wait(c.active, UNREACHABLE, IB_SIDR_REJECT);
	kt_wait_port_free(IB_QPT_UD, addr);
}

static void connect_response(void)
{
	struct rdma_conn_param param;
	union kt_addr addr;
	struct kt_conn c;

	doomed_conn(&c, IB_QPT_RC, ON(CONNECT_RESPONSE), &addr);
	kt_param(&param, 0)->qp_num = 0x4350;
	ASSERT_EQ(rdma_connect(c.active->id, &param), 0);
	c.passive = kt_wait(c.listener, CONNECT_REQUEST, 0)->child;
	param.qp_num++;
	ASSERT_EQ(kt_accept(c.passive, &param), 0);
	kt_wait(c.active, CONNECT_RESPONSE, 0);
	kt_wait_refused(c.passive);
	kt_wait_port_free(IB_QPT_RC, addr);
}

static void connect_error(void)
{
	struct rdma_conn_param param;
	union kt_addr addr;
	struct kt_conn c;

	doomed_conn(&c, IB_QPT_RC, ON(CONNECT_ERROR), &addr);
	kt_request(&c);
	ASSERT_EQ(kt_move_qp(c.active, IB_QPS_ERR), 0);
	kt_param(&param, 0)->qp_num = 0x4352;
	ASSERT_EQ(kt_accept(c.passive, &param), 0);
	kt_wait(c.active, CONNECT_ERROR, -EINVAL);
	kt_wait_port_free(IB_QPT_RC, addr);
}

static void rejected(void)
{
	union kt_addr addr;
	struct kt_conn c;

	doomed_conn(&c, IB_QPT_RC, ON(REJECTED), &addr);
	kt_request(&c);
	kt_destroy(c.passive);
	kt_wait_refused(c.active);
	kt_wait_port_free(IB_QPT_RC, addr);
}

static struct task_struct *caller;
static struct kt_id *refuser;

/* Waits until the case's thread sleeps, which it first does in rdma_disconnect(). */
static void refuse(struct work_struct *work)
{
	do
		msleep(KT_QUIET_MS);
	while (task_is_running(caller));
	kt_destroy_id(refuser);
}

static DECLARE_WORK(refuse_work, refuse);

/* The IW CM holds a disconnect until the handshake ends, with the event that ends the id. */
static void rejected_during_a_disconnect(void)
{
	union kt_addr addr;
	struct kt_conn c;

	kt_not_on_stock("iw_cm could use freed memory");
	doomed_conn(&c, IB_QPT_RC, ON(REJECTED), &addr);
	kt_request(&c);
	caller = current;
	refuser = c.passive;
	queue_work(system_long_wq, &refuse_work);
	EXPECT_EQ(rdma_disconnect(c.active->id), 0);
	flush_work(&refuse_work);
	kt_wait_refused(c.active);
	kt_wait_port_free(IB_QPT_RC, addr);
}

static void unreachable_by_a_new_mac(void)
{
	union kt_addr addr;
	struct kt_id *k = doomed(IB_QPT_RC, ON(UNREACHABLE), &addr);

	kt_route(k, kt_at(kt_need(&kt_env.mute), PORT));
	/* Stock would leak the lower id, which then calls into freed memory. */
	if (kt_env.ours)
		kt_dial(k);
	kt_hook("move_neighbour");
	kt_wait(k, UNREACHABLE, -ETIMEDOUT);
	kt_wait_port_free(IB_QPT_RC, addr);
}

static void established_active(void)
{
	struct rdma_conn_param param;
	union kt_addr addr;
	struct kt_event *e;
	struct kt_conn c;

	doomed_conn(&c, IB_QPT_RC, ON(ESTABLISHED), &addr);
	kt_request(&c);
	ASSERT_EQ(kt_create_qp(c.passive), 0);
	ASSERT_EQ(kt_accept(c.passive, kt_param(&param, 0)), 0);
	kt_wait(c.active, ESTABLISHED, 0);
	/* In ib_cm the DREQ can overtake the RTU, on another CPU. */
	e = kt_next(c.passive, KT_DEADLINE_MS);
	if (e && e->cm.event == EV(ESTABLISHED))
		kt_wait(c.passive, DISCONNECTED, 0);
	else
		EXPECT(e && e->cm.event == EV(DISCONNECTED) && !kt_on(KT_IW));
	kt_wait_port_free(IB_QPT_RC, addr);
}

static void established_passive(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	c.listener->rules.fail_on = ON(ESTABLISHED);
	kt_request(&c);
	kt_answer(&c);
	kt_wait(c.active, DISCONNECTED, 0);
}

static void check_end(u32 event)
{
	union kt_addr addr;
	struct kt_conn c;

	doomed_conn(&c, IB_QPT_RC, event, &addr);
	kt_request(&c);
	kt_answer(&c);
	ASSERT_EQ(rdma_disconnect(c.passive->id), 0);
	kt_wait(c.active, DISCONNECTED, 0);
	if (event == ON(TIMEWAIT_EXIT)) {
		ASSERT_EQ(rdma_disconnect(c.active->id), 0);
		kt_wait(c.active, TIMEWAIT_EXIT, 0);
	}
	kt_wait(c.passive, DISCONNECTED, 0);
	kt_wait_port_free(IB_QPT_RC, addr);
}

static void disconnected(void)
{
	check_end(ON(DISCONNECTED));
}

static void timewait_exit(void)
{
	check_end(ON(TIMEWAIT_EXIT));
}

static const struct kt_case cases[] = {
	KT_CASE(addr_resolved, KT_ALL),
	KT_CASE(addr_error, KT_ALL),
	KT_CASE(route_resolved, KT_ALL),
	KT_CASE(route_resolved_during_the_call, KT_ALL),
	KT_CASE(route_error, KT_IB),
	KT_CASE(connect_request, KT_ALL),
	KT_CASE(connect_request_after_a_reject, KT_ALL),
	KT_CASE(connect_request_out_of_memory, KT_ALL),
	KT_CASE(datagram_request, KT_IB_CM),
	KT_CASE(connect_response, KT_IB_CM),
	KT_CASE(connect_error, KT_IB_CM),
	KT_CASE(rejected, KT_ALL),
	KT_CASE(rejected_during_a_disconnect, KT_IW),
	KT_CASE(unreachable_by_a_new_mac, KT_ROCE),
	KT_CASE(established_active, KT_ALL),
	KT_CASE(established_passive, KT_ALL),
	KT_CASE(disconnected, KT_ALL),
	KT_CASE(timewait_exit, KT_IB_CM),
	{}
};

KT_SUITE(verdict, cases);
