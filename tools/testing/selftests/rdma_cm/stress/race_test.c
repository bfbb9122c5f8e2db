// SPDX-License-Identifier: GPL-2.0
/*
 * Destroy, close and migrate, each against every event that one command raises.
 *
 *   thread 1:  trigger ---------> event -> fetch
 *   thread 2:  |<-- delay -->| destroy, close or migrate the victim
 *
 * The delay sweeps from nothing to past the event's measured latency. Both ends
 * are on rxe0 or siw0 of stress_topo(). storm_test.c has the other events.
 *
 * lab: smp
 */
#include <limits.h>

#include "harness.h"
#include "scene.h"

#define ROUNDS 12

struct race_kind {
	bool iw;
	int event;
	void (*set)(struct scene *s);
	int (*trigger)(struct scene *s);
};

struct racer {
	const struct race_kind *kind;
	struct scene scene;
	pthread_barrier_t start;
	atomic_bool over;
	int fetch_from;
	int triggered;
};

static void *trigger_and_fetch(void *arg)
{
	struct racer *r = arg;

	pthread_barrier_wait(&r->start);
	r->triggered = r->kind->trigger(&r->scene);
	while (r->fetch_from && !r->over)
		if (ucma_wait(r->fetch_from, NULL, 1) >= 0)
			r->scene.fetched++;
	return NULL;
}

static void set_scene(struct racer *r, const struct race_kind *kind)
{
	*r = (struct racer){ .kind = kind };
	r->scene.ip = kind->iw ? SIW_IP4 : RXE_IP4;
	r->scene.silent = kind->iw ? SIW_SILENT : RXE_SILENT;
	kind->set(&r->scene);
}

/* The listener's file goes first: on siw a pending connect waits for its answer. */
static void clear_scene(struct scene *s)
{
	if (s->listener.fd > 0)
		close(s->listener.fd);
	s->conn.server.fd = 0;
	conn_close(&s->conn);
}

static long measure_latency(const struct race_kind *kind)
{
	long best = LONG_MAX;
	struct racer r;

	for (int i = 0; i < 3; i++) {
		long start;

		set_scene(&r, kind);
		start = now_us();
		MUST_SUCCEED(kind->trigger(&r.scene));
		MUST_SUCCEED(ucma_next(r.scene.victim->fd, NULL) != kind->event);
		if (now_us() - start < best)
			best = now_us() - start;
		clear_scene(&r.scene);
	}
	return best;
}

/* The event arrives once, on the new file, whenever the id moved. */
static void check_migrated(struct racer *r, struct cm_id moved, int reported)
{
	struct cm_id *victim = r->scene.victim, old = *victim;

	MUST_SUCCEED(reported - r->scene.fetched);
	if (r->triggered) {
		/* The trigger was the victim's own command, and came too late for the old file. */
		MUST_SUCCEED(r->triggered != -EINVAL);
		*victim = moved;
		MUST_SUCCEED(r->kind->trigger(&r->scene));
		*victim = old;
	}
	/* Stock does not wake the new file, so look again and again. */
	MUST_SUCCEED(!WAIT_FOR(ucma_pending(moved.fd, 0)));
	MUST_SUCCEED(ucma_next(moved.fd, NULL) != r->kind->event);
	MUST_SUCCEED(ucma_pending(old.fd, 0));
	MUST_SUCCEED(ucma_destroy(moved) - reported - 1);
	close(moved.fd);
}

static void race_once(const struct race_kind *kind, enum action action, long delay_us)
{
	int spare = ucma_open(), reported = 0;
	struct cm_id victim;
	pthread_t thread;
	struct racer r;

	set_scene(&r, kind);
	victim = *r.scene.victim;
	r.fetch_from = action == DESTROY ? victim.fd : 0;
	pthread_barrier_init(&r.start, NULL, 2);
	MUST_SUCCEED(pthread_create(&thread, NULL, trigger_and_fetch, &r));
	pthread_barrier_wait(&r.start);
	if (delay_us)
		usleep(delay_us);

	if (action == DESTROY)
		reported = ucma_destroy(victim);
	else if (action == CLOSE)
		/* Closes it, but keeps the number taken. */
		MUST_SUCCEED(dup2(spare, victim.fd) < 0);
	else
		reported = ucma_migrate(&victim, spare);
	r.over = true;
	MUST_SUCCEED(pthread_join(thread, NULL));

	if (action == MIGRATE) {
		check_migrated(&r, victim, reported);
	} else {
		/* librdmacm would wait for ever if this count were too high. */
		MUST_SUCCEED(action == DESTROY && reported != r.scene.fetched);
		MUST_SUCCEED(ucma_pending(victim.fd, 0));
		close(spare);
	}
	clear_scene(&r.scene);
}

