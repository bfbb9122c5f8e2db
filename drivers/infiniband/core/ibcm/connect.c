// SPDX-License-Identifier: GPL-2.0-only
/* The calls that open a connection, or ask for a datagram service. */
#include "../cma/compat/kernel.h"
#include "handle.h"
#include "req_path.h"
#include "run.h"
#include "window.h"

/* All that a request needs, made ready before the id is touched. */
struct icm_dial {
	union icm_mad mad;
	struct icm_way way;
	struct icm_way *alternate;
	struct icm_qp_terms qp;
	struct icm_opening opening;
	__be64 service_id;
};

static bool icm_may_dial(const struct icm_id *id)
{
	lockdep_assert_held(&id->lock);

	/* Events of an earlier connection would be reported with the new one's details. */
	return id->pub.state == IB_CM_IDLE && id->machine.owned && !id->nr_events;
}

/*
 * An id that has been used before gets a new number, so that the peer does not take the new
 * request for a repeat, and we do not take an old answer for the new one's.
 */
static int icm_dial_start(struct icm_id *id, struct icm_dial *dial)
{
	enum icm_input input = icm_mad_type(&dial->mad) == ICM_REQ ? ICM_DO_REQ : ICM_DO_SIDR_REQ;
	__be32 spare_number = 0;
	struct icm_step step __uninitialized;
	int err = 0;

	if (READ_ONCE(id->way.peer))
		err = icm_id_number(id, &spare_number);
	if (err)
		return err;
	icm_step_init(&step, &dial->mad)->ctx.opening = &dial->opening;

	spin_lock_irq(&id->lock);
	if (icm_may_dial(id) && (spare_number || !id->way.peer)) {
		if (spare_number) {
			icm_run_plain(id, ICM_EVICT);
			swap(id->pub.local_id, spare_number);
			icm_machine_init(&id->machine, id->pub.local_id);
		}
		swap(id->way, dial->way);
		swap(id->alternate, dial->alternate);
		id->has_migrated = false;
		id->qp = dial->qp;
		id->pub.service_id = dial->service_id;
		icm_window_choose_flow(id, dial->service_id);
		err = icm_run(id, input, &step);
	} else {
		err = -EINVAL;
	}
	spin_unlock_irq(&id->lock);

	if (spare_number)
		icm_id_unnumber(spare_number);
	return err;
}

static int icm_dial(struct icm_id *id, struct icm_dial *dial, const struct ib_gid_attr *sgid_attr)
{
	int err = icm_way_set(&dial->way, id->dev, sgid_attr);

	if (!err && dial->alternate)
		err = icm_way_set(dial->alternate, id->dev, NULL);
	/* Here we may sleep for the handle, and can tell the caller if the adapter refuses it. */
	if (!err)
		err = icm_handle_make(dial->way.peer, ICM_TRACK_USUAL);
	if (!err) {
		dial->opening.local_guid = be64_to_cpu(id->pub.device->node_guid);
		dial->opening.hi_tid = dial->way.peer->port->hi_tid;
		/* A callback may come at once, and end the id. */
		err = icm_dial_start(icm_id_get(id), dial);
		icm_id_put(id);
	}
	icm_way_clear(&dial->way);
	icm_way_free(dial->alternate);
	return err;
}

static bool icm_req_is_valid(const struct ib_cm_req_param *param)
{
	const struct sa_path_rec *path = param->primary_path, *alternate = param->alternate_path;

	if (param->qp_type != IB_QPT_RC && param->qp_type != IB_QPT_UC &&
	    param->qp_type != IB_QPT_XRC_INI)
		return false;
	if (param->private_data && param->private_data_len > IB_CM_REQ_PRIVATE_DATA_SIZE)
		return false;
	return path &&
	       (!alternate || (alternate->pkey == path->pkey && alternate->mtu == path->mtu));
}

