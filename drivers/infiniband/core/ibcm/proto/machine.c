// SPDX-License-Identifier: GPL-2.0-only
/*
 * Carries out the table's rules. A connection has one timer, and its state says what for:
 *
 *   a message awaits its answer    repeat it, and at last give up; see timing.c
 *   TIMEWAIT, RETRACTED            packets of the old QPs may still be in the network
 *   ABANDONED                      so may our REP
 *   CLOSED                         copies of the peer's request may still come
 */
#include <linux/errno.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "proto/compose.h"
#include "proto/machine.h"

/* A SIDR_REQ does not say how long it will be repeated. rdma_cm does for a minute. */
#define ICM_SIDR_REPEATS_MS	70000

/* Also for an IDLE machine that is to be used again. */
void icm_machine_init(struct icm_machine *m, __be32 local_id)
{
	memset(m, 0, offsetof(struct icm_machine, last));
	m->owned = true;
	m->local_id = local_id;
	m->last_type = ICM_TYPES;
}

enum ib_cm_state icm_machine_public_state(const struct icm_machine *m)
{
	if (m->state == ICM_RETRACTED)
		return IB_CM_TIMEWAIT;
	return m->state < ICM_RETRACTED ? (enum ib_cm_state)m->state : IB_CM_IDLE;
}

/* The type of our message that awaits an answer, or ICM_TYPES. */
enum icm_type icm_machine_awaited(const struct icm_machine *m)
{
	if (m->retry.phase == ICM_RETRY_OFF)
		return ICM_TYPES;
	return m->state == ICM_CLOSING ? ICM_DREQ : m->last_type;
}

static u32 icm_facts(const struct icm_machine *m)
{
	static const u16 by_last[ICM_TYPES + 1] = {
		[ICM_REJ]	= ICM_IF_LAST_REJ,
		[ICM_REP]	= ICM_IF_LAST_REP,
		[ICM_RTU]	= ICM_IF_LAST_RTU,
		[ICM_DREQ]	= ICM_IF_LAST_DREQ,
		[ICM_DREP]	= ICM_IF_LAST_DREP,
		[ICM_SIDR_REP]	= ICM_IF_LAST_SIDR_REP,
	};
	static const u16 by_lap[] = {
		[IB_CM_LAP_UNINIT]	= ICM_IF_NO_LAP | ICM_IF_FIRST_PATH,
		[IB_CM_LAP_IDLE]	= ICM_IF_NO_LAP,
		[IB_CM_LAP_RCVD]	= ICM_IF_LAP_RCVD,
		[IB_CM_MRA_LAP_SENT]	= ICM_IF_LAP_MRA,
	};

	return by_last[m->last_type] | by_lap[m->lap_state] |
	       (icm_machine_is_queued(m) ? ICM_IF_UNSENT : 0) |
	       (m->repeats_until ? ICM_IF_UNCONFIRMED : 0) |
	       (m->xrc && !m->active ? ICM_IF_XRC_TARGET : 0);
}

static void icm_open_active(struct icm_machine *m, const struct icm_context *ctx)
{
	struct icm_msg own;

	icm_parse(ctx->mad, &own);
	m->active = true;
	m->datagram = own.type == ICM_SIDR_REQ;
	m->xrc = own.xrc;
	m->local_qpn = own.qpn;
	m->service_id = own.service_id;
	m->tid = icm_own_tid(m);
	m->patience = ctx->opening->patience;
	m->packet_life = ctx->opening->packet_life;
	m->path_timeout = m->packet_life + 1;
}

/* The peer chooses our timers, and tells us its own. */
static void icm_open_passive(struct icm_machine *m, const struct icm_context *ctx)
{
	const struct icm_msg *req = ctx->msg;
	u64 try_ms = icm_time_ms(req->receiver_time) + 2 * icm_time_ms(req->ack_timeout);

	m->datagram = req->type == ICM_SIDR_REQ;
	m->xrc = req->xrc;
	m->remote_id = req->sender_id;
	m->remote_qpn = req->qpn;
	m->remote_guid = req->guid;
	m->service_id = req->service_id;
	m->digest = req->digest;
	m->tid = req->tid;
	m->patience.tries = req->retries + 1;
	/* A REQ can ask for 37 hours, and would count against max_requests for all of them. */
	m->patience.try_ms = min_t(u32, icm_time_ms(req->sender_time),
				   ICM_LINGER_MAX_MS / m->patience.tries);
	m->path_timeout = req->ack_timeout;
	m->repeats_until = ktime_add_ms(ctx->now, m->datagram ? ICM_SIDR_REPEATS_MS :
								try_ms * m->patience.tries);
}

