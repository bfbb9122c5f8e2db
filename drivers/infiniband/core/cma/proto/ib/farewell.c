// SPDX-License-Identifier: GPL-2.0-only
/*
 * Telling a peer of our close after our address has gone and come back. A RoCE address that
 * returns gets a new entry in the GID table, and ib_cm can send only from the old one. So we
 * write the DREQ ourselves, and send it from keepalive's QP. It outlives the id.
 */
#include <rdma/ib_cache.h>
#include <rdma/ib_mad.h>
#include <rdma/ibta_vol1_c12.h>

#include "base/link.h"
#include "base/workqueue.h"
#include "proto/ib/farewell.h"
#include "proto/ib/note.h"
#include "proto/ib/way.h"

/* How long we wait for the address. A device's removal waits for one pause at most. */
#define CMA_FAREWELL_WAIT	(120 * HZ)
#define CMA_FAREWELL_PAUSE	(HZ / 2)
/* The answer goes to ib_cm, so we cannot know whether one was enough. */
#define CMA_FAREWELL_SENDS	4

struct cma_farewell {
	struct delayed_work work;
	struct cma_peer peer;		/* holds its namespace and device */
	struct cma_account *account;	/* held; the farewell counts as one of its ids */
	unsigned long until;
	unsigned int sends;
	union {
		struct ib_mad mad;
		struct cm_dreq_msg dreq;
	};
};

static void cma_farewell_send(struct cma_farewell *farewell, const struct ib_gid_attr *gid)
{
	struct cma_peer *peer = &farewell->peer;
	struct cma_echo_target target = {};
	struct ib_ah *ah;

	if (cma_echo_target_init(&target, peer->port, be16_to_cpu(peer->path.pkey)))
		return;
	cma_echo_begin(&target);
	ah = cma_peer_ah(peer, gid, &target);
	if (ah)
		cma_echo_send(&target, ah, &farewell->mad);
	cma_echo_end(&target);
	cma_echo_target_free(&target, ah);
}

static void cma_farewell_work(struct work_struct *work)
{
	struct cma_farewell *farewell = container_of(work, struct cma_farewell, work.work);
	struct cma_peer *peer = &farewell->peer;
	const struct ib_gid_attr *gid = cma_peer_gid(peer);

	if (!IS_ERR(gid)) {
		if (peer->port->link->is_up(peer->port, peer->net, peer->ifindex)) {
			cma_farewell_send(farewell, gid);
			farewell->sends++;
		}
		rdma_put_gid_attr(gid);
	}
	if (farewell->sends < CMA_FAREWELL_SENDS && time_before(jiffies, farewell->until) &&
	    !cma_port_is_leaving(peer->port) && gid != ERR_PTR(-ENODEV)) {
		queue_delayed_work(cma_wqs[CMA_WQ_RELEASE], &farewell->work, CMA_FAREWELL_PAUSE);
		return;
	}
	cma_account_add(farewell->account, CMA_USE_IDS, -1);
	cma_account_put(farewell->account);
	put_net(peer->net);
	cma_device_put(peer->port->owner);
	kfree(farewell);
}

void cma_ib_farewell(struct cma_conn *conn, const struct cma_peer *peer)
{
	struct cma_farewell *farewell = kzalloc(sizeof(*farewell), GFP_KERNEL | __GFP_NOWARN);
	const struct ib_cm_id *lower = conn->lower;
	struct cm_dreq_msg *dreq;

	if (!farewell)
		return;
	dreq = &farewell->dreq;
	dreq->hdr.base_version = IB_MGMT_BASE_VERSION;
	dreq->hdr.mgmt_class = IB_MGMT_CLASS_CM;
	dreq->hdr.class_version = CMA_CM_CLASS_VERSION;
	dreq->hdr.method = IB_MGMT_METHOD_SEND;
	dreq->hdr.attr_id = CM_DREQ_ATTR_ID;
	IBA_SET(CM_DREQ_LOCAL_COMM_ID, dreq, be32_to_cpu(lower->local_id));
	IBA_SET(CM_DREQ_REMOTE_COMM_ID, dreq, be32_to_cpu(lower->remote_id));
	IBA_SET(CM_DREQ_REMOTE_QPN_EECN, dreq, conn->facts.peer_qpn);
	IBA_SET_MEM(CM_DREQ_PRIVATE_DATA, dreq, &CMA_NOTE(RDMA_CM_E_ADDR_REMOVAL),
		    sizeof(struct cma_note));

	farewell->peer = *peer;
	get_net(peer->net);
	cma_device_get(peer->port->owner);
	farewell->account = cma_account_hold(conn->account);
	cma_account_add(farewell->account, CMA_USE_IDS, 1);
	farewell->until = jiffies + CMA_FAREWELL_WAIT;
	INIT_DELAYED_WORK(&farewell->work, cma_farewell_work);
	queue_delayed_work(cma_wqs[CMA_WQ_RELEASE], &farewell->work, CMA_FAREWELL_PAUSE);
}
