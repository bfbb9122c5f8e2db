// SPDX-License-Identifier: GPL-2.0-only
/*
 * An imitation of how the kernel's own ib_cm behaves on the wire, for RC and XRC. It forgets a
 * request as soon as that has ended, repeats at a fixed pace, and sends one DREQ on destroy.
 * It borrows struct icm_machine for its fields, with @rest_until as its timer.
 */
#include <errno.h>

#include "model/model.h"

static bool is(const struct conn *conn, u32 states)
{
	return conn && icm_machine_is(&conn->m, states);
}

static void arm(struct conn *conn, u32 ms)
{
	conn->m.rest_until = ms ? ktime_add_ms(now, ms) : 0;
	if (driver->timer_set)
		driver->timer_set(conn);
}

static void enter(struct conn *conn, enum icm_state state)
{
	struct icm_machine *m = &conn->m;

	m->state = state;
	m->retry.patience = (struct icm_patience){};
	if (is(conn, ICM_IN(REQ_SENT) | ICM_IN(REP_SENT) | ICM_IN(DREQ_SENT)))
		m->retry.patience = m->patience;
	arm(conn, state == ICM_TIMEWAIT ? icm_time_ms(m->path_timeout) : m->retry.patience.try_ms);
	trace("    now %s", conn_name(conn));
}

static void report(struct conn *conn, enum icm_state state, enum ib_cm_event_type event,
		   const struct icm_msg *msg)
{
	enter(conn, state);
	owner_hear(conn, event, msg);
}

static void repeat(struct conn *conn)
{
	host_send(conn->host, conn->peer, &conn->m.last, conn);
}

static void write_last(struct conn *conn, const union icm_mad *given)
{
	struct icm_machine *m = &conn->m;
	union icm_mad *mad = &m->last;
	u8 subject = is(conn, ICM_HOLDING_REQ) ? ICM_ABOUT_REQ :
		     is(conn, ICM_HOLDING_REP) ? ICM_ABOUT_REP : ICM_ABOUT_OTHER;

	*mad = *given;
	m->last_type = icm_mad_type(mad);
	mad->sender_id = m->last_type == ICM_REJ && m->state == ICM_REQ_RCVD ? 0 : m->local_id;
	mad->receiver_id = m->remote_id;
	if (m->last_type == ICM_REJ)
		IBA_SET(CM_REJ_MESSAGE_REJECTED, &mad->rej, subject);
	if (m->last_type == ICM_MRA)
		IBA_SET(CM_MRA_MESSAGE_MRAED, &mad->mra, subject);
	if (m->last_type == ICM_DREQ)
		IBA_SET(CM_DREQ_REMOTE_QPN_EECN, &mad->dreq, m->remote_qpn);
}

static void send(struct conn *conn, const union icm_mad *mad, enum icm_state state)
{
	write_last(conn, mad);
	repeat(conn);
	enter(conn, state);
}

static void send_blank(struct conn *conn, enum icm_type type, enum icm_state state)
{
	union icm_mad mad;

	icm_write_blank(&mad, type);
	send(conn, &mad, state);
}

/* A DREP, or with @reason a REJ, for a message that no connection takes. */
static void answer(struct host *host, u32 to, const struct icm_msg *msg, u16 reason)
{
	union icm_mad mad;

	icm_write_blank(&mad, ICM_DREP);
	if (reason) {
		icm_write_rej(&mad, reason, NULL, 0);
		IBA_SET(CM_REJ_MESSAGE_REJECTED, &mad.rej, msg->type == ICM_REP);
	}
	mad.sender_id = msg->receiver_id;
	mad.receiver_id = msg->sender_id;
	host_send(host, to, &mad, NULL);
}

#define REMEMBERED	(ICM_PAIRED | ICM_IN(DREQ_SENT) | ICM_IN(DREQ_RCVD))

static bool reject_if_stale(struct host *host, u32 from, const struct icm_msg *msg, u32 qpn)
{
	struct conn *old = host_find_by_qp(host, from, msg->guid, qpn);

	if (!is(old, REMEMBERED))
		return false;
	answer(host, from, msg, IB_CM_REJ_STALE_CONN);
	if (is(old, ICM_IN(ESTABLISHED))) {
		owner_superseded(old);
		send_blank(old, ICM_DREQ, ICM_DREQ_SENT);
	}
	return true;
}

static void note_peer(struct conn *conn, const struct icm_msg *msg, u32 qpn)
{
	conn->m.remote_id = msg->sender_id;
	conn->m.remote_guid = msg->guid;
	conn->m.remote_qpn = qpn;
	host_index_qp(conn);
}

