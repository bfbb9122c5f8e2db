// SPDX-License-Identifier: GPL-2.0
/*
 * What rules give to programs' ids, on the devices of topo_basic(). rxe0_net has a
 * second device, siw_twin, which nothing chooses by itself.
 *
 * lab: ours sample=each.rxe.sets_both_ends
 */
#include "ext.h"
#include "ib/fabric.h"
#include "rules.h"

#define SYSCTL		"/proc/sys/net/rdma_cm/"
#define ALL_FIVE	"set connect-timeout 9000 keepalive 7000 tos 104 ack-timeout 17 min-rnr 9\n"
#define MISSING_IP4	"10.1.0.77"

static int set_ext(struct cm_id id, __u32 option, __u32 value)
{
	return ucma_set_u32(id, RDMA_OPTION_EXT, option, value);
}

TEST_F(each, sets_both_ends)
{
	struct conn *conn = &self->conn;

	rules_set("rule add dst %s port %u " ALL_FIVE, variant->ip4, addr_port(self->dst));
	conn->qp_type = IBV_QPT_RC;
	ASSERT_EQ(0, conn_open(conn, self->listener, NO_ADDR, self->dst));
	EXPECT_EQ(0, conn_transfer(conn));
	EXPECT_STREQ("2", rules_hits());
	rules_flush();

	for (int i = 0; i < 2; i++) {
		struct cm_id id = i ? conn->server : conn->client;
		struct json_object *listing = listing_of(id);

		EXPECT_STREQ("10", prefs_in(listing));
		EXPECT_EQ(9000, number_at(listing, "/connect_timeout_ms"));
		EXPECT_EQ(7000, number_at(listing, "/keepalive_ms"));
		EXPECT_EQ(104, number_at(listing, "/tos"));
		if (variant->iwarp)
			continue;
		EXPECT_EQ(17, qp_attr_of(id, IBV_QPS_RTS).timeout);
		EXPECT_EQ(9, qp_attr_of(id, IBV_QPS_RTR).min_rnr_timer);
		EXPECT_EQ(104, qp_attr_of(id, IBV_QPS_RTR).ah_attr.grh.traffic_class);
	}
}

TEST_F(each, timeout_ends_a_connect)
{
	struct rdma_ucm_event_resp event;
	long start;

	rules_set("rule add port %u set connect-timeout 700", addr_port(self->dst));
	start = now_ms();
	ASSERT_EQ(0, conn_start(&self->conn, NO_ADDR, self->dst));
	ASSERT_EQ(EV_UNREACHABLE, ucma_next(self->conn.client.fd, &event));
	EXPECT_EQ(-ETIMEDOUT, (int)event.status);
	EXPECT_LE(690, now_ms() - start);
	EXPECT_GT(3000, now_ms() - start);
	close(self->listener.fd);
}

TEST_F(each, program_then_rule_then_sysctl)
{
	struct conn *conn = &self->conn;
	struct json_object *client, *server;

	topo_sysctl(SYSCTL "connect_timeout_ms", 20000);
	topo_sysctl(SYSCTL "keepalive_ms", 20000);
	rules_set("rule add set connect-timeout 9000\nrule add set keepalive 7000\n"
		  "rule add set tos 104\nrule add set min-rnr 9");
	ASSERT_EQ(0, set_ext(self->listener, RDMA_OPTION_EXT_KEEPALIVE, 0));
	conn->client = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, ucma_set_u8(conn->client, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, 32));
	ASSERT_EQ(0, conn_open(conn, self->listener, NO_ADDR, self->dst));
	ASSERT_EQ(0, set_ext(conn->client, RDMA_OPTION_EXT_CONNECT_TIMEOUT, 4000));

	client = listing_of(conn->client);
	EXPECT_STREQ("20 40", prefs_in(client));
	EXPECT_EQ(4000, number_at(client, "/connect_timeout_ms"));
	EXPECT_EQ(7000, number_at(client, "/keepalive_ms"));
	EXPECT_EQ(32, number_at(client, "/tos"));
	server = listing_of(conn->server);
	EXPECT_STREQ("10 30 40", prefs_in(server));
	EXPECT_EQ(9000, number_at(server, "/connect_timeout_ms"));
	EXPECT_STREQ(ABSENT, text_at(server, "/keepalive_ms"));
	if (!variant->iwarp) {
		EXPECT_EQ(32, qp_attr_of(conn->client, IBV_QPS_RTR).ah_attr.grh.traffic_class);
		EXPECT_EQ(104, qp_attr_of(conn->server, IBV_QPS_RTR).ah_attr.grh.traffic_class);
	}
}

static const char *prefs_for(const char *host, unsigned int port)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	return resolve_addr(id, NO_ADDR, addr_ip(host, port)) ? "error" : prefs_in(listing_of(id));
}

