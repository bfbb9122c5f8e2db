// SPDX-License-Identifier: GPL-2.0
/*
 * What scripts rely on in rdmacm: every spelling of its commands and flags, its
 * keywords, exit statuses and JSON. Add to these lists, but never change or remove an
 * entry. A new command or flag must not take over an abbreviation. cli_test.sh has
 * exit status 3, which needs the modules unloaded.
 *
 *   rxe0 - rxe0_net  10.1.0.1      siw0 - siw0_net  10.2.0.1
 *
 * lab: ours short
 */
#include "harness.h"

#include <poll.h>

#include "tool.h"

static const char * const states[] = {
	"idle", "bound", "listen", "addr_query", "addr_resolved", "route_query", "route_resolved",
	"connecting", "requested", "established", "failed", "closed", "timewait", "removed",
	"destroyed", "service_query", "service_resolved",
};

static const char * const reasons[] = {
	"bad_state", "bad_address", "data_too_long", "no_memory", "id_limit", "membership_limit",
	"addr_not_local", "no_scope", "port_in_use", "port_privileged", "ports_exhausted",
	"listen_failed", "no_route", "no_rdma_device", "no_gid", "device_restricted",
	"neigh_timeout", "mtu_too_small", "path_query", "multicast_join", "bad_header",
	"no_listener", "wrong_device", "return_route", "loopback_only", "qp_type_mismatch",
	"backlog_overflow", "local_reject", "qp_type_unsupported", "qp_setup", "transport_error",
	"qkey_mismatch", "peer_no_listener", "peer_rejected", "peer_timeout", "peer_left",
	"neigh_changed", "disconnect_timeout", "link_down", "peer_silent", "device_removed",
	"addr_removed", "qp1_error", "credentials_changed", "device_hidden", "killed", "qp_error",
	"stale_connection", "replies_lost", "mtu_mismatch", "peer_restarted", "peer_aborted",
	"port_closed", "bad_path", "request_flood", "cannot_reply",
};

static const char * const counters[] = {
	"ids_created", "ids_destroyed", "connects", "requests", "requests_held", "established",
	"disconnected", "neigh_waits", "path_queries", "paths_shared", "keepalive_probes",
	"redials",
};

/* The @nth spelling of a long flag, round and round: -j, --j, -js, --js and so on. */
static const char *spelling(char *buf, const char *flag, unsigned int nth)
{
	sprintf(buf, "%s%.*s", nth % 2 ? "--" : "-", (int)(nth / 2 % strlen(flag) + 1), flag);
	return buf;
}

/* Each run tries a spelling of "help" too, and there are more runs than spellings. */
TEST(commands_and_help)
{
	static const struct {
		const char *name;
		int shortest;
	} commands[] = {
		{ "ids", 1 }, { "why", 1 }, { "stats", 1 }, { "monitor", 1 }, { "probe", 1 },
		{ "explain", 1 }, { "closed", 1 }, { "peers", 2 }, { "metrics", 2 }, { "kill", 1 },
		{ "rule", 1 },
	};
	unsigned int nth = 0;
	char flag[16], wanted[32];

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		snprintf(wanted, sizeof(wanted), "COMMAND %s ", commands[i].name);
		for (int len = commands[i].shortest; len <= strlen(commands[i].name); len++) {
			EXPECT_TRUE(contains(tool_text("%s %.*s", spelling(flag, "help", nth++),
						       len, commands[i].name), wanted));
			EXPECT_EQ(0, tool_status);
		}
	}
	EXPECT_TRUE(contains(tool_text("why help"), "COMMAND why "));
	EXPECT_TRUE(contains(tool_text("help"), " explain "));
	EXPECT_EQ(0, tool_status);
}

TEST(json_and_pretty)
{
	const char *pretty = "\"reason\": \"no_route\"";
	char json[16], flag[16];

	for (unsigned int nth = 0; nth < 2 * strlen("pretty"); nth++)
		EXPECT_TRUE(contains(tool_text("%s %s explain no_route",
					       spelling(json, "json", nth),
					       spelling(flag, "pretty", nth)), pretty));
	EXPECT_TRUE(contains(tool_text("explain no_route -jp"), pretty));
	EXPECT_TRUE(contains(tool_text("-j explain no_route"), "\"reason\":\"no_route\""));
}

TEST(details)
{
	char flag[16];

	ucma_new(RDMA_PS_TCP);
	for (unsigned int nth = 0; nth < 2 * strlen("details"); nth += 3)
		EXPECT_TRUE(contains(tool_text("%s ids", spelling(flag, "details", nth)), " age="));
}

