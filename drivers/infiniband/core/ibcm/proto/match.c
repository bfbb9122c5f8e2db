// SPDX-License-Identifier: GPL-2.0-only
/* From a message to an input of the table, and the answers to messages with no connection. */
#include "proto/match.h"

static enum icm_input icm_match_request(const struct icm_machine *m, const struct icm_msg *msg)
{
	if (m->active || m->forgotten)
		return ICM_STRAY;
	/* Stock keeps its id when a client asks again after a rejection. */
	if (icm_machine_is(m, ICM_OVER) && m->digest != msg->digest)
		return ICM_STRAY;
	return ICM_GOT_REQUEST_AGAIN;
}

static enum icm_input icm_match_rej(const struct icm_machine *m, const struct icm_msg *msg,
				    bool both_ids)
{
	bool fits = both_ids;

	if (msg->reason == IB_CM_REJ_TIMEOUT)
		fits = both_ids && msg->guid == m->remote_guid;
	else if (msg->subject == ICM_ABOUT_REQ)
		fits = !m->remote_id;
	if (!fits)
		return ICM_STRAY;
	return msg->reason == IB_CM_REJ_STALE_CONN ? ICM_GOT_REJ_AS_STALE : ICM_GOT_REJ;
}

/* What @msg means to the connection that an index has found for it; perhaps ICM_STRAY. */
enum icm_input icm_match(const struct icm_machine *m, const struct icm_msg *msg)
{
	bool datagram = msg->type == ICM_SIDR_REQ || msg->type == ICM_SIDR_REP;
	bool both_ids = m->remote_id && m->remote_id == msg->sender_id;

	if (icm_machine_is(m, ICM_IN(IDLE) | ICM_IN(LISTEN)) || m->datagram != datagram)
		return ICM_STRAY;
	if (icm_is_request(msg->type))
		return icm_match_request(m, msg);
	/* Nobody can answer a message that we have not sent yet. */
	if (icm_machine_is_queued(m) && m->state != ICM_DREQ_SENT && m->state != ICM_CLOSING &&
	    !(msg->type == ICM_REJ && both_ids))
		return ICM_GOT_NONSENSE;

	switch (msg->type) {
	case ICM_SIDR_REP:
		return ICM_GOT_SIDR_REP;
	case ICM_REP:
		if (icm_machine_is(m, ICM_AWAITING_REP))
			return ICM_GOT_REP;
		return both_ids ? ICM_GOT_REP_AGAIN : ICM_STRAY;
	case ICM_REJ:
		return icm_match_rej(m, msg, both_ids);
	case ICM_MRA:
		if (msg->subject == ICM_ABOUT_REQ)
			return m->remote_id ? ICM_STRAY : ICM_GOT_MRA_OF_REQ;
		break;
	default:
		break;
	}

	if (!both_ids)
		return ICM_STRAY;
	switch (msg->type) {
	case ICM_MRA:
		return msg->subject == ICM_ABOUT_REP ? ICM_GOT_MRA_OF_REP : ICM_GOT_NONSENSE;
	case ICM_RTU:
		return ICM_GOT_RTU;
	case ICM_DREQ:
		return msg->qpn == m->local_qpn ? ICM_GOT_DREQ : ICM_GOT_NONSENSE;
	case ICM_DREP:
		return ICM_GOT_DREP;
	case ICM_LAP:
		return ICM_GOT_LAP;
	default:
		/* An APR, but we never send a LAP. */
		return ICM_GOT_NONSENSE;
	}
}

/*
 * Whether the connection is stale if the peer offers this QP for a new one; it then gets
 * ICM_SUPERSEDE. A new REQ is rejected as well, and a new REP is accepted.
 */
bool icm_uses_qp(const struct icm_machine *m, u64 guid, u32 qpn)
{
	return icm_machine_is(m, ICM_PAIRED) && m->remote_guid == guid && m->remote_qpn == qpn;
}

static void icm_address_to_sender(const struct icm_msg *msg, union icm_mad *answer)
{
	answer->hdr.tid = msg->tid;
	answer->sender_id = msg->receiver_id;
	answer->receiver_id = msg->sender_id;
}

/* For a message other than a request. Returns whether there is an answer. */
bool icm_answer_stray(const struct icm_msg *msg, union icm_mad *answer)
{
	if (msg->type == ICM_DREQ) {
		icm_write_blank(answer, ICM_DREP);
	} else if (msg->type == ICM_REP) {
		/* Stock takes a late copy of a REQ for a new one, and would wait a minute. */
		icm_write_rej(answer, IB_CM_REJ_INVALID_COMM_ID, NULL, 0);
		IBA_SET(CM_REJ_MESSAGE_REJECTED, &answer->rej, ICM_ABOUT_REP);
	} else {
		return false;
	}
	icm_address_to_sender(msg, answer);
	return true;
}

/* For a request that gets no id. @gid is the additional information of a REJ, or NULL. */
void icm_refuse(const struct icm_msg *request, u16 reason, const union ib_gid *gid,
		union icm_mad *answer)
{
	if (request->type == ICM_SIDR_REQ) {
		icm_write_sidr_status(answer, IB_SIDR_UNSUPPORTED);
		IBA_SET(CM_SIDR_REP_SERVICEID, &answer->sidr_rep, request->service_id);
		answer->hdr.tid = request->tid;
		answer->sender_id = request->sender_id;
	} else {
		icm_write_rej(answer, reason, gid, sizeof(*gid));
		icm_address_to_sender(request, answer);
	}
}
