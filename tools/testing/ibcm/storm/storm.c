// SPDX-License-Identifier: GPL-2.0-only
/* Large seeded runs. Everybody connects, the network comes to rest, and everybody leaves. */
#include <stdlib.h>

#include "sim.h"
#include "storm/net.h"

#define SERVER		0
#define MAX_JOBS	10000
#define LONG_SEEDS	10

struct storm {
	const char *name;
	u32 clients, jobs;	/* a job is one QP's wish for a connection to the server */
	struct net_settings net;
	u32 spacing_us;		/* between the jobs' first requests */
	u8 retries;		/* 0 for rdma_cm's 15 */
	bool fixed;		/* fast repeats and windows are off */
	bool stock_server;
	bool mutual;		/* the server connects to the client as well */
	bool accept_last;	/* a host accepts only when it has all of its requests */
	bool silent;		/* the server is down */
	bool churn;		/* the server restarts, and clients leave and come back */
	/* What must hold, unless it is 0. */
	u32 p99_ms, worst_ms;	/* from the request until the server is connected */
	bool clean;		/* no receive queue overflows, and under 2% are repeats */
};

struct job {
	ktime_t began;
	u32 requests_sent;
	u8 rounds;
};

static const struct storm storms[] = {
	{ "restarts", 10000, 10000, { 20, 10, 2000, 20 }, .churn = true },
	{ "pair", 1, 5000, { 0, 0, 0, 50 }, .clean = true, .worst_ms = 1000 },
	{ "pair-slow", 1, 5000, { 0, 0, 0, 1000 }, .clean = true },
	{ "pair-lossy", 1, 5000, { 20, 10, 200, 50 }, .worst_ms = 4000 },
	{ "pair-fixed", 1, 5000, { 0, 0, 0, 50 }, .fixed = true },
	{ "pair-stock", 1, 5000, { 0, 0, 0, 50 }, .stock_server = true, .clean = true,
	  .worst_ms = 1000 },
	{ "accept-last", 1, 5000, { 0, 0, 0, 50 }, .mutual = true, .accept_last = true,
	  .worst_ms = 30000 },
	{ "trickle-lossy", 1, 2000, { 20, 0, 200, 50 }, .spacing_us = 5000, .p99_ms = 200 },
	{ "silent", 1, 1000, { 0, 0, 0, 50 }, .silent = true },
	{ "silent-hurried", 1, 5000, { 0, 0, 0, 50 }, .silent = true, .retries = 1 },
	{ "silent-fixed", 1, 1000, { 0, 0, 0, 50 }, .silent = true, .fixed = true },
};

static const struct storm *storm;
static struct terms terms = { .response_time = 20, .packet_life = 16 };
/* A job's index is its QP's number. Servers' QPs come after those. */
static struct job jobs[MAX_JOBS];
static ktime_t latencies[MAX_JOBS];
static u32 n_latencies, n_timeouts, next_qpn;
static u32 n_requests[2];

static void connect(u32 address, u32 job)
{
	jobs[job].began = now;
	owner_connect(net_host(address), address == SERVER ? 1 : SERVER, job, &terms);
}

static void call(struct conn *conn, enum icm_input input)
{
	if (!conn || !owner_may(conn, input))
		return;
	if (input == ICM_DO_REP)
		conn->owner.qpn = next_qpn++;
	owner_call(conn, input, &terms, false);
}

static void destroy(u32 address, u32 id)
{
	struct conn *conn = host_find(net_host(address), id);

	if (!conn || owner_is(conn, IN(GONE)))
		return;
	call(conn, ICM_DO_DESTROY);
	if (storm->churn && conn->m.active && jobs[conn->owner.qpn].rounds)
		net_later(net_random(400) * MS, connect, address, conn->owner.qpn);
}

static void leave(u32 address, u32 id)
{
	if (net_random(2))
		destroy(address, id);
	else
		call(host_find(net_host(address), id), ICM_DO_DREQ);
}

static void answer(u32 address, u32 id)
{
	struct conn *conn = host_find(net_host(address), id);

	call(conn, ICM_DO_REP);
	call(conn, ICM_DO_RTU);
	call(conn, ICM_DO_DREP);
}

static void soon(struct conn *conn, ktime_t delay, void (*action)(u32 address, u32 id))
{
	net_later(delay, action, conn->host->address, conn->m.local_id);
}

static void take_request(struct conn *conn)
{
	struct host *host = conn->host;

	if (!storm->accept_last)
		soon(conn, 0, answer);
	else if (++n_requests[host->address] == storm->jobs / 2)
		for_each_conn(conn, host)
			soon(conn, 0, answer);
}

static void hear(struct conn *conn, enum ib_cm_event_type event)
{
	if (event == IB_CM_REQ_RECEIVED)
		take_request(conn);
	else if (owner_is(conn, OWING_ANSWER))
		soon(conn, 0, answer);
	else if (owner_is(conn, IN(DONE)))
		soon(conn, 0, destroy);

	n_timeouts += event == IB_CM_REQ_ERROR;
	if (event == IB_CM_RTU_RECEIVED && !storm->churn)
		latencies[n_latencies++] = now - jobs[conn->m.remote_qpn].began;
	/* A client's last connection stays. It leaves the others, some in mid-handshake. */
	if (event == IB_CM_REP_RECEIVED && storm->churn && --jobs[conn->owner.qpn].rounds)
		soon(conn, net_random(4) ? net_random(300) * MS : 0, leave);
}

