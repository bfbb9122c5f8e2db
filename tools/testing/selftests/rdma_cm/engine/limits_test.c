// SPDX-License-Identifier: GPL-2.0
/*
 * What a peer can make our engine hold or do: floods, bad messages, and address handles.
 *
 * lab: engine
 */
#include "fixture.h"

#define LIMIT	8
#define FLOOD	40

static long engine_counter(const char *name)
{
	const struct dialog port = { .device = "ibsim0" };

	return counter(&port, text("cm_engine/%s", name));
}

/*
 * Sends FLOOD new requests from as many peers. Returns how many reach the listener, and puts
 * those first in @all. They need not be the first sent, as two peers can hash to one share.
 */
static unsigned int flood(const struct dialog *listener, const char *msg, struct dialog **all)
{
	unsigned int delivered = 0;

	for (int i = 0; i < FLOOD; i++) {
		struct dialog *d = dialog_new();

		all[i] = d;
		d->service_id = listener->service_id;
		send_msg(d, "%s", msg);
		if (take_all(d, text("%s_RECEIVED", msg))) {
			all[i] = all[delivered];
			all[delivered++] = d;
		}
	}
	return delivered;
}

TEST_F(engine, a_flood_of_requests)
{
	struct dialog *all[FLOOD], *listener, *open, *asking;

	replug();
	listener = in_state("LISTEN");
	open = in_state("passive ESTABLISHED");
	set_parameter("max_requests", LIMIT);
	EXPECT_EQ(LIMIT, flood(listener, "REQ", all));
	EXPECT_EQ(FLOOD - LIMIT, engine_counter("overflow"));
	EXPECT_SEEN(all[FLOOD - 1], "");

	/* Connections that exist, and our own new ones, are served all the same. */
	send_msg(open, "DREQ");
	ASSERT_EQ(0, call(open, "drep"));
	EXPECT_SEEN(open, "DREP DREQ_RECEIVED");
	asking = in_state("active ESTABLISHED");
	send_msg(asking, "REP");
	EXPECT_SEEN(asking, "RTU");

	/* A request stops counting once it is a connection, or has been refused. */
	ASSERT_EQ(0, call(all[0], "rep"));
	send_msg(all[0], "RTU");
	ASSERT_EQ(0, call(all[1], "rej"));
	call(all[2], "destroy");
	send_msg(all[FLOOD - 1], "REQ");
	EXPECT_SEEN(all[FLOOD - 1], "REQ_RECEIVED");
	EXPECT_EQ(2, flood(listener, "SIDR_REQ", all));
}

TEST_F(engine, one_sender_takes_half_and_each_listener_gets_some)
{
	struct dialog *all[FLOOD], *listener;
	unsigned int delivered = 0;

	replug();
	listener = in_state("LISTEN");
	set_parameter("max_requests", LIMIT);
	for (int i = 0; i < FLOOD; i++) {
		struct dialog *d = dialog_beside(listener);

		send_msg(d, "REQ");
		delivered += take_all(d, "REQ_RECEIVED");
	}
	EXPECT_EQ(LIMIT / 2, delivered);
	EXPECT_EQ(LIMIT / 2, flood(listener, "REQ", all));

	/* What one client keeps unanswered leaves the port free for another. */
	EXPECT_EQ(LIMIT, flood(in_state("LISTEN"), "REQ", all));
	/* Replies that nobody confirms do fill it. */
	for (int i = 0; i < LIMIT; i++)
		ASSERT_EQ(0, call(all[i], "rep"));
	EXPECT_EQ(2, flood(in_state("LISTEN"), "REQ", all));
}

TEST_F(engine, a_flood_behind_a_stuck_handler)
{
	struct dialog *all[FLOOD], *listener;
	unsigned int delivered;

	replug();
	listener = in_state("LISTEN");
	set_parameter("max_requests", LIMIT);
	call(listener, "set on=REQ_RECEIVED sleep_ms=2000 ret=%d", -ENOMEM);
	delivered = flood(listener, "REQ", all);
	pass_ms(2200);
	for (int i = 0; i < FLOOD; i++)
		delivered += take_all(all[i], "REQ_RECEIVED");
	EXPECT_EQ(LIMIT, delivered);
	call(listener, "set on=REQ_RECEIVED");
	EXPECT_EQ(LIMIT, flood(listener, "REQ", all));
}

TEST_F(engine, closed_requests_are_remembered_up_to_a_cap)
{
	struct dialog *all[FLOOD];

	replug();
	set_parameter("max_closed", LIMIT);
	for (int i = 0; i < FLOOD; i++) {
		all[i] = reach(patient(dialog_new()), "REQ_RCVD");
		call(all[i], "destroy");
		EXPECT_SEEN(all[i], "REJ/28");
	}
	for (int i = 0; i < FLOOD; i++) {
		send_msg(all[i], "REQ %s", all[i]->req_msg);
		EXPECT_SEEN(all[i], i < FLOOD - LIMIT ? "REQ_RECEIVED(new)" : "REJ/28");
	}
}

