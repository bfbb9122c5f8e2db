// SPDX-License-Identifier: GPL-2.0-only
/*
 * A connection as its owner sees it. The two tables here say what a client of ib_cm may rely
 * on, and owe nothing to proto/table.c. Since no phase comes twice, each end has one outcome.
 */
#include "model/model.h"

/* The module's ring of events for one id, of ICM_EVENTS_MAX, must have room for this many. */
#define MAX_EVENTS	7

#define SAME		PHASES
#define ENDED		(PHASES + 1)	/* DRAINING if the id shows TIMEWAIT, else DONE */
#define HANDSHAKE	(IN(REQUESTING) | IN(ASKED) | IN(ACCEPTING) | IN(ACCEPTED))

struct change {
	u32 from;
	u8 to;
};

static const struct change calls[ICM_DO_DECLINE + 1] = {
	[ICM_DO_REQ]		= { IN(NEW), REQUESTING },
	[ICM_DO_REP]		= { IN(ASKED), ACCEPTING },
	[ICM_DO_RTU]		= { IN(ACCEPTED), CONNECTED },
	[ICM_DO_MRA]		= { IN(ASKED) | IN(ACCEPTED) | IN(CONNECTED), SAME },
	[ICM_DO_REJ]		= { HANDSHAKE, ENDED },
	[ICM_DO_DREQ]		= { IN(CONNECTED), LEAVING },
	[ICM_DO_DREP]		= { IN(TOLD_TO_LEAVE), DRAINING },
	[ICM_DO_SIDR_REQ]	= { IN(NEW), QUERYING },
	[ICM_DO_SIDR_REP]	= { IN(QUERIED), DONE },
	[ICM_DO_ESTABLISH]	= { IN(ACCEPTING), SAME },
	[ICM_DO_MIGRATE]	= { IN(CONNECTED), SAME },
	[ICM_DO_DESTROY]	= { ~(u32)IN(GONE), GONE },
	[ICM_DO_DECLINE]	= { ~(u32)IN(GONE), GONE },
};

static const struct change events[IB_CM_SIDR_REP_RECEIVED + 1] = {
	[IB_CM_REQ_RECEIVED]	= { IN(NEW), ASKED },
	[IB_CM_REQ_ERROR]	= { IN(REQUESTING), DONE },
	[IB_CM_REP_RECEIVED]	= { IN(REQUESTING), ACCEPTED },
	[IB_CM_REP_ERROR]	= { IN(ACCEPTING), DONE },
	[IB_CM_RTU_RECEIVED]	= { IN(ACCEPTING), CONNECTED },
	[IB_CM_USER_ESTABLISHED] = { IN(ACCEPTING), CONNECTED },
	[IB_CM_MRA_RECEIVED]	= { IN(REQUESTING) | IN(ACCEPTING), SAME },
	[IB_CM_REJ_RECEIVED]	= { HANDSHAKE | IN(CONNECTED) | IN(LEAVING), ENDED },
	[IB_CM_LAP_RECEIVED]	= { IN(CONNECTED), SAME },
	[IB_CM_DREQ_RECEIVED]	= { IN(ACCEPTING) | IN(ACCEPTED) | IN(CONNECTED) | IN(LEAVING),
				    TOLD_TO_LEAVE },
	[IB_CM_DREQ_ERROR]	= { IN(LEAVING), DRAINING },
	[IB_CM_DREP_RECEIVED]	= { IN(LEAVING) | IN(TOLD_TO_LEAVE), DRAINING },
	[IB_CM_TIMEWAIT_EXIT]	= { IN(DRAINING), DONE },
	[IB_CM_SIDR_REQ_RECEIVED] = { IN(NEW), QUERIED },
	[IB_CM_SIDR_REQ_ERROR]	= { IN(QUERYING), DONE },
	[IB_CM_SIDR_REP_RECEIVED] = { IN(QUERYING), DONE },
};

