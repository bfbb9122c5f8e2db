// SPDX-License-Identifier: GPL-2.0-only
/* A new REQ or SIDR_REQ: refuse it, or make an id for it and offer that to the listener. */
#include <rdma/ib_cache.h>

#include "../cma/compat/kernel.h"
#include "create.h"
#include "keys.h"
#include "listener.h"
#include "proto/match.h"
#include "quota.h"
#include "req_path.h"
#include "request.h"
#include "run.h"
#include "trace.h"

/* Longer than a copy takes to cross our REJ. A client may ask again with the very same bytes. */
#define ICM_STALE_COPY_MS	1000

/*
 * The peer has offered a QP for a new connection. If an older one uses that QP, the peer has
 * forgotten it, perhaps by a reboot: ends it, and returns true.
 */
bool icm_supersede(struct icm_device *dev, const struct icm_sender *sender, u64 guid, u32 qpn)
{
	struct icm_id *old = icm_find_qp(dev, sender, guid, qpn);
	bool is_stale;

	if (!old)
		return false;
	spin_lock_irq(&old->lock);
	is_stale = icm_uses_qp(&old->machine, guid, qpn);
	if (is_stale) {
		trace_icm_staleconn_err(old->pub.local_id, old->pub.remote_id);
		icm_run_plain(old, ICM_SUPERSEDE);
	}
	spin_unlock_irq(&old->lock);
	icm_id_put(old);
	return is_stale;
}

/* Whether the REQ has ended an old connection, or is a copy of one that just did. */
static bool icm_req_is_stale(const struct icm_arrival *in)
{
	const struct icm_msg *msg = &in->msg;
	struct icm_stale *last = &in->port->stale[msg->digest % ICM_DIGESTS];

	if (last->digest == msg->digest && time_is_after_jiffies64(last->until))
		return true;
	if (!icm_supersede(in->port->dev, &in->sender, msg->guid, msg->qpn))
		return false;
	last->digest = msg->digest;
	last->until = get_jiffies_64() + msecs_to_jiffies(ICM_STALE_COPY_MS);
	return true;
}

static void icm_request_refuse(const struct icm_arrival *in, const struct rdma_ah_attr *reply,
			       enum ib_cm_refusal_cause cause, enum ib_cm_rej_reason reason)
{
	union ib_gid gid, *info = NULL;
	union icm_mad answer;

	if (reason == IB_CM_REJ_INVALID_GID &&
	    !rdma_query_gid(in->port->dev->ibdev, in->port->num, 0, &gid))
		info = &gid;
	if (reason == IB_CM_REJ_INVALID_ALT_GID)
		info = IBA_GET_MEM_PTR(CM_REQ_PRIMARY_REMOTE_PORT_GID, (void *)&in->mad->req);
	icm_refuse(&in->msg, reason, info, &answer);
	trace_icm_issue_rej(0, in->msg.sender_id);
	icm_arrival_report(in, cause, reason);
	icm_arrival_answer(in, reply, &answer);
}

/* The type of QP that the receiver of a REQ needs, or 0. */
static enum ib_qp_type icm_req_qp_type(const struct icm_arrival *in)
{
	switch (IBA_GET(CM_REQ_TRANSPORT_SERVICE_TYPE, &in->mad->req)) {
	case ICM_TRANSPORT_RC:
		return IB_QPT_RC;
	case ICM_TRANSPORT_UC:
		return IB_QPT_UC;
	default:
		return in->msg.xrc ? IB_QPT_XRC_TGT : 0;
	}
}

/* These two return 0, a reason to refuse the request, or -ENOMEM. */
static int icm_request_read_req(struct icm_id *id, const struct icm_arrival *in,
				const struct rdma_ah_attr *reply)
{
	const struct cm_req_msg *req = &in->mad->req;
	int err = icm_req_read_primary(in, reply, &id->way);
	struct icm_way *alternate;

	if (err)
		return err == -ENOMEM ? err : IB_CM_REJ_INVALID_GID;
	if (icm_req_has_alternate(req)) {
		alternate = icm_req_read_alternate(in);
		if (IS_ERR(alternate))
			return PTR_ERR(alternate) == -ENOMEM ? -ENOMEM : IB_CM_REJ_INVALID_ALT_GID;
		id->alternate = alternate;
	}
	id->qp = (struct icm_qp_terms){
		.type = icm_req_qp_type(in),
		.sq_psn = IBA_GET(CM_REQ_STARTING_PSN, req),
		.responder_resources = IBA_GET(CM_REQ_INITIATOR_DEPTH, req),
		.initiator_depth = IBA_GET(CM_REQ_RESPONDER_RESOURCES, req),
		.retry_count = IBA_GET(CM_REQ_RETRY_COUNT, req),
		.rnr_retry_count = IBA_GET(CM_REQ_RNR_RETRY_COUNT, req),
	};
	return icm_add_qp(id, &in->sender, in->msg.guid, in->msg.qpn) ? -ENOMEM : 0;
}

