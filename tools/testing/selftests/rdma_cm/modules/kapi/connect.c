// SPDX-License-Identifier: GPL-2.0
/* Connections that succeed, and how they end. */
#include <linux/rtnetlink.h>
#include <rdma/iw_cm.h>

#include "kapi.h"

static void check_connection(union kt_addr listen_on)
{
	struct rdma_addr *active, *passive;
	struct kt_conn c;

	c.listener = kt_listener(IB_QPT_RC, listen_on);
	c.active = kt_routed(IB_QPT_RC, kt_addr_of(c.listener));
	kt_request(&c);
	active = &c.active->id->route.addr;
	passive = &c.passive->id->route.addr;

	EXPECT(c.passive->id->device && c.passive->id->port_num && !c.passive->id->qp);
	EXPECT_EQ(c.passive->id->ps, RDMA_PS_TCP);
	EXPECT_EQ(c.passive->id->qp_type, IB_QPT_RC);
	EXPECT_EQ(!!c.passive->id->route.path_rec, kt_on(KT_IB_CM));
	EXPECT(passive->dev_addr.net == &init_net && passive->dev_addr.sgid_attr);
	EXPECT(kt_same_host(&passive->src_addr, &active->dst_addr));
	EXPECT(kt_same_host(&passive->dst_addr, &active->src_addr));
	EXPECT_EQ(kt_port(&passive->src_addr), kt_port(&active->dst_addr));
	EXPECT_EQ(kt_port(&passive->dst_addr), kt_port(&active->src_addr));

	kt_answer(&c);
	EXPECT_EQ(!!rdma_iw_cm_id(c.active->id), kt_on(KT_IW));
	EXPECT_EQ(!!rdma_iw_cm_id(c.passive->id), kt_on(KT_IW));
	kt_send(c.active, c.passive);
	kt_send(c.passive, c.active);
}

static void ipv4(void)
{
	check_connection(kt_env.server);
}

static void ipv6(void)
{
	check_connection(*kt_need(&kt_env.server6));
}

static void ipv4_wildcard(void)
{
	check_connection(kt_parse("0.0.0.0", 0));
}

static void ipv6_wildcard(void)
{
	kt_need(&kt_env.server6);
	check_connection(kt_parse("::", 0));
}

static void largest_private_data(void)
{
	/* siw adds four bytes of its own to a length that it keeps in one byte. */
	u8 req = kt_on(KT_IW) ? U8_MAX - 4 : 56, rep = kt_on(KT_IW) ? U8_MAX - 4 : 196;
	struct rdma_conn_param param;
	struct kt_event *e;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	if (kt_on(KT_IB_CM)) {
		EXPECT_EQ(rdma_connect(c.active->id, kt_param(&param, req + 1)), -EINVAL);
		/* With the header this wraps in a byte. */
		EXPECT_EQ(rdma_connect(c.active->id, kt_param(&param, 230)), -EINVAL);
	}
	ASSERT_EQ(rdma_connect(c.active->id, kt_param(&param, req)), 0);
	EXPECT_EQ(rdma_connect(c.active->id, &param), -EINVAL);
	e = kt_wait(c.listener, CONNECT_REQUEST, 0);
	EXPECT_EQ(e->len, req);
	EXPECT(!memcmp(e->data, kt_pattern, req));

	c.passive = e->child;
	ASSERT_EQ(kt_create_qp(c.passive), 0);
	ASSERT_EQ(kt_accept(c.passive, kt_param(&param, rep)), 0);
	e = kt_wait(c.active, ESTABLISHED, 0);
	EXPECT_EQ(e->len, rep);
	EXPECT(!memcmp(e->data, kt_pattern, rep));
	EXPECT_EQ(kt_wait(c.passive, ESTABLISHED, 0)->len, 0);
}

