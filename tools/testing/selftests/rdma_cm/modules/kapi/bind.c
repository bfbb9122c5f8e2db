// SPDX-License-Identifier: GPL-2.0
/* Creating ids, binding them, and sharing ports. */
#include <linux/cred.h>
#include <rdma/ib.h>
#include <rdma/iw_cm.h>

#include "kapi.h"

#define PORT 7471

static void new_id_is_blank(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);
	union ib_gid sgid, dgid;

	EXPECT(k->id->context == k && k->id->event_handler == kt_handler);
	EXPECT(!k->id->device && !k->id->qp && !k->id->route.path_rec);
	EXPECT_EQ(k->id->ps, RDMA_PS_TCP);
	EXPECT_EQ(k->id->qp_type, IB_QPT_RC);
	EXPECT(k->id->route.addr.dev_addr.net == &init_net);

	memset(&sgid, 1, sizeof(sgid));
	memset(&dgid, 1, sizeof(dgid));
	rdma_read_gids(k->id, &sgid, &dgid);
	EXPECT(!memchr_inv(&sgid, 0, sizeof(sgid)) && !memchr_inv(&dgid, 0, sizeof(dgid)));
}

static void idle_id_refuses_calls(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);
	struct rdma_ucm_ece ece = {};
	struct rdma_conn_param param;

	kt_param(&param, 0);
	EXPECT_EQ(rdma_resolve_route(k->id, 1000), -EINVAL);
	EXPECT_EQ(rdma_connect(k->id, &param), -EINVAL);
	EXPECT_EQ(rdma_connect_ece(k->id, &param, &ece), -EINVAL);
	EXPECT_EQ(rdma_reject(k->id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED), -EINVAL);
	EXPECT_EQ(rdma_disconnect(k->id), -EINVAL);
	EXPECT_EQ(rdma_notify(k->id, IB_EVENT_COMM_EST), -EINVAL);
	rdma_lock_handler(k->id);
	EXPECT_EQ(rdma_connect_locked(k->id, &param), -EINVAL);
	EXPECT_EQ(rdma_accept(k->id, &param), -EINVAL);
	EXPECT_EQ(rdma_accept_ece(k->id, &param, &ece), -EINVAL);
	rdma_unlock_handler(k->id);
	EXPECT_EQ(kt_bind(k, kt_env.server), 0);
}

static void user_id(void)
{
	struct kt_id *k = kt_alloc();
	struct rdma_cm_id *id = rdma_create_user_id(kt_handler, k, RDMA_PS_TCP, IB_QPT_RC);

	ASSERT_EQ(PTR_ERR_OR_ZERO(id), 0);
	k->id = id;
	k->user = true;
	EXPECT(id->route.addr.dev_addr.net == current->nsproxy->net_ns);
	kt_route(k, kt_at(&kt_env.server, PORT));
}

static void finds_the_device(void)
{
	struct kt_id *k = kt_bound(IB_QPT_RC, kt_env.server);
	struct rdma_addr *addr = &k->id->route.addr;

	ASSERT(k->id->device);
	EXPECT_EQ(rdma_cap_iw_cm(k->id->device, k->id->port_num), kt_on(KT_IW));
	EXPECT_EQ(rdma_cap_ib_sa(k->id->device, k->id->port_num), kt_on(KT_IB));
	EXPECT(kt_same_host(&addr->src_addr, &kt_env.server) && kt_port(&addr->src_addr));
	EXPECT_EQ(addr->dst_addr.ss_family, AF_INET);
	EXPECT(addr->dev_addr.sgid_attr && addr->dev_addr.bound_dev_if);
	EXPECT_EQ(addr->dev_addr.transport,
		  kt_on(KT_IW) ? RDMA_TRANSPORT_IWARP : RDMA_TRANSPORT_IB);
	EXPECT_EQ(kt_bind(k, kt_env.server), -EINVAL);
	EXPECT(!kt_bound(IB_QPT_RC, kt_parse("0.0.0.0", 0))->id->device);
}