TEST_F(engine, connections_go_on_closing_up_to_a_cap)
{
	struct dialog *all[FLOOD];
	unsigned int repeating = 0;

	replug();
	set_parameter("max_closed", LIMIT);
	for (int i = 0; i < FLOOD; i++) {
		all[i] = in_state("active ESTABLISHED");
		call(all[i], "destroy");
		EXPECT_SEEN(all[i], "DREQ");
	}
	pass_ms(REQ_WAIT_MS + 100);
	for (int i = 0; i < FLOOD; i++)
		repeating += !!take_all(all[i], "DREQ");
	EXPECT_WITHIN(LIMIT, LIMIT + 2, repeating);
}

/* The matrix shows in every state that these change nothing. */
TEST_F(engine, bad_messages_are_counted)
{
	static const char * const rows[][3] = {
		{ "LISTEN", "REQ local_id=0", "malformed" },
		{ "REQ_SENT", "REP local_id=0", "malformed" },
		{ "REQ_SENT", "MRA about=3", "malformed" },
		{ "REQ_SENT", "REJ ari_length=73", "malformed" },
		{ "SIDR_REQ_SENT", "SIDR_REP info_length=73", "malformed" },
		{ "active ESTABLISHED", "APR info_length=73", "malformed" },
		{ "REP_SENT", "RTU attr_id=0x1b", "malformed" },
		{ "REQ_SENT", "REP slid=+1", "wrong_sender" },
		{ "REQ_SENT", "MRA slid=+1", "wrong_sender" },
		{ "REQ_SENT", "REJ slid=+1", "wrong_sender" },
		{ "REQ_RCVD", "REJ about=2 reason=4 ari_length=8 remote_id=0 slid=+1",
		  "unmatched" },
		{ "REP_SENT", "RTU slid=+1", "wrong_sender" },
		{ "active ESTABLISHED", "DREQ slid=+1", "wrong_sender" },
		{ "active ESTABLISHED", "LAP slid=+1", "wrong_sender" },
		{ "active DREQ_SENT", "DREP slid=+1", "wrong_sender" },
		{ "SIDR_REQ_SENT", "SIDR_REP slid=+1", "wrong_sender" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct dialog *d = in_state(rows[i][0]);
		long before = engine_counter(rows[i][2]);
		const char *state = state_of(d);

		step(d, rows[i][1]);
		EXPECT_EQ(before + 1, engine_counter(rows[i][2]))
			TH_LOG("for %s", rows[i][1]);
		EXPECT_SEEN(d, "");
		EXPECT_STATE(d, state);
	}
}

/* Connects in both directions, and closes. Returns how many address handles that took. */
static long handles_for(const struct dialog *peer, int connections)
{
	long before = ibsim_get("tap/ahs_made");

	for (int i = 0; i < connections; i++) {
		call(reach(dialog_beside(peer), "active TIMEWAIT"), "destroy");
		call(reach(dialog_beside(peer), "passive TIMEWAIT"), "destroy");
	}
	return ibsim_get("tap/ahs_made") - before;
}

TEST_F(engine, address_handles_are_reused_until_the_port_changes)
{
	struct dialog *peer;
	long made;

	replug();
	peer = in_state("LISTEN");
	peer->listener = peer->id;
	made = handles_for(peer, 20);
	EXPECT_WITHIN(1, 2, made);
	EXPECT_EQ(made, engine_counter("address_handles"));
	EXPECT_EQ(0, handles_for(peer, 1));

	ibsim_set_port(0, 1, false);
	ibsim_set_port(0, 1, true);
	pass_ms(100);
	EXPECT_LT(0, handles_for(peer, 1));
	EXPECT_EQ(0, handles_for(peer, 1));
}

TEST_F(engine, unused_address_handles_go)
{
	long before;

	replug();
	pass_ms(100);
	before = live_handles();
	in_state("active ESTABLISHED");
	EXPECT_EQ(before + 1, live_handles());
	pass_ms(35000);
	EXPECT_EQ(before, live_handles());
}

TEST_F(engine, a_connection_survives_a_port_event)
{
	struct dialog *d = in_state("active ESTABLISHED");

	ibsim_set("ibsim0/port1/reregister", 1);
	pass_ms(100);
	ASSERT_EQ(0, call(d, "dreq"));
	send_msg(d, "DREP");
	EXPECT_SEEN(d, "DREQ DREP_RECEIVED");
}

TEST_MAIN_WITH(build_engine)
