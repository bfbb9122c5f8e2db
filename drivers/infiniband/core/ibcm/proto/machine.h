/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One connection's protocol state, and the step from one state to the next. Nothing in this
 * folder does I/O, reads a clock, locks or allocates, so it also runs in a simulator.
 */
#ifndef ICM_PROTO_MACHINE_H
#define ICM_PROTO_MACHINE_H

#include "proto/table.h"
#include "proto/timing.h"
#include "proto/wire.h"

/*
 * The most that a peer can ask us to wait for an answer, unless it sends MRAs. No timer of an
 * id that is destroyed, or is shown as idle, runs for longer either.
 */
#define ICM_LINGER_MAX_MS	180000

/* What the message that opens a connection does not say. */
struct icm_opening {
	u64 local_guid;
	u32 hi_tid;			/* the MAD agent's half of our transaction ids */
	struct icm_patience patience;	/* active side only */
	u8 packet_life;			/* likewise */
};

struct icm_machine {
	u8 state;
	u8 lap_state;
	u8 last_type;		/* of @last, or ICM_TYPES */
	u8 packet_life;
	u8 path_timeout;	/* the QP's ACK timeout, and the length of TIMEWAIT */
	bool owned;		/* not destroyed yet */
	bool active;		/* we sent the request */
	bool datagram;		/* it was a SIDR_REQ */
	bool xrc;
	bool forgotten;		/* see ICM_FORGET_REQUEST */
	__be32 local_id;
	__be32 remote_id;	/* 0 until the REP, on the active side */
	u32 local_qpn;
	u32 remote_qpn;
	u32 hi_tid;
	u32 digest;		/* of the peer's request */
	u64 local_guid;
	u64 remote_guid;
	u64 service_id;
	__be64 tid;		/* of the request or DREQ that is being answered */
	struct icm_patience patience;
	ktime_t repeats_until;	/* the peer may ask again until then; 0 after an RTU or DREQ */
	ktime_t rest_until;	/* the end of a state that awaits no answer */
	struct icm_retry retry;
	union icm_mad last;	/* what we last wrote, for repeats */
};

/* The circumstances of a step. */
struct icm_context {
	ktime_t now;
	struct icm_lane *lanes;			/* the peer's; not used while IDLE or LISTEN */
	const union icm_mad *mad;		/* the caller's message, for ICM_SEND_CALLERS */
	const struct icm_msg *msg;		/* the peer's, for ICM_GOT_* */
	const struct icm_opening *opening;	/* for a request, sent or received */
	bool fast;				/* repeat early, and keep to the window */
	bool withhold;				/* send the caller's MRA only for a repeat */
};

/* What the caller of a step must do. It also sets the timer to icm_machine_due(). */
struct icm_actions {
	const union icm_mad *send;	/* or NULL. It lasts until the next step */
	bool is_repeat;
	bool duplicate;			/* the peer's message was one */
	u8 event;			/* for the owner, or ICM_NO_EVENT */
	union icm_mad scratch;
};

void icm_machine_init(struct icm_machine *m, __be32 local_id);
int icm_machine_step(struct icm_machine *m, enum icm_input input, const struct icm_context *ctx,
		     struct icm_actions *act);
void icm_machine_tick(struct icm_machine *m, const struct icm_context *ctx,
		      struct icm_actions *act);
void icm_machine_turn(struct icm_machine *m, const struct icm_context *ctx,
		      struct icm_actions *act);
enum ib_cm_state icm_machine_public_state(const struct icm_machine *m);
enum icm_type icm_machine_awaited(const struct icm_machine *m);

static inline bool icm_machine_is(const struct icm_machine *m, u32 states)
{
	return BIT(m->state) & states;
}

/* The transaction id of an exchange that we begin. */
static inline __be64 icm_own_tid(const struct icm_machine *m)
{
	return cpu_to_be64((u64)m->hi_tid << 32 | be32_to_cpu(m->local_id));
}

/* When icm_machine_tick() is next needed, or 0. */
static inline ktime_t icm_machine_due(const struct icm_machine *m)
{
	return m->retry.phase == ICM_RETRY_OFF ? m->rest_until : m->retry.due;
}

/* Whether it waits for icm_machine_turn(). */
static inline bool icm_machine_is_queued(const struct icm_machine *m)
{
	return m->retry.phase == ICM_RETRY_QUEUED;
}

/* Whether it can be freed. */
static inline bool icm_machine_is_done(const struct icm_machine *m)
{
	return !m->owned && m->state == ICM_IDLE;
}

#endif /* ICM_PROTO_MACHINE_H */
