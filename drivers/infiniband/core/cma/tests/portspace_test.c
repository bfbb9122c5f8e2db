// SPDX-License-Identifier: GPL-2.0-only
/*
 * The port table. The ids and namespaces here are stand-ins with just the fields
 * that it reads, so the real ones' ports, counters and failures are untouched.
 */
#include <kunit/test.h>
#include <linux/inet.h>

#include "addr/portspace.h"
#include "base/netns.h"
#include "diag/counters.h"
#include "diag/history.h"
#include "diag/peers.h"

#define PORT	7471
#define LOW	40000
#define RANGE	5

static void *zalloc(struct kunit *test, size_t size)
{
	void *memory = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, memory);
	return memory;
}

static void free_net(void *net)
{
	cma_peers_free(cma_net_peers(net));
	cma_histories_free(cma_net_histories(net));
	cma_counters_free(cma_net_counters(net));
}

/* Its ephemeral ports are the RANGE from LOW on. Its count is 0, so nothing is announced. */
static struct net *new_net(struct kunit *test)
{
	unsigned int slots = max(max3(cma_net_id, cma_stats_id, cma_history_id), cma_peers_id) + 1;
	struct net_generic *gen = zalloc(test, struct_size(gen, ptr, slots));
	struct net *net = zalloc(test, sizeof(*net));

	gen->ptr[cma_net_id] = zalloc(test, sizeof(struct cma_net));
	gen->ptr[cma_history_id] = zalloc(test, sizeof(struct cma_histories));
	gen->ptr[cma_peers_id] = zalloc(test, sizeof(struct cma_peers));
	gen->ptr[cma_stats_id] = zalloc(test, sizeof(struct cma_counters));
	RCU_INIT_POINTER(net->gen, gen);
	cma_histories_setup(cma_net_histories(net));
	cma_peers_setup(cma_net_peers(net));
	KUNIT_ASSERT_EQ(test, cma_counters_setup(cma_net_counters(net)), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_net, net), 0);
	net->ipv4.ip_local_ports.range = (LOW + RANGE - 1) << 16 | LOW;
	return net;
}

static int init(struct kunit *test)
{
	test->priv = new_net(test);
	return 0;
}

static void release(void *id)
{
	cma_ps_release(id);
}

static struct cma_id *new_id(struct kunit *test, unsigned long flags)
{
	struct cma_id *id = zalloc(test, sizeof(*id));

	refcount_set(&id->refs, 1);
	id->flags = flags;
	id->pub.ps = RDMA_PS_TCP;
	cma_link_addr(id)->net = test->priv;
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release, id), 0);
	return id;
}

/* An IPv6 address may end in %N, a scope of one digit. NULL is no address. */
static union cma_addr ip(const char *text, u16 port)
{
	union cma_addr addr = { .sa.sa_family = AF_INET };
	const char *end;

	if (text && !in4_pton(text, -1, (u8 *)&addr.in.sin_addr, -1, NULL)) {
		addr.sa.sa_family = AF_INET6;
		in6_pton(text, -1, addr.in6.sin6_addr.s6_addr, '%', &end);
		addr.in6.sin6_scope_id = *end ? end[1] - '0' : 0;
	}
	cma_addr_set_ps_port(&addr, port);
	return addr;
}

static int claim_to(struct cma_id *id, union cma_addr src, union cma_addr dst)
{
	return cma_ps_claim(id, &src, &dst);
}

static int claim(struct cma_id *id, const char *src, u16 port)
{
	return claim_to(id, ip(src, port), ip(NULL, 0));
}

#define REUSE	BIT(CMA_F_REUSEADDR)
#define AFONLY	BIT(CMA_F_AFONLY)

static const struct pair {
	const char *addr[2];
	unsigned long flags[2];
	int result;
} pairs[] = {
	{ { "192.0.2.1", "192.0.2.1" }, {}, -EADDRINUSE },
	{ { "192.0.2.1", "192.0.2.2" }, {}, 0 },
	{ { "192.0.2.1", "0.0.0.0" }, {}, -EADDRNOTAVAIL },
	{ { "192.0.2.1", "127.0.0.1" }, {}, -EADDRNOTAVAIL },
	{ { "192.0.2.1", "192.0.2.1" }, { REUSE, REUSE }, 0 },
	{ { "192.0.2.1", "192.0.2.1" }, { REUSE, 0 }, -EADDRINUSE },
	{ { "0.0.0.0", "0.0.0.0" }, { REUSE, REUSE }, 0 },
	{ { "0.0.0.0", "0.0.0.0" }, { AFONLY, AFONLY }, -EADDRNOTAVAIL },
	{ { "0.0.0.0", "::" }, { AFONLY, AFONLY }, 0 },
	{ { "0.0.0.0", "::" }, { AFONLY, 0 }, -EADDRNOTAVAIL },
	{ { "192.0.2.1", "2001:db8::1" }, {}, 0 },
	{ { "192.0.2.1", "::ffff:192.0.2.1" }, {}, -EADDRINUSE },
	{ { "2001:db8::1", "::1" }, {}, -EADDRNOTAVAIL },
	{ { "fe80::1%1", "fe80::1%1" }, {}, -EADDRINUSE },
	{ { "fe80::1%1", "fe80::1%2" }, {}, 0 },
	{ { "2001:db8::1%1", "2001:db8::1%2" }, {}, -EADDRINUSE },
};

