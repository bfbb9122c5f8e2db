// SPDX-License-Identifier: GPL-2.0
/* How InfiniBand paths get into messages, events and addresses. */
#include "fixture.h"

#define PATH_TRAITS	"path.flow_label=0x12345 path.traffic_class=0x67 path.rate=7 path.sl=5"
#define ALT_TRAITS	"alt.flow_label=0x12345 alt.traffic_class=0x67 alt.rate=7 alt.sl=5"
#define ALIAS_GID	"fe80::200:0:1:101"
#define ALT_PEER_GID	"fe80::8:1"
#define PERMISSIVE	"0xffff"

static struct dialog *listening(void)
{
	return dialog_beside(in_state("REQ_RCVD"));
}

/* From the second port to the stranger's LID. */
static const char *alt_args(const struct dialog *d)
{
	return text("%s alt.sgid=%s alt.dgid=%s alt.slid=0x12 alt.dlid=%u alt.packet_life_time=16\n"
		    "%s",
		    path_args(d, "alt"), IBSIM_GID(0, 2), ALT_PEER_GID, d->peer_lid + 1,
		    ALT_TRAITS);
}

static const char *alt_fields(const struct dialog *d)
{
	return text("alt.local_lid=%u alt.remote_lid=0x12 alt.local_gid=%s alt.remote_gid=%s\n"
		    "alt.subnet_local=1 alt.ack_timeout=17 %s",
		    d->peer_lid + 1, ALT_PEER_GID, IBSIM_GID(0, 2), ALT_TRAITS);
}

TEST_F(engine, on_one_subnet)
{
	struct dialog *d = in_state("IDLE");

	ASSERT_EQ(0, call(d, "req path.mtu=4 " PATH_TRAITS));
	EXPECT_NEXT(d, "REQ", "slid=0x11 dlid=%u sl=5 grh=0 mtu=4 path.subnet_local=1 %s",
		    d->peer_lid, PATH_TRAITS);

	/* Answers go to the packet's sender, and data to the LID that the REQ names. */
	d = listening();
	send_msg(d, "REQ sl=2 mtu=4 path.local_lid=0x777 path.hop_limit=9 " PATH_TRAITS);
	EXPECT_NEXT(d, "REQ_RECEIVED", "path.rec_type=0 path.sgid=%s path.dgid=%s path.slid=0x11\n"
		    "path.dlid=%u path.service_id=%#llx path.pkey=0xffff path.mtu=4\n"
		    "path.hop_limit=0 path.reversible=1 path.selectors=2,2,2\n"
		    "path.packet_life_time=14 sgid_attr=none %s",
		    d->own_gid, d->peer_gid, d->peer_lid, d->service_id, PATH_TRAITS);
	ASSERT_EQ(0, call(d, "rep"));
	EXPECT_NEXT(d, "REP", "dlid=%u sl=5 grh=0", d->peer_lid);
	ASSERT_EQ(0, call(d, "init_qp_attr qp_state=%d", IBV_QPS_RTR));
	EXPECT_REPLY(d, "ah.dlid=0x777 ah.sl=5 ah.static_rate=7 ah.ah_flags=0");

	d = listening();
	send_msg(d, "REQ path.ack_timeout=0");
	EXPECT_NEXT(d, "REQ_RECEIVED", "path.packet_life_time=0");
}

TEST_F(engine, with_a_grh)
{
	struct dialog *d = in_state("IDLE");

	ASSERT_EQ(0, call(d, "req path.hop_limit=1 path.sgid=" ALIAS_GID " " PATH_TRAITS));
	EXPECT_NEXT(d, "REQ", "grh=1 grh.sgid=%s grh.dgid=%s grh.hop_limit=1\n"
		    "grh.flow_label=0x12345 grh.traffic_class=0x67 path.subnet_local=1\n"
		    "path.local_lid=0x11",
		    ALIAS_GID, d->peer_gid);
	send_msg(d, "REP grh.sgid=%s grh.dgid=%s", d->peer_gid, ALIAS_GID);
	EXPECT_SEEN(d, "REP_RECEIVED");

	d = listening();
	send_msg(d, "REQ grh.sgid=%s grh.dgid=%s path.remote_gid=%s %s", d->peer_gid, ALIAS_GID,
		 ALIAS_GID, PATH_TRAITS);
	EXPECT_NEXT(d, "REQ_RECEIVED", "path.hop_limit=255 sgid_attr=%s", ALIAS_GID);
	ASSERT_EQ(0, call(d, "rep"));
	EXPECT_NEXT(d, "REP", "grh=1 grh.sgid=%s grh.dgid=%s grh.hop_limit=255\n"
		    "grh.flow_label=0x12345 grh.traffic_class=0x67",
		    ALIAS_GID, d->peer_gid);

	d = listening();
	send_msg(d, "SIDR_REQ grh.sgid=%s grh.dgid=%s", d->peer_gid, ALIAS_GID);
	EXPECT_NEXT(d, "SIDR_REQ_RECEIVED", "sgid_attr=%s", ALIAS_GID);
	ASSERT_EQ(0, call(d, "sidr_rep"));
	EXPECT_NEXT(d, "SIDR_REP", "grh=1 grh.sgid=%s grh.dgid=%s", ALIAS_GID, d->peer_gid);

	d = in_state("IDLE");
	ASSERT_EQ(0, call(d, "sidr_req path.hop_limit=1 sgid_attr=1"));
	send_msg(d, "SIDR_REP grh.sgid=%s grh.dgid=%s", d->peer_gid, d->own_gid);
	EXPECT_NEXT(d, "SIDR_REP_RECEIVED", "sgid_attr=%s", d->own_gid);
}

