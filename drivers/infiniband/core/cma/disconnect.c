// SPDX-License-Identifier: GPL-2.0-only
/* Closing a connection, and the QP events that a client passes on. */
#include "base/deadline.h"
#include "base/id.h"
#include "base/proto.h"
#include "conn/conn.h"
#include "conn/state.h"
#include "diag/trace.h"
#include "disconnect.h"
#include "ending.h"
#include "info.h"
#include "qp.h"
#include "state.h"

int cma_disconnect(struct cma_id *id)
{
	struct cma_conn *conn = id->conn;
	int err;

	lockdep_assert_held(&id->lock);

	trace_cm_disconnect(id);
	/* If the end has come already, this call only answers it. */
	if (!cma_conn_state_is_over(conn->state) && !conn->proto->is_datagram &&
	    !cma_conn_has_heard(conn, CMA_NEWS_END) &&
	    (cma_conn_state_is_up(conn->state) || cma_conn_has_heard(conn, CMA_NEWS_ESTABLISHED)))
		cma_end_begin(id, RDMA_CM_E_DISCONNECT);
	if (cma_id_is_connected(id)) {
		cma_conn_apply(id, CMA_CONN_IN_DISCONNECT);
		if (id->connect_timeout && !conn->deadline.when)
			cma_deadline_set(&conn->deadline, id, CMA_W_CONN, id->connect_timeout);
	}
	err = conn->proto->driver_connects ? 0 : cma_qp_error(id);
	/* Having given up, we hold a lower id only to keep it silent on a dead link. */
	if (err || conn->state == CMA_CONN_EXPIRED || conn->state == CMA_CONN_CUT)
		return err;
	/* iw_cm would sleep until its own worker reports the outcome. */
	conn->close_when_up = cma_conn_is_with_driver(conn);
	return conn->close_when_up ? 0 : conn->proto->disconnect(conn);
}

/**
 * rdma_disconnect() - close a connection, or answer the peer's close
 * @cm_id: the id
 *
 * DISCONNECTED follows once, unless it has come already. The call may be repeated, and
 * works after DEVICE_REMOVAL. During an IW CM handshake it takes effect when that ends.
 *
 * Return: 0, or -EINVAL if the id never connected.
 */
int rdma_disconnect(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err = -EINVAL;

	cma_id_get(id);
	mutex_lock(&id->lock);
	if (id->conn && id->conn->state != CMA_CONN_NEW)
		err = cma_disconnect(id);
	/* As on stock, an IB CM listener on one device has nothing to close, and succeeds. */
	else if (id->port && rcu_access_pointer(id->listener) && !id->proto->driver_connects)
		err = cma_qp_error(id);
	mutex_unlock(&id->lock);
	cma_id_put(id);
	return err;
}
EXPORT_SYMBOL(rdma_disconnect);

/**
 * rdma_notify() - pass on an event of the id's QP
 * @cm_id: the id
 * @event: IB_EVENT_COMM_EST establishes a connection whose RTU is late
 *
 * Does not sleep.
 *
 * Return: 0; -EISCONN if established already; -EINVAL.
 */
int rdma_notify(struct rdma_cm_id *cm_id, enum ib_event_type event)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err = -EINVAL;
	void *lower;

	rcu_read_lock();
	lower = cma_id_lower(id);
	if (lower && !id->proto->notify)
		err = 0;
	/* Without a second path, ib_cm would switch to one that is not there, and leak. */
	else if (lower && (event != IB_EVENT_PATH_MIG || cm_id->route.num_pri_alt_paths > 1))
		err = id->proto->notify(lower, event);
	rcu_read_unlock();
	return err;
}
EXPORT_SYMBOL(rdma_notify);
