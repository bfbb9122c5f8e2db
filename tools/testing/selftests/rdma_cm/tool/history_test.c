// SPDX-License-Identifier: GPL-2.0
/*
 * rdmacm why, stats, peers and monitor.
 *
 *   rxe0 - rxe0_net  10.1.0.1
 *
 * lab: ours sample
 */
#include "harness.h"

#include <sched.h>

#include "ibsim.h"
#include "tool.h"

#include <rdma/rdma_cm_ext.h>

#define PORT 7000

/* Leaves an addr_not_local for 10.9.0.@host. */
static void fail_bind(struct cm_id id, int host)
{
	union addr addr = addr_ip("10.9.0.0", 0);

	addr.in.sin_addr.s_addr |= htonl(host);
	if (ucma_bind(id, addr) != -EADDRNOTAVAIL)
		abort();
}

TEST(a_new_namespace_has_no_history)
{
	fail_bind(ucma_new(RDMA_PS_TCP), 1);
	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	EXPECT_STREQ("No recent failures. ", tool_text("why"));
	EXPECT_EQ(0, tool_status);
	EXPECT_EQ(0, tool_count("why"));
	EXPECT_TRUE(contains(tool_text("stats"), "Counters ids_created 0 "));
	EXPECT_TRUE(contains(tool_text("stats"), " Failures none "));
}

TEST(why_gives_the_facts_oldest_first)
{
	struct tm when = { .tm_isdst = -1 };
	struct json_object *json;
	struct cm_id id;

	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	id = ucma_new(RDMA_PS_TCP);
	for (int host = 1; host <= 3; host++)
		fail_bind(id, host);

	json = tool_json("why last 2");
	ASSERT_EQ(2, json_object_array_length(json));
	EXPECT_EQ(2, number_at(json, "/0/seq"));
	EXPECT_STREQ("10.9.0.3", text_at(json, "/1/src/addr"));
	EXPECT_EQ(-EADDRNOTAVAIL, number_at(json, "/1/status"));
	EXPECT_EQ(getpid(), number_at(json, "/1/pid"));
	EXPECT_EQ(number_at(tool_json("ids"), "/0/id"), number_at(json, "/1/id"));
	ASSERT_NE(NULL, strptime(text_at(json, "/1/time"), "%FT%T", &when));
	EXPECT_GE(60, labs(time(NULL) - mktime(&when)));
	EXPECT_TRUE(contains(tool_text("why"), " addr_not_local status=-99 history_test("));
	EXPECT_EQ(1, tool_count("why src 10.9.0.1"));
	EXPECT_STREQ("No recent failure matches. ", tool_text("why reason no_route"));
}

TEST(why_folds_repeats)
{
	struct json_object *json;
	struct cm_id id;

	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	id = ucma_new(RDMA_PS_TCP);
	fail_bind(id, 1);
	fail_bind(id, 2);
	usleep(10000);
	for (int i = 0; i < 12; i++)
		fail_bind(id, 1);

	json = tool_json("why");
	ASSERT_EQ(2, json_object_array_length(json));
	EXPECT_TRUE(has(json, "/0", "src/addr=10.9.0.2 count=1"));
	EXPECT_TRUE(has(json, "/1", "src/addr=10.9.0.1 count=13"));
	EXPECT_GE(0, strcmp(text_at(json, "/1/first_time"), text_at(json, "/0/time")));
	EXPECT_LT(0, strcmp(text_at(json, "/1/time"), text_at(json, "/0/time")));
	EXPECT_TRUE(contains(tool_text("why last 1"), " This happened 13 times, first at 2"));
}

/* Some time before now, by the clock of the zone in TZ. */
static const char *ago(time_t seconds, const char *layout)
{
	time_t then = time(NULL) - seconds;
	static char text[64];

	tzset();
	strftime(text, sizeof(text), layout, localtime(&then));
	return text;
}

