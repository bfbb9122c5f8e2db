// SPDX-License-Identifier: GPL-2.0
/*
 * Every field of every message, from a call to the wire and from the wire to an event.
 * Paths are in path_test.c.
 *
 * lab: sample=rc_active
 */
#include "fixture.h"

#define OWN_GUID	IBSIM_GUID(0)

static const char *plain_req(const struct dialog *d)
{
	return text("REQ local_id=%u service_id=%#llx ca_guid=%#llx qpn=%u psn=%u pkey=0xffff\n"
		    "mtu=3 remote_cm_timeout=17 local_cm_timeout=17 max_cm_retries=2\n"
		    "path.local_lid=%u path.remote_lid=%u path.local_gid=%s path.remote_gid=%s\n"
		    "path.subnet_local=1 path.ack_timeout=15",
		    d->own_id, d->service_id, OWN_GUID, d->own_qpn, OWN_PSN, d->own_lid,
		    d->peer_lid, d->own_gid, d->peer_gid);
}

TEST_F(engine, rc_active)
{
	struct dialog *d = in_state("IDLE");

	EXPECT_REPLY(d, "device=ibsim0 remote_cm_qpn=1 remote_id=0 lap_state=LAP_UNINIT");
	ASSERT_EQ(0, call(d, "req responder_resources=3 initiator_depth=4 flow_control=1 srq=1\n"
			  "retry_count=5 rnr_retry_count=6 max_cm_retries=9\n"
			  "remote_cm_response_timeout=18 local_cm_response_timeout=19\n"
			  "ece.vendor_id=0xabcdef ece.attr_mod=0x87654321 private_data=%s",
			  some_bytes(92, 1)));
	EXPECT_REPLY(d, "service_id=%#llx", d->service_id);
	EXPECT_WHOLE(d, "%s responder_resources=3 initiator_depth=4 flow_control=1 srq=1\n"
		     "retry_count=5 rnr_retry_count=6 max_cm_retries=9 remote_cm_timeout=18\n"
		     "local_cm_timeout=19 vendor_id=0xabcdef attr_mod=0x87654321 private_data=%s",
		     plain_req(d), some_bytes(92, 1));
	/* mlx4 keeps the top byte for itself. */
	EXPECT_EQ(0, d->tid >> 56);

	send_msg(d, "REP qkey=0x11223344 responder_resources=7 initiator_depth=8 ack_delay=9\n"
		 "failover=2 flow_control=1 rnr_retry_count=3 srq=1 vendor_high=0x12\n"
		 "vendor_middle=0x34 vendor_low=0x56 attr_mod=0x99887766 private_data=%s",
		 some_bytes(196, 2));
	EXPECT_NEXT(d, "REP_RECEIVED", "state=REP_RCVD remote_id=%u remote_ca_guid=%#llx\n"
		    "remote_qkey=0x11223344 remote_qpn=%u starting_psn=%u responder_resources=8\n"
		    "initiator_depth=7 target_ack_delay=9 failover_accepted=2 flow_control=1\n"
		    "rnr_retry_count=3 srq=1 ece.vendor_id=0x123456 ece.attr_mod=0x99887766\n"
		    "private_data=%s",
		    d->peer_id, d->peer_guid, d->peer_qpn, PEER_PSN, some_bytes(196, 2));

	ASSERT_EQ(0, call(d, "rtu private_data=%s", some_bytes(224, 3)));
	EXPECT_WHOLE(d, "RTU %s private_data=%s", own_ids(d), some_bytes(224, 3));
	send_msg(d, "REP");
	EXPECT_NEXT(d, "RTU", "tid=%#llx private_data=%s", d->tid, some_bytes(224, 3));
	EXPECT_SEEN(d, "");
}

