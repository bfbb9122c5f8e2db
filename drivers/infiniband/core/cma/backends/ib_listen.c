// SPDX-License-Identifier: GPL-2.0-only
/* The passive side of the IB CM: from a REQ or a SIDR_REQ to a request for the core. */
#include "../trace.h"
#include "backends.h"
#include "header.h"

static void cma_ib_adopt(struct cma_id *child)
{
	struct ib_cm_id *lower = child->lower;

	lower->context = child;
	lower->cm_handler = cma_ib_callback;
}

/* A repeated REQ is then told to wait, for as long as the client takes to answer. */
static void cma_ib_taken(struct cma_id *child)
{
	if (!cma_test(child, CMA_F_UNANSWERED))
		return;
	trace_cm_send_mra(child);
	ib_prepare_cm_mra(child->lower);
}

static u32 cma_ib_read_req(struct cma_request *req, const struct ib_cm_req_event_param *from)
{
	req->path = from->primary_path;
	req->alt_path = from->alternate_path;
	req->sid = req->path->service_id;
	req->pkey = be16_to_cpu(req->path->pkey);
	req->gid = req->path->sgid;
	req->gid_attr = from->ppath_sgid_attr;
	req->qp_type = from->qp_type;
	req->taken = cma_ib_taken;
	req->event.ece = from->ece;
	req->event.param.conn = (struct rdma_conn_param){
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
	req->pkey = from->pkey;
	req->gid_attr = from->sgid_attr;
	req->qp_type = IB_QPT_UD;
	req->event.param.ud.private_data_len = IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE;
	/* Within a subnet the packet names no GID. */
	if (!req->gid_attr)
		rdma_query_gid(device, from->port, 0, &req->gid);
	return from->port;
}

/* Listens are shared and have no context: the request alone says whose it is. */
static int cma_ib_request(struct ib_cm_id *lower, const struct ib_cm_event *event)
{
	struct cma_request req = {
		.lower = lower,
		.adopt = cma_ib_adopt,
		.header_len = sizeof(struct cma_header),
	};
	u32 port_num;
	int ret;

	if (event->event == IB_CM_REQ_RECEIVED)
		port_num = cma_ib_read_req(&req, &event->param.req_rcvd);
	else if (event->event == IB_CM_SIDR_REQ_RECEIVED)
		port_num = cma_ib_read_sidr_req(&req, lower->device, &event->param.sidr_req_rcvd);
	else
		return -EINVAL;
	req.event.param.conn.private_data = event->private_data;
	/* Where the packet went counts for more than what the message says. */
	if (req.gid_attr)
		req.gid = req.gid_attr->gid;
	req.header_err = cma_header_parse(event->private_data, req.sid, &req.remote, &req.local);

	req.port = cma_port_get(lower->device, port_num);
	if (!req.port)
		return -ENODEV;
	req.ndev = req.port->link->request_netdev(&req);
	ret = cma_request(&req);
	dev_put(req.ndev);
	cma_device_put(req.port->owner);
	return ret;
}

void *cma_ib_listen(struct cma_id *id, struct ib_device *device)
{
	return ib_cm_insert_listen(device, cma_ib_request,
				   rdma_get_service_id(&id->pub, &cma_src(id)->sa));
}
