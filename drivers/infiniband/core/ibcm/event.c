// SPDX-License-Identifier: GPL-2.0-only
/* From a queued event and its message to what the client's callback gets. */
#include <rdma/ib_cache.h>

#include "event.h"

static u16 icm_packet_pkey(const struct icm_id *id, const struct ib_mad_recv_wc *wc)
{
	u16 pkey;

	if (ib_get_cached_pkey(id->pub.device, id->request_port->num, wc->wc->pkey_index, &pkey))
		return 0;
	return pkey;
}

static void icm_report_req(struct icm_id *id, const struct ib_mad_recv_wc *wc,
			   struct icm_report *report)
{
	const struct cm_req_msg *req = (void *)wc->recv_buf.mad;
	const struct icm_peer *peer = id->way.peer;

	/* The depths and the response times are turned to the receiver's view. */
	report->event.param.req_rcvd = (struct ib_cm_req_event_param){
		.listen_id = &id->listener->pub,
		.bth_pkey = icm_packet_pkey(id, wc),
		.port = peer->port->num,
		.primary_path = &report->paths[0],
		.alternate_path = id->alternate ? &report->paths[1] : NULL,
		.ppath_sgid_attr = peer->attr.grh.sgid_attr,
		.remote_ca_guid = cpu_to_be64(id->machine.remote_guid),
		.remote_qkey = IBA_GET(CM_REQ_LOCAL_Q_KEY, req),
		.remote_qpn = id->machine.remote_qpn,
		.qp_type = id->qp.type,
		.starting_psn = id->qp.sq_psn,
		.responder_resources = id->qp.responder_resources,
		.initiator_depth = id->qp.initiator_depth,
		.local_cm_response_timeout = IBA_GET(CM_REQ_REMOTE_CM_RESPONSE_TIMEOUT, req),
		.remote_cm_response_timeout = IBA_GET(CM_REQ_LOCAL_CM_RESPONSE_TIMEOUT, req),
		.flow_control = IBA_GET(CM_REQ_END_TO_END_FLOW_CONTROL, req),
		.retry_count = id->qp.retry_count,
		.rnr_retry_count = id->qp.rnr_retry_count,
		.srq = IBA_GET(CM_REQ_SRQ, req),
		.ece.vendor_id = IBA_GET(CM_REQ_VENDOR_ID, req),
		.ece.attr_mod = be32_to_cpu(req->hdr.attr_mod),
	};
	report->paths[0] = id->way.path;
	if (id->alternate)
		report->paths[1] = id->alternate->path;
	/* An OPA GID only carries a LID. Clients know the port by its first GID. */
	if (sa_path_is_opa(&report->paths[0]) && ib_is_opa_gid(&report->paths[0].sgid))
		rdma_query_gid(id->pub.device, peer->port->num, 0, &report->paths[0].sgid);
}

static void icm_report_rep(const struct icm_id *id, const struct cm_rep_msg *rep,
			   struct ib_cm_rep_event_param *param)
{
	*param = (struct ib_cm_rep_event_param){
		.remote_ca_guid = cpu_to_be64(id->machine.remote_guid),
		.remote_qkey = IBA_GET(CM_REP_LOCAL_Q_KEY, rep),
		.remote_qpn = id->machine.remote_qpn,
		.starting_psn = id->qp.sq_psn,
		.responder_resources = id->qp.responder_resources,
		.initiator_depth = id->qp.initiator_depth,
		.target_ack_delay = IBA_GET(CM_REP_TARGET_ACK_DELAY, rep),
		.failover_accepted = IBA_GET(CM_REP_FAILOVER_ACCEPTED, rep),
		.flow_control = IBA_GET(CM_REP_END_TO_END_FLOW_CONTROL, rep),
		.rnr_retry_count = id->qp.rnr_retry_count,
		.srq = IBA_GET(CM_REP_SRQ, rep),
		.ece.vendor_id = IBA_GET(CM_REP_VENDOR_ID_H, rep) << 16 |
				 IBA_GET(CM_REP_VENDOR_ID_M, rep) << 8 |
				 IBA_GET(CM_REP_VENDOR_ID_L, rep),
		.ece.attr_mod = be32_to_cpu(rep->hdr.attr_mod),
	};
}

static void icm_report_sidr_req(struct icm_id *id, const struct ib_mad_recv_wc *wc,
				struct ib_cm_sidr_req_event_param *param)
{
	*param = (struct ib_cm_sidr_req_event_param){
		.listen_id = &id->listener->pub,
		.service_id = id->pub.service_id,
		.sgid_attr = id->way.peer->attr.grh.sgid_attr,
		.bth_pkey = icm_packet_pkey(id, wc),
		.port = id->request_port->num,
		.pkey = IBA_GET(CM_SIDR_REQ_PARTITION_KEY, (void *)wc->recv_buf.mad),
	};
}

