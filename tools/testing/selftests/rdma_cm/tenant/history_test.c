// SPDX-License-Identifier: GPL-2.0
/*
 * What tenants learn of each other's endings and peers, and that none can erase another's.
 *
 *   rxe0 - dummy 10.1.0.1
 *
 * lab: ours
 */
#include <sched.h>

#include "../tool/tool.h"
#include "fixture.h"

#define RECORDS	256

/* The client disconnects, and the server answers. */
static int connect_and_close(struct cm_id listener)
{
	struct conn conn = {};
	int err = conn_open(&conn, listener, NO_ADDR, addr_at(RXE_IP4, listener));

	if (!err)
		err = ucma_disconnect(conn.client);
	if (!err)
		err = expect_event(conn.server.fd, EV_DISCONNECTED, NULL);
	if (!err)
		err = ucma_disconnect(conn.server);
	if (!err)
		err = expect_event(conn.client.fd, EV_DISCONNECTED, NULL);
	conn_close(&conn);
	return err;
}

static long churn(long connections)
{
	int err = 0;

	become_user(USER);
	while (connections-- && !err) {
		struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 1);

		err = connect_and_close(listener);
		close(listener.fd);
	}
	return err;
}

TEST_F(host, endings_are_private_and_survive_the_churn_of_others)
{
	ASSERT_EQ(0, connect_and_close(listener_new(RDMA_PS_TCP, RXE_IP4, 1)));
	ASSERT_EQ(0, tenant(churn, RECORDS / 2 + 10));
	EXPECT_EQ(RECORDS, tool_count("closed"));
	EXPECT_EQ(2, tool_count("closed pid %d", getpid()));

	act_as(USER + 7);
	EXPECT_EQ(0, tool_count("closed"));
	act_as(0);
}

static long hold_connection(long port)
{
	struct conn conn = {};
	struct cm_id listener;

	become_user(USER + 1);
	listener = ucma_new(RDMA_PS_TCP);
	if (listen_on(listener, addr_ip(RXE_IP4, port), 1))
		return -1;
	return conn_open(&conn, listener, NO_ADDR, addr_ip(RXE_IP4, port));
}

TEST_F(host, the_owner_learns_of_a_kill_but_not_who_killed)
{
	struct json_object *seen;

	ASSERT_EQ(0, tenant(hold_connection, 7001));
	ASSERT_LT(0, tool_count("kill port 7001"));
	ASSERT_TRUE(WAIT_FOR(tool_count("why reason killed port 7001")));
	EXPECT_STREQ("rdmacm", text_at(tool_json("why reason killed last 1"), "/0/killer/comm"));

	act_as(USER + 1);
	seen = tool_json("why reason killed last 1");
	EXPECT_STREQ("kill", text_at(seen, "/0/how"));
	EXPECT_STREQ(ABSENT, text_at(seen, "/0/killer"));
	seen = tool_json("closed reason killed last 1");
	EXPECT_STREQ("kill", text_at(seen, "/0/how"));
	EXPECT_STREQ(ABSENT, text_at(seen, "/0/killer"));
	act_as(0);
}

static int be_refused(int port)
{
	struct conn conn = {};
	int err = conn_start(&conn, NO_ADDR, addr_ip(RXE_IP4, port));

	if (!err && ucma_next(conn.client.fd, NULL) != EV_REJECTED)
		err = -EPROTO;
	close(conn.client.fd);
	return err;
}

/* Each try has another id and another ephemeral port. */
TEST_F(host, a_reconnect_loop_takes_one_record_for_each_kind_of_failure)
{
	struct json_object *seen;

	for (int i = 0; i < 20; i++) {
		ASSERT_EQ(0, be_refused(7002));
		ASSERT_EQ(0, be_refused(7003));
		ASSERT_EQ(-EADDRNOTAVAIL, ucma_bind(ucma_new(RDMA_PS_TCP),
						    addr_ip("10.97.0.1", 0)));
	}
	ASSERT_EQ(0, be_refused(7002));

	seen = tool_json("why pid %d", getpid());
	ASSERT_EQ(3, json_object_array_length(seen));
	EXPECT_EQ(7003, number_at(seen, "/0/dst/port"));
	EXPECT_EQ(20, number_at(seen, "/0/count"));
	EXPECT_EQ(20, number_at(seen, "/1/count"));
	EXPECT_EQ(7002, number_at(seen, "/2/dst/port"));
	EXPECT_EQ(21, number_at(seen, "/2/count"));
}

/* With no route, each of these fails at once. */
TEST_F(host, peers_are_bounded)
{
	int fd;

	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	fd = ucma_open();
	for (int i = 0; i < 600; i++) {
		union addr dst = addr_net(AF_INET, 50 + i / 200, 1 + i % 200, 1);

		ASSERT_NE(0, resolve_addr(ucma_new_on(fd, RDMA_PS_TCP), NO_ADDR, dst));
	}
	EXPECT_EQ(512, tool_count("peers"));
	EXPECT_EQ(1, tool_count("peers dst 10.52.0.200"));
	EXPECT_EQ(0, tool_count("peers dst 10.50.0.1"));
}

TEST_MAIN_WITH(topo_basic)
