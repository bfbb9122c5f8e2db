// SPDX-License-Identifier: GPL-2.0-only
/* The paths in a REQ or a LAP. They are written in the sender's view, and read in ours. */
#include <rdma/opa_addr.h>

#include "proto/timing.h"
#include "req_path.h"

#define ICM_PERMISSIVE_LID	be16_to_cpu(IB_LID_PERMISSIVE)
/* A REQ's alternate path has the fields of its primary one, this many bytes further on. */
#define ICM_ALTERNATE_SHIFT	44

/* A pointer through which the CM_REQ_PRIMARY_* macros reach the chosen path. */
static struct cm_req_msg *icm_req_fields(const struct cm_req_msg *req, bool alternate)
{
	return (void *)req + (alternate ? ICM_ALTERNATE_SHIFT : 0);
}

void icm_req_write_path(struct cm_req_msg *req, bool alternate, struct sa_path_rec *path,
			u8 ack_delay)
{
	u32 slid = be32_to_cpu(sa_path_get_slid(path)), dlid = be32_to_cpu(sa_path_get_dlid(path));
	union ib_gid sgid = path->sgid, dgid = path->dgid;
	bool subnet_local = path->hop_limit <= 1;

	/* The LID fields have 16 bits, so longer LIDs travel in the GIDs. */
	if (sa_path_is_opa(path) && opa_is_extended_lid(path->opa.dlid, path->opa.slid)) {
		sgid.global.interface_id = OPA_MAKE_ID(slid);
		dgid.global.interface_id = OPA_MAKE_ID(dlid);
		slid = 0;
		dlid = 0;
	}
	req = icm_req_fields(req, alternate);
	IBA_SET(CM_REQ_PRIMARY_LOCAL_PORT_LID, req, subnet_local ? slid : ICM_PERMISSIVE_LID);
	IBA_SET(CM_REQ_PRIMARY_REMOTE_PORT_LID, req, subnet_local ? dlid : ICM_PERMISSIVE_LID);
	memcpy(IBA_GET_MEM_PTR(CM_REQ_PRIMARY_LOCAL_PORT_GID, req), &sgid, sizeof(sgid));
	memcpy(IBA_GET_MEM_PTR(CM_REQ_PRIMARY_REMOTE_PORT_GID, req), &dgid, sizeof(dgid));
	IBA_SET(CM_REQ_PRIMARY_FLOW_LABEL, req, be32_to_cpu(path->flow_label));
	IBA_SET(CM_REQ_PRIMARY_PACKET_RATE, req, path->rate);
	IBA_SET(CM_REQ_PRIMARY_TRAFFIC_CLASS, req, path->traffic_class);
	IBA_SET(CM_REQ_PRIMARY_HOP_LIMIT, req, path->hop_limit);
	IBA_SET(CM_REQ_PRIMARY_SL, req, path->sl);
	IBA_SET(CM_REQ_PRIMARY_SUBNET_LOCAL, req, subnet_local);
	IBA_SET(CM_REQ_PRIMARY_LOCAL_ACK_TIMEOUT, req,
		icm_ack_timeout(ack_delay, path->packet_life_time));
}

bool icm_req_has_alternate(const struct cm_req_msg *req)
{
	struct cm_req_msg *fields = icm_req_fields(req, true);
	union ib_gid gid;

	memcpy(&gid, IBA_GET_MEM_PTR(CM_REQ_PRIMARY_LOCAL_PORT_GID, fields), sizeof(gid));
	return IBA_GET(CM_REQ_PRIMARY_LOCAL_PORT_LID, fields) || ib_is_opa_gid(&gid);
}

/* Completes a path that has its GIDs. Off RoCE, those also tell whether it is an OPA one. */
static void icm_path_finish(struct icm_way *way, const struct icm_port *port, u32 dlid, u32 slid)
{
	struct sa_path_rec *path = &way->path;

	path->reversible = 1;
	path->mtu_selector = IB_SA_EQ;
	path->rate_selector = IB_SA_EQ;
	path->packet_life_time_selector = IB_SA_EQ;
	path->packet_life_time = way->ack_timeout ? way->ack_timeout - 1 : 0;
	if (port->is_roce)
		return;
	if (rdma_cap_opa_ah(port->dev->ibdev, port->num) && ib_is_opa_gid(&path->dgid)) {
		path->rec_type = SA_PATH_REC_TYPE_OPA;
		dlid = opa_get_lid_from_gid(&path->dgid);
		slid = opa_get_lid_from_gid(&path->sgid);
	}
	sa_path_set_dlid(path, dlid);
	sa_path_set_slid(path, slid);
}