static void parameters_reach_the_peer(void)
{
	struct rdma_conn_param param, *got;
	struct kt_event *e;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	kt_param(&param, 3);
	param.responder_resources = 2;
	param.initiator_depth = 5;
	param.flow_control = 1;
	param.retry_count = 200;
	param.rnr_retry_count = 4;
	ASSERT_EQ(rdma_connect(c.active->id, &param), 0);
	e = kt_wait(c.listener, CONNECT_REQUEST, 0);
	got = &e->cm.param.conn;
	EXPECT_EQ(e->len, kt_on(KT_IW) ? 3 : 56);
	EXPECT(!memchr_inv(e->data + 3, 0, sizeof(e->data) - 3));
	EXPECT_EQ(got->responder_resources, 5);
	EXPECT_EQ(got->initiator_depth, 2);
	if (kt_on(KT_IW))
		return;
	EXPECT_EQ(got->flow_control, 1);
	EXPECT_EQ(got->retry_count, 7);
	EXPECT_EQ(got->rnr_retry_count, 4);
	EXPECT_EQ(got->qp_num, c.active->qp->qp_num);

	c.passive = e->child;
	ASSERT_EQ(kt_create_qp(c.passive), 0);
	param.responder_resources = 4;
	param.initiator_depth = 1;
	param.rnr_retry_count = 200;
	ASSERT_EQ(kt_accept(c.passive, &param), 0);
	got = &kt_wait(c.active, ESTABLISHED, 0)->cm.param.conn;
	EXPECT_EQ(got->responder_resources, 1);
	EXPECT_EQ(got->initiator_depth, 4);
	EXPECT_EQ(got->rnr_retry_count, 7);
	EXPECT_EQ(got->qp_num, c.passive->qp->qp_num);
	EXPECT_EQ(kt_query_qp(c.passive)->max_dest_rd_atomic, 4);
	EXPECT_EQ(kt_query_qp(c.passive)->max_rd_atomic, 1);
}

/* siw ignores it, so look at what a driver is given. */
static void type_of_service_reaches_the_driver(void)
{
	struct iw_cm_id *lower;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	rdma_set_service_type(c.active->id, 0x68);
	kt_request(&c);
	kt_answer(&c);
	lower = rdma_iw_cm_id(c.active->id);
	EXPECT(lower->tos_set && lower->tos == 0x68);
}

static void ece(void)
{
	struct rdma_ucm_ece req = { 0x123456, 0xa1b2c3d4 }, rep = { 0x654321, 0x01020304 };
	struct rdma_conn_param param;
	struct kt_event *e;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	ASSERT_EQ(rdma_connect_ece(c.active->id, kt_param(&param, 0), &req), 0);
	e = kt_wait(c.listener, CONNECT_REQUEST, 0);
	EXPECT_EQ(e->cm.ece.vendor_id, kt_on(KT_IW) ? 0 : req.vendor_id);
	EXPECT_EQ(e->cm.ece.attr_mod, kt_on(KT_IW) ? 0 : req.attr_mod);

	c.passive = e->child;
	ASSERT_EQ(kt_create_qp(c.passive), 0);
	rdma_lock_handler(c.passive->id);
	EXPECT_EQ(rdma_accept_ece(c.passive->id, &param, &rep), 0);
	rdma_unlock_handler(c.passive->id);
	e = kt_wait(c.active, ESTABLISHED, 0);
	EXPECT_EQ(e->cm.ece.vendor_id, kt_on(KT_IW) ? 0 : rep.vendor_id);
	EXPECT_EQ(e->cm.ece.attr_mod, kt_on(KT_IW) ? 0 : rep.attr_mod);
}

static void notify_establishes_without_the_rtu(void)
{
	struct rdma_conn_param param;
	struct kt_conn c;

	c.listener = kt_listener(IB_QPT_RC, kt_env.server);
	c.active = kt_routed(IB_QPT_RC, kt_addr_of(c.listener));
	kt_param(&param, 0)->qp_num = 0x4321;
	ASSERT_EQ(rdma_connect(c.active->id, &param), 0);
	c.passive = kt_wait(c.listener, CONNECT_REQUEST, 0)->child;
	EXPECT_EQ(rdma_notify(c.passive->id, IB_EVENT_COMM_EST), -EINVAL);
	param.qp_num = 0x4322;
	ASSERT_EQ(kt_accept(c.passive, &param), 0);
	kt_wait(c.active, CONNECT_RESPONSE, 0);
	kt_quiet(c.passive);

	EXPECT_EQ(rdma_notify(c.passive->id, IB_EVENT_COMM_EST), 0);
	kt_wait(c.passive, ESTABLISHED, 0);
	EXPECT_EQ(kt_accept(c.active, NULL), 0);
	kt_quiet(c.passive);
}