TEST(since_takes_a_duration_a_time_or_a_date)
{
	const char *printed;
	struct cm_id id;

	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	setenv("TZ", "WEST+3:30", 1);
	id = ucma_new(RDMA_PS_TCP);
	fail_bind(id, 1);
	sleep(6);
	fail_bind(id, 2);
	EXPECT_EQ(1, tool_count("why since 5s"));
	EXPECT_EQ(2, tool_count("why since 1h1s"));
	EXPECT_EQ(2, tool_count("why since 4000000000d"));
	EXPECT_EQ(2, tool_count("why since %s", ago(0, "%Y-01-01")));
	EXPECT_EQ(0, tool_count("why since 9999-12-31"));
	/* That is yesterday's. */
	EXPECT_EQ(2, tool_count("why since %s", ago(-300, "%H:%M")));

	/* A time that it has printed, with and without the zone. */
	printed = text_at(tool_json("why"), "/1/time");
	EXPECT_EQ(1, tool_count("why since %.26s", printed));
	EXPECT_EQ(1, tool_count("why since %.15s", strchr(printed, 'T') + 1));
	setenv("TZ", "EAST-9", 1);
	EXPECT_EQ(1, tool_count("why since %s", printed));
}

TEST(peers_has_a_row_for_each_address)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn up = {}, gone = {}, refused = {};
	struct json_object *json;

	topo_ip("address add 10.1.0.2/24 dev rxe0_net\naddress add 10.1.0.3/24 dev rxe0_net");
	ASSERT_TRUE(WAIT_FOR(topo_has_gid("rxe0", "10.1.0.2") && topo_has_gid("rxe0", "10.1.0.3")));
	ASSERT_EQ(0, listen_on(listener, addr_ip("10.1.0.2", PORT), 1));
	ASSERT_EQ(0, conn_open(&gone, listener, addr_ip("10.1.0.3", 0), ucma_src(listener)));
	conn_close(&gone);
	ASSERT_EQ(0, conn_open(&up, listener, addr_ip("10.1.0.3", 0), ucma_src(listener)));
	ASSERT_EQ(0, conn_start(&refused, addr_ip("10.1.0.3", 0), addr_ip("10.1.0.2", PORT + 1)));
	ASSERT_EQ(REJ_INVALID_SERVICE_ID, expect_event(refused.client.fd, EV_REJECTED, NULL));

	json = tool_json("peers dst 10.1.0.2/31");
	ASSERT_EQ(2, json_object_array_length(json));
	EXPECT_TRUE(has(json, "/0", "dst/addr=10.1.0.2 connections=1 established=2 failures=1"));
	EXPECT_TRUE(has(json, "/1", "dst/addr=10.1.0.3 connections=1 established=2"));
	EXPECT_LT(0, number_at(json, "/0/response_time_us"));
	EXPECT_TRUE(contains(tool_text("peers dst 10.1.0.2"), " Response 10.1.0.2 1 2 1 "));
}

TEST(why_is_bounded_and_the_kernel_log_stays_quiet)
{
	struct cm_id id;
	int log;

	/* ib_core logs a line for each device when a namespace is made. */
	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	log = klog_open();
	id = ucma_new(RDMA_PS_TCP);
	for (int host = 1; host <= 2000; host++)
		fail_bind(id, host);

	EXPECT_EQ(256, tool_count("why"));
	EXPECT_EQ(2000, number_at(tool_json("why last 1"), "/0/seq"));
	EXPECT_EQ(2000, number_at(tool_json("stats"), "/failures/addr_not_local"));
	EXPECT_EQ(0, klog_count(log));
}

TEST(only_root_sees_the_failures_of_others)
{
	const char *text;

	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	ASSERT_EQ(0, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip("0.0.0.0", PORT)));
	fail_bind(ucma_new(RDMA_PS_TCP), 1);
	act_as(USER);
	ASSERT_GT(0, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip("0.0.0.0", PORT)));

	EXPECT_EQ(1, tool_count("why"));
	text = text_at(tool_json("why"), "/0/text");
	EXPECT_STREQ("Port 7000 is already held.", text);
	act_as(0);
	EXPECT_EQ(2, tool_count("why"));
	EXPECT_TRUE(contains(tool_text("why uid %d", USER), "held by history_test, pid "));
}

static long growth(struct json_object *before, struct json_object *after, const char *pointer)
{
	return number_at(after, pointer) - number_at(before, pointer);
}