static void icm_req_read_path(const struct icm_arrival *in, bool alternate, struct icm_way *way)
{
	struct cm_req_msg *req = icm_req_fields(&in->mad->req, alternate);
	u32 dlid = IBA_GET(CM_REQ_PRIMARY_LOCAL_PORT_LID, req);
	u32 slid = IBA_GET(CM_REQ_PRIMARY_REMOTE_PORT_LID, req);
	struct sa_path_rec *path = &way->path;
	const struct ib_wc *wc = in->wc->wc;

	memcpy(&path->dgid, IBA_GET_MEM_PTR(CM_REQ_PRIMARY_LOCAL_PORT_GID, req),
	       sizeof(path->dgid));
	memcpy(&path->sgid, IBA_GET_MEM_PTR(CM_REQ_PRIMARY_REMOTE_PORT_GID, req),
	       sizeof(path->sgid));
	path->service_id = cpu_to_be64(in->msg.service_id);
	path->pkey = cpu_to_be16(IBA_GET(CM_REQ_PARTITION_KEY, &in->mad->req));
	path->mtu = IBA_GET(CM_REQ_PATH_PACKET_PAYLOAD_MTU, &in->mad->req);
	path->flow_label = cpu_to_be32(IBA_GET(CM_REQ_PRIMARY_FLOW_LABEL, req));
	path->hop_limit = IBA_GET(CM_REQ_PRIMARY_HOP_LIMIT, req);
	path->traffic_class = IBA_GET(CM_REQ_PRIMARY_TRAFFIC_CLASS, req);
	path->sl = IBA_GET(CM_REQ_PRIMARY_SL, req);
	path->rate = IBA_GET(CM_REQ_PRIMARY_PACKET_RATE, req);
	way->ack_timeout = IBA_GET(CM_REQ_PRIMARY_LOCAL_ACK_TIMEOUT, req);

	/* A sender in another subnet cannot know the LIDs of ours. */
	if (!in->port->is_roce && !IBA_GET(CM_REQ_PRIMARY_SUBNET_LOCAL, req)) {
		if (dlid == ICM_PERMISSIVE_LID) {
			dlid = ib_lid_cpu16(wc->slid);
			path->sl = wc->sl;
		}
		if (slid == ICM_PERMISSIVE_LID)
			slid = wc->dlid_path_bits;
	}
	if (!alternate) {
		way->qp_dlid = dlid;
		dlid = wc->slid;
	}
	icm_path_finish(way, in->port, dlid, slid);
}

/* @reply is the packet's reply address, from which the way takes its first hop. */
int icm_req_read_primary(const struct icm_arrival *in, const struct rdma_ah_attr *reply,
			 struct icm_way *way)
{
	const struct ib_gid_attr *sgid_attr = reply->grh.sgid_attr;
	struct sa_path_rec *path = &way->path;
	int err;

	icm_req_read_path(in, false, way);
	path->hop_limit = reply->grh.hop_limit;
	if (in->port->is_roce) {
		path->rec_type = sa_conv_gid_to_pathrec_type(sgid_attr->gid_type);
		memcpy(path->roce.dmac, reply->roce.dmac, ETH_ALEN);
		/* The route for these two GIDs has just been found, and v2 can take any. */
		path->roce.route_resolved = path->rec_type == SA_PATH_REC_TYPE_ROCE_V2 &&
					    !memcmp(&path->dgid, &in->sgid, sizeof(in->sgid)) &&
					    !memcmp(&path->sgid, &in->dgid, sizeof(in->dgid));
	}
	err = icm_way_set(way, in->port->dev, sgid_attr);
	/* The REQ's GIDs are only what the sender claims. */
	way->other_end = in->sender;
	return err;
}

static struct icm_way *icm_alternate_set(struct icm_way *way, const struct icm_port *port)
{
	int err = port->is_roce ? -EINVAL : icm_way_set(way, port->dev, NULL);

	if (!err)
		return way;
	kfree(way);
	return ERR_PTR(err);
}

/* These two return a new way, or an error pointer. */
struct icm_way *icm_req_read_alternate(const struct icm_arrival *in)
{
	struct icm_way *way = kzalloc(sizeof(*way), GFP_KERNEL);

	if (!way)
		return ERR_PTR(-ENOMEM);
	icm_req_read_path(in, true, way);
	return icm_alternate_set(way, in->port);
}

/* A LAP leaves out the P_Key and the MTU, which stay the connection's. */
struct icm_way *icm_lap_read_path(const struct icm_arrival *in, __be16 pkey, u8 mtu)
{
	struct icm_way *way = kzalloc(sizeof(*way), GFP_KERNEL);
	struct cm_lap_msg *lap = (void *)&in->mad->lap;
	struct sa_path_rec *path;

	if (!way)
		return ERR_PTR(-ENOMEM);
	path = &way->path;
	memcpy(&path->dgid, IBA_GET_MEM_PTR(CM_LAP_ALTERNATE_LOCAL_PORT_GID, lap),
	       sizeof(path->dgid));
	memcpy(&path->sgid, IBA_GET_MEM_PTR(CM_LAP_ALTERNATE_REMOTE_PORT_GID, lap),
	       sizeof(path->sgid));
	path->pkey = pkey;
	path->mtu = mtu;
	path->flow_label = cpu_to_be32(IBA_GET(CM_LAP_ALTERNATE_FLOW_LABEL, lap));
	path->hop_limit = IBA_GET(CM_LAP_ALTERNATE_HOP_LIMIT, lap);
	path->traffic_class = IBA_GET(CM_LAP_ALTERNATE_TRAFFIC_CLASS, lap);
	path->sl = IBA_GET(CM_LAP_ALTERNATE_SL, lap);
	path->rate = IBA_GET(CM_LAP_ALTERNATE_PACKET_RATE, lap);
	way->ack_timeout = IBA_GET(CM_LAP_ALTERNATE_LOCAL_ACK_TIMEOUT, lap);
	icm_path_finish(way, in->port, IBA_GET(CM_LAP_ALTERNATE_LOCAL_PORT_LID, lap),
			IBA_GET(CM_LAP_ALTERNATE_REMOTE_PORT_LID, lap));
	return icm_alternate_set(way, in->port);
}