TEST_F(engine, through_a_router)
{
	struct dialog *d = in_state("IDLE");

	ASSERT_EQ(0, call(d, "req path.hop_limit=2 %s alt.hop_limit=2", alt_args(d)));
	EXPECT_NEXT(d, "REQ", "path.subnet_local=0 path.hop_limit=2 path.local_lid=%1$s\n"
		    "path.remote_lid=%1$s alt.subnet_local=0 alt.local_lid=%1$s\n"
		    "alt.remote_lid=%1$s",
		    PERMISSIVE);

	d = in_state("IDLE");
	ASSERT_EQ(0, call(d, "req path.hop_limit=2 %s inbound.dlid=0x666 %s outbound.dlid=0x777",
			  path_args(d, "inbound"), path_args(d, "outbound")));
	EXPECT_NEXT(d, "REQ", "dlid=%u path.local_lid=0x666", d->peer_lid);
	send_msg(d, "REP grh.sgid=%s grh.dgid=%s", d->peer_gid, d->own_gid);
	ASSERT_EQ(0, call(d, "init_qp_attr qp_state=%d", IBV_QPS_RTR));
	EXPECT_REPLY(d, "ah.dlid=0x777 ah.hop_limit=2");

	d = listening();
	send_msg(d, "REQ sl=3 grh.sgid=%2$s grh.dgid=%3$s path.subnet_local=0 path.local_lid=%1$s\n"
		 "path.remote_lid=%1$s %4$s alt.subnet_local=0 alt.local_lid=%1$s\n"
		 "alt.remote_lid=%1$s",
		 PERMISSIVE, d->peer_gid, d->own_gid, alt_fields(d));
	EXPECT_NEXT(d, "REQ_RECEIVED",
		    "path.dlid=%1$u path.slid=0 path.sl=3 alt.dlid=%1$u alt.slid=0 alt.sl=3",
		    d->peer_lid);
	ASSERT_EQ(0, call(d, "init_qp_attr qp_state=%d", IBV_QPS_RTR));
	EXPECT_REPLY(d, "ah.dlid=%u ah.sl=3 ah.dgid=%s", d->peer_lid, d->peer_gid);
}

TEST_F(engine, the_source_gid_picks_the_port)
{
	struct dialog *d = in_state("IDLE");

	ASSERT_EQ(0, call(d, "req path.sgid=%s path.slid=0x12", IBSIM_GID(0, 2)));
	EXPECT_NEXT(d, "REQ", "slid=0x12");
	EXPECT_EQ(-EINVAL, call(in_state("IDLE"), "req path.sgid=fe80::7"));
	EXPECT_EQ(-EINVAL, call(in_state("IDLE"), "sidr_req path.sgid=fe80::7"));

	d = listening();
	send_msg(d, "REQ dlid=0x12 path.remote_lid=0x12 path.remote_gid=%s", IBSIM_GID(0, 2));
	EXPECT_NEXT(d, "REQ_RECEIVED", "port=2");
	ASSERT_EQ(0, call(d, "rep"));
	EXPECT_NEXT(d, "REP", "slid=0x12");

	d = listening();
	send_msg(d, "REQ path.remote_gid=fe80::7");
	EXPECT_NEXT(d, "REJ", "reason=12 about=0 remote_id=%u ari_length=16\n"
		    "ari=xfe800000000000000200000000010001",
		    d->peer_id);
	EXPECT_SEEN(d, "");
}

