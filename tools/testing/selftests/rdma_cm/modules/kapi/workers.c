// SPDX-License-Identifier: GPL-2.0
/* Handlers never run in the workers of ib_cm and iw_cm, which the whole host shares. */
#include "kapi.h"

#define IN_WORKER "stock runs handlers in the lower layer's worker"

static void expect_others_to_connect(void)
{
	struct kt_conn other;

	kt_establish(&other);
	kt_send(other.active, other.passive);
}

static void sleeping_in_a_request_delays_no_other_connection(void)
{
	struct kt_conn c;

	kt_not_on_stock(IN_WORKER);
	kt_prepare(&c, IB_QPT_RC);
	c.listener->rules.hold_on = ON(CONNECT_REQUEST);
	kt_request(&c);
	expect_others_to_connect();
	kt_release(c.passive);
	kt_answer(&c);
}

/* nvmet destroys its listener under a lock that the ESTABLISHED handler of a child takes. */
static void listener_ends_while_a_child_sleeps_and_a_request_waits(void)
{
	struct kt_id *late;
	struct kt_conn c;

	kt_not_on_stock(IN_WORKER);
	kt_prepare(&c, IB_QPT_RC);
	c.listener->rules.hold_on = ON(ESTABLISHED);
	kt_request(&c);
	kt_answer(&c);
	late = kt_routed(IB_QPT_RC, kt_addr_of(c.listener));
	kt_dial(late);
	kt_wait(c.listener, CONNECT_REQUEST, 0);
	kt_destroy_id(c.listener);
	expect_others_to_connect();
	kt_release(c.passive);
}

static void accept_and_disconnect(struct kt_id *k, struct rdma_cm_event *event)
{
	struct rdma_conn_param param;

	if (event->event != EV(CONNECT_REQUEST))
		return;
	EXPECT_EQ(kt_create_qp(k), 0);
	EXPECT_EQ(rdma_accept(k->id, kt_param(&param, 0)), 0);
	EXPECT_EQ(rdma_disconnect(k->id), 0);
}

static void disconnect_from_a_request(void)
{
	struct kt_event *end;
	struct kt_conn c;

	kt_not_on_stock("stock hangs iw_cm");
	kt_prepare(&c, IB_QPT_RC);
	c.listener->rules.call = accept_and_disconnect;
	kt_request(&c);
	kt_wait(c.passive, ESTABLISHED, 0);
	end = kt_next(c.passive, KT_DEADLINE_MS);
	EXPECT(end && end->cm.event == EV(DISCONNECTED));
	expect_others_to_connect();
}

static const struct kt_case cases[] = {
	KT_CASE(sleeping_in_a_request_delays_no_other_connection, KT_ALL),
	KT_CASE(listener_ends_while_a_child_sleeps_and_a_request_waits, KT_ALL),
	KT_CASE(disconnect_from_a_request, KT_IW),
	{}
};

KT_SUITE(workers, cases);