static void notify_in_atomic_context(void)
{
	struct kt_conn c;
	int ret;

	kt_establish(&c);
	local_bh_disable();
	ret = rdma_notify(c.passive->id, IB_EVENT_COMM_EST);
	local_bh_enable();
	EXPECT_EQ(ret, kt_on(KT_IW) ? 0 : -EISCONN);
	EXPECT_EQ(rdma_notify(c.passive->id, IB_EVENT_QP_FATAL), kt_on(KT_IW) ? 0 : -EINVAL);
}

static void check_disconnect(struct kt_id *first, struct kt_id *second)
{
	ASSERT_EQ(rdma_disconnect(first->id), 0);
	kt_wait(second, DISCONNECTED, 0);
	if (kt_on(KT_IB_CM)) {
		/* Only the owner answers a DREQ, and only that stops its QP. */
		EXPECT_EQ(kt_query_qp(first)->qp_state, IB_QPS_ERR);
		EXPECT_EQ(kt_query_qp(second)->qp_state, IB_QPS_RTS);
		kt_quiet(first);
	}
	EXPECT_EQ(rdma_disconnect(second->id), 0);
	kt_wait(first, DISCONNECTED, 0);
	EXPECT_EQ(rdma_disconnect(first->id), 0);
	if (kt_on(KT_IB_CM))
		kt_wait(first, TIMEWAIT_EXIT, 0);
	kt_quiet(first);
	kt_quiet(second);
}

static void active_side_disconnects(void)
{
	struct kt_conn c;

	kt_establish(&c);
	check_disconnect(c.active, c.passive);
}

static void passive_side_disconnects(void)
{
	struct kt_conn c;

	kt_establish(&c);
	check_disconnect(c.passive, c.active);
}

static void destroy_disconnects(void)
{
	struct kt_conn c;

	kt_establish(&c);
	kt_destroy(c.active);
	kt_wait(c.passive, DISCONNECTED, 0);
}

static DECLARE_COMPLETION(rtnl_taken);
static DECLARE_COMPLETION(connected);
static bool rtnl_was_needed;

static void hold_rtnl(struct work_struct *work)
{
	rtnl_lock();
	complete(&rtnl_taken);
	rtnl_was_needed = !wait_for_completion_timeout(&connected,
						       msecs_to_jiffies(KT_DEADLINE_MS / 2));
	rtnl_unlock();
}

static DECLARE_WORK(rtnl_work, hold_rtnl);

/* Only the CM's part: making a QP may take the lock in the driver. */
static void connecting_needs_no_rtnl(void)
{
	struct kt_id *listener = kt_listener(IB_QPT_RC, kt_env.server), *active, *passive;
	struct rdma_conn_param param;

	reinit_completion(&connected);
	queue_work(system_long_wq, &rtnl_work);
	wait_for_completion(&rtnl_taken);

	active = kt_routed(IB_QPT_RC, kt_addr_of(listener));
	kt_param(&param, 0)->qp_num = 0x4360;
	ASSERT_EQ(rdma_connect(active->id, &param), 0);
	passive = kt_wait(listener, CONNECT_REQUEST, 0)->child;
	param.qp_num++;
	ASSERT_EQ(kt_accept(passive, &param), 0);
	kt_wait(active, CONNECT_RESPONSE, 0);
	ASSERT_EQ(kt_accept(active, NULL), 0);
	kt_wait(passive, ESTABLISHED, 0);

	complete(&connected);
	flush_work(&rtnl_work);
	EXPECT(!rtnl_was_needed);
}

static const struct kt_case cases[] = {
	KT_CASE(ipv4, KT_ALL),
	KT_CASE(ipv6, KT_ALL),
	KT_CASE(ipv4_wildcard, KT_ALL),
	KT_CASE(ipv6_wildcard, KT_ALL),
	KT_CASE(largest_private_data, KT_ALL),
	KT_CASE(parameters_reach_the_peer, KT_ALL),
	KT_CASE(type_of_service_reaches_the_driver, KT_IW),
	KT_CASE(ece, KT_ALL),
	KT_CASE(notify_establishes_without_the_rtu, KT_IB_CM),
	KT_CASE(notify_in_atomic_context, KT_ALL),
	KT_CASE(active_side_disconnects, KT_ALL),
	KT_CASE(passive_side_disconnects, KT_ALL),
	KT_CASE(destroy_disconnects, KT_ALL),
	KT_CASE(connecting_needs_no_rtnl, KT_IB_CM),
	{}
};

KT_SUITE(connect, cases);