TEST_F(engine, rc_passive)
{
	struct dialog *d = dialog_new();

	reach(d, "REQ_RCVD");
	d = dialog_beside(d);
	send_msg(d, "REQ qkey=0x11223344 responder_resources=3 initiator_depth=4 flow_control=1\n"
		 "srq=1 retry_count=5 rnr_retry_count=6 remote_cm_timeout=18 local_cm_timeout=19\n"
		 "vendor_id=0xabcdef attr_mod=0x87654321 private_data=%s",
		 some_bytes(92, 1));
	EXPECT_NEXT(d, "REQ_RECEIVED", "state=REQ_RCVD device=ibsim0 listen_id=%u remote_id=%u\n"
		    "service_id=%#llx remote_cm_qpn=1 port=1 bth_pkey=0xffff remote_ca_guid=%#llx\n"
		    "remote_qkey=0x11223344 remote_qpn=%u qp_type=%d starting_psn=%u\n"
		    "responder_resources=4 initiator_depth=3 flow_control=1 srq=1 retry_count=5\n"
		    "rnr_retry_count=6 local_cm_response_timeout=18 remote_cm_response_timeout=19\n"
		    "ece.vendor_id=0xabcdef ece.attr_mod=0x87654321 alt=0 private_data=%s",
		    d->listener, d->peer_id, d->service_id, d->peer_guid, d->peer_qpn, IBV_QPT_RC,
		    PEER_PSN, some_bytes(92, 1));

	ASSERT_EQ(0, call(d, "rep responder_resources=7 initiator_depth=8 failover_accepted=2\n"
			  "flow_control=1 rnr_retry_count=3 srq=1 ece.vendor_id=0x123456\n"
			  "ece.attr_mod=0x99887766 private_data=%s",
			  some_bytes(196, 2)));
	EXPECT_WHOLE(d, "REP %s ca_guid=%#llx qpn=%u psn=%u responder_resources=7\n"
		     "initiator_depth=8 failover=2 flow_control=1 rnr_retry_count=3 srq=1\n"
		     "vendor_high=0x12 vendor_middle=0x34 vendor_low=0x56 attr_mod=0x99887766\n"
		     "private_data=%s",
		     own_ids(d), OWN_GUID, d->own_qpn, OWN_PSN, some_bytes(196, 2));
	send_msg(d, "RTU private_data=%s", some_bytes(224, 3));
	EXPECT_NEXT(d, "RTU_RECEIVED", "state=ESTABLISHED private_data=%s", some_bytes(224, 3));
	EXPECT_SEEN(d, "");
}

TEST_F(engine, uc)
{
	struct dialog *d = in_state("IDLE");

	ASSERT_EQ(0, call(d, "req qp_type=%d", IBV_QPT_UC));
	EXPECT_WHOLE(d, "%s transport=1", plain_req(d));
	d = in_state("LISTEN");
	send_msg(d, "REQ transport=1");
	EXPECT_NEXT(d, "REQ_RECEIVED", "qp_type=%d", IBV_QPT_UC);
}

TEST_F(engine, xrc)
{
	struct dialog *d = in_state("IDLE");

	ASSERT_EQ(0, call(d, "req qp_type=%d responder_resources=3 initiator_depth=4\n"
			  "retry_count=5 rnr_retry_count=6 srq=1",
			  QPT_XRC_INI));
	EXPECT_WHOLE(d, "%s transport=3 extended_transport=1 initiator_depth=4", plain_req(d));
	send_msg(d, "REP qpn=0 eecn=0x4321");
	EXPECT_NEXT(d, "REP_RECEIVED", "remote_qpn=0x4321");

	d = dialog_beside(in_state("REQ_RCVD"));
	send_msg(d, "REQ transport=3 extended_transport=1");
	EXPECT_NEXT(d, "REQ_RECEIVED", "qp_type=%d", QPT_XRC_TGT);
	ASSERT_EQ(0, call(d, "rep responder_resources=7 initiator_depth=8 flow_control=1"));
	EXPECT_WHOLE(d, "REP %s ca_guid=%#llx eecn=%u psn=%u responder_resources=7 srq=1",
		     own_ids(d), OWN_GUID, d->own_qpn, OWN_PSN);
	send_msg(d, "RTU");
	/* A target QP can outlive the process that made it. */
	call(d, "destroy");
	EXPECT_SEEN(d, "RTU_RECEIVED");
}

TEST_F(engine, disconnect)
{
	struct dialog *d = in_state("active ESTABLISHED");

	ASSERT_EQ(0, call(d, "dreq private_data=%s", some_bytes(220, 1)));
	EXPECT_WHOLE(d, "DREQ %s qpn=%u private_data=%s", own_ids(d), d->peer_qpn,
		     some_bytes(220, 1));
	send_msg(d, "DREP private_data=%s", some_bytes(224, 2));
	EXPECT_NEXT(d, "DREP_RECEIVED", "state=TIMEWAIT private_data=%s", some_bytes(224, 2));

	d = in_state("passive ESTABLISHED");
	send_msg(d, "DREQ tid=0x4455 private_data=%s", some_bytes(220, 3));
	EXPECT_NEXT(d, "DREQ_RECEIVED", "state=DREQ_RCVD private_data=%s", some_bytes(220, 3));
	ASSERT_EQ(0, call(d, "drep private_data=%s", some_bytes(224, 4)));
	EXPECT_WHOLE(d, "DREP %s private_data=%s", own_ids(d), some_bytes(224, 4));
	send_msg(d, "DREQ tid=0x4455");
	EXPECT_NEXT(d, "DREP", "tid=0x4455 private_data=%s", some_bytes(224, 4));

	d = dialog_new();
	send_msg(d, "DREQ remote_id=0x1234 private_data=x01");
	EXPECT_WHOLE(d, "DREP local_id=0x1234 remote_id=%u", d->peer_id);
}