static void failure_can_be_retried(void)
{
	union kt_addr unix_addr = { .sa.sa_family = AF_UNIX };
	struct kt_id *k = kt_create(IB_QPT_RC);

	kt_bound(IB_QPT_RC, kt_at(&kt_env.server, PORT));
	EXPECT_EQ(kt_bind(k, unix_addr), -EAFNOSUPPORT);
	EXPECT_EQ(kt_bind(k, kt_parse("203.0.113.9", 0)), -EADDRNOTAVAIL);
	EXPECT_EQ(kt_bind(k, kt_parse("fe80::1", 0)), -EINVAL);
	EXPECT_EQ(kt_bind(k, kt_at(&kt_env.server, PORT)), -EADDRINUSE);
	EXPECT(!k->id->device);
	EXPECT_EQ(kt_bind(k, kt_parse("0.0.0.0", PORT)), -EADDRNOTAVAIL);
	EXPECT_EQ(kt_bind(k, kt_at(&kt_env.server, PORT + 1)), 0);
}

static void address_without_a_device(void)
{
	EXPECT_EQ(kt_bind(kt_create(IB_QPT_RC), *kt_need(&kt_env.plain)), -ENODEV);
}

static void port_spaces(void)
{
	union kt_addr addr = kt_at(&kt_env.server, PORT);

	kt_bound(IB_QPT_RC, addr);
	kt_bound(IB_QPT_UD, addr);
	EXPECT_EQ(kt_bind(kt_create_in(&init_net, RDMA_PS_IB, IB_QPT_RC), addr), 0);
	EXPECT_EQ(kt_bind(kt_create_in(&init_net, RDMA_PS_IPOIB, IB_QPT_UD), addr),
		  kt_on(KT_IB) ? 0 : -EINVAL);
	EXPECT_EQ(kt_bind(kt_create_in(&init_net, 0x77, IB_QPT_RC), addr), -EPROTONOSUPPORT);
}

static void low_port_needs_the_capability(void)
{
	struct cred *cred = prepare_creds();

	ASSERT(cred);
	EXPECT_EQ(kt_bind(kt_create(IB_QPT_RC), kt_at(&kt_env.server, 1022)), 0);
	cap_lower(cred->cap_effective, CAP_NET_BIND_SERVICE);
	commit_creds(cred);
	EXPECT_EQ(kt_bind(kt_create(IB_QPT_RC), kt_at(&kt_env.server, 1023)), -EACCES);
	EXPECT_EQ(kt_bind(kt_create(IB_QPT_RC), kt_at(&kt_env.server, 1024)), 0);
}

static void reuseaddr(void)
{
	struct kt_id *a = kt_create(IB_QPT_RC), *b = kt_create(IB_QPT_RC);
	struct kt_id *late = kt_create(IB_QPT_RC);
	union kt_addr addr = kt_at(&kt_env.server, PORT);

	EXPECT_EQ(rdma_set_reuseaddr(a->id, 0), 0);
	EXPECT_EQ(rdma_set_reuseaddr(a->id, 1), 0);
	ASSERT_EQ(kt_bind(a, addr), 0);
	EXPECT_EQ(rdma_set_reuseaddr(a->id, 0), -EINVAL);
	EXPECT_EQ(rdma_set_reuseaddr(a->id, 1), 0);
	EXPECT_EQ(kt_bind(b, addr), -EADDRINUSE);
	EXPECT_EQ(rdma_set_reuseaddr(b->id, 1), 0);
	ASSERT_EQ(kt_bind(b, addr), 0);

	/* A listener shares with nobody. */
	EXPECT_EQ(rdma_listen(a->id, 0), -EADDRINUSE);
	kt_destroy(b);
	ASSERT_EQ(rdma_listen(a->id, 0), 0);
	EXPECT_EQ(rdma_set_reuseaddr(a->id, 1), -EINVAL);
	EXPECT_EQ(rdma_set_reuseaddr(late->id, 1), 0);
	EXPECT_EQ(kt_bind(late, addr), -EADDRINUSE);
}

