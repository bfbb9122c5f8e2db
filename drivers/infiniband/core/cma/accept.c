// SPDX-License-Identifier: GPL-2.0-only
/* Answering a request or a response. */
#include "addr/qkey.h"
#include "base/deadline.h"
#include "base/id.h"
#include "base/proto.h"
#include "conn/conn.h"
#include "conn/state.h"
#include "diag/counters.h"
#include "diag/explain.h"
#include "offer.h"
#include "qp.h"
#include "state.h"

/*
 * Whether the lower layer may be given an answer; it refuses one that comes too late. But
 * iw_cm takes an answer out of turn as the end of its handshake, and later hits a BUG().
 */
static bool cma_may_answer(struct cma_id *id)
{
	return cma_conn_lower(id->conn, id) &&
	       (!id->proto->driver_connects || id->conn->state == CMA_CONN_REQUESTED);
}

/* To the lower layer, a peer that has left first looks like a call in the wrong state. */
static int cma_explain_answer(struct cma_id *id, int err)
{
	struct cma_conn *conn = id->conn;

	if (err == -ECONNRESET || (conn && cma_conn_has_heard(conn, CMA_NEWS_END)))
		return cma_explain(id, RDMA_CM_R_PEER_LEFT, err);
	if (conn && conn->state == CMA_CONN_REQUESTED &&
	    (err != -EINVAL || id->proto->driver_connects))
		return cma_explain(id, RDMA_CM_R_TRANSPORT_ERROR, err);
	return cma_explain_state(id, err);
}

static int cma_reject(struct cma_id *id, const void *data, u8 len, u8 reason)
{
	int err = cma_may_answer(id) ? id->proto->reject(id->conn, data, len, reason) : -EINVAL;

	if (!err)
		cma_conn_apply(id, CMA_CONN_IN_REFUSE);
	return err;
}

/*
 * The peer has chosen when a lost accept is repeated, usually after four seconds. A
 * program that knows nothing of the namespace's timeout must survive one loss.
 */
static void cma_accept_set_deadline(struct cma_id *id)
{
	u32 timeout_ms = id->connect_timeout, repeat_ms = id->conn->accept_repeat_ms;

	if (!timeout_ms || id->proto->driver_connects)
		return;
	if (!cma_test(id, CMA_F_TIMEOUT_SET))
		timeout_ms = max(timeout_ms, repeat_ms + repeat_ms / 2);
	cma_deadline_set(&id->conn->deadline, id, CMA_W_CONN, timeout_ms);
}

static int cma_accept_prepare(struct cma_id *id, const struct rdma_conn_param *param)
{
	const struct cma_proto_ops *proto = id->proto;
	int err = 0;

	if (proto->is_datagram)
		err = param->qkey ? cma_qkey_set(id, param->qkey) : cma_qkey_default(id);
	if (!err && param->private_data)
		err = cma_check_data(id, param->private_data_len, proto->accept_room);
	if (err || proto->is_datagram)
		return err;
	return cma_qp_advance(id, proto->driver_connects ? IB_QPS_RTR : IB_QPS_RTS, param);
}

static int cma_accept_request(struct cma_id *id, const struct rdma_conn_param *param,
			      const struct rdma_ucm_ece *ece)
{
	struct cma_offer offer;
	int err = cma_accept_prepare(id, param);

	if (err)
		return err;
	cma_offer_fill(&offer, id, param, ece);
	err = id->proto->accept(id->conn, &offer);
	if (err)
		return cma_explain_answer(id, err);

	if (id->proto->is_datagram) {
		cma_conn_apply(id, CMA_CONN_IN_ESTABLISH);
	} else if (cma_conn_apply(id, CMA_CONN_IN_ACCEPT)) {
		cma_step_begin(id);
		cma_accept_set_deadline(id);
	}
	return 0;
}

static int cma_confirm(struct cma_id *id)
{
	int err = cma_qp_advance(id, IB_QPS_RTS, NULL);

	if (err)
		return err;
	err = id->proto->confirm(id->conn);
	if (err)
		return cma_explain_answer(id, err);
	cma_conn_apply(id, CMA_CONN_IN_ESTABLISH);
	return 0;
}

static int cma_accept(struct cma_id *id, const struct rdma_conn_param *param,
		      const struct rdma_ucm_ece *ece)
{
	static const struct rdma_conn_param none;
	int err;

	if (!cma_may_answer(id))
		return cma_explain_answer(id, -EINVAL);
	if (!param && id->proto->is_datagram)
		return cma_accept_request(id, &none, ece);
	if (!param)
		return id->proto->confirm ? cma_confirm(id) : cma_explain_state(id, -EINVAL);
	/* Keepalive is for a connection that is yet to be established. */
	err = id->conn->state == CMA_CONN_REQUESTED ? cma_offer_prepare(id, param) : 0;
	return err ? err : cma_accept_request(id, param, ece);
}

/**
 * rdma_accept_ece() - rdma_accept() with enhanced connection establishment
 * @cm_id: as for rdma_accept()
 * @conn_param: as for rdma_accept()
 * @ece: the vendor's options, passed on unread; NULL for none
 *
 * Return: as rdma_accept().
 */
int rdma_accept_ece(struct rdma_cm_id *cm_id, struct rdma_conn_param *conn_param,
		    struct rdma_ucm_ece *ece)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err;

	lockdep_assert_held(&id->handler_lock);

	mutex_lock(&id->lock);
	if (id->state != CMA_ID_CONNECTION || id->conn->state == CMA_CONN_TIMEWAIT) {
		err = cma_explain_state(id, -EINVAL);
	} else {
		err = cma_accept(id, conn_param, ece);
		if (err) {
			cma_qp_error(id);
			cma_reject(id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED);
		}
	}
	mutex_unlock(&id->lock);
	return err;
}
EXPORT_SYMBOL(rdma_accept_ece);

/**
 * rdma_accept() - accept a request, or complete a connection that has no QP
 * @cm_id: the id of a CONNECT_REQUEST, or of a CONNECT_RESPONSE
 * @conn_param: what to tell the peer; NULL after CONNECT_RESPONSE
 *
 * Call it in the id's handler, or under rdma_lock_handler().
 *
 * Return: 0 or an error. Any error but that of an id which is not connecting at all
 * also moves the QP to the error state and rejects the peer.
 */
int rdma_accept(struct rdma_cm_id *cm_id, struct rdma_conn_param *conn_param)
{
	return rdma_accept_ece(cm_id, conn_param, NULL);
}
EXPORT_SYMBOL(rdma_accept);

/**
 * rdma_reject() - refuse a request or a response
 * @cm_id: the id of the event
 * @private_data: for the peer
 * @private_data_len: its length
 * @reason: an IB CM reject code; SIDR and the IW CM have none
 *
 * Return: 0, or -EINVAL if there is nothing to refuse.
 */
int rdma_reject(struct rdma_cm_id *cm_id, const void *private_data, u8 private_data_len, u8 reason)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err = 0;

	mutex_lock(&id->lock);
	if (private_data && cma_may_answer(id))
		err = cma_check_data(id, private_data_len, id->proto->reject_room);
	if (!err) {
		err = cma_reject(id, private_data, private_data_len, reason);
		if (err)
			cma_explain_answer(id, err);
		else
			cma_explain(id, RDMA_CM_R_LOCAL_REJECT, reason);
	}
	mutex_unlock(&id->lock);
	return err;
}
EXPORT_SYMBOL(rdma_reject);