TEST_F(engine, partitions)
{
	struct dialog *d = in_state("IDLE");

	/* The port is a full member of partition 2, and a limited one of partition 3. */
	ASSERT_EQ(0, call(d, "req path.pkey=0x0002"));
	EXPECT_NEXT(d, "REQ", "pkey=0x0002 bth_pkey=0x8002");
	d = in_state("IDLE");
	ASSERT_EQ(0, call(d, "req path.pkey=0x8003"));
	EXPECT_NEXT(d, "REQ", "pkey=0x8003 bth_pkey=0x0003");
	ASSERT_EQ(0, call(d, "init_qp_attr qp_state=%d", IBV_QPS_INIT));
	EXPECT_REPLY(d, "pkey_index=3");
	EXPECT_EQ(-ENOENT, call(in_state("IDLE"), "req path.pkey=0x8004"));

	d = listening();
	send_msg(d, "REQ pkey=0x8001 bth_pkey=0x8002");
	EXPECT_NEXT(d, "REQ_RECEIVED", "path.pkey=0x8001 bth_pkey=0x8002");
	ASSERT_EQ(0, call(d, "rep"));
	EXPECT_NEXT(d, "REP", "bth_pkey=0x8001");
	d = listening();
	send_msg(d, "REQ pkey=0x8004");
	EXPECT_SEEN(d, "REJ/12");

	d = dialog_new();
	send_msg(d, "REQ bth_pkey=0x8002 sl=4 src_qp=9");
	EXPECT_NEXT(d, "REJ", "reason=8 bth_pkey=0x8002 sl=4 dest_qp=1");
}

TEST_F(engine, alternate_path_of_the_active_side)
{
	struct dialog *d = in_state("IDLE");

	EXPECT_EQ(-EINVAL, call(d, "req %s alt.pkey=0x8001", alt_args(d)));
	EXPECT_EQ(-EINVAL, call(d, "req %s alt.mtu=2", alt_args(d)));
	EXPECT_EQ(-EINVAL, call(in_state("IDLE"), "req %s alt.sgid=fe80::7", alt_args(d)));
	ASSERT_EQ(0, call(d, "req %s", alt_args(d)));
	EXPECT_NEXT(d, "REQ", "alt.local_lid=0x12 alt.remote_lid=%u alt.local_gid=%s\n"
		    "alt.remote_gid=%s alt.subnet_local=1 alt.ack_timeout=17 %s",
		    d->peer_lid + 1, IBSIM_GID(0, 2), ALT_PEER_GID, ALT_TRAITS);
	send_msg(d, "REP ack_delay=17");
	ASSERT_EQ(0, call(d, "init_qp_attr qp_state=%d", IBV_QPS_RTR));
	EXPECT_REPLY(d, "alt_port_num=2 alt_pkey_index=0 alt_timeout=18 alt_ah.dlid=%u\n"
		     "alt_ah.sl=5 alt_ah.port_num=2",
		     d->peer_lid + 1);
	ASSERT_EQ(0, call(d, "init_qp_attr qp_state=%d", IBV_QPS_RTS));
	EXPECT_REPLY(d, "path_mig_state=%d timeout=17", IBV_MIG_REARM);
	ASSERT_EQ(0, call(d, "rtu"));

	ASSERT_EQ(0, call(d, NOTIFY_PATH_MIG));
	ASSERT_EQ(0, call(d, "dreq"));
	EXPECT_NEXT(d, "DREQ", "slid=0x12 dlid=%u sl=5", d->peer_lid + 1);
	send_msg(d, "DREP slid=+1 dlid=0x12");
	EXPECT_STATE(d, "TIMEWAIT");
}

TEST_F(engine, alternate_path_of_the_passive_side)
{
	struct dialog *d = listening();

	send_msg(d, "REQ %s alt.hop_limit=1", alt_fields(d));
	EXPECT_NEXT(d, "REQ_RECEIVED", "alt=1 alt.sgid=%s alt.dgid=%s alt.slid=0x12 alt.dlid=%u\n"
		    "alt.pkey=0xffff alt.mtu=3 alt.hop_limit=1 alt.reversible=1\n"
		    "alt.selectors=2,2,2 alt.packet_life_time=16 alt.service_id=%#llx %s",
		    IBSIM_GID(0, 2), ALT_PEER_GID, d->peer_lid + 1, d->service_id, ALT_TRAITS);
	ASSERT_EQ(0, call(d, "init_qp_attr qp_state=%d", IBV_QPS_RTR));
	EXPECT_REPLY(d, "alt_port_num=2 alt_timeout=17 alt_ah.dlid=%u alt_ah.dgid=%s",
		     d->peer_lid + 1, ALT_PEER_GID);

	/* The peer may migrate first, and then disconnects over the alternate path. */
	ASSERT_EQ(0, call(d, "rep"));
	send_msg(d, "RTU");
	send_msg(d, "DREQ slid=+1 dlid=0x12 grh.sgid=%s grh.dgid=%s", ALT_PEER_GID,
		 IBSIM_GID(0, 2));
	EXPECT_STATE(d, "DREQ_RCVD");

	d = listening();
	send_msg(d, "REQ %s alt.remote_gid=fe80::7", alt_fields(d));
	EXPECT_NEXT(d, "REJ", "reason=18 ari_length=16 ari=xfe800000000000000200000000010001");
	EXPECT_SEEN(d, "");
}