static long samples(struct json_object *before, struct json_object *after, const char *step)
{
	char pointer[64];
	long sum = 0;

	for (int i = 0; ; i++) {
		snprintf(pointer, sizeof(pointer), "/latency/%s/%d/count", step, i);
		if (number_at(after, pointer) < 0)
			return sum;
		sum += growth(before, after, pointer);
	}
}

TEST(stats_counts_a_connection)
{
	struct json_object *before = tool_json("stats"), *after;
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};

	ASSERT_EQ(0, listen_on(listener, addr_ip(RXE_IP4, PORT), 1));
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, addr_ip(RXE_IP4, PORT)));
	after = tool_json("stats");

	EXPECT_EQ(3, growth(before, after, "/counters/ids_created"));
	EXPECT_EQ(1, growth(before, after, "/counters/connects"));
	EXPECT_EQ(1, growth(before, after, "/counters/requests"));
	EXPECT_EQ(2, growth(before, after, "/counters/established"));
	EXPECT_EQ(1, samples(before, after, "resolve_addr"));
	EXPECT_EQ(1, samples(before, after, "resolve_route"));
	EXPECT_EQ(1, samples(before, after, "connect"));
	EXPECT_TRUE(contains(strstr(tool_text("stats"), "Latency of connect") ?: "", " ####"));

	ASSERT_EQ(0, ucma_disconnect(conn.client));
	ASSERT_EQ(0, expect_event(conn.server.fd, EV_DISCONNECTED, NULL));
	ASSERT_EQ(0, ucma_disconnect(conn.server));
	ASSERT_EQ(0, expect_event(conn.client.fd, EV_DISCONNECTED, NULL));
	EXPECT_EQ(2, growth(before, tool_json("stats"), "/counters/disconnected"));
	conn_close(&conn);
	EXPECT_LE(2, growth(before, tool_json("stats"), "/counters/ids_destroyed"));
}

TEST(stats_counts_waits_and_probes)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 1);
	struct conn conn = { .client = ucma_new(RDMA_PS_TCP) }, crowd[2] = {};
	struct json_object *before = tool_json("stats"), *after;

	ASSERT_EQ(0, ucma_set_u32(conn.client, RDMA_OPTION_EXT, RDMA_OPTION_EXT_KEEPALIVE, 2000));
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
	for (int i = 0; i < 2; i++)
		ASSERT_EQ(0, conn_start(&crowd[i], NO_ADDR, ucma_src(listener)));
	topo_veth("nobody", 6);
	ASSERT_EQ(0, ucma_resolve_addr(ucma_new(RDMA_PS_TCP), NO_ADDR, addr_ip("10.6.0.2", 1), 1));

	ASSERT_TRUE(WAIT_FOR((after = tool_json("stats")) &&
			     growth(before, after, "/counters/requests_held") &&
			     growth(before, after, "/counters/keepalive_probes")));
	EXPECT_EQ(1, growth(before, after, "/counters/requests_held"));
	EXPECT_EQ(1, growth(before, after, "/counters/neigh_waits"));
}

TEST(stats_counts_path_queries)
{
	struct json_object *before = tool_json("stats"), *after;

	ibsim_load();
	ibsim_set("path/delay_ms", IBSIM_HOLD);
	for (int i = 0; i < 3; i++) {
		struct cm_id id = ucma_new(RDMA_PS_TCP);

		ASSERT_EQ(0, resolve_addr(id, addr_ib(IBSIM_GID(0, 1), RDMA_PS_TCP, 0),
					  addr_ib(IBSIM_GID(1, 1), RDMA_PS_TCP, PORT)));
		ASSERT_EQ(0, ucma_resolve_route(id, DEADLINE_MS));
	}
	after = tool_json("stats");
	EXPECT_EQ(1, growth(before, after, "/counters/path_queries"));
	EXPECT_EQ(2, growth(before, after, "/counters/paths_shared"));
	ibsim_reset();
	ibsim_unload();
}

