// SPDX-License-Identifier: GPL-2.0
/* The calls of <rdma/rdma_cm_ext.h> that choose a device, a route or a QP type. */
#include <rdma/rdma_cm_ext.h>

#include "kapi.h"

/* These are released, so neither their names nor their types may change. */
static_assert(__same_type(rdma_restrict_device, int(struct rdma_cm_id *, struct ib_device *, u32)));
static_assert(__same_type(rdma_copy_route, int(struct rdma_cm_id *, struct rdma_cm_id *)));
static_assert(__same_type(rdma_set_qp_type, int(struct rdma_cm_id *, enum ib_qp_type)));
static_assert(__same_type(rdma_set_connect_timeout, int(struct rdma_cm_id *, u32)));
static_assert(__same_type(rdma_set_keepalive, int(struct rdma_cm_id *, u32)));
static_assert(__same_type(rdma_set_persist, int(struct rdma_cm_id *, bool)));

/* The id that it makes keeps the device from going away. */
static struct rdma_cm_id *id_at(union kt_addr *addr)
{
	return kt_bound(IB_QPT_RC, *kt_need(addr))->id;
}

static struct kt_id *restricted(struct rdma_cm_id *to)
{
	struct kt_id *k = kt_create(IB_QPT_RC);

	ASSERT_EQ(rdma_restrict_device(k->id, to->device, to->port_num), 0);
	return k;
}

static void restrict_refused(void)
{
	struct rdma_cm_id *bound = id_at(&kt_env.server);
	struct kt_id *k = kt_create(IB_QPT_RC);

	EXPECT_EQ(rdma_restrict_device(bound, bound->device, 0), -EINVAL);
	EXPECT_EQ(rdma_restrict_device(k->id, bound->device, 99), -EINVAL);
	kt_route(k, kt_env.server);
}

static void restricted_id_connects(void)
{
	struct kt_conn c = { kt_listener(IB_QPT_RC, kt_env.server) };
	struct ib_device *device = kt_routed(IB_QPT_RC, kt_env.server)->id->device;

	c.active = kt_create(IB_QPT_RC);
	ASSERT_EQ(rdma_restrict_device(c.active->id, device, 0), 0);
	EXPECT(!c.active->id->device);
	kt_route(c.active, kt_addr_of(c.listener));
	EXPECT(c.active->id->device == device);
	kt_request(&c);
	kt_answer(&c);
	kt_send(c.active, c.passive);
}

static void restricted_id_never_lands_elsewhere(void)
{
	struct rdma_cm_id *second = id_at(&kt_env.second);
	struct kt_id *k = restricted(second);
	struct kt_event *e;
	int err;

	EXPECT_EQ(kt_bind(k, kt_env.server), -ENODEV);
	EXPECT_EQ(kt_bind(k, kt_env.second), 0);

	k = restricted(second);
	err = rdma_resolve_addr(k->id, NULL, &kt_need(&kt_env.mute)->sa, 200);
	if (err) {
		EXPECT(!k->id->device && !kt_next(k, 300));
		return;
	}
	e = kt_next(k, KT_DEADLINE_MS);
	ASSERT(e);
	EXPECT(e->cm.event == EV(ADDR_ERROR) || k->id->device == second->device);
}

static void restricted_wildcard_listener(void)
{
	struct kt_conn c = { restricted(id_at(&kt_env.second)) };
	u16 port;

	ASSERT_EQ(rdma_listen(c.listener->id, 0), 0);
	port = kt_port(kt_src(c.listener));

	kt_expect_no_listener(kt_at(&kt_env.server, port));
	c.active = kt_routed(IB_QPT_RC, kt_at(&kt_env.second, port));
	kt_request(&c);
	kt_answer(&c);
}

