// SPDX-License-Identifier: GPL-2.0
/*
 * rdmacm ids: what it shows, to whom, and how it is filtered.
 *
 *   rxe0 - rxe0_net  10.1.0.1      siw0 - siw0_net  10.2.0.1
 *
 * lab: ours short
 */
#include "ext.h"

#include <sched.h>
#include <sys/prctl.h>

#include "tool.h"

#define PORT 7000

static struct cm_id listener_on(const char *ip, __u32 backlog)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	if (listen_on(id, addr_ip(ip, PORT), backlog))
		abort();
	return id;
}

TEST(shows_an_id_without_a_device)
{
	struct json_object *json;

	ucma_new(RDMA_PS_UDP);
	json = tool_json("ids pid %d", getpid());
	ASSERT_EQ(1, json_object_array_length(json));
	EXPECT_EQ(0, tool_status);
	EXPECT_STREQ("idle", text_at(json, "/0/state"));
	EXPECT_STREQ("udp", text_at(json, "/0/ps"));
	EXPECT_STREQ("ids_test", text_at(json, "/0/comm"));
	EXPECT_STREQ(ABSENT, text_at(json, "/0/device"));
	EXPECT_TRUE(contains(tool_text("ids"), " idle udp/UD - - - - - 0 ids_test("));
}

TEST(shows_the_queues_of_a_listener)
{
	struct conn conns[3] = {};
	struct json_object *json;

	listener_on(RXE_IP4, 2);
	for (int i = 0; i < 3; i++)
		ASSERT_EQ(0, conn_start(&conns[i], NO_ADDR, addr_ip(RXE_IP4, PORT)));
	ASSERT_TRUE(WAIT_FOR(number_at(json = tool_json("ids state listen"), "/0/held") == 1));
	EXPECT_EQ(2, number_at(json, "/0/backlog"));
	EXPECT_EQ(2, number_at(json, "/0/unread"));
	EXPECT_TRUE(contains(tool_text("ids state listen"),
			     " listen tcp/RC 10.1.0.1:7000 0.0.0.0:* rxe0/1 ib_cm/roce 2 2 ids_"));
	EXPECT_TRUE(contains(tool_text("ids state listen"), ") held=1"));
}

TEST(shows_both_ends_of_a_connection)
{
	struct json_object *json;
	struct conn conn = {};

	ASSERT_EQ(0, conn_open(&conn, listener_on(SIW_IP6, 1), NO_ADDR, addr_ip(SIW_IP6, PORT)));
	json = tool_json("ids state established");
	ASSERT_EQ(2, json_object_array_length(json));
	EXPECT_STREQ("inet6", text_at(json, "/0/dst/family"));
	EXPECT_STREQ(SIW_IP6, text_at(json, "/0/dst/addr"));
	EXPECT_EQ(PORT, number_at(json, "/0/dst/port"));
	EXPECT_EQ(PORT, number_at(json, "/1/src/port"));
	EXPECT_STREQ("siw0_net", text_at(json, "/0/netdev"));
	EXPECT_EQ(conn.client_qp->qp->qp_num, number_at(json, "/0/qpn"));
	EXPECT_TRUE(contains(tool_text("ids"), " [fd00:2::1]:7000 siw0/1 iw_cm/ip "));
}

TEST(shows_scopes_and_gids)
{
	topo_ip("address replace fe80::7/64 dev rxe0_net nodad");
	ASSERT_TRUE(WAIT_FOR(topo_has_gid("rxe0", "fe80::7")));
	listener_on("fe80::7%rxe0_net", 1);
	ASSERT_EQ(0, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ib(RXE_IP6, RDMA_PS_TCP, PORT + 1)));

	EXPECT_TRUE(contains(tool_text("ids"), " [fe80::7%rxe0_net]:7000 "));
	EXPECT_TRUE(contains(tool_text("ids"), " gid[fd00:1::1]:7001 "));
	EXPECT_STREQ("rxe0_net", text_at(tool_json("ids src fe80::7"), "/0/src/scope"));
	EXPECT_STREQ("ib", text_at(tool_json("ids src " RXE_IP6), "/0/src/family"));
}