TEST(version)
{
	char flag[16];

	EXPECT_TRUE(contains(tool_text("-V"), "netlink version 1"));
	EXPECT_EQ(0, tool_status);
	for (unsigned int nth = 0; nth < 2 * strlen("version"); nth++)
		EXPECT_TRUE(contains(tool_text("%s", spelling(flag, "version", nth)),
				     "netlink version 1"));
}

TEST(exit_statuses)
{
	tool_text("ids port");
	EXPECT_EQ(1, tool_status);
	tool_text("probe %s dev absent", RXE_IP4);
	EXPECT_EQ(2, tool_status);
}

TEST(names_of_states_and_reasons)
{
	const char *listed = run_output("! rdmacm ids state none 2>&1");
	struct json_object *explained = tool_json("explain");
	char text[64], pointer[16];

	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		snprintf(text, sizeof(text), "\n  %s", states[i]);
		listed = strstr(listed, text);
		ASSERT_TRUE(listed && strchr("\n", listed[strlen(text)]))
			TH_LOG("%s", states[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++) {
		snprintf(pointer, sizeof(pointer), "/%zu", i);
		snprintf(text, sizeof(text), "reason=%s text check", reasons[i]);
		EXPECT_TRUE(has(explained, pointer, text));
	}
}

TEST(stats)
{
	struct json_object *json = tool_json("stats");
	char key[64];

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		snprintf(key, sizeof(key), "%s#", counters[i]);
		EXPECT_TRUE(has(json, "/counters", key));
	}
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++) {
		snprintf(key, sizeof(key), "%s#", reasons[i]);
		EXPECT_TRUE(has(json, "/failures", key));
	}
	EXPECT_TRUE(has(json, "/latency_sum_ns", "resolve_addr# resolve_route# connect#"));
	EXPECT_TRUE(has(json, "/latency/resolve_addr/0", "from_us=0 below_us=1 count#"));
	EXPECT_TRUE(has(json, "/latency/resolve_route/1", "from_us=1 below_us=2 count#"));
	EXPECT_TRUE(has(json, "/latency/connect/4", "from_us=8 below_us=16 count#"));
}

TEST(ids)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, SIW_IP4, 1), id;
	struct json_object *json;
	struct conn conn = {};

	ASSERT_EQ(0, conn_start(&conn, NO_ADDR, ucma_src(listener)));
	ASSERT_EQ(0, conn_take(&conn, listener) ?: conn_accept(&conn));
	ASSERT_EQ(0, ucma_bind(ucma_new(RDMA_PS_UDP), addr_ip(RXE_IP6, 0)));
	ASSERT_EQ(0, ucma_create(ucma_open(), 1, RDMA_PS_IB, IBV_QPT_UC, &id));
	ASSERT_EQ(0, ucma_bind(id, addr_ib(RXE_IP6, RDMA_PS_IB, 0)));
	ASSERT_EQ(-EINVAL, ucma_bind(ucma_new(RDMA_PS_IPOIB), addr_ip(RXE_IP4, 0)));

	json = tool_json("ids pid %d", getpid());
	EXPECT_TRUE(has(json, "/0", "id# ps=tcp qp_type=RC state=listen device device_port#"));
	EXPECT_TRUE(has(json, "/0", "netdev conn_backend=iw_cm link_backend=ip uid# pid# comm"));
	EXPECT_TRUE(has(json, "/0", "backlog# unread# held# src/family=inet src/addr src/port#"));
	EXPECT_TRUE(has(json, "/1", "qpn# dst/family=inet dst/addr dst/port#"));
	EXPECT_TRUE(has(json, "/3", "ps=udp qp_type=UD src/family=inet6 conn_backend=sidr"));
	EXPECT_TRUE(has(json, "/4", "ps=ib qp_type=UC src/family=ib conn_backend=ib_cm"));
	EXPECT_TRUE(has(json, "/4", "link_backend=roce"));
	EXPECT_TRUE(has(json, "/5", "ps=ipoib reason=bad_address"));
	conn_close(&conn);
}

TEST(kernel_ids)
{
	needs_test_modules();
	ASSERT_EQ(0, run("exec insmod $MODULES/cm_big_qp.ko"));
	EXPECT_TRUE(has(tool_json("ids module cm_big_qp"), "/0", "module=cm_big_qp"));
	EXPECT_EQ(0, run("exec rmmod cm_big_qp"));
}

