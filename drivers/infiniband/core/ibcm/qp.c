// SPDX-License-Identifier: GPL-2.0-only
/* The attributes with which a client takes its QP through INIT, RTR and RTS. */
#include "../cma/compat/kernel.h"
#include "id.h"
#include "trace.h"

static bool icm_has_alternate(const struct icm_id *id)
{
	return id->alternate && !id->has_migrated;
}

static int icm_qp_alternate(const struct icm_id *id, struct ib_qp_attr *attr)
{
	const struct icm_way *way = id->alternate;

	icm_way_qp_address(way, &attr->alt_ah_attr);
	attr->alt_port_num = way->peer->port->num;
	attr->alt_pkey_index = way->pkey_index;
	attr->alt_timeout = way->ack_timeout;
	return IB_QP_ALT_PATH;
}

/* These three return the mask. */
static int icm_qp_init(const struct icm_id *id, struct ib_qp_attr *attr)
{
	attr->port_num = id->way.peer->port->num;
	attr->pkey_index = id->way.pkey_index;
	attr->qp_access_flags = IB_ACCESS_REMOTE_WRITE;
	if (id->qp.responder_resources)
		attr->qp_access_flags |= IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_ATOMIC |
					 cma_flush_access(id->pub.device);
	return IB_QP_STATE | IB_QP_PORT | IB_QP_PKEY_INDEX | IB_QP_ACCESS_FLAGS;
}

static int icm_qp_rtr(const struct icm_id *id, struct ib_qp_attr *attr)
{
	int mask = IB_QP_STATE | IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN;

	icm_way_qp_address(&id->way, &attr->ah_attr);
	attr->path_mtu = id->way.path.mtu;
	attr->dest_qp_num = id->machine.remote_qpn;
	attr->rq_psn = id->qp.rq_psn;
	if (id->qp.type == IB_QPT_RC || id->qp.type == IB_QPT_XRC_TGT) {
		attr->max_dest_rd_atomic = id->qp.responder_resources;
		attr->min_rnr_timer = 0;
		mask |= IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER;
	}
	return icm_has_alternate(id) ? mask | icm_qp_alternate(id, attr) : mask;
}

static int icm_qp_rts(const struct icm_id *id, struct ib_qp_attr *attr)
{
	bool sends_reliably = id->qp.type == IB_QPT_RC || id->qp.type == IB_QPT_XRC_INI;
	int mask = 0;

	if (icm_has_alternate(id)) {
		attr->path_mig_state = IB_MIG_REARM;
		mask = IB_QP_PATH_MIG_STATE;
	}
	/* After a LAP the QP is in RTS already, and only needs the new path. */
	if (id->machine.lap_state != IB_CM_LAP_UNINIT)
		return mask ? mask | icm_qp_alternate(id, attr) : -EINVAL;

	attr->sq_psn = id->qp.sq_psn;
	mask |= IB_QP_STATE | IB_QP_SQ_PSN;
	if (sends_reliably) {
		attr->retry_cnt = id->qp.retry_count;
		attr->rnr_retry = id->qp.rnr_retry_count;
		attr->max_rd_atomic = id->qp.initiator_depth;
		mask |= IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MAX_QP_RD_ATOMIC;
	}
	if (sends_reliably || id->qp.type == IB_QPT_XRC_TGT) {
		attr->timeout = id->machine.path_timeout;
		mask |= IB_QP_TIMEOUT;
	}
	return mask;
}

static int icm_qp_attr(const struct icm_id *id, struct ib_qp_attr *attr)
{
	bool is_paired = icm_machine_is(&id->machine, ICM_PAIRED);

	switch (attr->qp_state) {
	case IB_QPS_INIT:
		if (is_paired || icm_machine_is(&id->machine, ICM_AWAITING_REP))
			return icm_qp_init(id, attr);
		trace_icm_qp_init_err(&id->pub);
		break;
	case IB_QPS_RTR:
		if (is_paired)
			return icm_qp_rtr(id, attr);
		trace_icm_qp_rtr_err(&id->pub);
		break;
	case IB_QPS_RTS:
		if (is_paired)
			return icm_qp_rts(id, attr);
		trace_icm_qp_rts_err(&id->pub);
		break;
	default:
		break;
	}
	return -EINVAL;
}

int ib_cm_init_qp_attr(struct ib_cm_id *cm_id, struct ib_qp_attr *qp_attr, int *qp_attr_mask)
{
	struct icm_id *id = to_icm_id(cm_id);
	unsigned long flags;
	int mask;

	spin_lock_irqsave(&id->lock, flags);
	mask = icm_qp_attr(id, qp_attr);
	spin_unlock_irqrestore(&id->lock, flags);
	if (mask < 0)
		return mask;
	*qp_attr_mask = mask;
	return 0;
}
EXPORT_SYMBOL(ib_cm_init_qp_attr);