static void enter(struct conn *conn, u8 phase)
{
	struct owner *owner = &conn->owner;

	if (phase == SAME)
		return;
	if (phase == ENDED)
		phase = icm_machine_public_state(&conn->m) == IB_CM_TIMEWAIT ? DRAINING : DONE;
	owner->phase = phase;
	owner->sent_mra = false;
	owner->got_mra = false;
	owner->since = now;
	owner->deadline = now + MS * owner->patience.try_ms * owner->patience.tries;
}

static void hear_mra(struct conn *conn, const struct icm_msg *mra)
{
	struct owner *owner = &conn->owner;
	ktime_t asked = MS * icm_time_ms(mra->service_time);
	ktime_t until = min(now + asked, owner->since + asked * owner->patience.tries);

	require(!owner->got_mra, "%s reports a second MRA", conn_name(conn));
	owner->got_mra = true;
	owner->deadline = max(owner->deadline, until);
}

/* @msg is what caused the event, if anything did. */
void owner_hear(struct conn *conn, enum ib_cm_event_type event, const struct icm_msg *msg)
{
	struct owner *owner = &conn->owner;

	trace("    reports %s", event_names[event]);
	require(owner_is(conn, events[event].from), "%s reports %s to an owner that is %s",
		conn_name(conn), event_names[event], phase_names[owner->phase]);
	require(++owner->events <= MAX_EVENTS, "%s reports too many events", conn_name(conn));

	switch (event) {
	case IB_CM_REQ_RECEIVED:
		/* The client chooses the server's timeout, within a limit. */
		owner->patience.tries = msg->retries + 1;
		owner->patience.try_ms = min_t(u32, icm_time_ms(msg->sender_time),
					       ICM_LINGER_MAX_MS / owner->patience.tries);
		break;
	case IB_CM_MRA_RECEIVED:
		hear_mra(conn, msg);
		break;
	case IB_CM_REQ_ERROR:
	case IB_CM_REP_ERROR:
	case IB_CM_DREQ_ERROR:
	case IB_CM_SIDR_REQ_ERROR:
		require(now >= owner->deadline, "%s gives up %lld us early", conn_name(conn),
			ktime_us_delta(owner->deadline, now));
		break;
	default:
		break;
	}
	enter(conn, events[event].to);
	driver->event(conn, event);
}

/* The engine is about to send a DREQ for the owner, which hears only the outcome. */
void owner_superseded(struct conn *conn)
{
	if (owner_is(conn, IN(CONNECTED)))
		enter(conn, LEAVING);
}

/* Whether the call must succeed. After a LAP, which no model sends, there is more to it. */
bool owner_may(const struct conn *conn, enum icm_input call)
{
	if (call == ICM_DO_MRA && (conn->owner.sent_mra || owner_is(conn, IN(CONNECTED))))
		return false;
	return owner_is(conn, calls[call].from);
}

static void excuse_call(struct conn *conn, enum icm_input call, u8 phase)
{
	if (call == ICM_DO_DECLINE && phase == ASKED)
		conn->excuses.may_come_again = true;
	if (call == ICM_DO_DESTROY && phase == CONNECTED && conn->m.xrc && !conn->m.active)
		conn->excuses.may_strand_peer = true;
}

static int try_call(struct conn *conn, enum icm_input call, const struct icm_context *ctx)
{
	u8 phase = conn->owner.phase;
	int err;

	trace("%s: the owner calls %s%s", conn_name(conn), input_names[call] + strlen("DO_"),
	      ctx->withhold ? ", to be sent on a repeat" : "");
	err = conn->host->engine->call(conn, call, ctx);
	if (err)
		return err;
	require(IN(phase) & calls[call].from, "%s accepts %s from an owner that is %s",
		conn_name(conn), input_names[call], phase_names[phase]);
	excuse_call(conn, call, phase);
	conn->owner.sent_mra |= call == ICM_DO_MRA;
	enter(conn, calls[call].to);
	check_conn(conn);
	return 0;
}

/* Any call but a request, whether or not it fits the phase. */
int owner_try(struct conn *conn, enum icm_input call, const union icm_mad *mad, bool withhold)
{
	return try_call(conn, call, &(struct icm_context){ .mad = mad, .withhold = withhold });
}

