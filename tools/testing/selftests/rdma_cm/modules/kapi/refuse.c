// SPDX-License-Identifier: GPL-2.0
/* Connections that fail. */
#include <rdma/iw_cm.h>

#include "kapi.h"

static void reject_with_data(void)
{
	u8 len = kt_on(KT_IW) ? 200 : IB_CM_REJ_PRIVATE_DATA_SIZE;
	struct kt_event *e;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	kt_request(&c);
	if (kt_on(KT_IB_CM))
		EXPECT_EQ(rdma_reject(c.passive->id, kt_pattern, len + 1, 28), -EINVAL);
	ASSERT_EQ(rdma_reject(c.passive->id, kt_pattern, len, IB_CM_REJ_CONSUMER_DEFINED), 0);
	EXPECT_EQ(rdma_reject(c.passive->id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED), -EINVAL);

	e = kt_wait_refused(c.active);
	EXPECT_EQ(e->len, len);
	EXPECT_EQ(e->reject_len, kt_on(KT_IW) ? -1 : len);
	EXPECT(!memcmp(e->data, kt_pattern, len));
	if (kt_on(KT_IB_CM))
		EXPECT_EQ(kt_query_qp(c.active)->qp_state, IB_QPS_ERR);
	kt_quiet(c.passive);
}

static void rejected_id_is_spent(void)
{
	struct rdma_conn_param param;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	kt_request(&c);
	kt_destroy(c.passive);
	kt_wait_refused(c.active);
	EXPECT_EQ(rdma_connect(c.active->id, kt_param(&param, 0)), -EINVAL);
	EXPECT_EQ(kt_resolve(c.active, kt_env.server), -EINVAL);
	kt_quiet(c.active);
}

static void other_reasons_carry_no_consumer_data(void)
{
	u8 reason = IB_CM_REJ_VENDOR_OPTION_NOT_SUPPORTED;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	kt_request(&c);
	ASSERT_EQ(rdma_reject(c.passive->id, kt_pattern, 8, reason), 0);
	EXPECT_EQ(kt_wait(c.active, REJECTED, reason)->reject_len, -1);
}

static void reject_text(void)
{
	struct rdma_cm_id *id = kt_bound(IB_QPT_RC, kt_env.server)->id;
	struct rdma_cm_event event = {
		.event = EV(REJECTED),
		.status = kt_on(KT_IW) ? -ECONNRESET : IB_CM_REJ_STALE_CONN,
		.param.conn = { .private_data = kt_pattern, .private_data_len = 8 },
	};
	u8 len = 1;

	if (kt_on(KT_IW))
		EXPECT(!strcmp(rdma_reject_msg(id, -ECONNREFUSED), iwcm_reject_msg(-ECONNREFUSED)));
	else
		EXPECT(!strcmp(rdma_reject_msg(id, 28), "consumer defined"));
	EXPECT(!strcmp(rdma_reject_msg(id, 9999), "unrecognized reason"));
	EXPECT(!rdma_consumer_reject_data(id, &event, &len));
	EXPECT_EQ(len, 0);
	event.status = kt_on(KT_IW) ? -ECONNREFUSED : IB_CM_REJ_CONSUMER_DEFINED;
	EXPECT(rdma_consumer_reject_data(id, &event, &len) == kt_pattern);
	EXPECT_EQ(len, 8);
}

static void nobody_listens(void)
{
	struct kt_id *k = kt_routed(IB_QPT_RC, kt_at(&kt_env.server, 7471));
	struct rdma_conn_param param;

	if (kt_on(KT_IB_CM)) {
		kt_dial(k);
		kt_wait(k, REJECTED, IB_CM_REJ_INVALID_SERVICE_ID);
		return;
	}
	/* siw connects its socket inside the call, and the id can try again. */
	EXPECT_EQ(rdma_connect(k->id, kt_param(&param, 0)), -EINVAL);
	ASSERT_EQ(kt_create_qp(k), 0);
	EXPECT_EQ(rdma_connect(k->id, &param), -ECONNREFUSED);
	EXPECT(!rdma_iw_cm_id(k->id));
	kt_quiet(k);
	kt_listener(IB_QPT_RC, kt_at(&kt_env.server, 7471));
	EXPECT_EQ(rdma_connect(k->id, &param), 0);
}

static void listener_has_another_address(void)
{
	struct kt_id *listener = kt_listener(IB_QPT_RC, *kt_need(&kt_env.server6));
	struct kt_id *k = kt_routed(IB_QPT_RC, kt_at(&kt_env.server, kt_port(kt_src(listener))));

	kt_dial(k);
	kt_wait_refused(k);
	kt_quiet(listener);
}

