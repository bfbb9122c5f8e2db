// SPDX-License-Identifier: GPL-2.0-only
/* The passive side of the IB CM: from a REQ or a SIDR_REQ to a request for the core. */
#include <rdma/ib_cache.h>

#include "base/link.h"
#include "base/port.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "listen/request.h"
#include "proto/ib/event.h"
#include "proto/ib/header.h"
#include "proto/ib/listen.h"
#include "proto/ib/timing.h"

/* However a peer sets its timers, we take it to repeat its request within these. */
#define CMA_REPEAT_MIN_MS	250
#define CMA_REPEAT_MAX_MS	4096

static u32 cma_ib_read_req(struct cma_request *req, const struct ib_cm_req_event_param *from)
{
	req->path = from->primary_path;
	req->alt_path = from->alternate_path;
	req->sid = req->path->service_id;
	req->at.has_path = true;
	req->at.pkey = be16_to_cpu(req->path->pkey);
	req->at.gid = req->path->sgid;
	req->at.gid_attr = from->ppath_sgid_attr;
	req->qp_type = from->qp_type;
	/* ib_cm has turned these to our view: "local" is how long the peer waits for us. */
	req->request_repeat_ms = clamp_t(u32, cma_ib_time_ms(from->local_cm_response_timeout),
					 CMA_REPEAT_MIN_MS, CMA_REPEAT_MAX_MS);
	req->accept_repeat_ms = min_t(u32, cma_ib_time_ms(from->remote_cm_response_timeout),
				      CMA_REPEAT_MAX_MS);
	req->news.ece = from->ece;
	req->news.param = (struct rdma_conn_param){
		.qp_num = from->remote_qpn,
		.srq = from->srq,
		.flow_control = from->flow_control,
		.initiator_depth = from->initiator_depth,
		.responder_resources = from->responder_resources,
		.rnr_retry_count = from->rnr_retry_count,
		.retry_count = from->retry_count,
		.private_data_len = IB_CM_REQ_PRIVATE_DATA_SIZE,
	};
	return from->port;
}

static u32 cma_ib_read_sidr_req(struct cma_request *req, struct ib_device *device,
				const struct ib_cm_sidr_req_event_param *from)
{
	req->sid = from->service_id;
	req->at.pkey = from->pkey;
	req->at.gid_attr = from->sgid_attr;
	req->qp_type = IB_QPT_UD;
	req->news.param.private_data_len = IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE;
	/* Within a subnet the packet names no GID. */
	if (!req->at.gid_attr)
		rdma_query_gid(device, from->port, 0, &req->at.gid);
	return from->port;
}

static void cma_ib_refuse_mtu(void *lower, enum ib_mtu mtu)
{
	u8 details = mtu << CMA_IB_ARI_MTU_SHIFT;

	ib_send_cm_rej(lower, IB_CM_REJ_INVALID_MTU, &details, sizeof(details), NULL, 0);
}

/* Listens are shared and have no context: the request alone says whose it is. */
static int cma_ib_request(struct ib_cm_id *lower, const struct ib_cm_event *event)
{
	struct cma_request req = {
		.lower = lower,
		.adopt = cma_ib_adopt,
		.refuse_mtu = cma_ib_refuse_mtu,
	};
	u32 port_num;
	int ret;

	if (event->event == IB_CM_REQ_RECEIVED)
		port_num = cma_ib_read_req(&req, &event->param.req_rcvd);
	else if (event->event == IB_CM_SIDR_REQ_RECEIVED)
		port_num = cma_ib_read_sidr_req(&req, lower->device, &event->param.sidr_req_rcvd);
	else
		return -EINVAL;
	req.news.param.private_data = event->private_data;
	/* The message's GID is only the sender's claim; the packet's is where it really went. */
	if (req.at.gid_attr)
		req.at.gid = req.at.gid_attr->gid;
	req.header_err = cma_header_parse(event->private_data, req.sid, &req.remote, &req.at.local);

	req.at.port = cma_port_get(lower->device, port_num);
	if (!req.at.port)
		return -ENODEV;
	req.ndev = req.at.port->link->request_netdev(&req.at);
	ret = cma_request(&req);
	dev_put(req.ndev);
	cma_device_put(req.at.port->owner);
	return ret;
}

void *cma_ib_listen(struct ib_device *device, const struct cma_listen_param *param)
{
	return ib_cm_insert_listen(device, cma_ib_request, cma_addr_sid(param->addr, param->ps));
}

void cma_ib_unlisten(void *lower)
{
	ib_destroy_cm_id(lower);
}