static void receive_req(struct host *host, u32 from, const struct icm_msg *req)
{
	struct conn *conn = host_find_by_sender(host, from, req);

	if (is(conn, ICM_IN(MRA_REQ_SENT)))
		repeat(conn);
	if (is(conn, REMEMBERED) || reject_if_stale(host, from, req, req->qpn))
		return;
	if (!host->listening) {
		answer(host, from, req, IB_CM_REJ_INVALID_SERVICE_ID);
		return;
	}
	conn = host_new_request(host, from, req);
	conn->excuses = (struct excuses){ .may_come_again = true, .may_strand_peer = true };
	conn->m.xrc = req->xrc;
	conn->m.path_timeout = req->ack_timeout;
	conn->m.patience = (struct icm_patience){ icm_time_ms(req->sender_time), req->retries + 1 };
	note_peer(conn, req, req->qpn);
	report(conn, ICM_REQ_RCVD, IB_CM_REQ_RECEIVED, req);
}

static void receive_rep(struct conn *conn, const struct icm_msg *rep)
{
	u32 qpn = conn->m.xrc ? rep->xrc_qpn : rep->qpn;

	if (!is(conn, ICM_AWAITING_REP) || reject_if_stale(conn->host, conn->peer, rep, qpn))
		return;
	note_peer(conn, rep, qpn);
	report(conn, ICM_REP_RCVD, IB_CM_REP_RECEIVED, rep);
}

static void receive_mra(struct conn *conn, const struct icm_msg *mra, enum icm_state state)
{
	struct icm_machine *m = &conn->m;

	m->state = state;
	m->retry.patience.try_ms = icm_time_ms(mra->service_time) + icm_time_ms(m->path_timeout);
	arm(conn, m->retry.patience.try_ms);
	owner_hear(conn, IB_CM_MRA_RECEIVED, mra);
}

static void receive_rej(struct conn *conn, const struct icm_msg *rej)
{
	if (is(conn, ICM_AWAITING_REP | ICM_HOLDING_REQ | ICM_AWAITING_RTU))
		report(conn, rej->reason == IB_CM_REJ_STALE_CONN ? ICM_TIMEWAIT : ICM_IDLE,
		       IB_CM_REJ_RECEIVED, rej);
	else if (is(conn, ICM_HOLDING_REP | ICM_IN(ESTABLISHED) | ICM_IN(DREQ_SENT)))
		report(conn, ICM_TIMEWAIT, IB_CM_REJ_RECEIVED, rej);
}

static void receive_dreq(struct conn *conn, const struct icm_msg *dreq)
{
	if (dreq->qpn != conn->owner.qpn)
		return;
	if (is(conn, ICM_AWAITING_RTU | ICM_IN(ESTABLISHED) | ICM_IN(DREQ_SENT)))
		report(conn, ICM_DREQ_RCVD, IB_CM_DREQ_RECEIVED, dreq);
	else if (is(conn, ICM_IN(TIMEWAIT)))
		answer(conn->host, conn->peer, dreq, 0);
}

static void receive_with_both_ids(struct conn *conn, const struct icm_msg *msg)
{
	if (msg->type == ICM_REP && is(conn, ICM_IN(ESTABLISHED) | ICM_IN(MRA_REP_SENT)))
		repeat(conn);
	else if (msg->type == ICM_RTU && is(conn, ICM_AWAITING_RTU))
		report(conn, ICM_ESTABLISHED, IB_CM_RTU_RECEIVED, msg);
	else if (msg->type == ICM_MRA && msg->subject == ICM_ABOUT_REP &&
		 is(conn, ICM_IN(REP_SENT)))
		receive_mra(conn, msg, ICM_MRA_REP_RCVD);
	else if (msg->type == ICM_REJ && msg->subject != ICM_ABOUT_REQ)
		receive_rej(conn, msg);
	else if (msg->type == ICM_DREQ)
		receive_dreq(conn, msg);
	else if (msg->type == ICM_DREP && is(conn, ICM_IN(DREQ_SENT) | ICM_IN(DREQ_RCVD)))
		report(conn, ICM_TIMEWAIT, IB_CM_DREP_RECEIVED, msg);
}

static void receive_with_our_id(struct conn *conn, const struct icm_msg *msg)
{
	if (msg->type == ICM_REP)
		receive_rep(conn, msg);
	else if (msg->type == ICM_MRA && msg->subject == ICM_ABOUT_REQ &&
		 is(conn, ICM_IN(REQ_SENT)))
		receive_mra(conn, msg, ICM_MRA_REQ_RCVD);
	else if (msg->type == ICM_REJ && msg->subject == ICM_ABOUT_REQ)
		receive_rej(conn, msg);
}

