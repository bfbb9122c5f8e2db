// SPDX-License-Identifier: GPL-2.0-only
/* What the histories fold and evict, and whom the table of peers keeps. */
#include <kunit/test.h>

#include "diag/history.h"
#include "diag/peers.h"

#define SERVICE	4420
#define FLOOD	2000

struct fixture {
	struct cma_histories all;
	struct cma_peers peers;
};

static int init(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	if (!f)
		return -ENOMEM;
	cma_histories_setup(&f->all);
	cma_peers_setup(&f->peers);
	test->priv = f;
	return 0;
}

static void finish(struct kunit *test)
{
	struct fixture *f = test->priv;

	if (!f)
		return;
	cma_histories_free(&f->all);
	cma_peers_free(&f->peers);
}

#define ipv4(host, port) \
	((union cma_addr){ .in = { AF_INET, htons(port), { htonl(0x0a000000 + (host)) } } })

/* A client's attempt, which is like every other but for what @try changes. */
static void timeout(struct cma_report *report, u32 try)
{
	*report = (struct cma_report){
		.id = { .cookie = try, .src = ipv4(1, 40000 + try), .dst = ipv4(2, SERVICE) },
		.time = 100 + try,
		.reason = RDMA_CM_R_PEER_TIMEOUT,
		.status = -ETIMEDOUT,
		.value = 3000 + try,
	};
}

static void refusal(struct cma_report *report, u32 host, u16 port)
{
	*report = (struct cma_report){
		.id = { .src = ipv4(1, SERVICE), .dst = ipv4(host, port) },
		.reason = RDMA_CM_R_PORT_CLOSED,
		.passive = true,
		.refused = true,
	};
}

/* Returns the newest record. */
static struct cma_report *fail(struct fixture *f, const struct cma_report *report, u64 tenant)
{
	cma_history_add_failure(&f->all, report, &(struct cma_payer){ .tenant = tenant });
	return list_last_entry(&f->all.failures.records, struct cma_report, node);
}

static void repeats_fold_and_move_to_the_end(struct kunit *test)
{
	struct cma_report report, *kept = NULL;
	struct fixture *f = test->priv;
	u32 try;

	for (try = 1; try <= 10; try++) {
		refusal(&report, 3, 50000 + try);
		fail(f, &report, 1);
		timeout(&report, try);
		kept = fail(f, &report, 1);
	}
	KUNIT_EXPECT_EQ(test, f->all.failures.count, 2);
	KUNIT_EXPECT_EQ(test, kept->count, 10);
	KUNIT_EXPECT_EQ(test, kept->seq, 20);
	KUNIT_EXPECT_EQ(test, kept->first_time, 101);
	KUNIT_EXPECT_EQ(test, kept->time, 110);
	KUNIT_EXPECT_EQ(test, kept->value, 3010);
	KUNIT_EXPECT_EQ(test, kept->id.cookie, 10);
}

/* Those beyond the shares still get their records, and the list keeps its bound. */
static void more_tenants_than_shares(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct cma_report report;
	u32 host;

	for (host = 1; host <= FLOOD; host++) {
		refusal(&report, host, 1);
		KUNIT_ASSERT_TRUE(test, cma_reports_alike(fail(f, &report, host), &report));
	}
	KUNIT_EXPECT_EQ(test, f->all.failures.count, CMA_HISTORY_RECORDS);
	refusal(&report, 1, 1);
	KUNIT_EXPECT_EQ(test, fail(f, &report, 1)->count, 2);
}

#define EXPECT_APART(change) do {					\
	timeout(&report, 1);						\
	change;								\
	KUNIT_EXPECT_EQ_MSG(test, fail(f, &report, 1)->count, 1, #change);	\
} while (0)

static void unlike_failures_stay_apart(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct cma_report report;

	EXPECT_APART(report.reason = RDMA_CM_R_PEER_TIMEOUT);
	EXPECT_APART(report.status = -EIO);
	EXPECT_APART(report.id.owner.uid = KUIDT_INIT(1000));
	EXPECT_APART(report.id.owner.pid = task_tgid(current));
	EXPECT_APART(report.id.owner.name[0] = 'x');
	EXPECT_APART(report.id.device[0] = 'x');
	EXPECT_APART(report.id.src = ipv4(9, 40001));
	EXPECT_APART(report.id.dst = ipv4(9, SERVICE));
	EXPECT_APART(report.id.dst = ipv4(2, SERVICE + 1));
	EXPECT_APART(report.ended = true);
	EXPECT_APART(report.end.killer = task_tgid(current));
	EXPECT_APART(report.reason = RDMA_CM_R_QP_SETUP);
	EXPECT_APART(report.reason = RDMA_CM_R_QP_SETUP; report.value++);
}