static void icm_write_req(union icm_mad *mad, const struct ib_device *ibdev,
			  const struct ib_cm_req_param *param)
{
	u8 ack_delay = ibdev->attrs.local_ca_ack_delay;
	struct cm_req_msg *req = &mad->req;

	icm_write_blank(mad, ICM_REQ);
	mad->hdr.attr_mod = cpu_to_be32(param->ece.attr_mod);
	IBA_SET(CM_REQ_VENDOR_ID, req, param->ece.vendor_id);
	IBA_SET(CM_REQ_SERVICE_ID, req, be64_to_cpu(param->service_id));
	IBA_SET(CM_REQ_LOCAL_CA_GUID, req, be64_to_cpu(ibdev->node_guid));
	IBA_SET(CM_REQ_LOCAL_QPN, req, param->qp_num);
	IBA_SET(CM_REQ_STARTING_PSN, req, param->starting_psn);
	IBA_SET(CM_REQ_INITIATOR_DEPTH, req, param->initiator_depth);
	IBA_SET(CM_REQ_END_TO_END_FLOW_CONTROL, req, param->flow_control);
	IBA_SET(CM_REQ_REMOTE_CM_RESPONSE_TIMEOUT, req, param->remote_cm_response_timeout);
	IBA_SET(CM_REQ_LOCAL_CM_RESPONSE_TIMEOUT, req, param->local_cm_response_timeout);
	IBA_SET(CM_REQ_MAX_CM_RETRIES, req, param->max_cm_retries);
	IBA_SET(CM_REQ_PARTITION_KEY, req, be16_to_cpu(param->primary_path->pkey));
	IBA_SET(CM_REQ_PATH_PACKET_PAYLOAD_MTU, req, param->primary_path->mtu);
	if (param->qp_type == IB_QPT_XRC_INI) {
		/* An XRC initiator only sends. */
		IBA_SET(CM_REQ_TRANSPORT_SERVICE_TYPE, req, ICM_TRANSPORT_EXTENDED);
		IBA_SET(CM_REQ_EXTENDED_TRANSPORT_TYPE, req, ICM_EXTENDED_XRC);
	} else {
		IBA_SET(CM_REQ_TRANSPORT_SERVICE_TYPE, req,
			param->qp_type == IB_QPT_UC ? ICM_TRANSPORT_UC : ICM_TRANSPORT_RC);
		IBA_SET(CM_REQ_RESPONDER_RESOURCES, req, param->responder_resources);
		IBA_SET(CM_REQ_RETRY_COUNT, req, param->retry_count);
		IBA_SET(CM_REQ_RNR_RETRY_COUNT, req, param->rnr_retry_count);
		IBA_SET(CM_REQ_SRQ, req, param->srq);
	}

	icm_req_write_path(req, false, param->primary_path, ack_delay);
	/* Across routers, this is the LID by which the peer's subnet reaches us. */
	if (param->primary_path->hop_limit > 1 && param->primary_path_inbound)
		IBA_SET(CM_REQ_PRIMARY_LOCAL_PORT_LID, req,
			be32_to_cpu(sa_path_get_dlid(param->primary_path_inbound)));
	if (param->alternate_path)
		icm_req_write_path(req, true, param->alternate_path, ack_delay);
	if (param->private_data)
		IBA_SET_MEM(CM_REQ_PRIVATE_DATA, req, param->private_data, param->private_data_len);
}

int ib_send_cm_req(struct ib_cm_id *cm_id, struct ib_cm_req_param *param)
{
	struct icm_dial dial __uninitialized;
	u8 life;

	if (!icm_req_is_valid(param))
		return -EINVAL;
	dial.alternate = NULL;
	if (param->alternate_path) {
		dial.alternate = kzalloc(sizeof(*dial.alternate), GFP_KERNEL);
		if (!dial.alternate)
			return -ENOMEM;
		dial.alternate->path = *param->alternate_path;
		dial.alternate->ack_timeout = param->alternate_path->packet_life_time + 1;
	}
	dial.way = (struct icm_way){ .path = *param->primary_path };
	if (param->primary_path_outbound)
		dial.way.qp_dlid = be32_to_cpu(sa_path_get_dlid(param->primary_path_outbound));
	dial.service_id = param->service_id;
	dial.qp = (struct icm_qp_terms){
		.type = param->qp_type,
		.rq_psn = param->starting_psn & GENMASK(23, 0),
		.responder_resources = param->responder_resources,
		.initiator_depth = param->initiator_depth,
		.retry_count = param->retry_count,
	};
	life = param->primary_path->packet_life_time;
	dial.opening = (struct icm_opening){
		.patience.try_ms = 2 * icm_time_ms(life) +
				   icm_time_ms(param->remote_cm_response_timeout),
		.patience.tries = param->max_cm_retries + 1,
		.packet_life = life,
	};
	icm_write_req(&dial.mad, cm_id->device, param);
	return icm_dial(to_icm_id(cm_id), &dial, param->ppath_sgid_attr);
}
EXPORT_SYMBOL(ib_send_cm_req);

int ib_send_cm_sidr_req(struct ib_cm_id *cm_id, struct ib_cm_sidr_req_param *param)
{
	struct icm_dial dial = {
		.service_id = param->service_id,
		.opening.patience.try_ms = clamp(param->timeout_ms, 1UL, (unsigned long)S32_MAX),
		.opening.patience.tries = param->max_cm_retries + 1,
	};
	struct cm_sidr_req_msg *req = &dial.mad.sidr_req;

	if (!param->path ||
	    (param->private_data && param->private_data_len > IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE))
		return -EINVAL;
	dial.way.path = *param->path;
	icm_write_blank(&dial.mad, ICM_SIDR_REQ);
	IBA_SET(CM_SIDR_REQ_PARTITION_KEY, req, be16_to_cpu(param->path->pkey));
	IBA_SET(CM_SIDR_REQ_SERVICEID, req, be64_to_cpu(param->service_id));
	if (param->private_data)
		IBA_SET_MEM(CM_SIDR_REQ_PRIVATE_DATA, req, param->private_data,
			    param->private_data_len);
	return icm_dial(to_icm_id(cm_id), &dial, param->sgid_attr);
}
EXPORT_SYMBOL(ib_send_cm_sidr_req);