static void listener_has_another_qp_type(void)
{
	struct kt_id *listener = kt_listener(IB_QPT_UC, kt_env.server);
	struct kt_id *k = kt_routed(IB_QPT_RC, kt_addr_of(listener));

	kt_dial(k);
	kt_wait_refused(k);
	kt_quiet(listener);
}

static void failed_accept_rejects(void)
{
	struct rdma_conn_param param;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	kt_request(&c);
	ASSERT_EQ(kt_create_qp(c.passive), 0);
	EXPECT_EQ(kt_accept(c.passive, kt_on(KT_IW) ? NULL : kt_param(&param, 197)), -EINVAL);
	EXPECT(kt_qp_may_be(c.passive, IB_QPS_ERR));
	kt_wait_refused(c.active);
}

static void listener_cannot_accept(void)
{
	struct rdma_conn_param param;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	EXPECT_EQ(kt_accept(c.listener, kt_param(&param, 0)), -EINVAL);
	EXPECT_EQ(kt_accept(c.active, &param), -EINVAL);
	EXPECT_EQ(rdma_reject(c.listener->id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED), -EINVAL);
	kt_request(&c);
	kt_answer(&c);
}

static void active_side_gives_up(void)
{
	struct rdma_conn_param param;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	kt_request(&c);
	kt_destroy(c.active);
	kt_wait(c.passive, REJECTED, IB_CM_REJ_TIMEOUT);
	EXPECT_EQ(kt_accept(c.passive, kt_param(&param, 0)), -EINVAL);
}

static void active_side_rejects_the_reply(void)
{
	struct rdma_conn_param param;
	struct kt_conn c;

	c.listener = kt_listener(IB_QPT_RC, kt_env.server);
	c.active = kt_routed(IB_QPT_RC, kt_addr_of(c.listener));
	kt_param(&param, 0)->qp_num = 0x4323;
	ASSERT_EQ(rdma_connect(c.active->id, &param), 0);
	c.passive = kt_wait(c.listener, CONNECT_REQUEST, 0)->child;
	ASSERT_EQ(kt_create_qp(c.passive), 0);
	ASSERT_EQ(kt_accept(c.passive, &param), 0);
	kt_wait(c.active, CONNECT_RESPONSE, 0);
	ASSERT_EQ(rdma_reject(c.active->id, kt_pattern, 4, IB_CM_REJ_CONSUMER_DEFINED), 0);
	EXPECT(!memcmp(kt_wait_refused(c.passive)->data, kt_pattern, 4));
	EXPECT_EQ(kt_query_qp(c.passive)->qp_state, IB_QPS_ERR);
}

static void broken_qp_is_a_connect_error(void)
{
	struct rdma_conn_param param;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	kt_request(&c);
	ASSERT_EQ(kt_move_qp(c.active, IB_QPS_ERR), 0);
	ASSERT_EQ(kt_create_qp(c.passive), 0);
	ASSERT_EQ(kt_accept(c.passive, kt_param(&param, 8)), 0);
	EXPECT(!memcmp(kt_wait(c.active, CONNECT_ERROR, -EINVAL)->data, kt_pattern, 8));
	kt_wait_refused(c.passive);
}

static void disconnect_before_the_answer(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_RC);
	EXPECT_EQ(rdma_disconnect(c.active->id), -EINVAL);
	kt_request(&c);
	EXPECT_EQ(rdma_disconnect(c.active->id), 0);
	EXPECT_EQ(kt_query_qp(c.active)->qp_state, IB_QPS_ERR);
	kt_quiet(c.active);
}

static const struct kt_case cases[] = {
	KT_CASE(reject_with_data, KT_ALL),
	KT_CASE(rejected_id_is_spent, KT_ALL),
	KT_CASE(other_reasons_carry_no_consumer_data, KT_IB_CM),
	KT_CASE(reject_text, KT_ALL),
	KT_CASE(nobody_listens, KT_ALL),
	KT_CASE(listener_has_another_address, KT_IB_CM),
	KT_CASE(listener_has_another_qp_type, KT_IB_CM),
	KT_CASE(failed_accept_rejects, KT_ALL),
	KT_CASE(listener_cannot_accept, KT_ALL),
	KT_CASE(active_side_gives_up, KT_IB_CM),
	KT_CASE(active_side_rejects_the_reply, KT_IB_CM),
	KT_CASE(broken_qp_is_a_connect_error, KT_IB_CM),
	KT_CASE(disconnect_before_the_answer, KT_IB_CM),
	{}
};

KT_SUITE(refuse, cases);