static void afonly(void)
{
	struct kt_id *v6 = kt_create(IB_QPT_RC);

	kt_bound(IB_QPT_RC, kt_parse("0.0.0.0", PORT));
	EXPECT_EQ(rdma_set_afonly(v6->id, 0), 0);
	EXPECT_EQ(kt_bind(v6, kt_parse("::", PORT)), -EADDRNOTAVAIL);
	EXPECT_EQ(rdma_set_afonly(v6->id, 1), 0);
	ASSERT_EQ(kt_bind(v6, kt_parse("::", PORT)), 0);
	EXPECT_EQ(rdma_set_afonly(v6->id, 1), 0);
	ASSERT_EQ(rdma_listen(v6->id, 0), 0);
	EXPECT_EQ(rdma_set_afonly(v6->id, 0), -EINVAL);
}

static void listen_binds_an_idle_id(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);
	union kt_addr any = kt_parse("0.0.0.0", 0);

	ASSERT_EQ(rdma_listen(k->id, 0), 0);
	EXPECT(kt_same_host(kt_src(k), &any) && kt_port(kt_src(k)) && !k->id->device);
	EXPECT_EQ(rdma_listen(k->id, 0), -EINVAL);
	EXPECT_EQ(kt_resolve(k, kt_env.server), -EINVAL);
	EXPECT_EQ(rdma_listen(kt_routed(IB_QPT_RC, kt_env.server)->id, 0), -EINVAL);
}

static void failed_listen_stays_bound(void)
{
	union kt_addr addr = kt_at(&kt_env.server, PORT);
	struct kt_id *first = kt_listener(IB_QPT_UD, addr);
	struct kt_id *k = kt_bound(IB_QPT_RC, addr);

	/* The provider has one port space, so the second listen fails there. */
	EXPECT_EQ(rdma_listen(k->id, 0), -EADDRINUSE);
	kt_destroy(first);
	EXPECT_EQ(rdma_listen(k->id, 0), 0);
}

static void namespaces_have_their_own_ports(void)
{
	struct kt_id *k;
	struct net *net;

	if (!kt_env.netns_pid)
		kt_skip("this set-up has no second network namespace");
	net = get_net_ns_by_pid(kt_env.netns_pid);
	ASSERT(!IS_ERR(net) && net != &init_net);
	k = kt_create_in(net, RDMA_PS_TCP, IB_QPT_RC);
	put_net(net);

	kt_bound(IB_QPT_RC, kt_parse("0.0.0.0", PORT));
	EXPECT_EQ(kt_bind(k, kt_env.server), -EADDRNOTAVAIL);
	EXPECT_EQ(kt_bind(k, kt_parse("0.0.0.0", PORT)), 0);
	EXPECT_EQ(kt_resolve(k, kt_env.server), -ENETUNREACH);
}

static void service_ids(void)
{
	struct sockaddr_ib ib = { .sib_family = AF_IB, .sib_sid = cpu_to_be64(0x123456789a) };
	union kt_addr v4 = kt_at(&kt_env.server, 0x1234), v6 = kt_parse("::1", 0xfedc);
	struct rdma_cm_id *tcp = kt_create(IB_QPT_RC)->id, *udp = kt_create(IB_QPT_UD)->id;

	EXPECT_EQ(be64_to_cpu(rdma_get_service_id(tcp, &v4.sa)), 0x01061234);
	EXPECT_EQ(be64_to_cpu(rdma_get_service_id(udp, &v6.sa)), 0x0111fedc);
	EXPECT_EQ(be64_to_cpu(rdma_get_service_id(tcp, (struct sockaddr *)&ib)), 0x123456789a);
}

static void event_names(void)
{
	static const char * const names[] = {
		"address resolved", "address error", "route resolved ", "route error",
		"connect request", "connect response", "connect error", "unreachable", "rejected",
		"established", "disconnected", "device removal", "multicast join",
		"multicast error", "address change", "timewait exit",
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(names); i++)
		if (strcmp(rdma_event_msg(i), names[i]))
			kt_fail("event %d is called \"%s\"", i, rdma_event_msg(i));
	EXPECT(!strcmp(rdma_event_msg(100), "unrecognized event"));
	EXPECT(!strcmp(rdma_event_msg(-1), "unrecognized event"));
}