TEST_F(engine, reject)
{
	static const struct {
		const char *state;
		bool own_id, peer_id;
		int about;
	} rows[] = {
		{ "REQ_SENT", true, false, 2 }, { "MRA_REQ_RCVD", true, false, 2 },
		{ "REQ_RCVD", false, true, 0 }, { "MRA_REQ_SENT", true, true, 0 },
		{ "REP_RCVD", true, true, 1 }, { "MRA_REP_SENT", true, true, 1 },
		{ "REP_SENT", true, true, 2 }, { "MRA_REP_RCVD", true, true, 2 },
	};
	const char *rest = text("ari=%s private_data=%s", some_bytes(72, 1), some_bytes(148, 2));
	struct dialog *d;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		d = in_state(rows[i].state);
		ASSERT_EQ(0, call(d, "rej reason=27 info=%s private_data=%s", some_bytes(72, 1),
				  some_bytes(148, 2)));
		EXPECT_WHOLE(d, "REJ local_id=%u remote_id=%u about=%d reason=27 ari_length=72 %s",
			     rows[i].own_id * d->own_id, rows[i].peer_id * d->peer_id,
			     rows[i].about, rest);
	}
	d = in_state("REQ_SENT");
	send_msg(d, "REJ reason=0x1234 ari_length=72 %s", rest);
	EXPECT_NEXT(d, "REJ_RECEIVED", "state=IDLE reason=0x1234 ari_length=72 %s", rest);

	d = in_state("REQ_SENT");
	call(d, "destroy");
	EXPECT_WHOLE(d, "REJ local_id=%u about=2 reason=4 ari_length=8 ari=x020000000001",
		     d->own_id);

	d = dialog_new();
	send_msg(d, "REQ");
	EXPECT_NEXT(d, "REJ", "remote_id=%u about=0 reason=8 ari_length=0 tid=%#llx", d->peer_id,
		    d->tid);
}

TEST_F(engine, mra)
{
	struct dialog *d = in_state("REQ_SENT");

	send_msg(d, "MRA service_timeout=21 private_data=%s", some_bytes(222, 1));
	EXPECT_NEXT(d, "MRA_RECEIVED", "service_timeout=21 private_data=%s", some_bytes(222, 1));

	d = in_state("MRA_REQ_SENT");
	send_msg(d, "REQ");
	EXPECT_WHOLE(d, "MRA %s about=0 service_timeout=24", own_ids(d));
	d = in_state("MRA_REP_SENT");
	send_msg(d, "REP");
	EXPECT_WHOLE(d, "MRA %s about=1 service_timeout=24", own_ids(d));
	if (!has_mra_call())
		return;

	d = in_state("REQ_RCVD");
	ASSERT_EQ(0, call(d, "mra service_timeout=21 private_data=%s", some_bytes(222, 2)));
	EXPECT_WHOLE(d, "MRA %s service_timeout=21 private_data=%s", own_ids(d),
		     some_bytes(222, 2));
	send_msg(d, "REQ");
	EXPECT_NEXT(d, "MRA", "tid=%#llx private_data=%s", d->tid, some_bytes(222, 2));
	EXPECT_EQ(-EINVAL, call(in_state("REQ_RCVD"), "mra private_data=%s", some_bytes(223, 1)));
}

TEST_F(engine, sidr)
{
	struct dialog *d = in_state("IDLE");

	ASSERT_EQ(0, call(d, "sidr_req path.pkey=0x8001 private_data=%s", some_bytes(216, 1)));
	EXPECT_WHOLE(d, "SIDR_REQ local_id=%u pkey=0x8001 service_id=%#llx private_data=%s",
		     d->own_id, d->service_id, some_bytes(216, 1));
	send_msg(d, "SIDR_REP bth_pkey=0x8001 status=4 qpn=0x4321 qkey=0x11223344 info_length=72\n"
		 "info=%s private_data=%s",
		 some_bytes(72, 2), some_bytes(136, 3));
	EXPECT_NEXT(d, "SIDR_REP_RECEIVED", "state=IDLE status=4 qpn=0x4321 qkey=0x11223344\n"
		    "info_len=72 sgid_attr=none info=%s private_data=%s",
		    some_bytes(72, 2), some_bytes(136, 3));

	d = dialog_beside(in_state("REQ_RCVD"));
	send_msg(d, "SIDR_REQ pkey=0x1234 bth_pkey=0x8002 private_data=%s", some_bytes(216, 4));
	EXPECT_NEXT(d, "SIDR_REQ_RECEIVED", "state=SIDR_REQ_RCVD listen_id=%u\n"
		    "event.service_id=%#llx port=1 pkey=0x1234 bth_pkey=0x8002 sgid_attr=none\n"
		    "private_data=%s",
		    d->listener, d->service_id, some_bytes(216, 4));
	ASSERT_EQ(0, call(d, "sidr_rep status=4 qp_num=0x4321 qkey=0x11223344\n"
			  "ece.vendor_id=0x123456 ece.attr_mod=0x99887766 info=%s private_data=%s",
			  some_bytes(72, 5), some_bytes(136, 6)));
	/* Stock forgets the length of the additional information. */
	EXPECT_WHOLE(d, "SIDR_REP remote_id=%u service_id=%#llx status=4 qpn=0x4321\n"
		     "qkey=0x11223344 vendor_high=0x34 vendor_low=0x56 attr_mod=0x99887766\n"
		     "info_length=%d info=%s private_data=%s",
		     d->peer_id, d->service_id, ENGINE_DIFFERS(72, 0), some_bytes(72, 5),
		     some_bytes(136, 6));

	d = dialog_new();
	send_msg(d, "SIDR_REQ");
	EXPECT_WHOLE(d, "SIDR_REP remote_id=%u service_id=%#llx status=1", d->peer_id,
		     d->service_id);
}

