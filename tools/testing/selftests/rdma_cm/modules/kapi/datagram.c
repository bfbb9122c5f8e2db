// SPDX-License-Identifier: GPL-2.0
/* UD ids: service lookup (SIDR) and multicast. */
#include <linux/inetdevice.h>
#include <linux/igmp.h>

#include "kapi.h"

#define DEFAULT_QKEY	0x01234567
#define FULL_MEMBER	BIT(FULLMEMBER_JOIN)
#define SEND_ONLY	BIT(SENDONLY_FULLMEMBER_JOIN)

static void lookup_and_send(void)
{
	struct rdma_conn_param param;
	struct kt_event *e;
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_UD);
	EXPECT_EQ(kt_query_qp(c.active)->qp_state, IB_QPS_RTS);
	EXPECT_EQ(kt_query_qp(c.active)->qkey, DEFAULT_QKEY);
	EXPECT_EQ(rdma_connect(c.active->id, kt_param(&param, 181)), -EINVAL);
	ASSERT_EQ(rdma_connect(c.active->id, kt_param(&param, 180)), 0);
	e = kt_wait(c.listener, CONNECT_REQUEST, 0);
	EXPECT(e->len == 180 && !memcmp(e->data, kt_pattern, 180));

	c.passive = e->child;
	EXPECT_EQ(c.passive->id->qp_type, IB_QPT_UD);
	ASSERT_EQ(kt_create_qp(c.passive), 0);
	ASSERT_EQ(kt_accept(c.passive, kt_param(&param, 136)), 0);
	e = kt_wait(c.active, ESTABLISHED, 0);
	EXPECT(e->len == 136 && !memcmp(e->data, kt_pattern, 136));
	EXPECT_EQ(e->cm.param.ud.qp_num, c.passive->qp->qp_num);
	EXPECT_EQ(e->cm.param.ud.qkey, DEFAULT_QKEY);
	kt_send_ud(c.active, c.passive, &e->cm.param.ud);
	kt_quiet(c.passive);
}

static void accept_without_parameters(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_UD);
	kt_request(&c);
	ASSERT_EQ(kt_create_qp(c.passive), 0);
	ASSERT_EQ(kt_accept(c.passive, NULL), 0);
	EXPECT_EQ(kt_wait(c.active, ESTABLISHED, 0)->cm.param.ud.qp_num, c.passive->qp->qp_num);
}

static void lookup_refused(void)
{
	struct kt_conn c;

	kt_prepare(&c, IB_QPT_UD);
	kt_request(&c);
	ASSERT_EQ(rdma_reject(c.passive->id, kt_pattern, 9, 0), 0);
	EXPECT(!memcmp(kt_wait(c.active, UNREACHABLE, IB_SIDR_REJECT)->data, kt_pattern, 9));

	c.active = kt_routed(IB_QPT_UD, kt_at(&kt_env.server, 7471));
	kt_dial(c.active);
	kt_wait(c.active, UNREACHABLE, IB_SIDR_UNSUPPORTED);
}

static void qkeys_conflict(void)
{
	struct rdma_conn_param param;
	struct kt_conn c;

	/* Creating a QP fixes the id's Q_Key: first on the active side only... */
	kt_prepare(&c, IB_QPT_UD);
	kt_request(&c);
	kt_param(&param, 0)->qkey = 0x1111;
	param.qp_num = 0x4340;
	ASSERT_EQ(kt_accept(c.passive, &param), 0);
	kt_wait(c.active, ADDR_ERROR, -EINVAL);

	/* ...and then on both. */
	c.active = kt_routed(IB_QPT_UD, kt_addr_of(c.listener));
	kt_request(&c);
	ASSERT_EQ(kt_create_qp(c.passive), 0);
	EXPECT_EQ(kt_accept(c.passive, &param), -EINVAL);
	kt_wait(c.active, UNREACHABLE, IB_SIDR_REJECT);
}

static int join(struct kt_id *k, u8 state)
{
	return rdma_join_multicast(k->id, &kt_need(&kt_env.group)->sa, state, &kt_env);
}

static void join_and_leave(void)
{
	struct kt_id *k = kt_bound(IB_QPT_UD, kt_env.server);
	struct rdma_ud_param *ud;

	ASSERT_EQ(join(k, FULL_MEMBER), 0);
	ud = &kt_wait(k, MULTICAST_JOIN, 0)->cm.param.ud;
	EXPECT(ud->private_data == &kt_env && !ud->private_data_len);
	EXPECT_EQ(ud->qp_num, IB_MULTICAST_QPN);
	EXPECT_EQ(ud->qkey, DEFAULT_QKEY);
	EXPECT(rdma_is_multicast_addr((struct in6_addr *)ud->ah_attr.grh.dgid.raw));

	rdma_leave_multicast(k->id, &kt_env.server.sa);
	rdma_leave_multicast(k->id, &kt_env.group.sa);
	rdma_leave_multicast(k->id, &kt_env.group.sa);
	kt_quiet(k);
	ASSERT_EQ(join(k, SEND_ONLY), 0);
	kt_wait(k, MULTICAST_JOIN, 0);
}