static void sweep(const struct race_kind *kind)
{
	long latency = measure_latency(kind);
	unsigned int count = rounds(ROUNDS);

	for (enum action action = 0; action < NR_ACTIONS; action++)
		for (unsigned int i = 0; i < count; i++)
			race_once(kind, action, latency * 3 / 2 * i / count);
	MUST_SUCCEED(!no_ids_left());
}

FIXTURE(race) {};
FIXTURE_SETUP(race) {}
FIXTURE_TEARDOWN(race) {}

FIXTURE_VARIANT(race) {
	struct race_kind kind;
};

#define RXE false
#define SIW true
#define RACE(name) FIXTURE_VARIANT_ADD(race, name)

RACE(rxe_addr) {{ RXE, EV_ADDR_RESOLVED, set_bound, do_resolve }};
RACE(rxe_addr_error) {{ RXE, EV_ADDR_ERROR, set_bound, do_resolve_silent }};
RACE(rxe_route) {{ RXE, EV_ROUTE_RESOLVED, set_resolved, do_route }};
RACE(rxe_request) {{ RXE, EV_CONNECT_REQUEST, set_listening, do_connect }};
RACE(rxe_response) {{ RXE, EV_CONNECT_RESPONSE, set_requested, do_accept }};
RACE(rxe_rejected) {{ RXE, EV_REJECTED, set_requested, do_reject }};
RACE(rxe_unreachable) {{ RXE, EV_UNREACHABLE, set_routed_ud, do_connect }};
RACE(rxe_established) {{ RXE, EV_ESTABLISHED, set_replied, do_establish }};
RACE(rxe_disconnected) {{ RXE, EV_DISCONNECTED, set_established, do_hang_up }};
RACE(rxe_timewait) {{ RXE, EV_TIMEWAIT_EXIT, set_disconnected, do_answer_hang_up }};
RACE(rxe_join) {{ RXE, EV_MULTICAST_JOIN, set_bound_ud, do_join }};
RACE(siw_addr) {{ SIW, EV_ADDR_RESOLVED, set_bound, do_resolve }};
RACE(siw_route) {{ SIW, EV_ROUTE_RESOLVED, set_resolved, do_route }};
RACE(siw_request) {{ SIW, EV_CONNECT_REQUEST, set_listening, do_connect }};
RACE(siw_rejected) {{ SIW, EV_REJECTED, set_requested, do_reject }};
RACE(siw_established) {{ SIW, EV_ESTABLISHED, set_requested, do_accept }};
RACE(siw_disconnected) {{ SIW, EV_DISCONNECTED, set_established, do_hang_up }};

TEST_F(race, destroy_close_migrate)
{
	if (variant->kind.iw && variant->kind.event == EV_CONNECT_REQUEST &&
	    !getenv("KNOWN_BUGS"))
		SKIP(return, "siw leaks and can deadlock here; KNOWN_BUGS=1 runs it");
	sweep(&variant->kind);
}

/* The client's reject meets the child's destruction inside ib_cm. */
TEST(both_ends_give_up)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 1);
	unsigned int count = rounds(100);
	long latency = LONG_MAX, start;

	for (unsigned int i = 0; i < count; i++) {
		struct conn conn = { .client = ucma_new(RDMA_PS_TCP) };

		MUST_SUCCEED(resolve_route(conn.client, NO_ADDR, addr_at(RXE_IP4, listener)));
		start = now_us();
		MUST_SUCCEED(ucma_connect(conn.client, ucma_param(fake_qpn(), NULL, 0)));
		MUST_SUCCEED(conn_take(&conn, listener));
		if (now_us() - start < latency)
			latency = now_us() - start;

		start = now_us();
		MUST_SUCCEED(ucma_destroy(conn.client) != 2);
		while (now_us() - start < latency * (i % 100) / 100)
			;
		MUST_SUCCEED(ucma_destroy(conn.server));
		close(conn.client.fd);
	}
	close(listener.fd);
	EXPECT_TRUE(no_ids_left());
}

TEST_MAIN_WITH(stress_topo)
