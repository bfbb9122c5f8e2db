// SPDX-License-Identifier: GPL-2.0-only
/*
 * How a connection that was up has ended. If this host begins the end, cma_end_begin() notes
 * how, and the protocol tells that to the peer. The ending is recorded once, when the client
 * hears of it or when the id goes, whichever is first. All runs under the id's lock.
 */
#include <linux/sched/signal.h>

#include "base/link.h"
#include "conn/blame.h"
#include "conn/peer.h"
#include "conn/state.h"
#include "diag/ending.h"
#include "ending.h"
#include "qp.h"

bool cma_id_is_connected(const struct cma_id *id)
{
	lockdep_assert_held(&id->lock);
	return id->state == CMA_ID_CONNECTION && cma_conn_state_is_up(id->conn->state) &&
	       !id->proto->is_datagram;
}

/* The lower id cannot speak from an address that has gone, even once that is back. */
static noinline void cma_end_bid_farewell(struct cma_id *id)
{
	struct cma_peer peer = {};

	if (!id->proto->farewell || !id->port->link->lost_source || !cma_conn_lower(id->conn, id))
		return;
	cma_peer_describe(&peer, id);
	id->proto->farewell(id->conn, &peer);
}

/* Only the first call counts. */
void cma_end_begin(struct cma_id *id, enum rdma_cm_ending how)
{
	struct cma_conn *conn = id->conn;

	lockdep_assert_held(&id->lock);
	if (conn->how)
		return;
	/* At any other time the client may have destroyed its QP, which we would not know. */
	conn->qp_state = how == RDMA_CM_E_DISCONNECT ? cma_qp_state(id) : CMA_QP_UNSEEN;
	conn->how = cma_port_is_doomed(id->port) ? RDMA_CM_E_DEVICE_REMOVAL : how;
	if (conn->addr_removed)
		cma_end_bid_farewell(id);
}

static void cma_end_record(struct cma_id *id, struct cma_ending *ending, struct cma_why *why)
{
	struct cma_facts *facts = &id->conn->facts;
	ktime_t port_event_at = READ_ONCE(id->port->event_at);

	if (ktime_after(port_event_at, max(facts->established, READ_ONCE(facts->event_at))))
		cma_facts_note(facts, READ_ONCE(id->port->event), port_event_at);
	cma_conn_tally(id);
	cma_record_ending(id, ending, why->reason ? why : NULL);
}

static void cma_end_record_ours(struct cma_id *id, struct cma_why *why, bool unanswered)
{
	struct cma_conn *conn = id->conn;
	struct cma_ending ending = {
		.by = RDMA_CM_SIDE_LOCAL,
		.how = conn->how,
		.qp_state = conn->qp_state,
		.unanswered = unanswered,
	};

	if (conn->how == RDMA_CM_E_KILL) {
		ending.killer = &conn->facts.killer->who;
		*why = (struct cma_why){ .reason = RDMA_CM_R_KILLED, .status = -ECONNABORTED };
	} else if (conn->how == RDMA_CM_E_DEVICE_REMOVAL) {
		*why = (struct cma_why){ .reason = RDMA_CM_R_DEVICE_REMOVED, .status = -ENODEV };
	} else if (!why->reason && conn->qp_state == IB_QPS_ERR) {
		*why = (struct cma_why){ .reason = RDMA_CM_R_QP_ERROR, .status = -EIO };
		cma_blame(id, why);
	}
	cma_end_record(id, &ending, why);
}

/* After cma_end_begin(). @why has no reason if nothing else went wrong. */
void cma_end_by_us(struct cma_id *id, struct cma_why *why)
{
	cma_end_record_ours(id, why, false);
}

static bool cma_ending_is_orderly(enum rdma_cm_ending how)
{
	return how <= RDMA_CM_E_EXIT;
}

/* A process that has finished its exit may have left the id to a child, so it does not count. */
static bool cma_owner_is_exiting(const struct cma_owner *owner)
{
	struct task_struct *task;
	bool exiting;

	rcu_read_lock();
	task = pid_task(owner->pid, PIDTYPE_TGID);
	exiting = task && (READ_ONCE(task->signal->flags) & SIGNAL_GROUP_EXIT) &&
		  !(READ_ONCE(task->exit_state) && thread_group_empty(task));
	rcu_read_unlock();
	return exiting;
}

void cma_end_by_news(struct cma_id *id, const struct cma_news *news, struct cma_why *why)
{
	struct cma_ending ending = { .by = news->by, .how = news->how, .qp_state = CMA_QP_UNSEEN };

	/* The driver of a device that is going closes its connections by itself. */
	if (news->by == RDMA_CM_SIDE_UNKNOWN && cma_port_is_doomed(id->port))
		cma_end_begin(id, RDMA_CM_E_DEVICE_REMOVAL);
	/* A driver also closes when the QP is destroyed, which an exit may do before the id. */
	if (news->by == RDMA_CM_SIDE_UNKNOWN && cma_owner_is_exiting(&id->owner))
		cma_end_begin(id, RDMA_CM_E_EXIT);
	if (id->conn->how) {
		cma_end_by_us(id, why);
		return;
	}
	if (news->how == RDMA_CM_E_STALE)
		*why = (struct cma_why){ .reason = RDMA_CM_R_STALE_CONNECTION, .status = -ESTALE };
	else if (!why->reason && !cma_ending_is_orderly(news->how))
		*why = (struct cma_why){ .reason = RDMA_CM_R_PEER_ABORTED, .status = -ECONNRESET,
					 .value = news->how };
	cma_end_record(id, &ending, why);
}

/* The id is being destroyed, or is losing its device, while it is connected. */
void cma_end_with_id(struct cma_id *id, enum rdma_cm_ending how)
{
	struct cma_conn *conn = id->conn;
	const struct cma_news *end = cma_conn_untold_end(conn);
	struct cma_why why = {};

	if (end) {
		why = (struct cma_why){ .reason = end->reason, .status = end->status };
		cma_blame(id, &why);
		cma_end_by_news(id, end, &why);
		return;
	}
	cma_end_begin(id, how);
	conn->unanswered = (struct ib_cm_tag){ { cma_id_net(id)->net_cookie, id->entry.cookie } };
	cma_end_record_ours(id, &why, conn->state == CMA_CONN_CLOSING);
}
