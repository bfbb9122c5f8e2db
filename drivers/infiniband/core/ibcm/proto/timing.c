// SPDX-License-Identifier: GPL-2.0-only
/*
 * A client asks for a number of tries of some length, usually 16 of four seconds. We keep
 * to their sum, but spend it differently: the first repeat comes as soon as the answer is
 * overdue for this peer, and each further wait is twice as long, up to the length of a try.
 *
 * A message holds a place in its lane's window until it is answered, acknowledged or first
 * repeated. So a peer that answers nothing slows the lane down, but never stops it.
 */
#include <linux/hash.h>
#include <linux/minmax.h>

#include "proto/timing.h"

/* The first wait: for an unknown peer, and its bounds for a known one. */
#define ICM_WAIT_UNKNOWN_MS	80
#define ICM_WAIT_MIN_MS		30
#define ICM_WAIT_MAX_MS		1000
/* Silence alone lengthens the first wait no further, since the window moves at that pace. */
#define ICM_BACKOFF_MAX_MS	250
#define ICM_BACKOFF_MAX		4
/* After an MRA the peer has the message, and a repeat only asks whether it still does. */
#define ICM_WAIT_AFTER_MRA_MS	1000
/* One slow client at the peer must not make losses slow for all the others. */
#define ICM_SLOW_CLIENT_US	(100 * USEC_PER_MSEC)

#define ICM_TIME_1MS		8
#define ICM_TIME_MAX		31

/* Messages give a time as n, for 4.096 us times 2^n. Linux rounds 2^8 to a millisecond. */
u32 icm_time_ms(u8 time)
{
	return 1U << (clamp_t(u8, time, ICM_TIME_1MS, ICM_TIME_MAX) - ICM_TIME_1MS);
}

/* A round trip plus the receiver's delay, in the same notation. */
u8 icm_ack_timeout(u8 ack_delay, u8 packet_life)
{
	unsigned int longer = max_t(unsigned int, ack_delay, packet_life + 1);
	unsigned int shorter = min_t(unsigned int, ack_delay, packet_life + 1);

	return min_t(unsigned int, longer + (longer - shorter <= 1), ICM_TIME_MAX);
}

/* Whether a queued message may go now. */
bool icm_lane_has_turn(const struct icm_lane *lane)
{
	return lane->queued && lane->in_window < ICM_WINDOW;
}

/* How long an answer may take before it is overdue. */
static u32 icm_lane_wait_ms(const struct icm_lane *lane)
{
	u32 ms = ICM_WAIT_UNKNOWN_MS;

	if (lane->response_us)
		ms = clamp_t(u32, (2 * lane->response_us + 4 * lane->deviation_us) / USEC_PER_MSEC,
			     ICM_WAIT_MIN_MS, ICM_WAIT_MAX_MS);
	return max(ms, min_t(u32, ms << lane->backoff, ICM_BACKOFF_MAX_MS));
}

/* The moving averages that TCP uses (RFC 6298). */
static void icm_lane_measure(struct icm_lane *lane, s64 elapsed_us, u32 max_us)
{
	u32 us = clamp_t(s64, elapsed_us, 1, max_us);
	u32 error = max(us, lane->response_us) - min(us, lane->response_us);

	lane->deviation_us = lane->response_us ? (3 * lane->deviation_us + error) / 4 : us / 2;
	lane->response_us = lane->response_us ? (7 * lane->response_us + us) / 8 : us;
	lane->backoff = 0;
}

static void icm_lane_hear(struct icm_lane *lane, const struct icm_retry *retry, ktime_t now)
{
	if ((s32)(retry->number - lane->answered) > 0)
		lane->answered = retry->number;
	lane->answered_at = now;
}

/* Up to a quarter more, so that hosts that began together do not repeat together. */
static void icm_retry_arm(struct icm_retry *retry, ktime_t from)
{
	u32 ms = retry->patience.try_ms;

	if (retry->fast) {
		retry->wait_ms = min(retry->wait_ms, ms - ms / 5);
		retry->seed = hash_32(retry->seed + 1, 32);
		ms = retry->wait_ms + (retry->seed >> 8) % (retry->wait_ms / 4 + 1);
	}
	retry->due = min(ktime_add_ms(from, ms), retry->give_up);
}

static void icm_retry_leave(struct icm_retry *retry, struct icm_lane *lane,
			    enum icm_retry_phase phase)
{
	lane->queued -= retry->phase == ICM_RETRY_QUEUED;
	lane->in_window -= retry->phase == ICM_RETRY_IN_WINDOW;
	retry->phase = phase;
}

static void icm_retry_launch(struct icm_retry *retry, struct icm_lane *lane, ktime_t now)
{
	icm_retry_leave(retry, lane, retry->fast ? ICM_RETRY_IN_WINDOW : ICM_RETRY_REPEATING);
	lane->in_window += retry->fast;
	retry->number = ++lane->sent;
	retry->backoff = lane->backoff;
	retry->sent_at = now;
	retry->wait_ms = icm_lane_wait_ms(lane);
	icm_retry_arm(retry, now);
}