TEST(stats_puts_a_slow_connect_in_its_bucket)
{
	struct json_object *before = tool_json("stats"), *after;
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	long start = now_ms(), took_us;
	struct conn conn = {};
	char pointer[64];
	int i = -1;

	ASSERT_EQ(0, listen_on(listener, addr_ip(RXE_IP4, PORT), 1));
	ASSERT_EQ(0, conn_start(&conn, NO_ADDR, addr_ip(RXE_IP4, PORT)));
	ASSERT_EQ(0, conn_take(&conn, listener));
	usleep(300000);
	ASSERT_EQ(0, conn_accept(&conn));
	took_us = (now_ms() - start + 1) * 1000;
	after = tool_json("stats");

	do
		snprintf(pointer, sizeof(pointer), "/latency/connect/%d/count", ++i);
	while (i < 64 && !growth(before, after, pointer));
	snprintf(pointer, sizeof(pointer), "/latency/connect/%d/below_us", i);
	EXPECT_LT(300000, number_at(after, pointer));
	snprintf(pointer, sizeof(pointer), "/latency/connect/%d/from_us", i);
	EXPECT_GE(took_us, number_at(after, pointer));
}

/* Returns once the monitor has joined its group: the only member of any on that bus. */
static FILE *start_monitor(const char *command)
{
	FILE *pipe = popen(command, "r");

	if (!WAIT_FOR(!run("awk '$2 == 16 && $4 !~ /^0+$/ { n++ } END { exit !n }' %s",
			   "/proc/net/netlink")))
		abort();
	return pipe;
}

TEST(monitor_follows_a_connection)
{
	const char *active =
		"bound addr_query addr_resolved route_query route_resolved connecting established ";
	FILE *pipe = start_monitor("exec timeout 60 rdmacm -j monitor dst " RXE_IP4 " count 9");
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};
	char line[1024], states[2][256] = {};
	long client = 0;

	ASSERT_EQ(0, listen_on(listener, addr_ip(RXE_IP4, PORT), 1));
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, addr_ip(RXE_IP4, PORT)));
	/* Only the changes of one id have an order. */
	while (fgets(line, sizeof(line), pipe)) {
		struct json_object *json = json_tokener_parse(line);
		char *seen;

		client = client ?: number_at(json, "/id");
		seen = states[number_at(json, "/id") != client];
		sprintf(seen + strlen(seen), "%s ", text_at(json, "/state"));
		EXPECT_STREQ(ABSENT, text_at(json, "/pid"));
	}
	EXPECT_STREQ(active, states[0]);
	EXPECT_STREQ("requested established ", states[1]);
	EXPECT_EQ(0, pclose(pipe));
}

TEST(monitor_shows_the_reason)
{
	FILE *pipe = start_monitor("timeout 60 rdmacm monitor reason peer_no_listener count 1");
	struct conn conn = {};
	char line[256];

	ASSERT_NE(NULL, fgets(line, sizeof(line), pipe));
	ASSERT_EQ(0, conn_start(&conn, NO_ADDR, addr_ip(RXE_IP4, PORT)));
	ASSERT_NE(NULL, fgets(line, sizeof(line), pipe));
	EXPECT_TRUE(contains(line, " connecting     failed "));
	EXPECT_TRUE(contains(line, " rxe0/1 reason=peer_no_listener\n"));
	EXPECT_EQ(0, pclose(pipe));
}

TEST(monitor_sees_only_its_own_namespace)
{
	FILE *pipe = start_monitor("exec timeout 60 rdmacm monitor state listen count 1");
	char line[256];

	ASSERT_NE(NULL, fgets(line, sizeof(line), pipe));
	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	ASSERT_EQ(0, listen_on(ucma_new(RDMA_PS_TCP), addr_ip("::", PORT), 1));
	topo_enter(NULL);
	ASSERT_EQ(0, listen_on(ucma_new(RDMA_PS_TCP), addr_ip(RXE_IP4, PORT), 1));

	ASSERT_NE(NULL, fgets(line, sizeof(line), pipe));
	EXPECT_TRUE(contains(line, " bound          listen         10.1.0.1:7000 "));
	EXPECT_EQ(0, pclose(pipe));
}

TEST_MAIN_WITH(topo_basic)