static void lower_iw_id(void)
{
	struct kt_id *k = kt_bound(IB_QPT_RC, kt_env.server);
	struct iw_cm_id *iw;

	EXPECT(!rdma_iw_cm_id(k->id));
	rdma_set_service_type(k->id, 0x28);
	ASSERT_EQ(rdma_listen(k->id, 0), 0);
	iw = rdma_iw_cm_id(k->id);
	ASSERT_EQ(!!iw, kt_on(KT_IW));
	if (!iw)
		return;
	EXPECT(iw->device == k->id->device && iw->tos_set && iw->afonly);
	EXPECT_EQ(iw->tos, 0x28);
	EXPECT_EQ(kt_port(&iw->local_addr), kt_port(kt_src(k)));
}

#ifdef HAVE_RDMA_RES_TO_ID
static void restrack_entry_leads_to_the_id(void)
{
	struct kt_id *k = kt_bound(IB_QPT_RC, kt_env.server);
	struct rdma_restrack_entry *res;
	int found = 0;
	u32 n;

	for (n = 0; n < SZ_64K; n++) {
		res = rdma_restrack_get_byid(k->id->device, RDMA_RESTRACK_CM_ID, n);
		if (IS_ERR(res))
			continue;
		if (rdma_res_to_id(res) == k->id && !strcmp(res->kern_name, KBUILD_MODNAME))
			found++;
		rdma_restrack_put(res);
	}
	EXPECT_EQ(found, 1);
}
#endif

#ifdef HAVE_RDMA_RESTRICT_NODE_TYPE
static void node_type_limits_the_device(void)
{
	u8 right = kt_on(KT_IW) ? RDMA_NODE_RNIC : RDMA_NODE_IB_CA;
	u8 wrong = kt_on(KT_IW) ? RDMA_NODE_IB_CA : RDMA_NODE_RNIC;
	struct kt_id *k = kt_create(IB_QPT_RC);

	EXPECT_EQ(rdma_restrict_node_type(k->id, RDMA_NODE_IB_SWITCH), -EINVAL);
	EXPECT_EQ(rdma_restrict_node_type(k->id, wrong), 0);
	EXPECT_EQ(kt_bind(k, kt_env.server), -ENODEV);
	EXPECT_EQ(rdma_restrict_node_type(k->id, right), 0);
	EXPECT_EQ(kt_bind(k, kt_env.server), 0);
	EXPECT_EQ(rdma_restrict_node_type(k->id, RDMA_NODE_UNSPECIFIED), -EALREADY);
}
#endif

static const struct kt_case cases[] = {
	KT_CASE(new_id_is_blank, KT_ALL),
	KT_CASE(idle_id_refuses_calls, KT_ALL),
	KT_CASE(user_id, KT_ALL),
	KT_CASE(finds_the_device, KT_ALL),
	KT_CASE(failure_can_be_retried, KT_ALL),
	KT_CASE(address_without_a_device, KT_ALL),
	KT_CASE(port_spaces, KT_ALL),
	KT_CASE(low_port_needs_the_capability, KT_ALL),
	KT_CASE(reuseaddr, KT_ALL),
	KT_CASE(afonly, KT_ALL),
	KT_CASE(listen_binds_an_idle_id, KT_ALL),
	KT_CASE(failed_listen_stays_bound, KT_IW),
	KT_CASE(namespaces_have_their_own_ports, KT_ALL),
	KT_CASE(service_ids, KT_ALL),
	KT_CASE(event_names, KT_ALL),
	KT_CASE(lower_iw_id, KT_ALL),
#ifdef HAVE_RDMA_RES_TO_ID
	KT_CASE(restrack_entry_leads_to_the_id, KT_ALL),
#endif
#ifdef HAVE_RDMA_RESTRICT_NODE_TYPE
	KT_CASE(node_type_limits_the_device, KT_ALL),
#endif
	{}
};

KT_SUITE(bind, cases);
