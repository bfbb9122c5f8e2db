// SPDX-License-Identifier: GPL-2.0
/*
 * rdmacm kill: what it ends, what it spares, and who may use it. closed_test.c has
 * what the history then says.
 *
 *   rxe0 - rxe0_net  10.1.0.1      siw0 - siw0_net  10.2.0.1
 *
 * lab: ours
 */
#include "transports.h"

#include "tool.h"

#include <rdma/rdma_cm_netlink.h>

/* Both outputs and the exit status of a shell command. */
static const char *outcome(const char *command)
{
	return run_output("%s 2>&1; echo status $?", command);
}

TEST_F(each, ends_what_matches_and_nothing_else)
{
	struct cm_id other = listener_new(RDMA_PS_TCP, variant->ip6, 1);
	struct conn spared = { .qp_type = IBV_QPT_RC }, again = {};
	char wanted[64];
	const char *text;

	self->conn.qp_type = IBV_QPT_RC;
	ASSERT_EQ(0, conn_open(&self->conn, self->listener, NO_ADDR, self->dst));
	ASSERT_EQ(0, conn_open(&spared, other, NO_ADDR, ucma_src(other)));

	text = tool_text("kill dst 10.0.0.0/8 dev %s", variant->device);
	EXPECT_EQ(0, tool_status);
	snprintf(wanted, sizeof(wanted), " peer=%s:%u dev=%s/1 ", variant->ip4,
		 addr_port(self->dst), variant->device);
	EXPECT_EQ(text, strstr(text, "Killed id="));
	EXPECT_TRUE(contains(text, wanted));
	EXPECT_EQ(0, expect_event(self->conn.client.fd, EV_DISCONNECTED, NULL));
	EXPECT_EQ(0, expect_event(self->conn.server.fd, EV_DISCONNECTED, NULL));

	EXPECT_EQ(2, tool_count("ids state established"));
	EXPECT_EQ(0, conn_transfer(&spared));
	conn_close(&self->conn);
	EXPECT_EQ(0, conn_open(&again, self->listener, NO_ADDR, self->dst));
	conn_close(&again);
	conn_close(&spared);
}

TEST(says_that_only_connections_can_be_killed)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 1);
	struct conn conn = {};

	ASSERT_EQ(0, conn_start(&conn, NO_ADDR, ucma_src(listener)));
	ASSERT_EQ(0, conn_take(&conn, listener));
	EXPECT_TRUE(contains(outcome("rdmacm kill dev rxe0"),
			     "can be, and none of the 3 ids that match is one\nstatus 0"));
	EXPECT_STREQ("[]\nrdmacm: no id matches; nothing was killed\nstatus 0",
		     outcome("rdmacm -j kill port 1"));
	EXPECT_EQ(0, conn_accept(&conn));
}

TEST(needs_cap_net_admin_in_the_namespace)
{
	const char *refusal =
		"rdmacm: kill needs CAP_NET_ADMIN in this network namespace\nstatus 2";
	struct cm_id listener;
	struct conn conn = {};

	act_as(USER);
	listener = listener_new(RDMA_PS_TCP, RXE_IP4, 1);
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
	act_as(0);
	become_user(USER);

	EXPECT_STREQ(refusal, outcome("rdmacm -j kill state established"));
	EXPECT_STREQ(refusal, outcome("rdmacm kill port 1"));
	EXPECT_STREQ(refusal, outcome("unshare -r rdmacm kill state established"));
	/* A container's root may, but has none of the host's ids. */
	EXPECT_TRUE(contains(outcome("unshare -rn rdmacm kill state established"),
			     "no id matches; nothing was killed\nstatus 0"));
	EXPECT_EQ(2, tool_count("ids state established"));
}

TEST(takes_more_ids_than_fit_one_request)
{
	int count = RDMA_CM_KILL_MAX + 10, fd = ucma_open();
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 1);

	if (!long_run())
		SKIP(return, "it is slow; use LONG=1");
	for (int i = 0; i < count; i++) {
		struct conn conn = { .client = ucma_new_on(fd, RDMA_PS_TCP) };

		ASSERT_EQ(0, conn_open(&conn, listener, addr_ip(RXE_IP4, 0), ucma_src(listener)));
	}
	EXPECT_LE(count, tool_count("kill dev rxe0"));
	EXPECT_TRUE(WAIT_FOR(!tool_count("ids state established")));
}

TEST_MAIN_WITH(topo_basic)