static void send(struct host *from, u32 to, const union icm_mad *mad, struct conn *conn)
{
	if (icm_mad_type(mad) == ICM_REQ && !jobs[conn->owner.qpn].requests_sent++)
		require(now - jobs[conn->owner.qpn].began <=
			MS * conn->owner.patience.try_ms * terms.retries,
			"%s is first sent with less than one try left", conn_name(conn));
	net_send(from, to, mad, conn);
}

static const struct driver stormy = { .send = send, .event = hear, .timer_set = net_timer_set };

enum restart_stage { CRASH, BOOT, LISTEN };

static void restart(u32 address, u32 stage)
{
	net_set_down(address, stage == CRASH);
	if (stage == LISTEN) {
		net_host(address)->listening = true;
		return;
	}
	if (stage == CRASH) {
		host_restart(net_host(address));
		next_qpn = MAX_JOBS;
	}
	net_later(net_random(100) * MS, restart, address, stage + 1);
}

static void start(u64 seed)
{
	net_start(&storm->net, storm->clients + 1, seed);
	for (u32 i = 0; i <= storm->clients; i++) {
		host_init(net_host(i), i, i == SERVER || storm->clients == 1 ? 60000 : 32,
			  i == SERVER ? storm->clients : 1);
		net_host(i)->fast = !storm->fixed;
	}
	if (storm->stock_server)
		net_host(SERVER)->engine = &stock_engine;
	net_set_down(SERVER, storm->silent);
	terms.retries = storm->retries ?: 15;
	n_latencies = 0;
	n_timeouts = 0;
	next_qpn = MAX_JOBS;
	memset(n_requests, 0, sizeof(n_requests));

	for (u32 i = 0; i < storm->jobs; i++) {
		jobs[i] = (struct job){ .rounds = 2 };
		net_later(US * storm->spacing_us * i, connect,
			  storm->mutual ? i % 2 : 1 + i % storm->clients, i);
	}
	for (int i = 0; i < 3 && storm->churn; i++)
		net_later((500 * i + net_random(250)) * MS, restart, SERVER, CRASH);
}

/* Returns how many clients are connected. */
static u32 settle(void)
{
	struct conn *conn;
	u32 connected = 0;

	net_run();
	for (u32 i = 0; i <= storm->clients; i++) {
		check_at_rest(net_host(i));
		for_each_conn(conn, net_host(i)) {
			check_agreement(conn, net_host(conn->peer));
			connected += conn->m.active && owner_is(conn, IN(CONNECTED));
		}
	}
	return connected;
}

static void leave_all(void)
{
	struct conn *conn;

	for (u32 i = 0; i <= storm->clients; i++)
		for_each_conn(conn, net_host(i))
			if (conn->m.active)
				soon(conn, 0, leave);
	settle();
	for (u32 i = 0; i <= storm->clients; i++)
		for_each_conn(conn, net_host(i))
			require(conn->freed, "%s is left over", conn_name(conn));
}

static void check_silent(void)
{
	u32 tries = terms.retries + 1;

	require(n_timeouts == storm->jobs, "only %u requests time out", n_timeouts);
	for (u32 i = 0; i < storm->jobs; i++) {
		u32 sent = jobs[i].requests_sent;

		require(storm->fixed ? sent == tries : sent && sent <= tries + 16,
			"a request with %u tries is sent %u times", tries, sent);
	}
}

static int compare_times(const void *a, const void *b)
{
	return (*(ktime_t *)a > *(ktime_t *)b) - (*(ktime_t *)a < *(ktime_t *)b);
}

static u32 latency_ms(u32 percentile)
{
	return n_latencies ? latencies[(n_latencies - 1) * percentile / 100] / MS : 0;
}

static void run(u64 seed)
{
	u32 connected;

	start(seed);
	connected = settle();
	if (storm->silent)
		check_silent();
	else if (!storm->churn)
		require(connected == storm->jobs, "only %u are connected", connected);
	for (u32 i = 0; i < storm->jobs && storm->churn; i++)
		require(!jobs[i].rounds, "client %u never gets through", i + 1);
	leave_all();

	qsort(latencies, n_latencies, sizeof(*latencies), compare_times);
	require(!storm->p99_ms || latency_ms(99) <= storm->p99_ms,
		"the 99th percentile is %u ms", latency_ms(99));
	require(!storm->worst_ms || latency_ms(100) <= storm->worst_ms,
		"a connect takes %u ms", latency_ms(100));
	/* A connection needs five messages. */
	require(!storm->clean || (!net_counts.overflowed && net_counts.sent < 5.1 * storm->jobs),
		"%llu messages are sent, and %llu find the receive queue full", net_counts.sent,
		net_counts.overflowed);
	net_end();
}

void run_storms(bool deep)
{
	driver = &stormy;
	for (storm = storms; storm < storms + ARRAY_SIZE(storms); storm++) {
		if (!starting("storm/%s", storm->name))
			continue;
		/* Seed 1 comes last, so that both kinds of run print the same figures. */
		for (u64 seed = deep ? LONG_SEEDS : 1; seed; seed--)
			run(seed);
		if (n_latencies)
			passed("%llu messages, %llu overflow; 99%% connect in %u ms, all in %u",
			       net_counts.sent, net_counts.overflowed, latency_ms(99),
			       latency_ms(100));
		else
			passed("%llu messages, %llu overflow", net_counts.sent,
			       net_counts.overflowed);
	}
}