static void icm_note_rep(struct icm_machine *m, const struct icm_msg *rep)
{
	m->remote_id = rep->sender_id;
	m->remote_guid = rep->guid;
	m->remote_qpn = m->xrc ? rep->xrc_qpn : rep->qpn;
	m->path_timeout = icm_ack_timeout(rep->ack_delay, m->packet_life);
}

/* Keeps what later steps need to know of an input that a rule has accepted. */
static void icm_note(struct icm_machine *m, enum icm_input input, const struct icm_context *ctx)
{
	if (ctx->opening) {
		m->local_guid = ctx->opening->local_guid;
		m->hi_tid = ctx->opening->hi_tid;
	}
	switch (input) {
	case ICM_DO_REQ:
	case ICM_DO_SIDR_REQ:
		icm_open_active(m, ctx);
		break;
	case ICM_GOT_REQ:
	case ICM_GOT_SIDR_REQ:
		icm_open_passive(m, ctx);
		break;
	case ICM_DO_REP:
		m->local_qpn = m->xrc ? IBA_GET(CM_REP_LOCAL_EE_CONTEXT_NUMBER, &ctx->mad->rep) :
					IBA_GET(CM_REP_LOCAL_QPN, &ctx->mad->rep);
		break;
	case ICM_GOT_REP:
		icm_note_rep(m, ctx->msg);
		break;
	case ICM_GOT_MRA_OF_REQ:
	case ICM_GOT_MRA_OF_REP:
		icm_retry_stretch(&m->retry, ctx->lanes, ctx->now,
				  icm_time_ms(ctx->msg->service_time) +
				  icm_time_ms(m->path_timeout));
		break;
	case ICM_GOT_DREQ:
		/* A REJ that stays our last word has its own transaction id in it already. */
		m->tid = ctx->msg->tid;
		m->repeats_until = 0;
		break;
	case ICM_GOT_RTU:
		m->repeats_until = 0;
		break;
	case ICM_DO_REJ:
		/* A client that is sent elsewhere may come back with the very same request. */
		m->forgotten = IBA_GET(CM_REJ_REASON, &ctx->mad->rej) == IB_CM_REJ_PORT_REDIRECT ||
			       IBA_GET(CM_REJ_REASON, &ctx->mad->rej) == IB_CM_REJ_PORT_CM_REDIRECT;
		break;
	case ICM_GOT_LAP:
		if (m->lap_state == IB_CM_LAP_UNINIT || m->lap_state == IB_CM_LAP_IDLE) {
			m->lap_state = IB_CM_LAP_RCVD;
			m->tid = ctx->msg->tid;
		}
		break;
	case ICM_DO_MRA:
		if (m->state == ICM_ESTABLISHED)
			m->lap_state = IB_CM_MRA_LAP_SENT;
		break;
	case ICM_DO_MIGRATE:
		m->lap_state = IB_CM_LAP_IDLE;
		break;
	case ICM_DO_DESTROY:
	case ICM_DO_DECLINE:
		m->owned = false;
		break;
	default:
		break;
	}
}

/* Returns whether the message may go now. */
static bool icm_await(struct icm_machine *m, enum icm_lane_kind lane, const struct icm_context *ctx)
{
	m->retry = (struct icm_retry){
		.patience = m->patience,
		.seed = be32_to_cpu(m->local_id) + lane,
		.lane = lane,
		.fast = ctx->fast,
	};
	return icm_retry_start(&m->retry, ctx->lanes, ctx->now);
}

/* Enters @to and starts its timer. Returns false if its message must wait for the window. */
static bool icm_enter(struct icm_machine *m, enum icm_state to, const struct icm_context *ctx)
{
	ktime_t timewait_end = ktime_add_ms(ctx->now, icm_time_ms(m->path_timeout));
	bool has_waited = m->state == ICM_TIMEWAIT;

	if (m->retry.phase != ICM_RETRY_OFF)
		icm_retry_stop(&m->retry, ctx->lanes, ctx->now, ctx->msg);
	m->rest_until = 0;
	m->state = to;
	switch (to) {
	case ICM_REQ_SENT:
		return icm_await(m, ICM_LANE_REQ, ctx);
	case ICM_REP_SENT:
		return icm_await(m, ICM_LANE_REP, ctx);
	case ICM_DREQ_SENT:
	case ICM_CLOSING:
		return icm_await(m, ICM_LANE_DREQ, ctx);
	case ICM_SIDR_REQ_SENT:
		return icm_await(m, ICM_LANE_SIDR, ctx);
	case ICM_TIMEWAIT:
	case ICM_RETRACTED:
	case ICM_ABANDONED:
		m->rest_until = timewait_end;
		break;
	case ICM_CLOSED:
		m->rest_until = max(m->repeats_until, has_waited ? 0 : timewait_end);
		if (m->rest_until <= ctx->now) {
			m->rest_until = 0;
			m->state = ICM_IDLE;
		}
		break;
	default:
		break;
	}
	return true;
}