TEST_F(engine, answers_echo_the_transaction_id)
{
	static const char * const rows[][3] = {
		{ "REQ_RCVD", "rep", "REP" }, { "REQ_RCVD", "rej", "REJ" },
		{ "REP_RCVD", "rtu", "RTU" }, { "REP_RCVD", "rej", "REJ" },
		{ "active DREQ_RCVD", "drep", "DREP" }, { "SIDR_REQ_RCVD", "sidr_rep", "SIDR_REP" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct dialog *d = in_state(rows[i][0]);

		ASSERT_EQ(0, step(d, rows[i][1]));
		EXPECT_NEXT(d, rows[i][2], "tid=%#llx dest_qp=1 len=256", d->tid);
	}
}

TEST_F(engine, bad_arguments_change_nothing)
{
	static const struct {
		const char *state, *call;
		int size;
	} rows[] = {
		{ "IDLE", "req private_data", 92 }, { "IDLE", "sidr_req private_data", 216 },
		{ "REQ_RCVD", "rep private_data", 196 }, { "REP_RCVD", "rtu private_data", 224 },
		{ "REQ_RCVD", "rej private_data", 148 }, { "REQ_RCVD", "rej info", 72 },
		{ "active ESTABLISHED", "dreq private_data", 220 },
		{ "active DREQ_RCVD", "drep private_data", 224 },
		{ "SIDR_REQ_RCVD", "sidr_rep private_data", 136 },
		{ "SIDR_REQ_RCVD", "sidr_rep info", 72 },
	};
	struct dialog *d;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		d = in_state(rows[i].state);
		EXPECT_EQ(-EINVAL, call(d, "%s=%s", rows[i].call, some_bytes(rows[i].size + 1, 1)));
		EXPECT_SEEN(d, "");
		EXPECT_EQ(0, call(d, "%s=%s", rows[i].call, some_bytes(rows[i].size, 1)));
	}
	d = in_state("IDLE");
	EXPECT_EQ(-EINVAL, call(d, "req qp_type=%d", IBV_QPT_UD));
	EXPECT_EQ(-EINVAL, call(d, "req qp_type=%d", QPT_XRC_TGT));
	EXPECT_EQ(-EINVAL, call(in_state("REP_SENT"), "notify event=5"));
}

TEST_F(engine, reject_phrases)
{
	static const char * const phrases[] = {
		"unrecognized reason", "no QP", "no EEC", "no resources", "timeout", "unsupported",
		"invalid comm ID", "invalid comm instance", "invalid service ID",
		"invalid transport type", "stale conn", "RDC not exist", "invalid GID",
		"invalid LID", "invalid SL", "invalid traffic class", "invalid hop limit",
		"invalid packet rate", "invalid alt GID", "invalid alt LID", "invalid alt SL",
		"invalid alt traffic class", "invalid alt hop limit", "invalid alt packet rate",
		"port CM redirect", "port redirect", "invalid MTU", "insufficient resp resources",
		"consumer defined", "invalid RNR retry", "duplicate local comm ID",
		"invalid class version", "invalid flow label", "invalid alt flow label",
		"unrecognized reason", "vendor option is not supported", "unrecognized reason",
	};
	struct dialog *d = dialog_new();

	for (size_t reason = 0; reason < ARRAY_SIZE(phrases); reason++) {
		char *phrase;

		call(d, "reject_msg reason=%zu", reason);
		phrase = value_of(d->reply, "text");
		while (strchr(phrase, '~'))
			*strchr(phrase, '~') = ' ';
		EXPECT_STREQ(phrases[reason], phrase);
	}
	call(d, "reject_msg reason=-1");
	EXPECT_REPLY(d, "text=unrecognized~reason");
}

TEST_MAIN_WITH(build_engine)