TEST_F(scratch, first_rule_with_the_setting_wins)
{
	rules_set("rule add pref 50 set tos 5 keepalive 5000 min-rnr 5\n"
		  "rule add pref 40 src 10.1.0.0/16 port 100-200 set tos 4\n"
		  "rule add pref 30 dst ::/0 set keepalive 3000 tos 3 min-rnr 3\n"
		  "rule add pref 20 dst 10.1.0.0/31 port 200 set keepalive 0 min-rnr 2\n"
		  "rule add pref 10 module rdma_ucm set tos 1\n"
		  "rule add pref 5 uid %u set tos 1", USER);
	EXPECT_STREQ("50", prefs_for(RXE_IP4, 99));
	EXPECT_STREQ("40 50", prefs_for(RXE_IP4, 100));
	EXPECT_STREQ("20 40", prefs_for(RXE_IP4, 200));
	EXPECT_STREQ("20 40", prefs_for("::ffff:" RXE_IP4, 200));
	EXPECT_STREQ("50", prefs_for(SIW_IP4, 200));
	EXPECT_STREQ("30", prefs_for(RXE_IP6, 200));
	act_as(USER);
	EXPECT_STREQ("5 50", prefs_for(RXE_IP4, 100));
	act_as(0);
	EXPECT_STREQ("1 0 2 1 3 4", rules_hits());
}

TEST_F(scratch, dev_chooses_by_name)
{
	struct conn conn = { IBV_QPT_RC };
	struct cm_id id, listener;

	rules_set("rule add port 7001-7003 set dev siw_twin\nrule add port 7004 set dev siw_twin");
	id = ucma_new(RDMA_PS_TCP);
	EXPECT_EQ(-ENODEV, resolve_addr(id, NO_ADDR, addr_ip(RXE_IP4, 7001)));
	/* The failed call's device does not bind the next. */
	EXPECT_EQ(0, resolve_addr(id, NO_ADDR, addr_ip(RXE_IP4, 7000)));
	EXPECT_STREQ("", prefs_in(listing_of(id)));
	id = ucma_new(RDMA_PS_TCP);
	EXPECT_EQ(-ENODEV, ucma_bind(id, addr_ip(RXE_IP4, 7001)));
	EXPECT_EQ(0, ucma_bind(id, addr_ip(RXE_IP4, 7000)));

	topo_rdma_add("siw_twin", "siw", "rxe0_net");
	for (int wild = 0; wild < 2; wild++) {
		union addr addr = addr_ip(wild ? "0.0.0.0" : RXE_IP4, 7002 + wild);

		listener = ucma_new(RDMA_PS_TCP);
		ASSERT_EQ(0, listen_on(listener, addr, 0));
		ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, addr_at(RXE_IP4, listener)));
		EXPECT_EQ(topo_rdma_index("siw_twin"), ucma_device_index(conn.client));
		EXPECT_EQ(topo_rdma_index("siw_twin"), ucma_device_index(conn.server));
		conn_close(&conn);
	}

	/* The wildcard listener does not serve the device that this program insists on. */
	conn.client = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, set_device(conn.client, "rxe0", 0));
	EXPECT_EQ(REJ_INVALID_SERVICE_ID,
		  conn_open(&conn, listener, NO_ADDR, addr_at(RXE_IP4, listener)));
	conn_close(&conn);
}

TEST_F(scratch, persist_is_for_listeners)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP), id = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};

	rules_set("rule add port 7011 set persist off\nrule add set persist on");
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(id, addr_ip(MISSING_IP4, 7011)));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(id, addr_ip(MISSING_IP4, 0)));
	EXPECT_EQ(-EADDRNOTAVAIL,
		  resolve_addr(id, addr_ip(MISSING_IP4, 7012), addr_ip(RXE_IP4, 1)));
	ASSERT_EQ(0, ucma_bind(id, addr_ip(RXE_IP4, 0)));
	EXPECT_EQ(topo_rdma_index("rxe0"), ucma_device_index(id));
	id = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, set_ext(id, RDMA_OPTION_EXT_PERSIST, 0));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(id, addr_ip(MISSING_IP4, 7012)));

	ASSERT_EQ(0, listen_on(listener, addr_ip(MISSING_IP4, 7010), 0));
	EXPECT_STREQ("20", prefs_in(listing_of(listener)));
	topo_ip("address add " MISSING_IP4 "/32 dev rxe0_net");
	ASSERT_TRUE(WAIT_FOR(topo_has_gid("rxe0", MISSING_IP4)));
	conn.client = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, ucma_bind(conn.client, addr_ip(RXE_IP4, 7013)));
	EXPECT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
	EXPECT_STREQ("", prefs_in(listing_of(conn.client)));
	EXPECT_STREQ(ABSENT, text_at(listing_of(conn.client), "/persist"));
	conn_close(&conn);
	topo_ip("address del " MISSING_IP4 "/32 dev rxe0_net");
}

TEST_MAIN_WITH(topo_basic)
