// SPDX-License-Identifier: GPL-2.0
/* Addressing on RoCE, where it takes routes and neighbours. The picture is in roce.h. */
#include "fixture.h"
#include "roce.h"

#define GID_ROCE_V2	2
#define SILENT_HOST	"::ffff:10.4.0.%d"

static const char * const families[][2] = {
	{ ROCE_OWN4, ROCE_PEER4 }, { ROCE_OWN6, ROCE_PEER6 },
};

static struct dialog *on_ipv4(const char *state)
{
	return reach(dialog_on_roce(ROCE_OWN4, ROCE_PEER4), state);
}

TEST_F(engine, active)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		struct dialog *d = reach(dialog_on_roce(families[i][0], families[i][1]), "IDLE");

		ASSERT_EQ(0, call(d, "req path.dmac=x020000000402 path.flow_label=0x12345"));
		EXPECT_NEXT(d, "REQ", "grh.sgid=%1$s grh.dgid=%2$s path.local_gid=%1$s\n"
			    "path.remote_gid=%2$s path.local_lid=0xffff path.remote_lid=0xffff\n"
			    "path.subnet_local=0 path.hop_limit=64",
			    d->own_gid, d->peer_gid);
		send_msg(d, "REP");
		ASSERT_EQ(0, call(d, "init_qp_attr qp_state=%d", IBV_QPS_RTR));
		EXPECT_REPLY(d, "ah.sgid=%s ah.dgid=%s ah.dmac=x020000000402 ah.hop_limit=64\n"
			     "ah.flow_label=0x12345",
			     d->own_gid, d->peer_gid);
		ASSERT_EQ(0, call(d, "rtu"));
		send_msg(d, "LAP");
		send_msg(d, "APR");
		ASSERT_EQ(0, call(d, "dreq"));
		send_msg(d, "DREP");
		EXPECT_SEEN(d, "RTU DREQ REP_RECEIVED DREP_RECEIVED");

		d = reach(dialog_beside(d), "IDLE");
		ASSERT_EQ(0, call(d, "req path.hop_limit=1 path.dmac=x020000000402"));
		EXPECT_NEXT(d, "REQ", "path.local_lid=0 path.remote_lid=0 path.subnet_local=1");
	}
}

TEST_F(engine, passive)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		struct dialog *d = reach(dialog_on_roce(families[i][0], families[i][1]), "LISTEN");

		d = dialog_beside(d);
		send_msg(d, "REQ path.hop_limit=9 path.flow_label=0x12345 path.traffic_class=0x68");
		EXPECT_NEXT(d, "REQ_RECEIVED",
			    "device=rxe1 sgid_attr=%1$s sgid_attr.type=%3$d path.rec_type=%4$d\n"
			    "path.sgid=%1$s path.dgid=%2$s path.dmac=x020000000402\n"
			    "path.hop_limit=64 path.flow_label=0x12345 path.traffic_class=0x68",
			    d->own_gid, d->peer_gid, GID_ROCE_V2, PATH_ROCE_V2);
		ASSERT_EQ(0, call(d, "init_qp_attr qp_state=%d", IBV_QPS_RTR));
		EXPECT_REPLY(d, "ah.sgid=%s ah.dgid=%s ah.dmac=x020000000402 ah.hop_limit=64\n"
			     "ah.flow_label=0x12345 ah.traffic_class=0x68",
			     d->own_gid, d->peer_gid);
		ASSERT_EQ(0, call(d, "rep"));
		EXPECT_NEXT(d, "REP", "grh.sgid=%s grh.dgid=%s", d->own_gid, d->peer_gid);
		send_msg(d, "RTU");
		send_msg(d, "DREQ");
		EXPECT_SEEN(d, "RTU_RECEIVED DREQ_RECEIVED");
	}
}

TEST_F(engine, unusable_paths)
{
	struct dialog *listener = on_ipv4("LISTEN"), *d = dialog_beside(listener);

	send_msg(d, "REQ alt.local_lid=1 alt.local_gid=%s alt.remote_gid=%s", d->peer_gid,
		 d->own_gid);
	EXPECT_SEEN(d, "REJ/18");
	d = dialog_beside(listener);
	send_msg(d, "REQ path.local_gid=" ROCE_PEER6);
	EXPECT_SEEN(d, "REJ/12");
}

TEST_F(engine, answers_without_an_id)
{
	struct dialog *d = dialog_on_roce(ROCE_OWN4, ROCE_NEWCOMER4);

	send_msg(d, "REQ");
	send_msg(d, "SIDR_REQ");
	send_msg(d, "DREQ remote_id=7");
	pass_ms(1100);
	EXPECT_NEXT(d, "REJ", "reason=8 grh.dgid=" ROCE_NEWCOMER4);
	EXPECT_SEEN(d, "SIDR_REP/1 DREP");
}

