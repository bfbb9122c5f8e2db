// SPDX-License-Identifier: GPL-2.0-only
/* The calls on a connection that has begun. None of them sleeps. */
#include "../cma/compat/kernel.h"
#include "answer.h"
#include "run.h"
#include "window.h"

/* In every message, private data is the last field. Returns false if it does not fit. */
static bool icm_put_data(union icm_mad *mad, size_t room, const void *data, u8 len)
{
	if (data && len <= room)
		memcpy((void *)(mad + 1) - room, data, len);
	return !data || len <= room;
}

static int icm_call_locked(struct icm_id *id, enum icm_input input, struct icm_step *step)
{
	return icm_is_gone(id->dev) ? -EINVAL : icm_run(id, input, step);
}

static int icm_call(struct ib_cm_id *cm_id, enum icm_input input, const union icm_mad *mad,
		    bool withhold)
{
	struct icm_step step __uninitialized;
	struct icm_id *id = to_icm_id(cm_id);
	unsigned long flags;
	int err;

	icm_step_init(&step, mad)->ctx.withhold = withhold;
	spin_lock_irqsave(&id->lock, flags);
	err = icm_call_locked(id, input, &step);
	spin_unlock_irqrestore(&id->lock, flags);
	return err;
}

/* For the messages that hold nothing of the caller's but private data. */
static int icm_call_with_data(struct ib_cm_id *cm_id, enum icm_input input, enum icm_type type,
			      size_t room, const void *data, u8 len)
{
	union icm_mad mad __uninitialized;

	icm_write_blank(&mad, type);
	return icm_put_data(&mad, room, data, len) ? icm_call(cm_id, input, &mad, false) : -EINVAL;
}

static void icm_write_rep(union icm_mad *mad, const struct icm_id *id,
			  const struct ib_cm_rep_param *param)
{
	const struct ib_device *ibdev = id->pub.device;
	struct cm_rep_msg *rep = &mad->rep;

	mad->hdr.attr_mod = cpu_to_be32(param->ece.attr_mod);
	IBA_SET(CM_REP_VENDOR_ID_L, rep, param->ece.vendor_id);
	IBA_SET(CM_REP_VENDOR_ID_M, rep, param->ece.vendor_id >> 8);
	IBA_SET(CM_REP_VENDOR_ID_H, rep, param->ece.vendor_id >> 16);
	IBA_SET(CM_REP_STARTING_PSN, rep, param->starting_psn);
	IBA_SET(CM_REP_RESPONDER_RESOURCES, rep, param->responder_resources);
	IBA_SET(CM_REP_TARGET_ACK_DELAY, rep, ibdev->attrs.local_ca_ack_delay);
	IBA_SET(CM_REP_FAILOVER_ACCEPTED, rep, param->failover_accepted);
	IBA_SET(CM_REP_RNR_RETRY_COUNT, rep, param->rnr_retry_count);
	IBA_SET(CM_REP_LOCAL_CA_GUID, rep, be64_to_cpu(ibdev->node_guid));
	if (id->machine.xrc) {
		/* An XRC target only receives, and always through shared receive queues. */
		IBA_SET(CM_REP_LOCAL_EE_CONTEXT_NUMBER, rep, param->qp_num);
		IBA_SET(CM_REP_SRQ, rep, 1);
	} else {
		IBA_SET(CM_REP_LOCAL_QPN, rep, param->qp_num);
		IBA_SET(CM_REP_INITIATOR_DEPTH, rep, param->initiator_depth);
		IBA_SET(CM_REP_END_TO_END_FLOW_CONTROL, rep, param->flow_control);
		IBA_SET(CM_REP_SRQ, rep, param->srq);
	}
}

int ib_send_cm_rep(struct ib_cm_id *cm_id, struct ib_cm_rep_param *param)
{
	struct icm_step step __uninitialized;
	struct icm_id *id = to_icm_id(cm_id);
	union icm_mad mad __uninitialized;
	unsigned long flags;
	int err;

	icm_write_blank(&mad, ICM_REP);
	if (!icm_put_data(&mad, IB_CM_REP_PRIVATE_DATA_SIZE, param->private_data,
			  param->private_data_len))
		return -EINVAL;

	spin_lock_irqsave(&id->lock, flags);
	icm_write_rep(&mad, id, param);
	if (icm_machine_is(&id->machine, ICM_HOLDING_REQ))
		icm_window_choose_flow(id, cm_id->service_id);
	err = icm_call_locked(id, ICM_DO_REP, icm_step_init(&step, &mad));
	if (!err) {
		id->qp.rq_psn = IBA_GET(CM_REP_STARTING_PSN, &mad.rep);
		id->qp.responder_resources = param->responder_resources;
		id->qp.initiator_depth = param->initiator_depth;
	}
	spin_unlock_irqrestore(&id->lock, flags);
	return err;
}
EXPORT_SYMBOL(ib_send_cm_rep);

int ib_send_cm_rtu(struct ib_cm_id *cm_id, const void *private_data, u8 private_data_len)
{
	return icm_call_with_data(cm_id, ICM_DO_RTU, ICM_RTU, IB_CM_RTU_PRIVATE_DATA_SIZE,
				  private_data, private_data_len);
}
EXPORT_SYMBOL(ib_send_cm_rtu);

