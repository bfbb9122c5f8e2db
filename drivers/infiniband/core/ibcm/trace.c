// SPDX-License-Identifier: GPL-2.0-only
/* The tracepoints, and which of them stands for which step of the protocol. */
#define CREATE_TRACE_POINTS
#include "trace.h"

/* @duplicate is the peer's repeat that @mad answers, or NULL. */
void icm_trace_send(const struct ib_cm_id *id, const union icm_mad *mad,
		    const struct icm_msg *duplicate)
{
	if (duplicate && duplicate->type == ICM_REQ)
		trace_icm_send_dup_req(id);
	if (duplicate && duplicate->type == ICM_REP)
		trace_icm_send_dup_rep(id);

	switch (icm_mad_type(mad)) {
	case ICM_REQ:
		trace_icm_send_req(id);
		break;
	case ICM_REP:
		trace_icm_send_rep(id);
		break;
	case ICM_RTU:
		trace_icm_send_rtu(id);
		break;
	case ICM_MRA:
		trace_icm_send_mra(id);
		break;
	case ICM_DREQ:
		trace_icm_send_dreq(id);
		break;
	case ICM_DREP:
		trace_icm_send_drep(id);
		break;
	case ICM_SIDR_REQ:
		trace_icm_send_sidr_req(id);
		break;
	case ICM_SIDR_REP:
		trace_icm_send_sidr_rep(id);
		break;
	case ICM_REJ:
		trace_icm_send_rej(id, IBA_GET(CM_REJ_REASON, &mad->rej));
		break;
	default:
		break;
	}
}

/* The id's state does not allow @input. */
void icm_trace_out_of_turn(const struct ib_cm_id *id, enum icm_input input)
{
	switch (input) {
	case ICM_DO_REP:
		trace_icm_send_rep_err(id);
		break;
	case ICM_DO_RTU:
		trace_icm_send_cm_rtu_err(id);
		break;
	case ICM_DO_REJ:
		trace_icm_send_unknown_rej_err(id);
		break;
	case ICM_DO_DREQ:
		trace_icm_dreq_skipped(id);
		break;
	case ICM_DO_DREP:
		trace_icm_send_drep_err(id);
		break;
	case ICM_DO_ESTABLISH:
		trace_icm_establish_err(id);
		break;
	case ICM_GOT_DREQ:
		trace_icm_dreq_unknown_err(id);
		break;
	case ICM_GOT_REJ:
	case ICM_GOT_REJ_AS_STALE:
		trace_icm_rej_unknown_err(id);
		break;
	case ICM_GOT_MRA_OF_REQ:
	case ICM_GOT_MRA_OF_REP:
		trace_icm_mra_unknown_err(id);
		break;
	default:
		break;
	}
}

/* Such a request gets no id, but the tracepoint wants one. */
void icm_trace_no_listener(const struct icm_msg *request)
{
	struct ib_cm_id id = { .remote_id = request->sender_id };

	trace_icm_no_listener_err(&id);
}