static bool host_is_member(int ifindex)
{
	struct ip_mc_list *mc;
	bool found = false;

	rcu_read_lock();
	mc = rcu_dereference(__in_dev_get_rcu(dev_get_by_index_rcu(&init_net, ifindex))->mc_list);
	for (; mc; mc = rcu_dereference(mc->next_rcu))
		found |= mc->multiaddr == kt_env.group.in.sin_addr.s_addr;
	rcu_read_unlock();
	return found;
}

static void igmp_follows_full_members(void)
{
	struct kt_id *k = kt_bound(IB_QPT_UD, kt_env.server);
	int ifindex = k->id->route.addr.dev_addr.bound_dev_if;

	ASSERT_EQ(join(k, SEND_ONLY), 0);
	EXPECT(!host_is_member(ifindex));
	rdma_leave_multicast(k->id, &kt_env.group.sa);
	ASSERT_EQ(join(k, FULL_MEMBER), 0);
	EXPECT(host_is_member(ifindex));
	rdma_leave_multicast(k->id, &kt_env.group.sa);
	EXPECT(!host_is_member(ifindex));
	ASSERT_EQ(join(k, FULL_MEMBER), 0);
	kt_destroy(k);
	EXPECT(!host_is_member(ifindex));
}

static void no_event_after_leaving(void)
{
	struct kt_id *k = kt_bound(IB_QPT_UD, kt_env.server);
	int i;

	for (i = 0; i < 100; i++) {
		ASSERT_EQ(join(k, SEND_ONLY), 0);
		udelay(i * 5);
		rdma_leave_multicast(k->id, &kt_env.group.sa);
		kt_next(k, 0);
		ASSERT(!kt_next(k, i % 10 ? 0 : 10));
	}
	kt_quiet(k);
}

static void join_refused(void)
{
	union kt_addr any = kt_parse("0.0.0.0", 0), v6 = kt_parse("ff0e::77", 0);
	struct kt_id *k = kt_bound(IB_QPT_UD, kt_env.server);

	EXPECT_EQ(join(kt_create(IB_QPT_UD), FULL_MEMBER), -EINVAL);
	EXPECT_EQ(join(kt_bound(IB_QPT_UD, any), FULL_MEMBER), -EINVAL);
	EXPECT_EQ(join(kt_bound(IB_QPT_RC, kt_env.server), FULL_MEMBER), -EINVAL);
	EXPECT_EQ(join(kt_routed(IB_QPT_UD, kt_env.server), FULL_MEMBER), -EINVAL);
	if (kt_on(KT_IW)) {
		EXPECT_EQ(join(k, FULL_MEMBER), -ENOSYS);
		return;
	}
	if (kt_on(KT_ROCE)) {
		EXPECT_EQ(rdma_join_multicast(k->id, &any.sa, FULL_MEMBER, NULL), -EINVAL);
		EXPECT_EQ(rdma_join_multicast(k->id, &v6.sa, FULL_MEMBER, NULL), -ENOTSUPP);
	}
	kt_quiet(k);
}

static void join_refused_with_a_qp(void)
{
	struct kt_id *k = kt_bound(IB_QPT_UD, kt_env.server);

	kt_not_on_stock("stock logs a kernel warning");
	ASSERT_EQ(kt_create_qp(k), 0);
	EXPECT_EQ(join(k, FULL_MEMBER), -EINVAL);
}

static void join_ignores_the_verdict(void)
{
	struct kt_id *k = kt_bound(IB_QPT_UD, kt_env.server);

	kt_not_on_stock("stock logs a kernel warning");
	k->rules.fail_on = ON(MULTICAST_JOIN);
	ASSERT_EQ(join(k, FULL_MEMBER), 0);
	kt_wait(k, MULTICAST_JOIN, 0);
	kt_quiet(k);
	rdma_leave_multicast(k->id, &kt_env.group.sa);
	kt_route(k, kt_env.server);
}

static const struct kt_case cases[] = {
	KT_CASE(lookup_and_send, KT_IB_CM),
	KT_CASE(accept_without_parameters, KT_IB_CM),
	KT_CASE(lookup_refused, KT_IB_CM),
	KT_CASE(qkeys_conflict, KT_IB_CM),
	KT_CASE(join_and_leave, KT_IB_CM),
	KT_CASE(igmp_follows_full_members, KT_ROCE),
	KT_CASE(no_event_after_leaving, KT_IB_CM),
	KT_CASE(join_refused, KT_ALL),
	KT_CASE(join_refused_with_a_qp, KT_IB_CM),
	KT_CASE(join_ignores_the_verdict, KT_IB_CM),
	{}
};

KT_SUITE(datagram, cases);