TEST_F(engine, sidr_requests_of_two_hosts_with_one_id)
{
	struct dialog *d = on_ipv4("SIDR_REQ_RCVD");

	send_msg(d, "SIDR_REQ");
	EXPECT_SEEN(d, "");
	send_msg(d, "SIDR_REQ grh.sgid=" ROCE_STRANGER4);
	pass_ms(10);
	EXPECT_SEEN(d, ENGINE_DIFFERS("SIDR_REQ_RECEIVED(new)", ""));
	ASSERT_EQ(0, call(d, "sidr_rep"));
	EXPECT_NEXT(d, "SIDR_REP", "grh.dgid=" ROCE_PEER4);
}

TEST_F(engine, a_stranger_cannot_disconnect)
{
	struct dialog *d = on_ipv4("passive ESTABLISHED");

	send_msg(d, "DREQ grh.sgid=" ROCE_STRANGER4);
	pass_ms(10);
	EXPECT_SEEN(d, ENGINE_DIFFERS("", "DREQ_RECEIVED"));
}

/* Nobody answers ARP for these senders, so the engine cannot find their MAC addresses. */
TEST_F(engine, unreachable_senders_delay_nobody)
{
	struct dialog *listener = on_ipv4("LISTEN"), *d = dialog_beside(listener), *silent[3];
	long no_route = ENGINE_DIFFERS(counter(d, "cm_engine/no_route"), 0);

	for (size_t i = 0; i < ARRAY_SIZE(silent); i++) {
		silent[i] = dialog_beside(listener);
		silent[i]->peer_gid = text(SILENT_HOST, 100 + (int)i / 2);
		send_msg(silent[i], "REQ");
	}
	send_msg(d, "REQ");
	pass_ms(20);
	EXPECT_SEEN(d, ENGINE_DIFFERS("REQ_RECEIVED", ""));
	pass_ms(3500);
	EXPECT_STATE(d, "REQ_RCVD");
	for (size_t i = 0; i < ARRAY_SIZE(silent); i++)
		EXPECT_SEEN(silent[i], "");
	if (!engine_is_stock())
		EXPECT_LT(no_route, counter(d, "cm_engine/no_route"));
}

TEST_F(engine, unreachable_senders_cannot_fill_the_port)
{
	struct dialog *listener, *d;
	long overflow;

	needs_our_engine();
	listener = on_ipv4("LISTEN");
	overflow = counter(listener, "cm_engine/overflow");
	set_parameter("max_requests", 8);
	for (int i = 0; i < 20; i++)
		send_msg(dialog_beside(listener), "REQ grh.sgid=" SILENT_HOST, 110 + i);
	EXPECT_LE(overflow + 15, counter(listener, "cm_engine/overflow"));
	for (int i = 0; i < 3; i++) {
		d = dialog_beside(listener);
		send_msg(d, "REJ about=2 reason=4 ari_length=8");
		send_msg(d, "REQ");
		EXPECT_SEEN(d, "REQ_RECEIVED");
		call(d, "destroy");
	}
	pass_ms(1200);
}

/* Makes a connection from the peer, and returns how many address handles that took. */
static long handles_for_a_connection(const struct dialog *listener, const char *dmac)
{
	struct dialog *d = dialog_beside(listener);
	long before = counter(d, "cm_engine/address_handles");
	const char *wrong;

	send_msg(d, "REQ");
	pass_ms(10);
	wrong = check_record(d, "REQ_RECEIVED", text("path.dmac=%s", dmac));
	if (*wrong || call(d, "rej") || !take(d, "REJ"))
		errx(1, "no connection: %s", wrong);
	return counter(d, "cm_engine/address_handles") - before;
}

TEST_F(engine, address_handles_follow_the_network)
{
	const char *mac = "x020000000402";
	struct dialog *listener;

	needs_our_engine();
	listener = on_ipv4("LISTEN");
	handles_for_a_connection(listener, mac);
	EXPECT_EQ(0, handles_for_a_connection(listener, mac));

	topo_ip("neighbour replace 10.4.0.2 lladdr ff:ff:ff:ff:ff:ff dev " ROCE_NETDEV);
	EXPECT_LT(0, handles_for_a_connection(listener, "xffffffffffff"));
	topo_ip("neighbour replace 10.4.0.2 lladdr " ROCE_PEER_MAC " dev " ROCE_NETDEV);
	handles_for_a_connection(listener, mac);

	topo_ip("neighbour replace 10.4.0.9 lladdr ff:ff:ff:ff:ff:ff dev %1$s\n"
		"route add 10.4.0.2/32 via 10.4.0.9 dev %1$s", ROCE_NETDEV);
	handles_for_a_connection(listener, "xffffffffffff");
	topo_ip("route del 10.4.0.2/32");
	handles_for_a_connection(listener, mac);
	EXPECT_EQ(0, handles_for_a_connection(listener, mac));
}