static void a_flood_evicts_only_its_own(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct cma_report report;
	u32 host;

	timeout(&report, 1);
	fail(f, &report, 1);
	for (host = 1; host <= FLOOD; host++) {
		refusal(&report, host, 1);
		fail(f, &report, 2);
	}
	KUNIT_EXPECT_EQ(test, f->all.failures.count, CMA_HISTORY_RECORDS);
	timeout(&report, 2);
	KUNIT_EXPECT_EQ(test, fail(f, &report, 1)->count, 2);
	/* What was evicted is not found again. */
	refusal(&report, 1, 1);
	KUNIT_EXPECT_EQ(test, fail(f, &report, 2)->count, 1);
}

/* Walks the table as a dump does. Returns the row of @host, and how many there are. */
static struct cma_peer_row *find_peer(struct fixture *f, u32 host, u32 *rows)
{
	union cma_addr addr, wanted = ipv4(host, 0);
	struct cma_peer_row *peer, *found = NULL;
	struct cma_peer_key key = {};

	spin_lock_bh(&f->peers.lock);
	for (*rows = 0; (peer = cma_peers_after(&f->peers, &key)); ++*rows) {
		key = peer->key;
		cma_peer_addr(&key, &addr);
		if (cma_addr_equal(&addr, &wanted))
			found = peer;
	}
	spin_unlock_bh(&f->peers.lock);
	return found;
}

static void forged_sources_displace_no_real_peer(struct kunit *test)
{
	union cma_addr live = ipv4(3, 1), former = ipv4(4, 1);
	struct fixture *f = test->priv;
	struct cma_report report;
	u32 host, rows;

	timeout(&report, 1);
	cma_peers_note_failure(&f->peers, &report);
	cma_peers_note_up(&f->peers, &live, 0);
	cma_peers_note_up(&f->peers, &former, 0);
	cma_peers_note_down(&f->peers, &former);
	for (host = 2; host <= FLOOD; host++) {
		refusal(&report, host, 1);
		cma_peers_note_failure(&f->peers, &report);
	}
	for (host = 2; host <= 4; host++)
		KUNIT_EXPECT_NOT_NULL(test, find_peer(f, host, &rows));
	KUNIT_EXPECT_NULL(test, find_peer(f, 5, &rows));
	KUNIT_EXPECT_EQ(test, rows, CMA_PEERS_IDLE_MAX + 3);
	KUNIT_ASSERT_NOT_NULL(test, find_peer(f, FLOOD, &rows));
	KUNIT_EXPECT_FALSE(test, find_peer(f, FLOOD, &rows)->had_id);
}

static void connected_peers_are_all_kept(struct kunit *test)
{
	struct fixture *f = test->priv;
	union cma_addr addr;
	u32 host, rows;

	for (host = 1; host <= FLOOD; host++) {
		addr = ipv4(host, 1);
		cma_peers_note_up(&f->peers, &addr, 0);
	}
	find_peer(f, 1, &rows);
	KUNIT_EXPECT_EQ(test, rows, FLOOD);
	for (host = 1; host <= FLOOD; host++) {
		addr = ipv4(host, 1);
		cma_peers_note_down(&f->peers, &addr);
	}
	find_peer(f, 1, &rows);
	KUNIT_EXPECT_EQ(test, rows, CMA_PEERS_IDLE_MAX);
}

static void a_peer_is_one_row_whatever_its_port_or_form(struct kunit *test)
{
	union cma_addr plain = ipv4(2, 1), mapped = { .in6 = { AF_INET6, htons(2) } };
	struct fixture *f = test->priv;
	struct cma_peer_row *peer;
	u32 rows;

	ipv6_addr_set_v4mapped(plain.in.sin_addr.s_addr, &mapped.in6.sin6_addr);
	cma_peers_note_up(&f->peers, &plain, 800);
	cma_peers_note_up(&f->peers, &mapped, 1600);
	cma_peers_note_up(&f->peers, &mapped, 0);
	cma_peers_note_repeats(&f->peers, &plain, false, U32_MAX - 1);
	cma_peers_note_repeats(&f->peers, &mapped, false, 2);
	peer = find_peer(f, 2, &rows);
	KUNIT_ASSERT_NOT_NULL(test, peer);
	KUNIT_EXPECT_EQ(test, rows, 1);
	KUNIT_EXPECT_EQ(test, peer->connections, 3);
	KUNIT_EXPECT_EQ(test, peer->response_us, 900);
	KUNIT_EXPECT_EQ(test, peer->repeats, U32_MAX);
}

static struct kunit_case cma_diag_cases[] = {
	KUNIT_CASE(repeats_fold_and_move_to_the_end),
	KUNIT_CASE(more_tenants_than_shares),
	KUNIT_CASE(unlike_failures_stay_apart),
	KUNIT_CASE(a_flood_evicts_only_its_own),
	KUNIT_CASE(forged_sources_displace_no_real_peer),
	KUNIT_CASE(connected_peers_are_all_kept),
	KUNIT_CASE(a_peer_is_one_row_whatever_its_port_or_form),
	{}
};

static struct kunit_suite cma_diag_suite = {
	.name = "rdma_cm_diag",
	.init = init,
	.exit = finish,
	.test_cases = cma_diag_cases,
};

kunit_test_suite(cma_diag_suite);