static int icm_request_read_sidr(struct icm_id *id, const struct icm_arrival *in,
				 const struct rdma_ah_attr *reply)
{
	id->way.other_end = in->sender;
	id->way.pkey_index = in->wc->wc->pkey_index;
	id->way.peer = icm_peer_find(in->port, reply);
	return id->way.peer ? 0 : -ENOMEM;
}

static void icm_request_offer(struct icm_id *id, struct icm_arrival *in, struct icm_id *listener,
			      atomic_t *share)
{
	struct icm_opening opening = {
		.local_guid = be64_to_cpu(id->pub.device->node_guid),
		.hi_tid = id->way.peer->port->hi_tid,
	};
	struct icm_step step __uninitialized;

	icm_step_init(&step, NULL)->wc = in->wc;
	step.ctx.msg = &in->msg;
	step.ctx.opening = &opening;
	in->wc = NULL;

	spin_lock_irq(&id->lock);
	id->pub.service_id = cpu_to_be64(in->msg.service_id);
	id->listener = listener;
	id->share = share;
	id->request_port = in->port;
	id->is_offered = true;
	icm_run(id, in->msg.type == ICM_REQ ? ICM_GOT_REQ : ICM_GOT_SIDR_REQ, &step);
	spin_unlock_irq(&id->lock);
}

/* With 0 the new id has taken over the offer, the reference to @listener and @share. */
static int icm_request_admit(struct icm_arrival *in, const struct rdma_ah_attr *reply,
			     struct icm_id *listener, atomic_t *share)
{
	struct icm_device *dev = in->port->dev;
	struct icm_id *id;
	int ret;

	kref_get(&dev->refs);
	id = icm_id_create(dev, dev->ibdev, listener->pub.cm_handler, listener->pub.context);
	if (IS_ERR(id))
		return -ENOMEM;
	if (in->msg.type == ICM_REQ)
		ret = icm_request_read_req(id, in, reply);
	else
		ret = icm_request_read_sidr(id, in, reply);
	if (!ret && icm_add_request(id, &in->sender, &in->msg)) {
		trace_icm_insert_failed_err(in->msg.sender_id);
		ret = -ENOMEM;
	}
	/* From the offer on, the owner's reference is the client's to drop. */
	if (!ret)
		icm_request_offer(icm_id_get(id), in, listener, share);
	icm_id_put(id);
	return ret;
}

/* @reply is the packet's reply address. */
void icm_request(struct icm_arrival *in, const struct rdma_ah_attr *reply)
{
	const struct icm_msg *msg = &in->msg;
	struct icm_port *port = in->port;
	struct icm_id *listener;
	int ret = -ENOMEM;
	atomic_t *share;

	lockdep_assert_held(&port->dev->rx_lock);

	/* Our old QP may still be sending to that QP, so the peer must ask once more. */
	if (msg->type == ICM_REQ && icm_req_is_stale(in)) {
		icm_request_refuse(in, reply, IB_CM_REFUSED_STALE, IB_CM_REJ_STALE_CONN);
		return;
	}
	listener = icm_listener_offer(port->dev, msg->service_id);
	if (!listener) {
		icm_trace_no_listener(msg);
		icm_request_refuse(in, reply, IB_CM_REFUSED_NO_LISTENER,
				   IB_CM_REJ_INVALID_SERVICE_ID);
		return;
	}

	share = icm_quota_charge(port, &in->sender, msg->service_id, listener);
	if (share)
		ret = icm_request_admit(in, reply, listener, share);
	if (!ret)
		return;
	if (share)
		icm_quota_uncharge(port, share, listener);
	icm_listener_offer_done(listener);
	icm_id_put(listener);
	/* Without an answer the peer repeats its request, and there may be room by then. */
	if (ret < 0)
		icm_arrival_turn_away(in, IB_CM_REFUSED_FLOOD);
	else
		icm_request_refuse(in, reply, IB_CM_REFUSED_BAD_PATH, ret);
}
