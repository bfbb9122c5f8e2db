/* SPDX-License-Identifier: GPL-2.0-only */
/* When a message that awaits an answer is sent, repeated and given up. */
#ifndef ICM_PROTO_TIMING_H
#define ICM_PROTO_TIMING_H

#include <linux/ktime.h>
#include <linux/types.h>

/* How many messages of one kind may be on their way to a peer, whose port can queue 512. */
#define ICM_WINDOW		64

/* Each kind of message has a lane to each peer, or replies would wait behind requests. */
enum icm_lane_kind { ICM_LANE_REQ, ICM_LANE_REP, ICM_LANE_DREQ, ICM_LANE_SIDR, ICM_LANES };

/* All zeroes is a peer of which nothing is known. */
struct icm_lane {
	u32 response_us;	/* the average time until an answer; 0 before the first */
	u32 deviation_us;
	u32 in_window;
	u32 queued;
	u32 sent;		/* numbers the messages */
	u32 answered;		/* the highest number that has been answered */
	ktime_t answered_at;	/* the time of the latest answer */
	u8 backoff;		/* doublings since the last measured answer */
};

enum icm_retry_phase {
	ICM_RETRY_OFF,
	ICM_RETRY_QUEUED,	/* waits for room in the window */
	ICM_RETRY_IN_WINDOW,	/* sent once */
	ICM_RETRY_REPEATING,
};

/* What the client asked for. */
struct icm_patience {
	u32 try_ms;
	u16 tries;
};

/* One message, from the call that sends it until its answer. */
struct icm_retry {
	ktime_t started;
	ktime_t sent_at;	/* for the first time */
	ktime_t due;
	ktime_t give_up;
	struct icm_patience patience;
	u32 wait_ms;
	u32 number;
	u32 seed;		/* of the jitter */
	u8 phase;
	u8 lane;
	u8 backoff;		/* the lane's, when it was sent */
	bool fast;		/* otherwise one send for each try, and no window */
	bool repeated;
	bool acknowledged;	/* by an MRA */
};

enum icm_retry_verdict { ICM_RETRY_WAIT, ICM_RETRY_SEND, ICM_RETRY_GIVE_UP };

u32 icm_time_ms(u8 time);
u8 icm_ack_timeout(u8 ack_delay, u8 packet_life);

bool icm_lane_has_turn(const struct icm_lane *lane);

/* @lanes are the peer's ICM_LANES lanes. The first two return whether to send now. */
bool icm_retry_start(struct icm_retry *retry, struct icm_lane *lanes, ktime_t now);
bool icm_retry_turn(struct icm_retry *retry, struct icm_lane *lanes, ktime_t now, bool force);
enum icm_retry_verdict icm_retry_tick(struct icm_retry *retry, struct icm_lane *lanes, ktime_t now);
void icm_retry_stretch(struct icm_retry *retry, struct icm_lane *lanes, ktime_t now, u32 ms);
void icm_retry_stop(struct icm_retry *retry, struct icm_lane *lanes, ktime_t now, bool answered);

#endif /* ICM_PROTO_TIMING_H */
