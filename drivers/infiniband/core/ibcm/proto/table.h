/* SPDX-License-Identifier: GPL-2.0-only */
/* The protocol as one table: in this state, that input leads to this state and these actions. */
#ifndef ICM_PROTO_TABLE_H
#define ICM_PROTO_TABLE_H

#include <linux/bits.h>
#include <rdma/ib_cm.h>

enum icm_state {
	ICM_IDLE		= IB_CM_IDLE,
	ICM_LISTEN		= IB_CM_LISTEN,
	ICM_REQ_SENT		= IB_CM_REQ_SENT,
	ICM_REQ_RCVD		= IB_CM_REQ_RCVD,
	ICM_MRA_REQ_SENT	= IB_CM_MRA_REQ_SENT,
	ICM_MRA_REQ_RCVD	= IB_CM_MRA_REQ_RCVD,
	ICM_REP_SENT		= IB_CM_REP_SENT,
	ICM_REP_RCVD		= IB_CM_REP_RCVD,
	ICM_MRA_REP_SENT	= IB_CM_MRA_REP_SENT,
	ICM_MRA_REP_RCVD	= IB_CM_MRA_REP_RCVD,
	ICM_ESTABLISHED		= IB_CM_ESTABLISHED,
	ICM_DREQ_SENT		= IB_CM_DREQ_SENT,
	ICM_DREQ_RCVD		= IB_CM_DREQ_RCVD,
	ICM_TIMEWAIT		= IB_CM_TIMEWAIT,
	ICM_SIDR_REQ_SENT	= IB_CM_SIDR_REQ_SENT,
	ICM_SIDR_REQ_RCVD	= IB_CM_SIDR_REQ_RCVD,
	/* We rejected after our REP, so the peer may think itself connected. Shown as TIMEWAIT. */
	ICM_RETRACTED,
	/* Our REP got no RTU, but a copy may still be on its way. Shown as IDLE. */
	ICM_ABANDONED,
	/* The owner has gone or has heard the end, but the peer needs a DREQ. Shown as IDLE. */
	ICM_CLOSING,
	/* Over, and remembered so that late copies do no harm. Shown as IDLE. */
	ICM_CLOSED,
	ICM_STATES
};

#define ICM_IN(state)		BIT(ICM_##state)
#define ICM_AWAITING_REP	(ICM_IN(REQ_SENT) | ICM_IN(MRA_REQ_RCVD))
#define ICM_HOLDING_REQ		(ICM_IN(REQ_RCVD) | ICM_IN(MRA_REQ_SENT))
#define ICM_AWAITING_RTU	(ICM_IN(REP_SENT) | ICM_IN(MRA_REP_RCVD))
#define ICM_HOLDING_REP		(ICM_IN(REP_RCVD) | ICM_IN(MRA_REP_SENT))
/* Both QPs are known, and may be in use. */
#define ICM_PAIRED		(ICM_HOLDING_REQ | ICM_AWAITING_RTU | ICM_HOLDING_REP | \
				 ICM_IN(ESTABLISHED))
#define ICM_WAITING_OUT		(ICM_IN(TIMEWAIT) | ICM_IN(RETRACTED))
#define ICM_OWING_DREQ		(ICM_IN(ABANDONED) | ICM_IN(CLOSING))
/* Over, and the owner will hear no more of it. */
#define ICM_LINGERING		(ICM_OWING_DREQ | ICM_IN(CLOSED))
#define ICM_OVER		(ICM_WAITING_OUT | ICM_LINGERING)

enum icm_input {
	/* The owner's calls. */
	ICM_DO_LISTEN,
	ICM_DO_REQ,
	ICM_DO_REP,
	ICM_DO_RTU,
	ICM_DO_MRA,
	ICM_DO_REJ,
	ICM_DO_DREQ,
	ICM_DO_DREP,
	ICM_DO_SIDR_REQ,
	ICM_DO_SIDR_REP,
	ICM_DO_ESTABLISH,	/* data has arrived before the RTU */
	ICM_DO_MIGRATE,
	ICM_DO_DESTROY,
	ICM_DO_DECLINE,		/* destroy, and let the peer's repeat be a new request */
	/* The peer's messages. */
	ICM_GOT_REQ,
	ICM_GOT_SIDR_REQ,
	ICM_GOT_REQUEST_AGAIN,
	ICM_GOT_REP,
	ICM_GOT_REP_AGAIN,
	ICM_GOT_RTU,
	ICM_GOT_MRA_OF_REQ,
	ICM_GOT_MRA_OF_REP,
	ICM_GOT_REJ,
	ICM_GOT_REJ_AS_STALE,
	ICM_GOT_DREQ,
	ICM_GOT_DREP,
	ICM_GOT_SIDR_REP,
	ICM_GOT_LAP,
	ICM_GOT_NONSENSE,	/* names the connection, but means nothing to it */
	/* The rest. */
	ICM_EXPIRE,		/* the state's time is over, or its message cannot be sent */
	ICM_SUPERSEDE,		/* the peer has offered its QP for another connection */
	ICM_EVICT,		/* forget a connection that is over */
	ICM_INPUTS,
	ICM_STRAY = ICM_INPUTS,	/* a message that is not this connection's */
};

/* What a rule can ask for besides the state. */
enum icm_fact {
	ICM_IF_LAST_REJ		= BIT(0),	/* the last message that we wrote */
	ICM_IF_LAST_REP		= BIT(1),
	ICM_IF_LAST_RTU		= BIT(2),
	ICM_IF_LAST_DREQ	= BIT(3),
	ICM_IF_LAST_DREP	= BIT(4),
	ICM_IF_LAST_SIDR_REP	= BIT(5),
	ICM_IF_UNSENT		= BIT(6),	/* it still waits for the window */
	ICM_IF_UNCONFIRMED	= BIT(7),	/* the peer has not shown that it has our REP */
	ICM_IF_XRC_TARGET	= BIT(8),
	ICM_IF_FIRST_PATH	= BIT(9),	/* there has been no LAP and no migration */
	ICM_IF_NO_LAP		= BIT(10),	/* no LAP is pending */
	ICM_IF_LAP_RCVD		= BIT(11),
	ICM_IF_LAP_MRA		= BIT(12),
};

enum icm_send {
	ICM_SEND_NOTHING,
	ICM_SEND_CALLERS,
	ICM_SEND_LAST,		/* once more */
	ICM_SEND_LAST_OF_REQ,	/* our REJ, in the form that a peer without our REP accepts */
	ICM_SEND_REJ_TIMEOUT,
	ICM_SEND_REJ_CONSUMER,
	ICM_SEND_REJ_STALE,
	ICM_SEND_DREQ,
	ICM_SEND_DREP,
	ICM_SEND_SIDR_REJECT,
};

enum icm_rule_flag {
	ICM_DUPLICATE		= BIT(0),	/* for the counters */
	ICM_SAME_TIMER		= BIT(1),	/* the new state carries on with the old one's */
	ICM_FORGET_REQUEST	= BIT(2),	/* the peer's repeat is to be a new request */
};

#define ICM_STAY		ICM_STATES
#define ICM_NO_EVENT		U8_MAX

struct icm_rule {
	u32 from;	/* a set of states */
	u16 needs;	/* enum icm_fact, all of them */
	u8 to;
	u8 send;
	u8 event;	/* enum ib_cm_event_type */
	u8 flags;
};

const struct icm_rule *icm_find_rule(enum icm_input input, enum icm_state state, u32 facts);

#endif /* ICM_PROTO_TABLE_H */
