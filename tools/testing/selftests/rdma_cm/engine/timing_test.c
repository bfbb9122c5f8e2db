// SPDX-License-Identifier: GPL-2.0
/* When messages are repeated, and how many are on their way to one peer. */
#include "fixture.h"

#define WINDOW		64
#define MAX_TIMES	64
/* The kernel's timers are late by up to an eighth, and by a tick or two. */
#define LATE(ms)	((ms) * 9 / 8 + 10)

static const struct exchange {
	const char *from, *call, *msg, *answer, *error;
	long try_ms;
} exchanges[] = {
	{ "IDLE", "req", "REQ", "REP", "REQ_ERROR", REQ_WAIT_MS },
	{ "REQ_RCVD", "rep", "REP", "RTU", "REP_ERROR", REP_WAIT_MS },
	{ "active ESTABLISHED", "dreq", "DREQ", "DREP", "DREQ_ERROR", REQ_WAIT_MS },
	{ "passive ESTABLISHED", "dreq", "DREQ", "DREP", "DREQ_ERROR", REP_WAIT_MS },
	{ "IDLE", "sidr_req", "SIDR_REQ", "SIDR_REP", "SIDR_REQ_ERROR", REP_WAIT_MS },
};

static void repeat_fast(void)
{
	needs_our_engine();
	set_parameter("fast_repeats", true);
}

/* Starts each exchange, and leaves it unanswered until it fails. */
static void go_unanswered(struct dialog **all)
{
	for (size_t i = 0; i < ARRAY_SIZE(exchanges); i++) {
		all[i] = in_state(exchanges[i].from);
		step(all[i], exchanges[i].call);
	}
	pass_ms(LATE((CM_RETRIES + 1) * REQ_WAIT_MS));
}

static long time_of(struct dialog *d, const char *name)
{
	struct record *record = take(d, name);

	return record ? record->at_ms : -1;
}

TEST_F(engine, stocks_timing)
{
	struct dialog *all[ARRAY_SIZE(exchanges)];

	go_unanswered(all);
	for (size_t i = 0; i < ARRAY_SIZE(exchanges); i++) {
		long at[MAX_TIMES], try_ms = exchanges[i].try_ms;

		ASSERT_EQ(CM_RETRIES + 1, times_of(all[i], exchanges[i].msg, at, MAX_TIMES));
		at[CM_RETRIES + 1] = time_of(all[i], exchanges[i].error);
		for (int n = 1; n <= CM_RETRIES + 1; n++)
			EXPECT_WITHIN(n * try_ms - 10, LATE(n * try_ms), at[n] - at[0]);
	}
}

TEST_F(engine, fast_repeats_back_off_and_end_when_asked)
{
	struct dialog *all[ARRAY_SIZE(exchanges)];

	repeat_fast();
	go_unanswered(all);
	for (size_t i = 0; i < ARRAY_SIZE(exchanges); i++) {
		long at[MAX_TIMES], try_ms = exchanges[i].try_ms, total = (CM_RETRIES + 1) * try_ms;
		unsigned int count;

		count = times_of(all[i], exchanges[i].msg, at, MAX_TIMES);
		ASSERT_LE(5, count);
		ASSERT_GE(10, count);
		EXPECT_WITHIN(20, 130, at[1] - at[0]);
		EXPECT_LT((at[1] - at[0]) * 5 / 4, at[2] - at[1]);
		for (unsigned int n = 1; n < count; n++)
			EXPECT_GE(LATE(try_ms), at[n] - at[n - 1]);
		EXPECT_WITHIN(total - 10, LATE(total), time_of(all[i], exchanges[i].error) - at[0]);
	}
}

TEST_F(engine, repeats_are_identical)
{
	struct dialog *all[ARRAY_SIZE(exchanges)];

	go_unanswered(all);
	for (size_t i = 0; i < ARRAY_SIZE(exchanges); i++) {
		const char *first = wire_describe(&take(all[i], exchanges[i].msg)->packet);

		EXPECT_NEXT(all[i], exchanges[i].msg, "%s", first);
	}
}

TEST_F(engine, hosts_that_begin_together_do_not_repeat_together)
{
	long least = DEADLINE_MS, most = 0, at[MAX_TIMES];
	struct dialog *all[32];

	repeat_fast();
	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		all[i] = reach(patient(dialog_new()), "IDLE");
	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		call(all[i], "req %s", all[i]->req_call);
	pass_ms(1000);
	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		ASSERT_LE(4, times_of(all[i], "REQ", at, MAX_TIMES));
		least = MIN(least, at[3] - at[0]);
		most = MAX(most, at[3] - at[0]);
	}
	EXPECT_LT(50, most - least);
}

/* How long an unanswered REQ waits for its first repeat, after others were answered in @ms. */
static long first_wait_after(long ms)
{
	struct dialog *peer = dialog_new(), *d;
	long at[2] = {};

	for (int i = 0; i < 6; i++) {
		d = reach(dialog_beside(peer), "REQ_SENT");
		pass_ms(ms);
		send_msg(d, "REP");
	}
	d = reach(dialog_beside(peer), "IDLE");
	call(d, "req");
	pass_ms(REQ_WAIT_MS);
	times_of(d, "REQ", at, 2);
	return at[1] - at[0];
}

TEST_F(engine, the_first_wait_follows_the_peer)
{
	repeat_fast();
	EXPECT_WITHIN(20, 60, first_wait_after(0));
	EXPECT_WITHIN(120, 300, first_wait_after(60));
}

TEST_F(engine, a_client_that_asks_for_no_repeats_gets_none)
{
	struct dialog *d = in_state("IDLE");

	repeat_fast();
	call(d, "req max_cm_retries=0");
	pass_ms(LATE(REQ_WAIT_MS));
	EXPECT_SEEN(d, "REQ REQ_ERROR");
}

