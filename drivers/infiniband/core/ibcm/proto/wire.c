// SPDX-License-Identifier: GPL-2.0-only
/* Any host can send these bytes. Nothing else may look at a message that fails here. */
#include <linux/errno.h>
#include <linux/jhash.h>
#include <linux/string.h>

#include "proto/wire.h"

static_assert(sizeof(union icm_mad) == IB_MGMT_MAD_HDR + IB_MGMT_MAD_DATA);

static u32 icm_digest(const union icm_mad *mad)
{
	return jhash2(mad->req._data, ARRAY_SIZE(mad->req._data), 0);
}

static bool icm_parse_req(const union icm_mad *mad, struct icm_msg *msg)
{
	const struct cm_req_msg *req = &mad->req;

	msg->receiver_id = 0;
	msg->digest = icm_digest(mad);
	msg->guid = IBA_GET(CM_REQ_LOCAL_CA_GUID, req);
	msg->service_id = IBA_GET(CM_REQ_SERVICE_ID, req);
	msg->qpn = IBA_GET(CM_REQ_LOCAL_QPN, req);
	msg->ack_timeout = IBA_GET(CM_REQ_PRIMARY_LOCAL_ACK_TIMEOUT, req);
	msg->sender_time = IBA_GET(CM_REQ_LOCAL_CM_RESPONSE_TIMEOUT, req);
	msg->receiver_time = IBA_GET(CM_REQ_REMOTE_CM_RESPONSE_TIMEOUT, req);
	msg->retries = IBA_GET(CM_REQ_MAX_CM_RETRIES, req);
	msg->xrc = IBA_GET(CM_REQ_TRANSPORT_SERVICE_TYPE, req) == ICM_TRANSPORT_EXTENDED &&
		   IBA_GET(CM_REQ_EXTENDED_TRANSPORT_TYPE, req) == ICM_EXTENDED_XRC;
	/* Later messages use 0 for an id that is not known yet. */
	return msg->sender_id;
}

static bool icm_parse_rep(const struct cm_rep_msg *rep, struct icm_msg *msg)
{
	msg->guid = IBA_GET(CM_REP_LOCAL_CA_GUID, rep);
	msg->qpn = IBA_GET(CM_REP_LOCAL_QPN, rep);
	msg->xrc_qpn = IBA_GET(CM_REP_LOCAL_EE_CONTEXT_NUMBER, rep);
	msg->ack_delay = IBA_GET(CM_REP_TARGET_ACK_DELAY, rep);
	return msg->sender_id;
}

static bool icm_parse_rej(const struct cm_rej_msg *rej, struct icm_msg *msg)
{
	__be64 guid = 0, *first_bytes = &guid;

	msg->subject = IBA_GET(CM_REJ_MESSAGE_REJECTED, rej);
	msg->reason = IBA_GET(CM_REJ_REASON, rej);
	if (msg->reason == IB_CM_REJ_TIMEOUT)
		IBA_GET_MEM(CM_REJ_ARI, (struct cm_rej_msg *)rej, first_bytes, sizeof(guid));
	msg->guid = be64_to_cpu(guid);
	return IBA_GET(CM_REJ_REJECTED_INFO_LENGTH, rej) <= IB_CM_REJ_ARI_LENGTH;
}

static bool icm_parse_body(const union icm_mad *mad, struct icm_msg *msg)
{
	switch (msg->type) {
	case ICM_REQ:
		return icm_parse_req(mad, msg);
	case ICM_REP:
		return icm_parse_rep(&mad->rep, msg);
	case ICM_REJ:
		return icm_parse_rej(&mad->rej, msg);
	case ICM_MRA:
		msg->subject = IBA_GET(CM_MRA_MESSAGE_MRAED, &mad->mra);
		msg->service_time = IBA_GET(CM_MRA_SERVICE_TIMEOUT, &mad->mra);
		return msg->subject <= ICM_ABOUT_OTHER;
	case ICM_DREQ:
		msg->qpn = IBA_GET(CM_DREQ_REMOTE_QPN_EECN, &mad->dreq);
		return true;
	case ICM_SIDR_REQ:
		msg->receiver_id = 0;
		msg->digest = icm_digest(mad);
		msg->service_id = IBA_GET(CM_SIDR_REQ_SERVICEID, &mad->sidr_req);
		return true;
	case ICM_SIDR_REP:
		/* Its only id is that of the request. */
		msg->receiver_id = mad->sender_id;
		msg->sender_id = 0;
		return IBA_GET(CM_SIDR_REP_ADDITIONAL_INFORMATION_LENGTH, &mad->sidr_rep) <=
		       IB_CM_SIDR_REP_INFO_LENGTH;
	case ICM_APR:
		return IBA_GET(CM_APR_ADDITIONAL_INFORMATION_LENGTH, &mad->apr) <=
		       IB_CM_APR_INFO_LENGTH;
	default:
		return true;
	}
}

/* Returns 0 or -EBADMSG. Either way @msg has the type, which is ICM_TYPES if it is unknown. */
int icm_parse(const union icm_mad *mad, struct icm_msg *msg)
{
	const struct ib_mad_hdr *hdr = &mad->hdr;
	unsigned int type = be16_to_cpu(hdr->attr_id) - ICM_FIRST_ATTR_ID;

	*msg = (struct icm_msg){
		.type = type < ICM_TYPES ? type : ICM_TYPES,
		.tid = hdr->tid,
		.sender_id = mad->sender_id,
		.receiver_id = mad->receiver_id,
	};
	if (type >= ICM_TYPES || hdr->base_version != IB_MGMT_BASE_VERSION ||
	    hdr->mgmt_class != IB_MGMT_CLASS_CM || hdr->class_version != ICM_CLASS_VERSION ||
	    hdr->method != IB_MGMT_METHOD_SEND)
		return -EBADMSG;
	return icm_parse_body(mad, msg) ? 0 : -EBADMSG;
}

/* The writers leave the ids and the transaction id to whoever knows the connection. */
void icm_write_blank(union icm_mad *mad, enum icm_type type)
{
	memset(mad, 0, sizeof(*mad));
	mad->hdr.base_version = IB_MGMT_BASE_VERSION;
	mad->hdr.mgmt_class = IB_MGMT_CLASS_CM;
	mad->hdr.class_version = ICM_CLASS_VERSION;
	mad->hdr.method = IB_MGMT_METHOD_SEND;
	mad->hdr.attr_id = cpu_to_be16(ICM_FIRST_ATTR_ID + type);
}

void icm_write_rej(union icm_mad *mad, u16 reason, const void *info, u8 info_len)
{
	icm_write_blank(mad, ICM_REJ);
	IBA_SET(CM_REJ_REASON, &mad->rej, reason);
	IBA_SET(CM_REJ_REJECTED_INFO_LENGTH, &mad->rej, info ? info_len : 0);
	IBA_SET_MEM(CM_REJ_ARI, &mad->rej, info, info_len);
}

void icm_write_sidr_status(union icm_mad *mad, enum ib_cm_sidr_status status)
{
	icm_write_blank(mad, ICM_SIDR_REP);
	IBA_SET(CM_SIDR_REP_STATUS, &mad->sidr_rep, status);
}