static void write_rep(const struct conn *conn, union icm_mad *mad)
{
	icm_write_blank(mad, ICM_REP);
	IBA_SET(CM_REP_LOCAL_CA_GUID, &mad->rep, host_guid(conn->host));
	if (conn->m.xrc)
		IBA_SET(CM_REP_LOCAL_EE_CONTEXT_NUMBER, &mad->rep, conn->owner.qpn);
	else
		IBA_SET(CM_REP_LOCAL_QPN, &mad->rep, conn->owner.qpn);
}

/* A call that owner_may(), with an ordinary message. A REP offers @conn->owner.qpn. */
void owner_call(struct conn *conn, enum icm_input call, const struct terms *terms, bool withhold)
{
	static const u8 types[ARRAY_SIZE(calls)] = {
		[ICM_DO_RTU] = ICM_RTU, [ICM_DO_MRA] = ICM_MRA, [ICM_DO_DREQ] = ICM_DREQ,
		[ICM_DO_DREP] = ICM_DREP, [ICM_DO_SIDR_REP] = ICM_SIDR_REP,
	};
	union icm_mad mad;

	if (call == ICM_DO_REP)
		write_rep(conn, &mad);
	else if (call == ICM_DO_REJ)
		icm_write_rej(&mad, IB_CM_REJ_CONSUMER_DEFINED, NULL, 0);
	else
		icm_write_blank(&mad, types[call]);
	if (call == ICM_DO_MRA)
		IBA_SET(CM_MRA_SERVICE_TIMEOUT, &mad.mra, terms->mra_time);
	require(!owner_try(conn, call, &mad, withhold), "%s refuses %s from an owner that is %s",
		conn_name(conn), input_names[call], phase_names[conn->owner.phase]);
}

static void write_req(const struct conn *conn, const struct terms *terms, union icm_mad *mad)
{
	struct cm_req_msg *req = &mad->req;

	icm_write_blank(mad, ICM_REQ);
	IBA_SET(CM_REQ_LOCAL_CA_GUID, req, host_guid(conn->host));
	IBA_SET(CM_REQ_LOCAL_QPN, req, conn->owner.qpn);
	IBA_SET(CM_REQ_LOCAL_CM_RESPONSE_TIMEOUT, req, terms->response_time);
	IBA_SET(CM_REQ_REMOTE_CM_RESPONSE_TIMEOUT, req, terms->response_time);
	IBA_SET(CM_REQ_MAX_CM_RETRIES, req, terms->retries);
	IBA_SET(CM_REQ_PRIMARY_LOCAL_ACK_TIMEOUT, req, icm_ack_timeout(0, terms->packet_life));
	if (terms->service == SERVICE_XRC) {
		IBA_SET(CM_REQ_TRANSPORT_SERVICE_TYPE, req, ICM_TRANSPORT_EXTENDED);
		IBA_SET(CM_REQ_EXTENDED_TRANSPORT_TYPE, req, ICM_EXTENDED_XRC);
	}
}

void owner_connect(struct host *host, u32 peer, u32 qpn, const struct terms *terms)
{
	struct conn *conn = host_new_conn(host, peer);
	bool sidr = terms->service == SERVICE_SIDR;
	struct icm_opening opening = {
		.local_guid = host_guid(host),
		.hi_tid = 1,
		.patience.try_ms = icm_time_ms(terms->response_time) +
				   (sidr ? 0 : 2 * icm_time_ms(terms->packet_life)),
		.patience.tries = terms->retries + 1,
		.packet_life = terms->packet_life,
	};
	union icm_mad mad;

	conn->owner.qpn = qpn;
	conn->owner.patience = opening.patience;
	if (sidr)
		icm_write_blank(&mad, ICM_SIDR_REQ);
	else
		write_req(conn, terms, &mad);
	require(!try_call(conn, sidr ? ICM_DO_SIDR_REQ : ICM_DO_REQ,
			  &(struct icm_context){ .mad = &mad, .opening = &opening }),
		"%s refuses a request", conn_name(conn));
}
