// SPDX-License-Identifier: GPL-2.0
/* The QP helpers, and the options that end up in a QP. */
#include "kapi.h"

static void create_and_destroy(void)
{
	struct kt_id *k = kt_bound(IB_QPT_RC, kt_env.server);
	struct ib_qp_init_attr init;

	ASSERT_EQ(kt_prepare_qp(k, &init), 0);
	init.port_num = 99;
	ASSERT_EQ(rdma_create_qp(k->id, k->pd, &init), 0);
	k->qp = k->id->qp;
	EXPECT_EQ(init.port_num, k->id->port_num);
	EXPECT(kt_qp_may_be(k, IB_QPS_INIT));
	rdma_destroy_qp(k->id);
	k->qp = NULL;
	EXPECT(!k->id->qp);
	EXPECT_EQ(atomic_read(&k->cq->usecnt), 0);
}

static void failure_leaves_no_qp(void)
{
	struct kt_id *k = kt_bound(IB_QPT_RC, kt_env.server), *idle = kt_create(IB_QPT_RC);
	struct ib_qp_init_attr init;

	ASSERT_EQ(kt_prepare_qp(k, &init), 0);
	EXPECT_EQ(rdma_create_qp(idle->id, k->pd, &init), -EINVAL);
	init.cap.max_send_sge = 9999;
	EXPECT_EQ(rdma_create_qp(k->id, k->pd, &init), -EINVAL);
	EXPECT(!k->id->qp && !idle->id->qp);
	EXPECT_EQ(kt_create_qp(k), 0);
}

static void pd_of_another_device(void)
{
	struct kt_id *other = kt_bound(IB_QPT_RC, *kt_need(&kt_env.second));
	struct kt_id *k = kt_bound(IB_QPT_RC, kt_env.server);
	struct ib_qp_init_attr init;

	ASSERT_EQ(kt_prepare_qp(other, &init), 0);
	EXPECT_EQ(rdma_create_qp(k->id, other->pd, &init), -EINVAL);
}

static void attributes_before_connecting(void)
{
	struct kt_id *k = kt_bound(IB_QPT_RC, kt_env.server);
	struct ib_qp_attr attr = { .qp_state = IB_QPS_INIT, .qp_access_flags = ~0 };
	int mask = 0;

	ASSERT_EQ(rdma_init_qp_attr(k->id, &attr, &mask), 0);
	EXPECT_EQ(mask, IB_QP_STATE | IB_QP_ACCESS_FLAGS | IB_QP_PORT |
			(kt_on(KT_IW) ? 0 : IB_QP_PKEY_INDEX));
	EXPECT_EQ(attr.qp_access_flags, 0);
	EXPECT_EQ(attr.port_num, k->id->port_num);
}

static void attributes_of_a_connection(void)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_SQD };
	struct kt_conn c;
	int mask;

	kt_establish(&c);
	EXPECT_EQ(rdma_init_qp_attr(c.active->id, &attr, &mask), -EINVAL);
	attr.qp_state = IB_QPS_RTR;
	ASSERT_EQ(rdma_init_qp_attr(c.active->id, &attr, &mask), 0);
	EXPECT(kt_qp_may_be(c.active, IB_QPS_RTS));
	if (kt_on(KT_IW)) {
		EXPECT_EQ(mask, IB_QP_STATE | IB_QP_ACCESS_FLAGS | IB_QP_PORT);
		return;
	}
	EXPECT_EQ(attr.dest_qp_num, c.passive->qp->qp_num);
	EXPECT_EQ(attr.rq_psn, kt_query_qp(c.passive)->sq_psn);
	EXPECT(kt_query_qp(c.active)->qp_access_flags & IB_ACCESS_REMOTE_WRITE);
	EXPECT(kt_query_qp(c.passive)->qp_access_flags & IB_ACCESS_REMOTE_READ);
}

static void make_own_qp(struct kt_id *k, struct rdma_conn_param *param)
{
	struct ib_qp_init_attr init;
	struct ib_qp *qp;

	ASSERT_EQ(kt_prepare_qp(k, &init), 0);
	qp = ib_create_qp(k->pd, &init);
	ASSERT_EQ(PTR_ERR_OR_ZERO(qp), 0);
	k->qp = qp;
	ASSERT_EQ(kt_move_qp(k, IB_QPS_INIT), 0);
	kt_param(param, 0)->qp_num = qp->qp_num;
}

static void start_own_qp(struct kt_id *k)
{
	ASSERT_EQ(kt_move_qp(k, IB_QPS_INIT), 0);
	ASSERT_EQ(kt_move_qp(k, IB_QPS_RTR), 0);
	ASSERT_EQ(kt_move_qp(k, IB_QPS_RTS), 0);
}

static void client_drives_its_own_qp(void)
{
	struct rdma_conn_param param;
	struct kt_conn c;

	c.listener = kt_listener(IB_QPT_RC, kt_env.server);
	c.active = kt_routed(IB_QPT_RC, kt_addr_of(c.listener));
	make_own_qp(c.active, &param);
	ASSERT_EQ(rdma_connect(c.active->id, &param), 0);
	c.passive = kt_wait(c.listener, CONNECT_REQUEST, 0)->child;
	make_own_qp(c.passive, &param);
	if (kt_on(KT_IB_CM))
		start_own_qp(c.passive);
	ASSERT_EQ(kt_accept(c.passive, &param), 0);

	if (kt_on(KT_IB_CM)) {
		EXPECT_EQ(kt_wait(c.active, CONNECT_RESPONSE, 0)->cm.param.conn.qp_num,
			  c.passive->qp->qp_num);
		start_own_qp(c.active);
		ASSERT_EQ(kt_accept(c.active, NULL), 0);
	} else {
		kt_wait(c.active, ESTABLISHED, 0);
	}
	kt_wait(c.passive, ESTABLISHED, 0);
	kt_send(c.active, c.passive);
	kt_quiet(c.active);
}