/* Whoever comes first, the answer is the same, and a loser is left as it was. */
static void two_ids_want_one_port(struct kunit *test)
{
	const struct pair *p;
	int first;

	for (p = pairs; p < pairs + ARRAY_SIZE(pairs); p++) {
		for (first = 0; first < 2; first++) {
			struct cma_id *a = new_id(test, p->flags[first]);
			struct cma_id *b = new_id(test, p->flags[!first]);

			KUNIT_ASSERT_EQ(test, claim(a, p->addr[first], PORT), 0);
			KUNIT_EXPECT_EQ_MSG(test, claim(b, p->addr[!first], PORT), p->result,
					    "pair %td, order %d", p - pairs, first);
			KUNIT_EXPECT_EQ(test, cma_addr_ps_port(cma_src(b)), p->result ? 0 : PORT);
			cma_ps_release(a);
			cma_ps_release(b);
		}
	}
}

/* The stand-ins hash alike, so these also meet in the table's buckets. */
static void spaces_are_separate(struct kunit *test)
{
	struct cma_id *udp = new_id(test, 0), *unknown = new_id(test, 0);
	u16 port;

	for (port = SZ_8K; port; port += SZ_8K)
		KUNIT_ASSERT_EQ(test, claim(new_id(test, 0), NULL, port), 0);
	udp->pub.ps = RDMA_PS_UDP;
	KUNIT_EXPECT_EQ(test, claim(udp, NULL, SZ_8K), 0);
	unknown->pub.ps = 0x77;
	KUNIT_EXPECT_EQ(test, claim(unknown, NULL, PORT), -EPROTONOSUPPORT);
	test->priv = new_net(test);
	KUNIT_EXPECT_EQ(test, claim(new_id(test, 0), NULL, SZ_8K), 0);
}

static void service_id_picks_the_space(struct kunit *test)
{
	static const struct {
		u32 ps;
		u64 sid, mask, held;
	} rows[] = {
		{ RDMA_PS_IB, PORT, 0xffff, RDMA_IB_IP_PS_IB | PORT },
		{ RDMA_PS_IB, RDMA_IB_IP_PS_TCP | PORT, U64_MAX, RDMA_IB_IP_PS_TCP | PORT },
		{ RDMA_PS_IB, RDMA_IB_IP_PS_UDP | PORT, U64_MAX, RDMA_IB_IP_PS_UDP | PORT },
		{ RDMA_PS_UDP, PORT + 1, 0xffff, RDMA_IB_IP_PS_UDP | (PORT + 1) },
		{ RDMA_PS_TCP, RDMA_IB_IP_PS_UDP | PORT, U64_MAX, 0 },
		{ RDMA_PS_IB, BIT_ULL(63) | RDMA_IB_IP_PS_IB | PORT, U64_MAX, 0 },
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		union cma_addr addr = { .ib.sib_family = AF_IB };
		struct cma_id *id = new_id(test, 0);

		id->pub.ps = rows[i].ps;
		addr.ib.sib_sid = cpu_to_be64(rows[i].sid);
		addr.ib.sib_sid_mask = cpu_to_be64(rows[i].mask);
		KUNIT_EXPECT_EQ(test, claim_to(id, addr, ip(NULL, 0)),
				rows[i].held ? 0 : -EPROTONOSUPPORT);
		KUNIT_EXPECT_EQ(test, be64_to_cpu(cma_src(id)->ib.sib_sid), rows[i].held);
	}
	KUNIT_EXPECT_EQ(test, claim(new_id(test, 0), NULL, PORT), -EADDRNOTAVAIL);
}

static void every_ephemeral_port_is_found(struct kunit *test)
{
	struct cma_id *ids[RANGE], *late = new_id(test, 0);
	u32 seen = 0;
	int i;

	for (i = 0; i < RANGE; i++) {
		ids[i] = new_id(test, 0);
		KUNIT_ASSERT_EQ(test, claim(ids[i], NULL, 0), 0);
		KUNIT_ASSERT_LT(test, cma_addr_ps_port(cma_src(ids[i])) - LOW + 0U, RANGE);
		seen |= BIT(cma_addr_ps_port(cma_src(ids[i])) - LOW);
	}
	KUNIT_EXPECT_EQ(test, seen, BIT(RANGE) - 1);
	KUNIT_EXPECT_EQ(test, claim(late, NULL, 0), -EADDRNOTAVAIL);
	KUNIT_EXPECT_EQ(test, cma_last_reason(late), RDMA_CM_R_PORTS_EXHAUSTED);

	/* Even the last pick, if nothing else is left. */
	cma_ps_release(ids[RANGE - 1]);
	KUNIT_EXPECT_EQ(test, claim(late, NULL, 0), 0);
}