TEST(why)
{
	struct cm_id holder = listener_new(RDMA_PS_TCP, RXE_IP4, 0), id = ucma_new(RDMA_PS_TCP);
	struct json_object *json;

	ASSERT_EQ(-EADDRINUSE, ucma_bind(id, ucma_src(holder)));
	ASSERT_EQ(-ENODEV, ucma_bind(id, addr_ip("fe80::99%9999", 0)));
	json = tool_json("why last 2");
	EXPECT_TRUE(has(json, "/0", "seq# time id# reason=port_in_use status# value# other"));
	EXPECT_TRUE(has(json, "/0", "text check uid# pid# comm src/addr count# first_time"));
	EXPECT_TRUE(has(json, "/1", "src/scope=9999"));
}

/* ids_test.c has their meanings. */
TEST(keywords)
{
	const char *common = "id 1 dev rxe0 netdev lo src ::1 dst ::1/64 port 1";
	const char *owner = "reason no_route pid 1 uid 1 module m";

	EXPECT_EQ(0, tool_count("ids %s %s state idle", common, owner));
	EXPECT_EQ(0, tool_count("why %s %s last 1", common, owner));
	EXPECT_EQ(0, tool_count("closed %s %s since 1m last 1", common, owner));
	EXPECT_EQ(0, tool_count("peers dst ::1"));
	EXPECT_EQ(0, tool_count("kill %s pid 1 uid 1 module m state established", common));
}

/* closed_test.c has the values of "ended_by" and "how". */
TEST(endings_and_peers)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP6, 1);
	struct json_object *json;
	struct conn conn = {};

	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
	json = tool_json("peers dst " RXE_IP6);
	EXPECT_TRUE(has(json, "/0", "dst/addr connections# established# failures#"));
	EXPECT_TRUE(has(json, "/0", "response_time_us#"));
	json = tool_json("kill pid %d", getpid());
	EXPECT_TRUE(has(json, "/0", "id# src/addr dst/addr age_ms# path_mtu# peer_qpn#"));
	ASSERT_EQ(0, expect_event(conn.client.fd, EV_DISCONNECTED, NULL));
	json = tool_json("closed reason killed pid %d", getpid());
	EXPECT_TRUE(has(json, "/0", "seq# time id# lifetime_ms# ended_by=local how=kill text"));
	EXPECT_TRUE(has(json, "/0", "killer/uid# killer/pid# killer/comm"));
}

TEST(metrics)
{
	const char *text;
	char name[64];

	listener_new(RDMA_PS_TCP, RXE_IP4, 1);
	text = tool_text("metrics");
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		snprintf(name, sizeof(name), " rdma_cm_%s_total counter ", counters[i]);
		EXPECT_TRUE(contains(text, name));
	}
	EXPECT_TRUE(contains(text, " rdma_cm_failures_total{reason=\"no_route\"} "));
	EXPECT_TRUE(contains(text, " rdma_cm_device_failures_total counter "));
	EXPECT_TRUE(contains(text, " rdma_cm_latency_seconds_sum{step=\"connect\"} "));
	EXPECT_TRUE(contains(text, " rdma_cm_ids{device=\"rxe0\",state=\"listen\"} "));
}

TEST(monitor)
{
	FILE *pipe = popen("exec rdmacm -j monitor dev rxe0 netdev rxe0_net src " RXE_IP4
			   " dst 0.0.0.0 port 7000 state listen count 1", "r");
	struct pollfd output = { .fd = fileno(pipe), .events = POLLIN };
	char line[1024] = "";

	/* Nothing says when it has begun to listen. */
	for (int i = 0; i < DEADLINE_MS / 20 && !poll(&output, 1, 20); i++) {
		struct cm_id id = ucma_new(RDMA_PS_TCP);

		ASSERT_EQ(0, listen_on(id, addr_ip(RXE_IP4, 7000), 0));
		close(id.fd);
	}
	ASSERT_NE(0, output.revents);
	ASSERT_NE(NULL, fgets(line, sizeof(line), pipe));
	EXPECT_TRUE(has(json_tokener_parse(line), "", "time id# old_state=bound state=listen"));
	EXPECT_EQ(0, pclose(pipe));
}

TEST(probe)
{
	struct json_object *json;

	json = tool_json("probe %1$s:1 src %1$s dev rxe0 timeout 9000", RXE_IP4);
	EXPECT_EQ(4, tool_status);
	EXPECT_TRUE(has(json, "/0", "step=address ok=true time_us# device device_port# src sgid"));
	EXPECT_TRUE(has(json, "/1", "step=route dgid mtu#"));
	EXPECT_TRUE(has(json, "/2", "step=connect ok=false error failure/reason failure/text"));
}

TEST_MAIN_WITH(topo_basic)