static void timers_depend_on_the_qp_type(void)
{
	struct rdma_cm_id *rc = kt_create(IB_QPT_RC)->id, *ud = kt_create(IB_QPT_UD)->id;
	struct rdma_cm_id *ini = kt_create(IB_QPT_XRC_INI)->id;
	struct rdma_cm_id *tgt = kt_create(IB_QPT_XRC_TGT)->id;

	EXPECT_EQ(rdma_set_ack_timeout(rc, 14), 0);
	EXPECT_EQ(rdma_set_ack_timeout(ini, 14), 0);
	EXPECT_EQ(rdma_set_ack_timeout(tgt, 14), -EINVAL);
	EXPECT_EQ(rdma_set_ack_timeout(ud, 14), -EINVAL);
	EXPECT_EQ(rdma_set_min_rnr_timer(rc, 31), 0);
	EXPECT_EQ(rdma_set_min_rnr_timer(tgt, 1), 0);
	EXPECT_EQ(rdma_set_min_rnr_timer(rc, 32), -EINVAL);
}

static void rnr_timer_needs_a_receiver(void)
{
	kt_not_on_stock("stock logs a kernel warning");
	EXPECT_EQ(rdma_set_min_rnr_timer(kt_create(IB_QPT_XRC_INI)->id, 1), -EINVAL);
	EXPECT_EQ(rdma_set_min_rnr_timer(kt_create(IB_QPT_UD)->id, 1), -EINVAL);
}

static void timers_reach_the_qp(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	EXPECT_EQ(rdma_set_ack_timeout(c.active->id, 21), 0);
	EXPECT_EQ(rdma_set_min_rnr_timer(c.active->id, 12), 0);
	EXPECT_EQ(rdma_set_ack_timeout(c.listener->id, 25), 0);
	EXPECT_EQ(rdma_set_min_rnr_timer(c.listener->id, 13), 0);
	kt_request(&c);
	kt_answer(&c);
	EXPECT_EQ(kt_query_qp(c.active)->timeout, 21);
	EXPECT_EQ(kt_query_qp(c.active)->min_rnr_timer, 12);
	/* A child does not inherit them. */
	EXPECT(kt_query_qp(c.passive)->timeout != 25);
	EXPECT_EQ(kt_query_qp(c.passive)->min_rnr_timer, 0);
}

/* Destroy must not look at a QP that its owner has freed... */
static void qp_freed_before_the_id(void)
{
	struct kt_conn c;

	kt_establish(&c);
	ASSERT_EQ(rdma_disconnect(c.active->id), 0);
	kt_wait(c.passive, DISCONNECTED, 0);
	kt_free_verbs(c.passive);
	c.passive->id->qp = ZERO_SIZE_PTR;
	kt_destroy(c.passive);
	kt_wait(c.active, DISCONNECTED, 0);
}

/* ...nor change one that is still in use. */
static void qp_outlives_the_id(void)
{
	struct kt_conn c;

	kt_establish(&c);
	kt_destroy_id(c.active);
	kt_wait(c.passive, DISCONNECTED, 0);
	EXPECT_EQ(kt_query_qp(c.active)->qp_state, IB_QPS_RTS);
	kt_send(c.active, c.passive);
}

static void path_is_read_at_connect(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	c.active->id->route.path_rec[0].sl = 5;
	kt_request(&c);
	EXPECT_EQ(c.passive->id->route.path_rec[0].sl, 5);
}

static void unreliable_connection(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_UC);
	kt_request(&c);
	EXPECT_EQ(c.passive->id->qp_type, IB_QPT_UC);
	kt_answer(&c);
	kt_send(c.active, c.passive);
	kt_send(c.passive, c.active);
}

static void listener_of_type_zero_takes_any(void)
{
	static const enum ib_qp_type sent[] = { IB_QPT_RC, IB_QPT_UC, IB_QPT_XRC_INI };
	static const enum ib_qp_type seen[] = { IB_QPT_RC, IB_QPT_UC, IB_QPT_XRC_TGT };
	struct kt_id *listener = kt_listener(0, kt_env.server);
	struct rdma_conn_param param;
	int i;

	for (i = 0; i < ARRAY_SIZE(sent); i++) {
		kt_param(&param, 0)->qp_num = 0x4330 + i;
		ASSERT_EQ(rdma_connect(kt_routed(sent[i], kt_addr_of(listener))->id, &param), 0);
		EXPECT_EQ(kt_wait(listener, CONNECT_REQUEST, 0)->child->id->qp_type, seen[i]);
	}
}

static const struct kt_case cases[] = {
	KT_CASE(create_and_destroy, KT_ALL),
	KT_CASE(failure_leaves_no_qp, KT_ALL),
	KT_CASE(pd_of_another_device, KT_ALL),
	KT_CASE(attributes_before_connecting, KT_ALL),
	KT_CASE(attributes_of_a_connection, KT_ALL),
	KT_CASE(client_drives_its_own_qp, KT_ALL),
	KT_CASE(timers_depend_on_the_qp_type, KT_ALL),
	KT_CASE(rnr_timer_needs_a_receiver, KT_ALL),
	KT_CASE(timers_reach_the_qp, KT_IB_CM),
	KT_CASE(qp_freed_before_the_id, KT_ALL),
	KT_CASE(qp_outlives_the_id, KT_IB_CM),
	KT_CASE(path_is_read_at_connect, KT_IB_CM),
	KT_CASE(unreliable_connection, KT_IB_CM),
	KT_CASE(listener_of_type_zero_takes_any, KT_IB_CM),
	{}
};

KT_SUITE(qp, cases);