/* With no owner to pay for it, a peer must not make us hold a connection for hours. */
static void icm_limit_lingering(struct icm_machine *m, ktime_t now)
{
	ktime_t limit = ktime_add_ms(now, ICM_LINGER_MAX_MS);

	m->rest_until = min(m->rest_until, limit);
	m->retry.give_up = min(m->retry.give_up, limit);
	m->retry.due = min(m->retry.due, limit);
}

/* An MRA that goes out makes the peer repeat its request for longer. */
static void icm_note_mra_sent(struct icm_machine *m, ktime_t now)
{
	u64 ms = icm_time_ms(IBA_GET(CM_MRA_SERVICE_TIMEOUT, &m->last.mra)) +
		 icm_time_ms(m->path_timeout);

	m->repeats_until = max(m->repeats_until, ktime_add_ms(now, ms * m->patience.tries));
}

static void icm_actions_clear(struct icm_actions *act)
{
	act->send = NULL;
	act->is_repeat = false;
	act->duplicate = false;
	act->event = ICM_NO_EVENT;
}

/* Returns 0, or -EINVAL if the state has no rule for @input; then nothing has changed. */
int icm_machine_step(struct icm_machine *m, enum icm_input input, const struct icm_context *ctx,
		     struct icm_actions *act)
{
	const struct icm_rule *rule = icm_find_rule(input, m->state, icm_facts(m));

	icm_actions_clear(act);
	if (!rule)
		return -EINVAL;

	icm_note(m, input, ctx);
	icm_compose(m, rule->send, ctx, act);
	if (ctx->withhold)
		act->send = NULL;
	m->forgotten |= !!(rule->flags & ICM_FORGET_REQUEST);
	act->duplicate = rule->flags & ICM_DUPLICATE;
	if (m->owned)
		act->event = rule->event;

	if (rule->flags & ICM_SAME_TIMER)
		m->state = rule->to;
	else if (rule->to != ICM_STAY && !icm_enter(m, rule->to, ctx))
		act->send = NULL;
	/* The peer has asked for the message that waited for the window. */
	if (act->send == &m->last && icm_machine_awaited(m) == m->last_type)
		icm_retry_turn(&m->retry, ctx->lanes, ctx->now, true);

	if (act->send && m->state == ICM_MRA_REQ_SENT)
		icm_note_mra_sent(m, ctx->now);
	if (!m->owned || icm_machine_is(m, ICM_LINGERING))
		icm_limit_lingering(m, ctx->now);
	return 0;
}

static void icm_send_awaited(struct icm_machine *m, const struct icm_context *ctx,
			     struct icm_actions *act)
{
	icm_compose(m, m->state == ICM_CLOSING ? ICM_SEND_DREQ : ICM_SEND_LAST, ctx, act);
	act->is_repeat = m->retry.repeated;
}

/* The timer has fired. It may be early, or left over from an earlier state. */
void icm_machine_tick(struct icm_machine *m, const struct icm_context *ctx,
		      struct icm_actions *act)
{
	enum icm_retry_verdict verdict = ICM_RETRY_WAIT;

	icm_actions_clear(act);
	if (m->retry.phase != ICM_RETRY_OFF)
		verdict = icm_retry_tick(&m->retry, ctx->lanes, ctx->now);
	else if (m->rest_until && ctx->now >= m->rest_until)
		verdict = ICM_RETRY_GIVE_UP;

	if (verdict == ICM_RETRY_SEND)
		icm_send_awaited(m, ctx, act);
	else if (verdict == ICM_RETRY_GIVE_UP)
		icm_machine_step(m, ICM_EXPIRE, ctx, act);
}

/* Sends the message that is queued, if its lane's window has room. */
void icm_machine_turn(struct icm_machine *m, const struct icm_context *ctx,
		      struct icm_actions *act)
{
	icm_actions_clear(act);
	if (icm_retry_turn(&m->retry, ctx->lanes, ctx->now, false))
		icm_send_awaited(m, ctx, act);
}