TEST_F(engine, load_alternate_path)
{
	struct dialog *d = in_state("passive ESTABLISHED");

	send_msg(d, "LAP %s alt.hop_limit=1 private_data=%s", alt_fields(d), some_bytes(168, 1));
	EXPECT_NEXT(d, "LAP_RECEIVED", "lap_state=LAP_RCVD alt.sgid=%s alt.dgid=%s alt.slid=0x12\n"
		    "alt.dlid=%u alt.pkey=0xffff alt.mtu=3 alt.hop_limit=1 alt.reversible=1\n"
		    "alt.selectors=2,2,2 alt.packet_life_time=16 %s private_data=%s",
		    IBSIM_GID(0, 2), ALT_PEER_GID, d->peer_lid + 1, ALT_TRAITS,
		    some_bytes(168, 1));
	ASSERT_EQ(0, call(d, "init_qp_attr qp_state=%d", IBV_QPS_RTS));
	EXPECT_REPLY(d, "mask=%d path_mig_state=%d alt_port_num=2 alt_timeout=17 alt_ah.dlid=%u",
		     IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE, IBV_MIG_REARM, d->peer_lid + 1);
	EXPECT_EQ(-EINVAL, call(d, NOTIFY_PATH_MIG));

	ASSERT_EQ(0, call(d, "prepare_mra"));
	EXPECT_REPLY(d, "state=ESTABLISHED lap_state=MRA_LAP_SENT");
	send_msg(d, "LAP %s", alt_fields(d));
	EXPECT_WHOLE(d, "MRA %s about=2 service_timeout=24", own_ids(d));
	EXPECT_SEEN(d, "");

	d = in_state("passive ESTABLISHED");
	send_msg(d, "LAP alt.remote_gid=fe80::7");
	EXPECT_SEEN(d, "");
}

/* As SRP does it. */
TEST_F(engine, redirect)
{
	struct dialog *d = in_state("REQ_SENT");

	send_msg(d, "REJ reason=24 ari_length=72 ari=%s", some_bytes(72, 1));
	EXPECT_NEXT(d, "REJ_RECEIVED", "state=IDLE reason=24 ari=%s", some_bytes(72, 1));
	call(d, "set remote_cm_qpn=0x42");
	ASSERT_EQ(0, call(d, "req path.dlid=%u", d->peer_lid + 1));
	EXPECT_NEXT(d, "REQ", "dest_qp=0x42 dlid=%u", d->peer_lid + 1);
	send_msg(d, "REP slid=+1 src_qp=0x42");
	ASSERT_EQ(0, call(d, "rtu"));
	EXPECT_NEXT(d, "RTU", "dest_qp=0x42 dlid=%u", d->peer_lid + 1);
	EXPECT_SEEN(d, "REP_RECEIVED");
}

TEST_F(engine, a_redirected_client_may_come_back)
{
	struct dialog *d = in_state("REQ_RCVD");

	ASSERT_EQ(0, call(d, "rej reason=25"));
	send_msg(d, "REQ");
	EXPECT_SEEN(d, "REJ/25 REQ_RECEIVED(new)");
}

TEST_F(engine, an_id_asks_again_after_no_answer)
{
	struct dialog *d = in_state("REQ_SENT"), *sidr = in_state("SIDR_REQ_SENT");

	pass_ms((CM_RETRIES + 1) * REQ_WAIT_MS + 100);
	EXPECT_NEXT(d, "REQ_ERROR", "state=IDLE send_status=%d", IBV_WC_RESP_TIMEOUT_ERR);
	EXPECT_NEXT(sidr, "SIDR_REQ_ERROR", "state=IDLE send_status=%d", IBV_WC_RESP_TIMEOUT_ERR);
	seen(d);
	seen(sidr);
	ASSERT_EQ(0, call(d, "req"));
	send_msg(d, "REP");
	EXPECT_SEEN(d, "REQ REP_RECEIVED");
	ASSERT_EQ(0, call(sidr, "sidr_req"));
	send_msg(sidr, "SIDR_REP");
	EXPECT_SEEN(sidr, "SIDR_REQ SIDR_REP_RECEIVED");
}

TEST_MAIN_WITH(build_engine)