TEST(names_the_module_of_a_kernel_id)
{
	needs_test_modules();
	ASSERT_EQ(0, run("insmod $MODULES/cm_big_qp.ko"));
	EXPECT_STREQ("qp_setup", text_at(tool_json("ids module cm_big_qp"), "/0/reason"));
	EXPECT_TRUE(contains(tool_text("ids"), " [cm_big_qp] reason=qp_setup"));
	EXPECT_EQ(0, run("rmmod cm_big_qp"));
}

TEST(filters)
{
	struct cm_id client = ucma_new(RDMA_PS_TCP);

	listener_on(RXE_IP4, 1);
	listener_on(SIW_IP4, 1);
	ASSERT_EQ(0, resolve_addr(client, NO_ADDR, addr_ip("10.1.0.9", PORT + 1)));
	ASSERT_GT(0, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip("10.1.0.9", 0)));

	EXPECT_EQ(4, tool_count("ids"));
	EXPECT_EQ(4, tool_count("ids uid 0 pid %d", getpid()));
	EXPECT_EQ(2, tool_count("ids state listen"));
	EXPECT_EQ(2, tool_count("ids dev rxe0"));
	EXPECT_EQ(1, tool_count("ids dev rxe0 state LISTEN"));
	EXPECT_EQ(1, tool_count("ids netdev siw0_net"));
	EXPECT_EQ(2, tool_count("ids src " RXE_IP4));
	EXPECT_EQ(1, tool_count("ids dst 10.1.0.9"));
	EXPECT_EQ(2, tool_count("ids port %d", PORT));
	EXPECT_EQ(1, tool_count("ids port %d", PORT + 1));
	EXPECT_EQ(1, tool_count("ids reason addr_not_local"));
	EXPECT_EQ(1, tool_count("ids id %ld", number_at(tool_json("ids"), "/2/id")));
	EXPECT_EQ(0, tool_count("ids pid 1"));
	EXPECT_EQ(0, tool_status);
}

TEST(filters_take_prefixes)
{
	listener_on(RXE_IP4, 1);
	listener_on(SIW_IP4, 1);
	listener_on(RXE_IP6, 1);
	ucma_new(RDMA_PS_TCP);

	EXPECT_EQ(2, tool_count("ids src 0.0.0.0/0"));
	EXPECT_EQ(2, tool_count("ids src 10.0.0.0/14"));
	EXPECT_EQ(1, tool_count("ids src 10.3.7.7/15"));
	EXPECT_EQ(0, tool_count("ids src 10.1.0.0/32"));
	EXPECT_EQ(1, tool_count("ids src ::/0"));
	EXPECT_EQ(1, tool_count("ids src fd00:1::/127"));
	EXPECT_EQ(0, tool_count("ids src fd00:2::/31"));
}

TEST(details_of_a_connection)
{
	struct conn conn = { .client = ucma_new(RDMA_PS_TCP) };
	struct json_object *json;
	const char *text;

	ASSERT_EQ(0, ucma_set_u8(conn.client, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, 104));
	ASSERT_EQ(0, ucma_set_u32(conn.client, RDMA_OPTION_EXT, RDMA_OPTION_EXT_KEEPALIVE, 50000));
	ASSERT_EQ(0, ucma_set_u32(conn.client, RDMA_OPTION_EXT, RDMA_OPTION_EXT_CONNECT_TIMEOUT,
				  20000));
	ASSERT_EQ(0, conn_open(&conn, listener_on(RXE_IP4, 1), NO_ADDR, addr_ip(RXE_IP4, PORT)));
	sleep(1);

	json = tool_json("ids state established");
	EXPECT_TRUE(has(json, "/0", "path_mtu=1024 tos=104 keepalive_ms=50000"));
	EXPECT_TRUE(has(json, "/0", "connect_timeout_ms=20000"));
	EXPECT_LE(1000, number_at(json, "/0/age_ms"));
	EXPECT_GT(DEADLINE_MS, number_at(json, "/0/age_ms"));
	EXPECT_EQ(number_at(json, "/1/qpn"), number_at(json, "/0/peer_qpn"));
	EXPECT_EQ(number_at(json, "/0/qpn"), number_at(json, "/1/peer_qpn"));

	text = tool_text("ids -d state established");
	EXPECT_TRUE(contains(text, "s netdev=rxe0_net path_mtu=1024 tos=104 qpn="));
	EXPECT_TRUE(contains(text, " connect_timeout=20000ms keepalive=50000ms"));
	EXPECT_EQ(NULL, strstr(tool_text("ids"), "age="));
}