static void receive(struct host *host, u32 from, const union icm_mad *mad)
{
	struct icm_msg msg;
	struct conn *conn;

	require(!icm_parse(mad, &msg), "%s is sent", mad_name(mad));
	conn = host_find(host, msg.receiver_id);
	if (msg.type == ICM_REQ) {
		receive_req(host, from, &msg);
	} else if (msg.type == ICM_REJ && msg.reason == IB_CM_REJ_TIMEOUT) {
		conn = host_find_by_sender(host, from, &msg);
		if (is(conn, REMEMBERED))
			receive_rej(conn, &msg);
	} else if (conn && conn->m.remote_id && conn->m.remote_id == msg.sender_id) {
		receive_with_both_ids(conn, &msg);
	} else if (msg.type == ICM_DREQ) {
		answer(host, from, &msg, 0);
	} else if (conn && !conn->m.remote_id) {
		receive_with_our_id(conn, &msg);
	}
}

static void destroy(struct conn *conn, bool decline)
{
	__be64 guid = cpu_to_be64(host_guid(conn->host));
	union icm_mad mad;

	if (is(conn, ICM_AWAITING_REP)) {
		icm_write_rej(&mad, IB_CM_REJ_TIMEOUT, &guid, sizeof(guid));
		send(conn, &mad, ICM_IDLE);
	} else if (is(conn, ICM_IN(ESTABLISHED))) {
		if (conn->m.active || !conn->m.xrc)
			send_blank(conn, ICM_DREQ, ICM_IDLE);
	} else if (is(conn, ICM_IN(DREQ_RCVD))) {
		send_blank(conn, ICM_DREP, ICM_IDLE);
	} else if (is(conn, ICM_PAIRED) && !(decline && is(conn, ICM_IN(REQ_RCVD)))) {
		icm_write_rej(&mad, IB_CM_REJ_CONSUMER_DEFINED, NULL, 0);
		send(conn, &mad, ICM_IDLE);
	}
	enter(conn, ICM_IDLE);
	conn->freed = true;
}

static void open_active(struct conn *conn, const struct icm_context *ctx)
{
	conn->excuses.may_strand_peer = true;
	conn->m.active = true;
	conn->m.xrc = IBA_GET(CM_REQ_EXTENDED_TRANSPORT_TYPE, &ctx->mad->req);
	conn->m.patience = ctx->opening->patience;
	conn->m.path_timeout = ctx->opening->packet_life + 1;
}

static int call(struct conn *conn, enum icm_input input, const struct icm_context *ctx)
{
	static const u8 next[ICM_INPUTS] = {
		[ICM_DO_REQ] = ICM_REQ_SENT, [ICM_DO_REP] = ICM_REP_SENT,
		[ICM_DO_RTU] = ICM_ESTABLISHED, [ICM_DO_DREQ] = ICM_DREQ_SENT,
		[ICM_DO_DREP] = ICM_TIMEWAIT,
	};

	if (!owner_may(conn, input))
		return -EINVAL;
	if (input == ICM_DO_REQ)
		open_active(conn, ctx);

	if (input == ICM_DO_DESTROY || input == ICM_DO_DECLINE) {
		destroy(conn, input == ICM_DO_DECLINE);
	} else if (input == ICM_DO_ESTABLISH) {
		report(conn, ICM_ESTABLISHED, IB_CM_USER_ESTABLISHED, NULL);
	} else if (input == ICM_DO_REJ) {
		send(conn, ctx->mad, is(conn, ICM_AWAITING_RTU) ? ICM_TIMEWAIT : ICM_IDLE);
	} else if (input == ICM_DO_MRA) {
		write_last(conn, ctx->mad);
		if (!ctx->withhold)
			repeat(conn);
		enter(conn, conn->m.active ? ICM_MRA_REP_SENT : ICM_MRA_REQ_SENT);
	} else if (next[input]) {
		send(conn, ctx->mad, next[input]);
	}
	return 0;
}

static void tick(struct conn *conn)
{
	struct icm_patience *left = &conn->m.retry.patience;

	if (is(conn, ICM_IN(TIMEWAIT))) {
		report(conn, ICM_IDLE, IB_CM_TIMEWAIT_EXIT, NULL);
	} else if (--left->tries) {
		repeat(conn);
		arm(conn, left->try_ms);
	} else if (is(conn, ICM_IN(DREQ_SENT))) {
		report(conn, ICM_TIMEWAIT, IB_CM_DREQ_ERROR, NULL);
	} else {
		report(conn, ICM_IDLE, conn->m.active ? IB_CM_REQ_ERROR : IB_CM_REP_ERROR, NULL);
	}
}

const struct engine stock_engine = { .receive = receive, .call = call, .tick = tick };
