// SPDX-License-Identifier: GPL-2.0-only
/* What our own ib_cm knows beyond <rdma/ib_cm.h>. It serves explanations alone. */
#include <linux/module.h>

#include "diag/ending.h"
#include "listen/request.h"
#include "proto/ib/engine.h"
#include "proto/ib/header.h"

const struct ib_cm_ext *cma_engine __ro_after_init;

void cma_ib_tally(struct cma_conn *conn, u32 *repeats, u32 *unheard)
{
	struct ib_cm_tally tally;

	if (!cma_engine)
		return;
	cma_engine->tally(conn->lower, &tally);
	*repeats = tally.repeats;
	*unheard = tally.unheard;
}

/* Other services belong to other clients of ib_cm, and port 0 is keepalive's probe. */
static bool cma_is_our_service(__be64 sid)
{
	u64 ps = be64_to_cpu(sid) >> CMA_SID_PORT_BITS;

	return (ps == RDMA_PS_TCP || ps == RDMA_PS_UDP || ps == RDMA_PS_IB ||
		ps == RDMA_PS_IPOIB) && (u16)be64_to_cpu(sid);
}

static void cma_on_refusal(const struct ib_cm_refusal *refusal)
{
	static const u8 reasons[] = {
		[IB_CM_REFUSED_NO_LISTENER]	= RDMA_CM_R_PORT_CLOSED,
		[IB_CM_REFUSED_STALE]		= RDMA_CM_R_STALE_CONNECTION,
		[IB_CM_REFUSED_BAD_PATH]	= RDMA_CM_R_BAD_PATH,
		[IB_CM_REFUSED_FLOOD]		= RDMA_CM_R_REQUEST_FLOOD,
		[IB_CM_REFUSED_NO_WAY_BACK]	= RDMA_CM_R_CANNOT_REPLY,
	};
	struct cma_request req = { .sid = refusal->service_id, .at.gid_attr = refusal->sgid_attr };
	int status = refusal->reason;

	if (!cma_is_our_service(req.sid))
		return;
	req.at.port = cma_port_get(refusal->device, refusal->port);
	if (!req.at.port)
		return;
	req.header_err = cma_header_parse(refusal->private_data, req.sid, &req.remote,
					  &req.at.local);
	/* Finding an IPoIB netdev would sleep. */
	if (req.at.gid_attr) {
		req.at.gid = req.at.gid_attr->gid;
		req.ndev = req.at.port->link->request_netdev(&req.at);
	}
	if (!status)
		status = refusal->cause == IB_CM_REFUSED_FLOOD ? -ENOBUFS : -EHOSTUNREACH;
	cma_request_missed(&req, reasons[refusal->cause], status);
	dev_put(req.ndev);
	cma_device_put(req.at.port->owner);
}

static void cma_on_unanswered(const struct ib_cm_tag *tag, u32 waited_ms)
{
	cma_ending_unanswered(tag->words[0], tag->words[1], waited_ms);
}

static const struct ib_cm_observer cma_observer = {
	.refused = cma_on_refusal,
	.unanswered = cma_on_unanswered,
};

int __init cma_engine_init(void)
{
	cma_engine = symbol_get(ib_cm_ext);
	if (cma_engine)
		cma_engine->observe(&cma_observer);
	return 0;
}

void cma_engine_exit(void)
{
	if (!cma_engine)
		return;
	cma_engine->observe(NULL);
	symbol_put(ib_cm_ext);
}