TEST(shows_rules_and_persistence)
{
	struct json_object *json;

	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	tool_text("rule add pref 7 port %d set persist on", PORT);
	tool_text("rule add pref 20 port %d set dev rxe0", PORT);
	listener_on("10.9.0.1", 1);

	json = tool_json("ids");
	EXPECT_TRUE(has(json, "/0", "persist=true rules/0=7 rules/1=20"));
	EXPECT_TRUE(contains(tool_text("ids"), ") persist rules=7,20 "));
}

TEST(escapes_the_names_of_processes_and_devices)
{
	struct json_object *json;

	topo_dummy("o\033[2J", 4);
	topo_rdma_add("r\033\"\377", "rxe", "o\033[2J");
	prctl(PR_SET_NAME, "a b\n\033\"\\\303\251\302\233\377");
	listener_on("10.4.0.1", 1);
	ASSERT_GT(0, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip("10.4.0.1", PORT)));

	json = tool_json("ids state listen");
	EXPECT_STREQ("a b\n\033\"\\\303\251\357\277\275\357\277\275", text_at(json, "/0/comm"));
	EXPECT_STREQ("r\033\"\357\277\275", text_at(json, "/0/device"));
	EXPECT_STREQ("o\033[2J", text_at(json, "/0/netdev"));
	EXPECT_TRUE(contains(tool_text("ids"), " r\\x1b\"\\xff/1 "));
	EXPECT_TRUE(contains(tool_text("ids"),
			     " a\\x20b\\x0a\\x1b\"\\x5c\\xc3\\xa9\\xc2\\x9b\\xff("));
	EXPECT_TRUE(contains(tool_text("why last 1"), "held by a\\x20b\\x0a\\x1b"));
	EXPECT_EQ(1, run("{ rdmacm ids; rdmacm why; rdmacm -j ids; rdmacm -j why; } | %s",
			 "LC_ALL=C grep -q '[[:cntrl:]]'"));
}

TEST(sees_only_its_own_namespace)
{
	ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	EXPECT_EQ(0, tool_count("ids"));
	ucma_new(RDMA_PS_UDP);
	EXPECT_EQ(1, tool_count("ids"));
	EXPECT_STREQ("udp", text_at(tool_json("ids"), "/0/ps"));
	topo_enter(NULL);
	EXPECT_EQ(1, tool_count("ids"));
	EXPECT_STREQ("tcp", text_at(tool_json("ids"), "/0/ps"));
}

TEST(only_root_sees_the_processes_of_others)
{
	struct json_object *json;

	act_as(USER);
	listener_on(RXE_IP4, 1);
	EXPECT_EQ(getpid(), number_at(tool_json("ids"), "/0/pid"));
	act_as(0);
	EXPECT_EQ(getpid(), number_at(tool_json("ids uid %d", USER), "/0/pid"));

	act_as(USER + 1);
	json = tool_json("ids");
	EXPECT_EQ(USER, number_at(json, "/0/uid"));
	EXPECT_STREQ(ABSENT, text_at(json, "/0/pid"));
	EXPECT_STREQ(ABSENT, text_at(json, "/0/comm"));
	EXPECT_TRUE(contains(tool_text("ids"), " uid=1000 "));
	/* Root of a user namespace is no more than its creator. */
	EXPECT_EQ(0, run("unshare -r rdmacm ids | grep listen | grep -qv ids_test"));
}

TEST(dumps_each_of_many_ids_once)
{
	int count = long_run() ? 100000 : 3000, fd = ucma_open();

	for (int i = 0; i < count; i++)
		ucma_new_on(fd, RDMA_PS_TCP);
	EXPECT_EQ(count, atoi(run_output("rdmacm ids | grep -o '^[0-9]*' | sort -u | wc -l")));
	EXPECT_EQ(count, tool_count("ids"));
}

TEST_MAIN_WITH(topo_basic)
