// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ending a connection from our side, without its client's asking: at a deadline, by keepalive,
 * after a change in the network, or for an administrator. All run under the handler lock.
 */
#include "addr/neigh.h"
#include "base/link.h"
#include "conn/blame.h"
#include "conn/conn.h"
#include "conn/dial.h"
#include "conn/state.h"
#include "cut.h"
#include "deliver.h"
#include "diag/explain.h"
#include "ending.h"
#include "redial.h"
#include "state.h"

/* Gives a handshake up with no word from the transport, and drops what that says later. */
static void cma_expire(struct cma_id *id, struct cma_why *why)
{
	cma_record(NULL, id, why);
	cma_conn_apply(id, CMA_CONN_IN_EXPIRE);
	cma_conn_abandon(id->conn, id);
}

/*
 * The same for a connection that is up. With @quietly the IB CM sends nothing and the lower id
 * is kept, since rxe never recovers from a send that cannot leave.
 */
static void cma_cut(struct cma_id *id, enum rdma_cm_ending how, struct cma_why *why, bool quietly)
{
	struct cma_conn *conn = id->conn;

	cma_end_begin(id, how);
	cma_end_by_us(id, why);
	cma_conn_apply(id, CMA_CONN_IN_CUT);
	if (conn->proto->abort)
		conn->proto->abort(conn);
	else if (!quietly)
		conn->proto->disconnect(conn);
	if (!quietly)
		cma_conn_abandon(conn, id);
}

void cma_check_deadline(struct cma_id *id)
{
	struct cma_why why = { .status = -ETIMEDOUT };
	struct cma_conn *conn = id->conn;
	bool connected;

	mutex_lock(&id->lock);
	connected = cma_id_is_connected(id);
	if (cma_deadline_passed(&conn->deadline) &&
	    (connected || cma_conn_next_state(conn->state, CMA_CONN_IN_EXPIRE) >= 0)) {
		why.reason = connected ? RDMA_CM_R_DISCONNECT_TIMEOUT : RDMA_CM_R_PEER_TIMEOUT;
		why.value = id->connect_timeout;
		cma_blame(id, &why);
		if (connected)
			cma_cut(id, RDMA_CM_E_DISCONNECT, &why, false);
		else
			cma_expire(id, &why);
	}
	mutex_unlock(&id->lock);
	if (why.reason)
		cma_report_status(id, connected ? RDMA_CM_EVENT_DISCONNECTED :
						  RDMA_CM_EVENT_UNREACHABLE, -ETIMEDOUT);
}

/* Keepalive has found the link down, or the peer silent or restarted. */
void cma_peer_lost(struct cma_id *id, enum rdma_cm_reason reason)
{
	struct cma_why why = { .reason = reason, .status = -ETIMEDOUT };
	bool lost;

	mutex_lock(&id->lock);
	lost = id->conn->watch.running;
	if (lost) {
		why.value = id->keepalive;
		cma_blame(id, &why);
		/* An InfiniBand port sends as well without an IP address. */
		if (why.reason == RDMA_CM_R_ADDR_REMOVED)
			cma_cut(id, RDMA_CM_E_ADDR_REMOVAL, &why, id->port->link->needs_netdev);
		else
			cma_cut(id, RDMA_CM_E_KEEPALIVE, &why, reason == RDMA_CM_R_LINK_DOWN);
	}
	mutex_unlock(&id->lock);
	if (lost)
		cma_report_status(id, RDMA_CM_EVENT_DISCONNECTED, -ETIMEDOUT);
}

/* On other links than RoCE the address may be back in time, so keepalive waits for that. */
void cma_addr_removed(struct cma_id *id)
{
	struct cma_why why = { .reason = RDMA_CM_R_ADDR_REMOVED, .status = -EADDRNOTAVAIL };
	struct cma_conn *conn = id->conn;
	bool cut = false;

	mutex_lock(&id->lock);
	/* A handshake that succeeds all the same comes back here. */
	conn->addr_removed = true;
	if (cma_id_is_connected(id)) {
		why.value = cma_addr_loss(&conn->facts);
		cut = conn->watch.running && id->port->link->lost_source;
		if (cut)
			cma_cut(id, RDMA_CM_E_ADDR_REMOVAL, &why, true);
		else
			cma_record(NULL, id, &why);
	}
	mutex_unlock(&id->lock);
	if (cut)
		cma_report_status(id, RDMA_CM_EVENT_DISCONNECTED, -ETIMEDOUT);
}

/* Returns whether the client must hear of the change. */
static bool cma_neigh_change_matters(struct cma_id *id)
{
	struct cma_why why = { .reason = RDMA_CM_R_NEIGH_CHANGED, .status = -ETIMEDOUT };
	struct cma_conn *conn = id->conn;
	u8 lladdr[MAX_ADDR_LEN];

	/* Our request is unanswered, so we have asked for this news ourselves. */
	if (conn && conn->dial && READ_ONCE(conn->dial->doubt.asked)) {
		if (id->proto->driver_connects || cma_conn_has_heard(conn, CMA_NEWS_OPENING) ||
		    !cma_next_hop_moved(id, lladdr) || cma_redial_to(id, lladdr))
			return false;
		cma_expire(id, &why);
		return true;
	}

	/* The watch ends with the connection, so no such event follows a final one. */
	if (!cma_neigh_is_watched(id) ||
	    (conn && conn->followed && !cma_next_hop_moved(id, lladdr)))
		return false;
	if (conn)
		cma_facts_note(&conn->facts, RDMA_CM_N_NEIGH_CHANGED, ktime_get());
	cma_record(NULL, id, &why);
	return true;
}

void cma_neigh_changed(struct cma_id *id)
{
	bool matters;

	mutex_lock(&id->lock);
	matters = cma_neigh_change_matters(id);
	mutex_unlock(&id->lock);
	if (matters)
		cma_report_status(id, RDMA_CM_EVENT_UNREACHABLE, -ETIMEDOUT);
}

/* The client hears what it would of the peer's close, whether or not the peer answers ours. */
void cma_kill(struct cma_id *id)
{
	static const struct cma_news closed = { .type = RDMA_CM_EVENT_DISCONNECTED };
	struct cma_conn *conn = id->conn;
	bool killed;

	mutex_lock(&id->lock);
	/* The mark may have gone to a connection that a redial was just replacing. */
	killed = cma_id_is_connected(id) && !cma_conn_has_heard(conn, CMA_NEWS_END) &&
		 READ_ONCE(conn->facts.killer);
	if (killed) {
		cma_end_begin(id, RDMA_CM_E_KILL);
		conn->proto->disconnect(conn);
	}
	mutex_unlock(&id->lock);
	if (killed)
		cma_conn_hear(conn, &closed);
}