static void last_pick_is_avoided(struct kunit *test)
{
	struct cma_id *id = new_id(test, 0);
	u16 last = 0;
	int i;

	for (i = 0; i < 100; i++) {
		KUNIT_ASSERT_EQ(test, claim(id, NULL, 0), 0);
		KUNIT_ASSERT_NE(test, cma_addr_ps_port(cma_src(id)), last);
		last = cma_addr_ps_port(cma_src(id));
		cma_ps_release(id);
	}
}

static int dial(struct kunit *test, const char *src, const char *dst, u16 port)
{
	return claim_to(new_id(test, 0), ip(src, 0), ip(dst, port));
}

static void different_tuples_share_a_port(struct kunit *test)
{
	int i;

	for (i = 0; i < RANGE; i++)
		KUNIT_ASSERT_EQ(test, dial(test, "192.0.2.1", "192.0.2.8", PORT), 0);
	KUNIT_EXPECT_EQ(test, dial(test, "192.0.2.1", "192.0.2.8", PORT), -EADDRNOTAVAIL);
	KUNIT_EXPECT_EQ(test, dial(test, NULL, "192.0.2.8", PORT), -EADDRNOTAVAIL);
	KUNIT_EXPECT_EQ(test, dial(test, "192.0.2.1", NULL, 0), -EADDRNOTAVAIL);
	KUNIT_EXPECT_EQ(test, dial(test, "192.0.2.2", "192.0.2.8", PORT), 0);
	KUNIT_EXPECT_EQ(test, dial(test, "192.0.2.1", "192.0.2.9", PORT), 0);
	KUNIT_EXPECT_EQ(test, dial(test, "192.0.2.1", "192.0.2.8", PORT + 1), 0);
}

static void listener_stops_sharing(struct kunit *test)
{
	struct cma_id *id = new_id(test, REUSE), *other = new_id(test, REUSE);

	KUNIT_ASSERT_EQ(test, claim(id, "192.0.2.1", PORT), 0);
	KUNIT_ASSERT_EQ(test, claim(other, "192.0.2.1", PORT), 0);
	KUNIT_EXPECT_EQ(test, cma_ps_make_exclusive(id), -EADDRINUSE);
	KUNIT_EXPECT_TRUE(test, cma_test(id, CMA_F_REUSEADDR));
	cma_ps_release(other);
	KUNIT_EXPECT_EQ(test, cma_ps_make_exclusive(id), 0);
	KUNIT_EXPECT_EQ(test, claim(other, "192.0.2.1", PORT), -EADDRINUSE);
}

static bool is(struct cma_id *id, const void *wanted)
{
	return id == wanted;
}

static void find_holds_what_it_returns(struct kunit *test)
{
	struct cma_id *id = new_id(test, 0);

	KUNIT_ASSERT_EQ(test, claim(id, "192.0.2.1", PORT), 0);
	KUNIT_ASSERT_EQ(test, claim(new_id(test, 0), "192.0.2.2", PORT), 0);
	KUNIT_EXPECT_PTR_EQ(test, cma_ps_find(test->priv, RDMA_PS_TCP, PORT, is, id), id);
	KUNIT_EXPECT_NULL(test, cma_ps_find(test->priv, RDMA_PS_UDP, PORT, is, id));
	KUNIT_EXPECT_NULL(test, cma_ps_find(new_net(test), RDMA_PS_TCP, PORT, is, id));
	cma_ps_release(id);
	KUNIT_EXPECT_NULL(test, cma_ps_find(test->priv, RDMA_PS_TCP, PORT, is, id));
	KUNIT_EXPECT_EQ(test, refcount_read(&id->refs), 2);
}

static struct kunit_case cma_portspace_cases[] = {
	KUNIT_CASE(two_ids_want_one_port),
	KUNIT_CASE(spaces_are_separate),
	KUNIT_CASE(service_id_picks_the_space),
	KUNIT_CASE(every_ephemeral_port_is_found),
	KUNIT_CASE(last_pick_is_avoided),
	KUNIT_CASE(different_tuples_share_a_port),
	KUNIT_CASE(listener_stops_sharing),
	KUNIT_CASE(find_holds_what_it_returns),
	{}
};

static struct kunit_suite cma_portspace_suite = {
	.name = "rdma_cm_portspace",
	.init = init,
	.test_cases = cma_portspace_cases,
};

kunit_test_suite(cma_portspace_suite);