/* A cached handle holds its source GID, whose slot in the table is not free until it goes. */
TEST_F(engine, a_removed_address_is_let_go)
{
	const char *gid = "::ffff:10.4.0.7";
	const char *slots = "grep -ls 0a04:0007 /sys/class/infiniband/rxe1/ports/1/gids/?; true";
	struct dialog *d = dialog_on_roce(gid, ROCE_PEER4);
	char *before = NULL;

	for (int round = 0; round < 2; round++) {
		topo_ip("address add 10.4.0.7/24 dev " ROCE_NETDEV);
		ASSERT_TRUE(WAIT_FOR(topo_has_gid(ROCE_DEVICE, "10.4.0.7")));
		if (before)
			EXPECT_STREQ(before, run_output("%s", slots));
		before = strdup(run_output("%s", slots));
		d = dialog_beside(d);
		send_msg(d, "SIDR_REQ");
		pass_ms(10);
		EXPECT_SEEN(d, "SIDR_REP/1");
		topo_ip("address del 10.4.0.7/24 dev " ROCE_NETDEV);
		pass_ms(100);
	}
	EXPECT_STRNE("", before);
}

TEST_F(engine, an_id_that_outlives_its_address_is_forgotten)
{
	struct dialog *d;
	long before;

	needs_our_engine();
	topo_ip("address add 10.4.0.8/24 dev " ROCE_NETDEV);
	ASSERT_TRUE(WAIT_FOR(topo_has_gid(ROCE_DEVICE, "10.4.0.8")));
	d = reach(dialog_on_roce("::ffff:10.4.0.8", ROCE_PEER4), "passive ESTABLISHED");
	topo_ip("address del 10.4.0.8/24 dev " ROCE_NETDEV);
	pass_ms(100);
	before = counter(d, "cm_engine/evicted");
	call(d, "destroy");
	EXPECT_EQ(before + 1, counter(d, "cm_engine/evicted"));
}

TEST_F(engine, an_address_that_a_vlan_has_too)
{
	struct dialog *d = dialog_on_roce("::ffff:10.4.5.1", "::ffff:10.4.5.2");

	topo_ip_in(ROCE_NETDEV, "link add link peer name vlan5 type vlan id 5\n"
				"address add 10.4.5.2/24 dev vlan5\n"
				"link set vlan5 up");
	topo_ip("address add 10.4.5.1/32 dev " ROCE_NETDEV);
	pass_ms(100);
	topo_ip("link add link %s name vlan5 type vlan id 5\n"
		"address add 10.4.5.1/24 dev vlan5\n"
		"link set vlan5 up\n"
		"neighbour replace 10.4.5.2 lladdr %s dev vlan5", ROCE_NETDEV, ROCE_PEER_MAC);
	pass_ms(100);
	send_msg(d, "SIDR_REQ");
	pass_ms(10);
	EXPECT_SEEN(d, "SIDR_REP/1");
	topo_ip("link del vlan5\naddress del 10.4.5.1/32 dev " ROCE_NETDEV);
}

/* That takes a second address handle, with another flow label. */
TEST_F(engine, the_second_repeat_tries_another_way)
{
	struct dialog *d;
	long before;

	needs_our_engine();
	d = dialog_on_roce(ROCE_OWN6, ROCE_PEER6);
	d->req_call = "path.traffic_class=0x20";
	before = counter(reach(d, "REQ_SENT"), "cm_engine/address_handles");
	pass_ms(2 * REQ_WAIT_MS + 200);
	EXPECT_SEEN(d, "REQ*2");
	EXPECT_EQ(before + 1, counter(d, "cm_engine/address_handles"));
}

/* rxe would stop its QP 1 for good if it were given a packet that it cannot send. */
TEST_F(engine, a_message_is_lost_while_the_link_is_down)
{
	struct dialog *d;

	needs_our_engine();
	d = reach(patient(dialog_on_roce(ROCE_OWN4, ROCE_PEER4)), "REQ_RCVD");
	topo_ip_in(ROCE_NETDEV, "link set peer down");
	pass_ms(1100);
	ASSERT_EQ(0, call(d, "rep"));
	topo_ip_in(ROCE_NETDEV, "link set peer up\naddress replace fd00:4::2/64 dev peer nodad");
	EXPECT_SEEN(d, "");
	pass_ms(ALL_OVER_MS);
	EXPECT_SEEN(d, "REP");
}

static void build(void)
{
	build_engine();
	roce_build();
}

TEST_MAIN_WITH(build)
