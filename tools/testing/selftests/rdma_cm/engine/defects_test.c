// SPDX-License-Identifier: GPL-2.0
/*
 * Defects of the stock engine that take more than one input to show, and failing adapters.
 * Cases also assert what stock does, which proves that they would notice the defect.
 */
#include "fixture.h"

static void set_fault(const char *name, int value)
{
	ibsim_set(text("tap/%s", name), value);
}

TEST_F(engine, an_id_is_usable_after_a_failed_request)
{
	struct dialog *d = in_state("IDLE");

	/* Stock refuses the second request, with a kernel warning. */
	needs_our_engine();
	EXPECT_EQ(-ENOENT, call(d, "req path.pkey=0x8004"));
	set_fault("ah_errno", EIO);
	EXPECT_EQ(-EIO, call(d, "req"));
	EXPECT_EQ(-EIO, call(d, "sidr_req"));
	set_fault("ah_errno", 0);
	EXPECT_EQ(0, call(d, "req"));
	EXPECT_SEEN(d, "REQ");
}

/* Stock fails the call. Ours reports an event if an answer is awaited; else it is a loss. */
TEST_F(engine, a_send_that_cannot_be_posted)
{
	static const struct {
		const char *from, *call, *stock_state, *our_state, *our_event;
	} rows[] = {
		{ "IDLE", "req", "IDLE", "IDLE", "REQ_ERROR" },
		{ "IDLE", "sidr_req", "IDLE", "IDLE", "SIDR_REQ_ERROR" },
		{ "REP_RCVD", "rtu", "REP_RCVD", "ESTABLISHED", "" },
		{ "active ESTABLISHED", "dreq", "TIMEWAIT", "TIMEWAIT", "DREQ_ERROR" },
		{ "active DREQ_RCVD", "drep", "TIMEWAIT", "TIMEWAIT", "" },
		{ "REQ_RCVD", "rej", "IDLE", "IDLE", "" },
		{ "REP_SENT", "rej", "TIMEWAIT", "TIMEWAIT", "" },
		{ "SIDR_REQ_RCVD", "sidr_rep", "SIDR_REQ_RCVD", "IDLE", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct dialog *d = in_state(rows[i].from);

		set_fault("post_errno", EIO);
		EXPECT_EQ(ENGINE_DIFFERS(0, -EIO), step(d, rows[i].call));
		set_fault("post_errno", 0);
		EXPECT_STATE(d, ENGINE_DIFFERS(rows[i].our_state, rows[i].stock_state));
		EXPECT_SEEN(d, ENGINE_DIFFERS(rows[i].our_event, ""));
	}
}

TEST_F(engine, a_rep_is_repeated_once_the_adapter_makes_handles_again)
{
	struct dialog *d = in_state("REQ_RCVD");

	set_fault("ah_errno", EIO);
	EXPECT_EQ(ENGINE_DIFFERS(0, -EIO), call(d, "rep"));
	set_fault("ah_errno", 0);
	EXPECT_SEEN(d, "");
	pass_ms(REP_WAIT_MS + 100);
	EXPECT_SEEN(d, ENGINE_DIFFERS("REP", ""));
}

static struct dialog *sent_with_status(const char *state, const char *line, int status)
{
	struct dialog *d = in_state(state);

	set_fault("send_status", status);
	step(d, line);
	set_fault("send_status", 0);
	return d;
}

TEST_F(engine, a_send_that_completes_in_error)
{
	static const char * const rows[][3] = {
		{ "IDLE", "req", "REQ_ERROR" },
		{ "REQ_RCVD", "rep", "REP_ERROR" },
		{ "active ESTABLISHED", "dreq", "DREQ_ERROR" },
		{ "IDLE", "sidr_req", "SIDR_REQ_ERROR" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		EXPECT_NEXT(sent_with_status(rows[i][0], rows[i][1], IBV_WC_LOC_PROT_ERR),
			    rows[i][2], "send_status=%d", IBV_WC_LOC_PROT_ERR);
}

TEST_F(engine, a_flushed_send_does_not_wait_for_ever)
{
	struct dialog *d = sent_with_status("IDLE", "req", IBV_WC_WR_FLUSH_ERR);

	pass_ms((CM_RETRIES + 1) * REQ_WAIT_MS + 100);
	EXPECT_STATE(d, ENGINE_DIFFERS("IDLE", "REQ_SENT"));
	EXPECT_EQ(ENGINE_DIFFERS(1, 0), take_all(d, "REQ_ERROR"));
}

TEST_F(engine, an_mra_extends_the_wait_once)
{
	struct dialog *d = in_state("REQ_SENT");
	long start = now_ms(), one_wait = 1024 + TIMEWAIT_MS;
	struct record *error;

	send_msg(d, "MRA");
	pass_ms(ALL_OVER_MS);
	error = take(d, "REQ_ERROR");
	ASSERT_NE(NULL, error);
	if (engine_is_stock())
		EXPECT_WITHIN(3 * one_wait, 3 * one_wait + 200, error->at_ms - start);
	else
		EXPECT_WITHIN(one_wait, one_wait + 3 * REQ_WAIT_MS + 200, error->at_ms - start);
}

TEST_F(engine, error_events_take_turns_with_the_others)
{
	struct dialog *d = in_state("REQ_SENT");

	call(d, "set on=MRA_RECEIVED sleep_ms=1000");
	send_msg(d, "MRA service_timeout=8");
	pass_ms(ALL_OVER_MS);
	take_all(d, "REQ");
	EXPECT_SEEN(d, ENGINE_DIFFERS("MRA_RECEIVED HANDLER_WOKE REQ_ERROR",
				      "MRA_RECEIVED REQ_ERROR HANDLER_WOKE"));
}

TEST_F(engine, destroy_waits_for_an_error_event)
{
	struct dialog *d = dialog_new();

	d->req_call = "max_cm_retries=0";
	call(reach(d, "REQ_SENT"), "set on=REQ_ERROR sleep_ms=500");
	pass_ms(REQ_WAIT_MS + 100);
	EXPECT_SEEN(d, "REQ_ERROR");
	call(d, "destroy");
	EXPECT_SEEN(d, ENGINE_DIFFERS("HANDLER_WOKE", ""));
	pass_ms(500);
}

TEST_F(engine, a_strangers_lap_does_not_divert_messages)
{
	struct dialog *d = in_state("active DREQ_RCVD");

	send_msg(d, "LAP slid=+1");
	ASSERT_EQ(0, call(d, "drep"));
	EXPECT_SEEN(d, ENGINE_DIFFERS("DREP", "DREP(elsewhere)"));
}

TEST_F(engine, a_message_on_another_device_is_not_the_peers)
{
	struct dialog *d = in_state("active ESTABLISHED");

	send_msg(d, "DREQ dlid=%u", IBSIM_LID(1, 1));
	EXPECT_STATE(d, ENGINE_DIFFERS("ESTABLISHED", "DREQ_RCVD"));
}

/* The old connection's owner does nothing here, and the peer does not answer its DREQ. */
TEST_F(engine, a_stale_connection_is_cleared_at_once)
{
	static const char * const olds[][3] = {
		{ "passive ESTABLISHED", "DREQ", "DREQ" },
		{ "REQ_RCVD", "", "REJ/10 REJ_RECEIVED" },
		{ "REP_SENT", "", "REJ/10 REJ_RECEIVED" },
	};
	struct dialog *old, *d;

	for (size_t i = 0; i < ARRAY_SIZE(olds); i++) {
		old = in_state(olds[i][0]);
		d = dialog_beside(old);
		send_msg(d, "REQ qpn=%u", old->peer_qpn);
		EXPECT_SEEN(d, "REJ/10");
		EXPECT_SEEN(old, ENGINE_DIFFERS(olds[i][2], olds[i][1]));
		d = dialog_beside(old);
		send_msg(d, "REQ qpn=%u", old->peer_qpn);
		EXPECT_SEEN(d, ENGINE_DIFFERS("REQ_RECEIVED", "REJ/10"));
	}
	old = in_state("passive DREQ_RCVD");
	d = dialog_beside(old);
	send_msg(d, "REQ qpn=%u", old->peer_qpn);
	EXPECT_SEEN(d, ENGINE_DIFFERS("REQ_RECEIVED", "REJ/10"));
}

/* A copy may have crossed the REJ. Later the same bytes are a client that asks again. */
TEST_F(engine, a_stale_request_is_refused_only_for_a_while)
{
	struct dialog *old = in_state("passive ESTABLISHED"), *d = dialog_beside(old);

	for (int copy = 0; copy < 2; copy++) {
		send_msg(d, "REQ qpn=%u", old->peer_qpn);
		EXPECT_SEEN(d, "REJ/10");
	}
	pass_ms(1100);
	send_msg(d, "REQ qpn=%u", old->peer_qpn);
	EXPECT_SEEN(d, ENGINE_DIFFERS("REQ_RECEIVED", "REJ/10"));
}

TEST_F(engine, a_rep_for_a_stale_qp)
{
	struct dialog *old = in_state("active ESTABLISHED");
	struct dialog *d = reach(dialog_beside(old), "REQ_SENT");

	send_msg(d, "REP qpn=%u", old->peer_qpn);
	EXPECT_SEEN(d, ENGINE_DIFFERS("REP_RECEIVED", "REJ/10"));
	EXPECT_SEEN(old, "DREQ");
}

TEST_F(engine, a_client_that_gives_up_is_found_by_its_guid)
{
	struct dialog *d = in_state("REQ_RCVD"), *other = dialog_beside(d);

	reach(other, "REQ_RCVD");
	send_msg(d, "REJ remote_id=0 about=2 reason=4 ari_length=8");
	EXPECT_NEXT(d, "REJ_RECEIVED", "reason=4 state=IDLE");
	EXPECT_STATE(other, "REQ_RCVD");
}

TEST_MAIN_WITH(build_engine)