TEST_F(engine, an_mra_slows_the_repeats)
{
	struct dialog *d;

	repeat_fast();
	d = reach(patient(dialog_new()), "MRA_REQ_RCVD");
	pass_ms(900);
	EXPECT_SEEN(d, "");
	pass_ms(600);
	EXPECT_SEEN(d, "REQ");
}

TEST_F(engine, a_peer_cannot_ask_for_hours)
{
	struct dialog *d = dialog_new();

	needs_our_engine();
	d->req_msg = "local_cm_timeout=31 max_cm_retries=1";
	reach(d, "REP_SENT");
	pass_ms(170000);
	EXPECT_SEEN(d, "REP");
	pass_ms(LATE(180000) - 170000);
	EXPECT_EQ(1, take_all(d, "REP_ERROR"));
}

static unsigned int count_all(struct dialog **all, unsigned int count, const char *name)
{
	unsigned int have = 0;

	for (unsigned int i = 0; i < count; i++)
		have += !!take_all(all[i], name);
	return have;
}

/* So slow that no repeat comes while a case fills the window, on the debug kernel too. */
static void teach_slowness(const struct dialog *peer, const struct exchange *exchange)
{
	struct dialog *d = reach(patient(dialog_beside(peer)), exchange->from);

	/* Only an answer to a message that was not repeated tells the response time. */
	set_parameter("fast_repeats", false);
	step(d, exchange->call);
	pass_ms(REP_WAIT_MS - 100);
	step(d, exchange->answer);
	set_parameter("fast_repeats", true);
}

static void crowd(struct dialog **all, unsigned int count, const struct exchange *exchange)
{
	struct dialog *peer = in_state("LISTEN");

	peer->listener = peer->id;
	for (unsigned int i = 0; i < count; i++)
		all[i] = reach(patient(dialog_beside(peer)), exchange->from);
	teach_slowness(peer, exchange);
	for (unsigned int i = 0; i < count; i++)
		step(all[i], exchange->call);
}

TEST_F(engine, a_window_for_each_peer)
{
	struct dialog *all[WINDOW + 3], **queued = all + WINDOW;

	repeat_fast();
	for (size_t i = 0; i < ARRAY_SIZE(exchanges); i++) {
		const struct exchange *exchange = &exchanges[i];
		struct dialog *other_peer = in_state(exchange->from);

		crowd(all, ARRAY_SIZE(all), exchange);
		EXPECT_EQ(WINDOW, count_all(all, ARRAY_SIZE(all), exchange->msg));
		step(other_peer, exchange->call);
		EXPECT_SEEN(other_peer, exchange->msg);

		step(all[0], exchange->answer);
		EXPECT_SEEN(queued[0], exchange->msg);
		EXPECT_SEEN(queued[1], "");
		step(all[1], exchange->answer);
		EXPECT_SEEN(queued[1], exchange->msg);
	}
}

TEST_F(engine, no_window_with_stocks_timing)
{
	struct dialog *all[WINDOW + 3], *peer = dialog_new();

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		all[i] = reach(dialog_beside(peer), "IDLE");
		call(all[i], "req");
	}
	EXPECT_EQ(ARRAY_SIZE(all), count_all(all, ARRAY_SIZE(all), "REQ"));
}

/* Such as a program that accepts only once all its own connects have been sent. */
TEST_F(engine, the_window_cannot_deadlock)
{
	struct dialog *all[2 * WINDOW + 2];

	repeat_fast();
	crowd(all, ARRAY_SIZE(all), &exchanges[0]);
	EXPECT_SEEN(all[WINDOW], "");
	send_msg(all[0], "MRA");
	EXPECT_SEEN(all[WINDOW], "REQ");
	/* Nobody answers, but the first repeat of a message frees its place too. */
	pass_ms(3 * REQ_WAIT_MS);
	EXPECT_EQ(ARRAY_SIZE(all), count_all(all, ARRAY_SIZE(all), "REQ"));
}

TEST_F(engine, giving_up_a_message_that_waits_for_the_window)
{
	struct dialog *all[WINDOW + 4], **queued = all + WINDOW;

	repeat_fast();
	crowd(all, ARRAY_SIZE(all), &exchanges[0]);
	call(queued[0], "destroy");
	send_msg(queued[1], "REP");
	EXPECT_STATE(queued[1], "REQ_SENT");
	send_msg(all[0], "REP");
	EXPECT_SEEN(queued[0], "");
	EXPECT_SEEN(queued[1], "REQ");

	crowd(all, ARRAY_SIZE(all), &exchanges[1]);
	call(queued[0], "destroy");
	EXPECT_NEXT(queued[0], "REJ", "reason=28 about=0");
	send_msg(queued[1], "REQ %s", queued[1]->req_msg);
	EXPECT_SEEN(queued[1], "REP");
	call(queued[2], NOTIFY_COMM_EST);
	EXPECT_SEEN(queued[2], "REP USER_ESTABLISHED");

	crowd(all, ARRAY_SIZE(all), &exchanges[2]);
	send_msg(queued[0], "DREQ");
	EXPECT_SEEN(queued[0], "DREQ DREQ_RECEIVED");
}

TEST_F(engine, a_dreq_is_repeated_after_destroy)
{
	struct dialog *d;

	repeat_fast();
	d = reach(patient(dialog_new()), "active ESTABLISHED");
	call(d, "destroy");
	pass_ms(500);
	EXPECT_LE(3, take_all(d, "DREQ"));
	send_msg(d, "DREP");
	pass_ms(ALL_OVER_MS);
	EXPECT_SEEN(d, "");
}

TEST_MAIN_WITH(build_engine)
