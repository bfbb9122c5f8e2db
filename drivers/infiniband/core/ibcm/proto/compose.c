// SPDX-License-Identifier: GPL-2.0-only
/* Turns a rule's choice of message into bytes, with the connection's ids in them. */
#include "proto/compose.h"

static enum icm_subject icm_subject(const struct icm_machine *m)
{
	if (icm_machine_is(m, ICM_HOLDING_REQ) ||
	    (icm_machine_is(m, ICM_AWAITING_RTU) && icm_machine_is_queued(m)))
		return ICM_ABOUT_REQ;
	return icm_machine_is(m, ICM_HOLDING_REP) ? ICM_ABOUT_REP : ICM_ABOUT_OTHER;
}

/* A message that starts an exchange has a transaction id of ours. The others echo one. */
static void icm_stamp(const struct icm_machine *m, union icm_mad *mad)
{
	__be64 own_tid = icm_own_tid(m);

	mad->hdr.tid = m->tid;
	mad->sender_id = m->local_id;
	switch (icm_mad_type(mad)) {
	case ICM_REQ:
	case ICM_SIDR_REQ:
		mad->hdr.tid = own_tid;
		return;
	case ICM_SIDR_REP:
		mad->sender_id = m->remote_id;
		IBA_SET(CM_SIDR_REP_SERVICEID, &mad->sidr_rep, m->service_id);
		return;
	case ICM_DREQ:
		mad->hdr.tid = own_tid;
		IBA_SET(CM_DREQ_REMOTE_QPN_EECN, &mad->dreq, m->remote_qpn);
		break;
	case ICM_MRA:
		IBA_SET(CM_MRA_MESSAGE_MRAED, &mad->mra, icm_subject(m));
		break;
	case ICM_REJ:
		IBA_SET(CM_REJ_MESSAGE_REJECTED, &mad->rej, icm_subject(m));
		/* The peer has never been told our id. */
		if (m->state == ICM_REQ_RCVD)
			mad->sender_id = 0;
		break;
	default:
		break;
	}
	mad->receiver_id = m->remote_id;
}

static void icm_write(const struct icm_machine *m, enum icm_send send,
		      const struct icm_context *ctx, union icm_mad *mad)
{
	__be64 guid = cpu_to_be64(m->local_guid);

	switch (send) {
	case ICM_SEND_REJ_TIMEOUT:
		/* We do not know the peer's id, so it finds the request by our GUID and id. */
		icm_write_rej(mad, IB_CM_REJ_TIMEOUT, &guid, sizeof(guid));
		break;
	case ICM_SEND_REJ_CONSUMER:
		icm_write_rej(mad, IB_CM_REJ_CONSUMER_DEFINED, NULL, 0);
		break;
	case ICM_SEND_REJ_STALE:
		icm_write_rej(mad, IB_CM_REJ_STALE_CONN, NULL, 0);
		break;
	case ICM_SEND_DREQ:
		icm_write_blank(mad, ICM_DREQ);
		break;
	case ICM_SEND_DREP:
		icm_write_blank(mad, ICM_DREP);
		break;
	case ICM_SEND_SIDR_REJECT:
		icm_write_sidr_status(mad, IB_SIDR_REJECT);
		break;
	default:
		*mad = *ctx->mad;
	}
	icm_stamp(m, mad);
}

/* Sets @act->send. @m must still be in the state that the rule starts from. */
void icm_compose(struct icm_machine *m, enum icm_send send, const struct icm_context *ctx,
		 struct icm_actions *act)
{
	switch (send) {
	case ICM_SEND_NOTHING:
		return;
	case ICM_SEND_LAST:
		act->send = &m->last;
		act->is_repeat = !icm_machine_is_queued(m);
		return;
	case ICM_SEND_LAST_OF_REQ:
		act->scratch = m->last;
		IBA_SET(CM_REJ_MESSAGE_REJECTED, &act->scratch.rej, ICM_ABOUT_REQ);
		act->send = &act->scratch;
		act->is_repeat = true;
		return;
	default:
		break;
	}

	/* Once it is over, our last word stays, for a peer that has missed it. */
	if (icm_machine_is(m, ICM_OVER) && (m->last_type == ICM_REJ || send == ICM_SEND_DREP)) {
		icm_write(m, send, ctx, &act->scratch);
		act->send = &act->scratch;
	} else if (send == ICM_SEND_DREQ && m->last_type == ICM_DREQ) {
		act->send = &m->last;
	} else {
		icm_write(m, send, ctx, &m->last);
		m->last_type = icm_mad_type(&m->last);
		act->send = &m->last;
	}
}