/* The caller has set the patience, seed, lane and @fast, and cleared the rest. */
bool icm_retry_start(struct icm_retry *retry, struct icm_lane *lanes, ktime_t now)
{
	struct icm_lane *lane = &lanes[retry->lane];

	/* A client that asks for no repeats gets none. */
	retry->fast &= retry->patience.tries > 1;
	retry->started = now;
	retry->give_up = ktime_add_ms(now, (u64)retry->patience.try_ms * retry->patience.tries);
	if (retry->fast && (lane->queued || lane->in_window >= ICM_WINDOW)) {
		retry->phase = ICM_RETRY_QUEUED;
		retry->due = ktime_add_ms(now, (u64)retry->patience.try_ms *
					       (retry->patience.tries - 1));
		lane->queued++;
		return false;
	}
	icm_retry_launch(retry, lane, now);
	return true;
}

/* Lets a queued message go if the window has room, or with @force even if it has none. */
bool icm_retry_turn(struct icm_retry *retry, struct icm_lane *lanes, ktime_t now, bool force)
{
	struct icm_lane *lane = &lanes[retry->lane];

	if (retry->phase != ICM_RETRY_QUEUED || !(force || icm_lane_has_turn(lane)))
		return false;
	icm_retry_launch(retry, lane, now);
	return true;
}

/* While the peer keeps answering earlier messages and no later one, ours is in its queue. */
static bool icm_retry_is_in_line(const struct icm_retry *retry, const struct icm_lane *lane,
				 ktime_t now)
{
	return (s32)(retry->number - lane->answered) > 0 &&
	       now < ktime_add_ms(lane->answered_at, retry->wait_ms) &&
	       now < ktime_add_ms(retry->sent_at, ICM_WAIT_MAX_MS);
}

/* For a timer, which may be early or late. */
enum icm_retry_verdict icm_retry_tick(struct icm_retry *retry, struct icm_lane *lanes, ktime_t now)
{
	struct icm_lane *lane = &lanes[retry->lane];

	if (now < retry->due)
		return ICM_RETRY_WAIT;
	/* For its last try a message jumps the queue, or it could time out without being sent. */
	if (icm_retry_turn(retry, lanes, now, true))
		return ICM_RETRY_SEND;
	if (now >= retry->give_up)
		return ICM_RETRY_GIVE_UP;

	if (retry->phase == ICM_RETRY_IN_WINDOW) {
		if (icm_retry_is_in_line(retry, lane, now)) {
			icm_retry_arm(retry, lane->answered_at);
			return ICM_RETRY_WAIT;
		}
		/* Messages that were sent together lengthen the wait only once. */
		if (lane->backoff == retry->backoff && lane->backoff < ICM_BACKOFF_MAX)
			lane->backoff++;
	}
	icm_retry_leave(retry, lane, ICM_RETRY_REPEATING);
	retry->repeated = true;
	retry->wait_ms = min_t(u64, 2ULL * retry->wait_ms, retry->patience.try_ms);
	/* Fixed tries count from when they were due, or late timers would cost us the last. */
	icm_retry_arm(retry, retry->fast ? now : retry->due);
	return ICM_RETRY_SEND;
}

/*
 * An MRA asks us to wait @ms for the answer. The peer can ask again whenever we repeat, but
 * for no more than that time for each try.
 */
void icm_retry_stretch(struct icm_retry *retry, struct icm_lane *lanes, ktime_t now, u32 ms)
{
	ktime_t limit = ktime_add_ms(retry->started, (u64)ms * retry->patience.tries);
	struct icm_lane *lane = &lanes[retry->lane];
	ktime_t until = ktime_add_ms(now, ms);

	icm_retry_leave(retry, lane, ICM_RETRY_REPEATING);
	icm_lane_hear(lane, retry, now);
	lane->backoff = 0;
	retry->acknowledged = true;
	if (retry->fast) {
		retry->give_up = max(retry->give_up, min(until, limit));
		/* Or a peer with short tries and a long MRA would get millions of repeats. */
		retry->patience.try_ms = max(retry->patience.try_ms, ms / retry->patience.tries);
		retry->wait_ms = max_t(u32, retry->wait_ms, ICM_WAIT_AFTER_MRA_MS);
		icm_retry_arm(retry, now);
	} else {
		/* This try can only get longer, and those that are left keep their length. */
		retry->give_up = max(retry->give_up,
				     min(until + (retry->give_up - retry->due), limit));
		retry->due = max(retry->due, min(until, retry->give_up));
	}
}

void icm_retry_stop(struct icm_retry *retry, struct icm_lane *lanes, ktime_t now, bool answered)
{
	struct icm_lane *lane = &lanes[retry->lane];
	s64 elapsed_us = ktime_us_delta(now, retry->sent_at);

	if (answered && retry->phase != ICM_RETRY_QUEUED) {
		icm_lane_hear(lane, retry, now);
		/* After a repeat with no MRA, nothing tells which copy was answered. */
		if (retry->acknowledged)
			icm_lane_measure(lane, elapsed_us, ICM_SLOW_CLIENT_US);
		else if (!retry->repeated)
			icm_lane_measure(lane, elapsed_us, ICM_WAIT_MAX_MS * USEC_PER_MSEC);
	}
	icm_retry_leave(retry, lane, ICM_RETRY_OFF);
}