static void icm_report_sidr_rep(const struct icm_id *id, struct cm_sidr_rep_msg *rep,
				struct ib_cm_sidr_rep_event_param *param)
{
	*param = (struct ib_cm_sidr_rep_event_param){
		.status = IBA_GET(CM_SIDR_REP_STATUS, rep),
		.qkey = IBA_GET(CM_SIDR_REP_Q_KEY, rep),
		.qpn = IBA_GET(CM_SIDR_REP_QPN, rep),
		.info = IBA_GET_MEM_PTR(CM_SIDR_REP_ADDITIONAL_INFORMATION, rep),
		.info_len = IBA_GET(CM_SIDR_REP_ADDITIONAL_INFORMATION_LENGTH, rep),
		.sgid_attr = id->way.peer->attr.grh.sgid_attr,
	};
}

static void icm_report_rej(union icm_mad *mad, struct ib_cm_event *event)
{
	/* When we end a stale connection ourselves there is no REJ, but clients expect its data. */
	static union icm_mad blank;
	struct cm_rej_msg *rej = mad ? &mad->rej : &blank.rej;

	event->param.rej_rcvd = (struct ib_cm_rej_event_param){
		.reason = mad ? IBA_GET(CM_REJ_REASON, rej) : IB_CM_REJ_STALE_CONN,
		.ari = IBA_GET_MEM_PTR(CM_REJ_ARI, rej),
		.ari_length = IBA_GET(CM_REJ_REJECTED_INFO_LENGTH, rej),
	};
	event->private_data = IBA_GET_MEM_PTR(CM_REJ_PRIVATE_DATA, rej);
}

/* @report points into @queued's message, which must be kept until the callback has returned. */
void icm_report(struct icm_id *id, const struct icm_event *queued, struct icm_report *report)
{
	union icm_mad *mad = queued->wc ? (void *)queued->wc->recv_buf.mad : NULL;
	struct ib_cm_event *event = &report->event;

	lockdep_assert_held(&id->lock);

	*event = (struct ib_cm_event){ .event = queued->type };
	switch (event->event) {
	case IB_CM_REQ_RECEIVED:
		icm_report_req(id, queued->wc, report);
		event->private_data = IBA_GET_MEM_PTR(CM_REQ_PRIVATE_DATA, &mad->req);
		break;
	case IB_CM_REP_RECEIVED:
		icm_report_rep(id, &mad->rep, &event->param.rep_rcvd);
		event->private_data = IBA_GET_MEM_PTR(CM_REP_PRIVATE_DATA, &mad->rep);
		break;
	case IB_CM_RTU_RECEIVED:
		event->private_data = IBA_GET_MEM_PTR(CM_RTU_PRIVATE_DATA, &mad->rtu);
		break;
	case IB_CM_DREQ_RECEIVED:
		event->private_data = IBA_GET_MEM_PTR(CM_DREQ_PRIVATE_DATA, &mad->dreq);
		break;
	case IB_CM_DREP_RECEIVED:
		event->private_data = IBA_GET_MEM_PTR(CM_DREP_PRIVATE_DATA, &mad->drep);
		break;
	case IB_CM_MRA_RECEIVED:
		event->param.mra_rcvd.service_timeout = IBA_GET(CM_MRA_SERVICE_TIMEOUT, &mad->mra);
		event->private_data = IBA_GET_MEM_PTR(CM_MRA_PRIVATE_DATA, &mad->mra);
		break;
	case IB_CM_REJ_RECEIVED:
		icm_report_rej(mad, event);
		break;
	case IB_CM_LAP_RECEIVED:
		report->paths[1] = id->alternate->path;
		event->param.lap_rcvd.alternate_path = &report->paths[1];
		event->private_data = IBA_GET_MEM_PTR(CM_LAP_PRIVATE_DATA, &mad->lap);
		break;
	case IB_CM_SIDR_REQ_RECEIVED:
		icm_report_sidr_req(id, queued->wc, &event->param.sidr_req_rcvd);
		event->private_data = IBA_GET_MEM_PTR(CM_SIDR_REQ_PRIVATE_DATA, &mad->sidr_req);
		break;
	case IB_CM_SIDR_REP_RECEIVED:
		icm_report_sidr_rep(id, &mad->sidr_rep, &event->param.sidr_rep_rcvd);
		event->private_data = IBA_GET_MEM_PTR(CM_SIDR_REP_PRIVATE_DATA, &mad->sidr_rep);
		break;
	case IB_CM_REQ_ERROR:
	case IB_CM_REP_ERROR:
	case IB_CM_DREQ_ERROR:
	case IB_CM_SIDR_REQ_ERROR:
		event->param.send_status = queued->status;
		break;
	default:
		break;
	}
}
