// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keepalive over the IB CM: a SIDR_REQ for a service that cannot exist. The peer's
 * ib_cm refuses it by itself, whichever connection manager sits above it, and the
 * refusal is the sign of life.
 */
#include <rdma/ib_cache.h>

#include "backends.h"

/* Port 0, on which nobody can listen. */
#define CMA_PROBE_SID	cpu_to_be64(RDMA_IB_IP_PS_UDP)

static int cma_ib_probe_callback(struct ib_cm_id *lower, const struct ib_cm_event *event)
{
	struct cma_peer *peer = lower->context;

	if (event->event == IB_CM_SIDR_REP_RECEIVED)
		WRITE_ONCE(peer->answered, true);
	return 0;
}

static void cma_ib_probe_drop(struct cma_peer *peer, unsigned int slot)
{
	if (peer->probes[slot])
		ib_destroy_cm_id(peer->probes[slot]);
	peer->probes[slot] = NULL;
}

void cma_ib_probe_stop(struct cma_peer *peer)
{
	unsigned int slot;

	for (slot = 0; slot < CMA_PROBES; slot++)
		cma_ib_probe_drop(peer, slot);
}

/* Held. A child has the port's default kind of GID, but its peer may speak only the other. */
static const struct ib_gid_attr *cma_ib_probe_gid(struct cma_peer *peer)
{
	const struct ib_gid_attr *own = peer->sgid_attr, *attr = ERR_PTR(-ENOENT);
	enum ib_gid_type type = sa_conv_pathrec_to_gid_type(&peer->path);

	if (sa_path_is_roce(&peer->path) && own->gid_type != type) {
		rcu_read_lock();
		attr = rdma_find_gid_by_port(own->device, &own->gid, type, own->port_num,
					     rcu_dereference(own->ndev));
		rcu_read_unlock();
	}
	if (!IS_ERR(attr))
		return attr;
	rdma_hold_gid_attr(own);
	return own;
}

/*
 * Each probe is sent once, since ib_cm would repeat it on a link that has gone down.
 * It then stays open for a whole keepalive time, so that a slow answer counts too.
 */
static int cma_ib_probe_send(struct cma_peer *peer)
{
	struct ib_cm_sidr_req_param req = {
		.path = &peer->path,
		.service_id = CMA_PROBE_SID,
		.timeout_ms = jiffies_to_msecs(peer->interval) * CMA_PROBES,
	};
	unsigned int slot = peer->next_probe++ % CMA_PROBES;
	struct ib_cm_id *lower;
	int err;

	cma_ib_probe_drop(peer, slot);
	lower = ib_create_cm_id(peer->port->device, cma_ib_probe_callback, peer);
	if (IS_ERR(lower))
		return PTR_ERR(lower);
	peer->probes[slot] = lower;
	req.sgid_attr = cma_ib_probe_gid(peer);
	err = ib_send_cm_sidr_req(lower, &req);
	rdma_put_gid_attr(req.sgid_attr);
	return err;
}

bool cma_ib_probe(struct cma_peer *peer)
{
	bool answered = READ_ONCE(peer->answered);

	if (answered) {
		cma_ib_probe_stop(peer);
		WRITE_ONCE(peer->answered, false);
	}
	/* Our own lack of memory says nothing about the peer. */
	if (cma_ib_probe_send(peer) == -ENOMEM && answered)
		WRITE_ONCE(peer->answered, true);
	return answered;
}