static void restriction_does_not_pin_the_device(void)
{
	struct kt_id *probe = kt_bound(IB_QPT_RC, kt_env.server), *k = restricted(probe->id);

	kt_destroy(probe);
	kt_hook("unplug");
	kt_quiet(k);
	EXPECT_EQ(kt_bind(k, kt_env.server), kt_unplugged_errno());
}

static void copied_route_connects(void)
{
	struct kt_id *first, *copy = kt_create(IB_QPT_RC);
	struct rdma_route *a, *b = &copy->id->route;
	struct kt_conn c;

	kt_establish(&c);
	first = c.active;
	a = &first->id->route;
	ASSERT_EQ(rdma_copy_route(copy->id, first->id), 0);
	EXPECT(copy->id->device == first->id->device && copy->id->port_num == first->id->port_num);
	EXPECT(kt_same_host(&a->addr.src_addr, &b->addr.src_addr));
	EXPECT(kt_same_host(&a->addr.dst_addr, &b->addr.dst_addr));
	EXPECT_EQ(kt_port(&b->addr.dst_addr), kt_port(&a->addr.dst_addr));
	EXPECT(kt_port(&b->addr.src_addr) && kt_port(kt_src(copy)) != kt_port(kt_src(first)));
	EXPECT(kt_on(KT_IW) ? !b->path_rec : b->path_rec && b->path_rec != a->path_rec);
	kt_quiet(copy);

	/* The copy owns all that it has. */
	kt_destroy(first);
	c.active = copy;
	kt_request(&c);
	EXPECT_EQ(kt_port(&c.passive->id->route.addr.dst_addr), kt_port(kt_src(copy)));
	kt_answer(&c);
	kt_send(c.active, c.passive);
}

static void copy_refused(void)
{
	struct kt_id *routed = kt_routed(IB_QPT_RC, kt_env.server), *k = kt_create(IB_QPT_RC);
	struct kt_id *half = kt_create(IB_QPT_RC);

	EXPECT_EQ(rdma_copy_route(k->id, half->id), -EINVAL);
	ASSERT_EQ(kt_resolve(half, kt_env.server), 0);
	kt_wait(half, ADDR_RESOLVED, 0);
	EXPECT_EQ(rdma_copy_route(k->id, half->id), -EINVAL);
	EXPECT_EQ(rdma_copy_route(k->id, kt_listener(IB_QPT_RC, kt_env.server)->id), -EINVAL);
	EXPECT_EQ(rdma_copy_route(half->id, routed->id), -EINVAL);
	EXPECT_EQ(rdma_copy_route(routed->id, routed->id), -EINVAL);
	EXPECT_EQ(rdma_copy_route(k->id, k->id), -EINVAL);
	EXPECT(!k->id->device);
	EXPECT_EQ(rdma_copy_route(k->id, routed->id), 0);
}

static void copy_respects_a_restriction(void)
{
	struct kt_id *k = restricted(id_at(&kt_env.second));

	EXPECT_EQ(rdma_copy_route(k->id, kt_routed(IB_QPT_RC, kt_env.server)->id), -ENODEV);
	EXPECT(!k->id->device);
}

static void copy_hears_of_a_new_mac(void)
{
	struct kt_id *first = kt_routed(IB_QPT_RC, kt_at(kt_need(&kt_env.mute), 7471));
	struct kt_id *copy = kt_create(IB_QPT_RC);

	ASSERT_EQ(rdma_copy_route(copy->id, first->id), 0);
	kt_dial(copy);
	kt_hook("move_neighbour");
	kt_wait(copy, UNREACHABLE, -ETIMEDOUT);
}

static void copy_hears_of_removal(void)
{
	struct kt_id *first = kt_routed(IB_QPT_RC, kt_env.server), *copy = kt_create(IB_QPT_RC);

	ASSERT_EQ(rdma_copy_route(copy->id, first->id), 0);
	kt_hook_start("unplug");
	kt_wait(copy, DEVICE_REMOVAL, 0);
	kt_wait(first, DEVICE_REMOVAL, 0);
	EXPECT_EQ(rdma_copy_route(kt_create(IB_QPT_RC)->id, first->id), -EINVAL);
	kt_destroy(first);
	kt_destroy(copy);
	kt_hook_wait();
}