int ib_send_cm_dreq(struct ib_cm_id *cm_id, const void *private_data, u8 private_data_len)
{
	return icm_call_with_data(cm_id, ICM_DO_DREQ, ICM_DREQ, IB_CM_DREQ_PRIVATE_DATA_SIZE,
				  private_data, private_data_len);
}
EXPORT_SYMBOL(ib_send_cm_dreq);

int ib_send_cm_drep(struct ib_cm_id *cm_id, const void *private_data, u8 private_data_len)
{
	return icm_call_with_data(cm_id, ICM_DO_DREP, ICM_DREP, IB_CM_DREP_PRIVATE_DATA_SIZE,
				  private_data, private_data_len);
}
EXPORT_SYMBOL(ib_send_cm_drep);

int ib_send_cm_rej(struct ib_cm_id *cm_id, enum ib_cm_rej_reason reason, void *ari, u8 ari_length,
		   const void *private_data, u8 private_data_len)
{
	union icm_mad mad;

	if (ari && ari_length > IB_CM_REJ_ARI_LENGTH)
		return -EINVAL;
	icm_write_rej(&mad, reason, ari, ari ? ari_length : 0);
	if (!icm_put_data(&mad, IB_CM_REJ_PRIVATE_DATA_SIZE, private_data, private_data_len))
		return -EINVAL;
	return icm_call(cm_id, ICM_DO_REJ, &mad, false);
}
EXPORT_SYMBOL(ib_send_cm_rej);

/* With @withhold, the MRA is sent only if the peer repeats its message. */
int icm_send_mra(struct ib_cm_id *cm_id, u8 service_time, bool withhold, const void *data, u8 len)
{
	union icm_mad mad __uninitialized;

	icm_write_blank(&mad, ICM_MRA);
	IBA_SET(CM_MRA_SERVICE_TIMEOUT, &mad.mra, service_time);
	if (!icm_put_data(&mad, IB_CM_MRA_PRIVATE_DATA_SIZE, data, len))
		return -EINVAL;
	return icm_call(cm_id, ICM_DO_MRA, &mad, withhold);
}

int ib_send_cm_sidr_rep(struct ib_cm_id *cm_id, struct ib_cm_sidr_rep_param *param)
{
	union icm_mad mad;
	struct cm_sidr_rep_msg *rep = &mad.sidr_rep;

	icm_write_sidr_status(&mad, param->status);
	if ((param->info && param->info_length > IB_CM_SIDR_REP_INFO_LENGTH) ||
	    !icm_put_data(&mad, IB_CM_SIDR_REP_PRIVATE_DATA_SIZE, param->private_data,
			  param->private_data_len))
		return -EINVAL;
	mad.hdr.attr_mod = cpu_to_be32(param->ece.attr_mod);
	IBA_SET(CM_SIDR_REP_VENDOR_ID_L, rep, param->ece.vendor_id);
	IBA_SET(CM_SIDR_REP_VENDOR_ID_H, rep, (u8)(param->ece.vendor_id >> 8));
	IBA_SET(CM_SIDR_REP_QPN, rep, param->qp_num);
	IBA_SET(CM_SIDR_REP_Q_KEY, rep, param->qkey);
	if (param->info) {
		IBA_SET(CM_SIDR_REP_ADDITIONAL_INFORMATION_LENGTH, rep, param->info_length);
		IBA_SET_MEM(CM_SIDR_REP_ADDITIONAL_INFORMATION, rep, param->info,
			    param->info_length);
	}
	return icm_call(cm_id, ICM_DO_SIDR_REP, &mad, false);
}
EXPORT_SYMBOL(ib_send_cm_sidr_rep);

static int icm_establish(struct icm_id *id)
{
	if (icm_is_gone(id->dev))
		return -ENODEV;
	if (id->machine.state == ICM_ESTABLISHED)
		return -EISCONN;
	return icm_run_plain(id, ICM_DO_ESTABLISH);
}

/* No message of ours awaits an answer while we are established, so the peer can be changed. */
static int icm_migrate(struct icm_id *id)
{
	if (!id->alternate || id->has_migrated || icm_run_plain(id, ICM_DO_MIGRATE))
		return -EINVAL;
	swap(id->way, *id->alternate);
	id->has_migrated = true;
	id->machine.path_timeout = id->way.ack_timeout;
	id->machine.hi_tid = id->way.peer->port->hi_tid;
	return 0;
}

int ib_cm_notify(struct ib_cm_id *cm_id, enum ib_event_type event)
{
	struct icm_id *id = to_icm_id(cm_id);
	unsigned long flags;
	int err = -EINVAL;

	spin_lock_irqsave(&id->lock, flags);
	if (event == IB_EVENT_COMM_EST)
		err = icm_establish(id);
	else if (event == IB_EVENT_PATH_MIG)
		err = icm_migrate(id);
	spin_unlock_irqrestore(&id->lock, flags);
	return err;
}
EXPORT_SYMBOL(ib_cm_notify);
