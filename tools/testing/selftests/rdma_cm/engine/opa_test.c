// SPDX-License-Identifier: GPL-2.0
/* Omni-Path with extended LIDs, which travel in the GIDs because a LID field has 16 bits. */
#include "fixture.h"

#define OWN_LID		IBSIM_EXTENDED_LID(0, 1)

static const char *opa_gid(__u32 lid)
{
	return text("fe80::6:6a00:%x:%x", lid >> 16, lid & 0xffff);
}

static struct dialog *extended(struct dialog *d)
{
	d->own_lid = OWN_LID;
	d->peer_lid |= 0x10000;
	d->req_call = text("path.rec_type=%d", PATH_OPA);
	d->req_msg = text("path.local_lid=0 path.remote_lid=0 path.local_gid=%s path.remote_gid=%s",
			  opa_gid(d->peer_lid), opa_gid(OWN_LID));
	return d;
}

TEST_F(engine, active)
{
	struct dialog *d = reach(extended(dialog_new()), "IDLE");

	ASSERT_EQ(0, call(d, "req %s %s alt.rec_type=%d alt.sgid=%s alt.slid=%u", d->req_call,
			  path_args(d, "alt"), PATH_OPA, IBSIM_GID(0, 2), OWN_LID + 1));
	EXPECT_NEXT(d, "REQ", "dlid=%1$u path.local_lid=0 path.remote_lid=0 path.subnet_local=1\n"
		    "path.local_gid=%2$s path.remote_gid=%3$s alt.local_lid=0 alt.remote_lid=0\n"
		    "alt.local_gid=%4$s alt.remote_gid=%3$s",
		    d->peer_lid, opa_gid(OWN_LID), opa_gid(d->peer_lid), opa_gid(OWN_LID + 1));
	send_msg(d, "REP");
	ASSERT_EQ(0, call(d, "init_qp_attr qp_state=%d", IBV_QPS_RTR));
	EXPECT_REPLY(d, "ah.dlid=%1$u alt_ah.dlid=%1$u alt_port_num=2", d->peer_lid);
	ASSERT_EQ(0, call(d, "rtu"));
	send_msg(d, "DREQ");
	EXPECT_SEEN(d, "RTU REP_RECEIVED DREQ_RECEIVED");
}

TEST_F(engine, passive)
{
	struct dialog *d = dialog_beside(reach(extended(dialog_new()), "LISTEN"));

	send_msg(d, "REQ %s alt.local_gid=%s alt.remote_gid=%s alt.subnet_local=1",
		 extended(d)->req_msg, opa_gid(0x25555), opa_gid(OWN_LID + 1));
	EXPECT_NEXT(d, "REQ_RECEIVED", "path.rec_type=%1$d path.slid=%2$u path.dlid=%3$u\n"
		    "path.sgid=%4$s path.dgid=%5$s alt.rec_type=%1$d alt.slid=%6$u\n"
		    "alt.dlid=0x25555",
		    PATH_OPA, OWN_LID, d->peer_lid, d->own_gid, opa_gid(d->peer_lid), OWN_LID + 1);
	ASSERT_EQ(0, call(d, "rep"));
	send_msg(d, "RTU");
	ASSERT_EQ(0, call(d, "init_qp_attr qp_state=%d", IBV_QPS_RTR));
	EXPECT_REPLY(d, "ah.dlid=%u", d->peer_lid);
	EXPECT_SEEN(d, "REP RTU_RECEIVED");
}

TEST_F(engine, answers_without_an_id)
{
	struct dialog *d = extended(dialog_new());

	send_msg(d, "REQ %s", d->req_msg);
	send_msg(d, "SIDR_REQ");
	EXPECT_SEEN(d, "REJ/8 SIDR_REP/1");
}

TEST_F(engine, load_alternate_path)
{
	struct dialog *d = reach(extended(dialog_new()), "passive ESTABLISHED");

	send_msg(d, "LAP alt.local_lid=0 alt.remote_lid=0 alt.local_gid=%s alt.remote_gid=%s",
		 opa_gid(0x25555), opa_gid(OWN_LID + 1));
	EXPECT_NEXT(d, "LAP_RECEIVED", "alt.rec_type=%d alt.slid=%u alt.dlid=0x25555", PATH_OPA,
		    OWN_LID + 1);
}

TEST_F(engine, a_stranger_with_the_same_low_16_bits)
{
	struct dialog *d = reach(extended(dialog_new()), "active ESTABLISHED");

	send_msg(d, "DREQ slid=+0x10000");
	EXPECT_SEEN(d, ENGINE_DIFFERS("", "DREQ_RECEIVED"));
}

static void build(void)
{
	ibsim_load_opa(true);
	start_client();
}

TEST_MAIN_WITH(build)