static void qp_type_refused(void)
{
	struct kt_id *k = kt_create(IB_QPT_RC);

	EXPECT_EQ(rdma_set_qp_type(k->id, IB_QPT_UD), -EINVAL);
	EXPECT_EQ(rdma_set_qp_type(kt_create(IB_QPT_UD)->id, IB_QPT_UC), -EINVAL);
	ASSERT_EQ(kt_bind(k, kt_env.server), 0);
	EXPECT_EQ(rdma_set_qp_type(k->id, IB_QPT_UC), -EINVAL);
	EXPECT_EQ(k->id->qp_type, IB_QPT_RC);
}

static void qp_type_becomes_uc(void)
{
	struct kt_conn c = { kt_listener(IB_QPT_UC, kt_env.server), kt_create(IB_QPT_RC) };

	ASSERT_EQ(rdma_set_qp_type(c.active->id, IB_QPT_UC), 0);
	kt_route(c.active, kt_addr_of(c.listener));
	kt_request(&c);
	kt_answer(&c);
	EXPECT_EQ(c.active->qp->qp_type, IB_QPT_UC);
	kt_send(c.active, c.passive);
}

/* Whichever step first knows the port may be the one that refuses. */
static void iw_cm_refuses_uc(void)
{
	struct kt_id *k = kt_create(IB_QPT_UC);
	struct rdma_conn_param param;
	struct kt_event *e;
	int ret;

	EXPECT_EQ(kt_bind(k, kt_env.server) ?: rdma_listen(k->id, 0), -EOPNOTSUPP);

	k = kt_create(IB_QPT_UC);
	ASSERT_EQ(kt_resolve(k, kt_at(&kt_env.server, 7471)), 0);
	e = kt_next(k, KT_DEADLINE_MS);
	ASSERT(e);
	ret = e->cm.status ?: rdma_resolve_route(k->id, KT_DEADLINE_MS);
	if (!ret) {
		kt_wait(k, ROUTE_RESOLVED, 0);
		ret = rdma_connect(k->id, kt_param(&param, 0));
	}
	EXPECT_EQ(ret, -EOPNOTSUPP);
}

static const struct kt_case cases[] = {
	KT_CASE(restrict_refused, KT_ALL),
	KT_CASE(restricted_id_connects, KT_ALL),
	KT_CASE(restricted_id_never_lands_elsewhere, KT_ALL),
	KT_CASE(restricted_wildcard_listener, KT_ALL),
	KT_CASE(restriction_does_not_pin_the_device, KT_ALL),
	KT_CASE(copied_route_connects, KT_ALL),
	KT_CASE(copy_refused, KT_ALL),
	KT_CASE(copy_respects_a_restriction, KT_ALL),
	KT_CASE(copy_hears_of_a_new_mac, KT_ROCE),
	KT_CASE(copy_hears_of_removal, KT_ALL),
	KT_CASE(qp_type_refused, KT_ALL),
	KT_CASE(qp_type_becomes_uc, KT_IB_CM),
	KT_CASE(iw_cm_refuses_uc, KT_IW),
	{}
};

KT_SUITE(ext, cases);

static int __init ext_init(void)
{
	kt_register(&kt_ext_suite);
	kt_register(&kt_waits_suite);
	kt_register(&kt_persist_suite);
	return 0;
}
module_init(ext_init);

static void __exit ext_exit(void)
{
	kt_unregister(&kt_persist_suite);
	kt_unregister(&kt_waits_suite);
	kt_unregister(&kt_ext_suite);
}
module_exit(ext_exit);

MODULE_DESCRIPTION("Test client of rdma-cm-ng's additional calls");
MODULE_LICENSE("GPL");
