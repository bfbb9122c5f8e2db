// SPDX-License-Identifier: GPL-2.0-only
/* Connect, accept, reject and disconnect, and the events that come back. */
#include "core.h"
#include "trace.h"

/* What both ends do before they speak. */
static int cma_conn_prepare(struct cma_id *id, const struct rdma_conn_param *param)
{
	if (!id->pub.qp) {
		WRITE_ONCE(id->view.qp_num, param->qp_num);
		id->srq = param->srq;
	}
	/* Joined now, while a lack of memory can still be reported. */
	return cma_keepalive_join(id, id->keepalive);
}

static int cma_connect(struct cma_id *id, const struct rdma_conn_param *param)
{
	int err = cma_check(id, CMA_I_CONNECT);

	if (err)
		return err;
	if (!cma_conn_suits(id->conn, id))
		return cma_fail(id, RDMA_CM_R_QP_TYPE_UNSUPPORTED, -EOPNOTSUPP);
	err = cma_conn_prepare(id, param);
	if (err)
		return err;

	id->started = local_clock();
	/* A listener on this host may look for us before the call returns. */
	set_bit(CMA_F_ACTIVE, &id->flags);
	err = id->conn->connect(id, param);
	if (err) {
		clear_bit(CMA_F_ACTIVE, &id->flags);
		cma_keepalive_leave(id);
		return err;
	}
	/* Only now: a driver can block in its connect, and the timer's work with it. */
	if (id->connect_timeout)
		cma_deadline_set(id, id->connect_timeout -
				     min(cma_step_ms(id), id->connect_timeout - 1));
	cma_count(cma_id_net(id), RDMA_CM_C_CONNECTS);
	cma_apply(id, CMA_I_CONNECT);
	return 0;
}

/**
 * rdma_connect_locked() - rdma_connect() for use in the id's handler
 * @cm_id: an id whose route is resolved
 * @conn_param: what to tell the peer
 *
 * Return: as rdma_connect().
 */
int rdma_connect_locked(struct rdma_cm_id *cm_id, struct rdma_conn_param *conn_param)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err;

	lockdep_assert_held(&id->handler_lock);

	mutex_lock(&id->lock);
	err = cma_connect(id, conn_param);
	mutex_unlock(&id->lock);
	return err;
}
EXPORT_SYMBOL(rdma_connect_locked);

/**
 * rdma_connect_ece() - rdma_connect() with enhanced connection establishment
 * @cm_id: an id whose route is resolved
 * @conn_param: what to tell the peer
 * @ece: the vendor's options, passed on unread; NULL for none
 *
 * Return: as rdma_connect().
 */
int rdma_connect_ece(struct rdma_cm_id *cm_id, struct rdma_conn_param *conn_param,
		     struct rdma_ucm_ece *ece)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err;

	cma_call_begin(id);
	mutex_lock(&id->handler_lock);
	if (ece)
		id->ece = *ece;
	err = rdma_connect_locked(cm_id, conn_param);
	mutex_unlock(&id->handler_lock);
	cma_call_end(id);
	return err;
}
EXPORT_SYMBOL(rdma_connect_ece);

/**
 * rdma_connect() - ask the peer for a connection, or for its UD QP
 * @cm_id: an id whose route is resolved
 * @conn_param: what to tell the peer; its QP number counts only if the id has no QP
 *
 * Takes the handler lock. The outcome is ESTABLISHED (CONNECT_RESPONSE without a
 * QP), REJECTED, UNREACHABLE or CONNECT_ERROR; for UD also ADDR_ERROR.
 *
 * Return: 0, or an error with no event, after which the call may be repeated.
 */
int rdma_connect(struct rdma_cm_id *cm_id, struct rdma_conn_param *conn_param)
{
	return rdma_connect_ece(cm_id, conn_param, NULL);
}
EXPORT_SYMBOL(rdma_connect);

static void cma_conn_ended(struct cma_id *id)
{
	cma_deadline_clear(id);
	cma_keepalive_leave(id);
}

static int cma_reject(struct cma_id *id, const void *data, u8 len, u8 reason)
{
	int err;

	if (!id->lower)
		return -EINVAL;
	err = id->conn->reject(id, data, len, reason);
	if (!err) {
		clear_bit(CMA_F_UNANSWERED, &id->flags);
		cma_conn_ended(id);
		cma_apply(id, CMA_I_FAIL);
	}
	return err;
}

/* Backends record what they can see; a peer that left first looks like misuse to them. */
static void cma_explain_answer(struct cma_id *id, int err, u8 reason_before)
{
	if (cma_test(id, CMA_F_PEER_GONE) || err == -ECONNRESET)
		cma_fail(id, RDMA_CM_R_PEER_LEFT, err);
	else if (id->last_reason == reason_before)
		cma_fail(id, RDMA_CM_R_BAD_STATE, err, .value = id->state);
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
	u8 reason_before;
	int err;

	lockdep_assert_held(&id->handler_lock);

	mutex_lock(&id->lock);
	err = cma_check(id, CMA_I_ACCEPT);
	if (err)
		goto unlock;

	reason_before = id->last_reason;
	if (ece)
		id->ece = *ece;
	if (!id->lower)
		err = -EINVAL;
	else if (conn_param)
		err = cma_conn_prepare(id, conn_param);
	err = err ?: id->conn->accept(id, conn_param);
	if (err) {
		cma_explain_answer(id, err, reason_before);
		cma_qp_error(id);
		cma_reject(id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED);
	} else if (test_and_clear_bit(CMA_F_UNANSWERED, &id->flags) &&
		   id->state == RDMA_CM_S_REQUESTED) {
		id->started = local_clock();
		if (id->conn->can_abort_accept)
			cma_deadline_set(id, id->connect_timeout);
	}
unlock:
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
	u8 reason_before;
	int err;

	mutex_lock(&id->lock);
	reason_before = id->last_reason;
	err = cma_reject(id, private_data, private_data_len, reason);
	if (err)
		cma_explain_answer(id, err, reason_before);
	else
		cma_fail(id, RDMA_CM_R_LOCAL_REJECT, reason);
	mutex_unlock(&id->lock);
	return err;
}
EXPORT_SYMBOL(rdma_reject);

/**
 * rdma_disconnect() - close a connection, or answer the peer's close
 * @cm_id: the id
 *
 * DISCONNECTED follows once, unless it has come already. The call may be repeated,
 * and works after DEVICE_REMOVAL.
 *
 * Return: 0, or -EINVAL if the id never connected.
 */
int rdma_disconnect(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err;

	cma_call_begin(id);
	/* Wait for a connect that is on its way to a lower id. */
	mutex_lock(&id->lock);
	err = id->lower || cma_test(id, CMA_F_GAVE_UP) ? 0 : -EINVAL;
	if (id->state == RDMA_CM_S_ESTABLISHED && id->pub.qp_type != IB_QPT_UD &&
	    !cma_test(id, CMA_F_DEADLINE))
		cma_deadline_set(id, id->connect_timeout);
	mutex_unlock(&id->lock);
	if (!err) {
		trace_cm_disconnect(id);
		err = id->conn->disconnect(id);
	}
	cma_call_end(id);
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
	lower = READ_ONCE(id->lower);
	if (lower)
		err = id->conn->notify ? id->conn->notify(lower, event) : 0;
	rcu_read_unlock();
	return err;
}
EXPORT_SYMBOL(rdma_notify);

/* Whether a transport event that means @input is still of interest. */
bool cma_conn_expects(struct cma_id *id, enum cma_input input)
{
	lockdep_assert_held(&id->handler_lock);

	return !cma_test(id, CMA_F_GAVE_UP) && cma_state_next(cma_state(id), input) >= 0;
}

/* Also for the ends that have no event to tell them so. */
void cma_conn_established(struct cma_id *id)
{
	if (!cma_apply(id, CMA_I_ESTABLISH))
		return;
	cma_deadline_clear(id);
	cma_keepalive_heard(id);
	cma_count(cma_id_net(id), RDMA_CM_C_ESTABLISHED);
	if (cma_test(id, CMA_F_ACTIVE))
		cma_count_latency(id, RDMA_CM_L_CONNECT);
}

static enum cma_input cma_event_input(struct cma_id *id, enum rdma_cm_event_type type)
{
	switch (type) {
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
		return CMA_I_RESPONSE;
	case RDMA_CM_EVENT_ESTABLISHED:
		return CMA_I_ESTABLISH;
	case RDMA_CM_EVENT_DISCONNECTED:
		return id->conn->disconnected;
	case RDMA_CM_EVENT_TIMEWAIT_EXIT:
		return CMA_I_EXIT_TIMEWAIT;
	default:
		return CMA_I_FAIL;
	}
}

static void cma_conn_apply(struct cma_id *id, enum cma_input input)
{
	if (input == CMA_I_ESTABLISH) {
		cma_conn_established(id);
	} else if (input == CMA_I_RESPONSE) {
		cma_deadline_clear(id);
	} else if (input != CMA_I_EXIT_TIMEWAIT) {
		set_bit(CMA_F_PEER_GONE, &id->flags);
		cma_conn_ended(id);
		cma_apply(id, input);
		if (input != CMA_I_FAIL)
			cma_count(cma_id_net(id), RDMA_CM_C_DISCONNECTED);
	}
}

/* For backends, under the handler lock. An event that no longer fits is dropped. */
void cma_conn_report(struct cma_id *id, struct rdma_cm_event *event, enum rdma_cm_reason reason)
{
	enum cma_input input = cma_event_input(id, event->event);
	bool expected;

	mutex_lock(&id->lock);
	expected = cma_conn_expects(id, input);
	if (expected) {
		if (reason)
			cma_fail(id, reason, event->status,
				 .value = reason == RDMA_CM_R_PEER_TIMEOUT ? cma_step_ms(id) : 0);
		cma_conn_apply(id, input);
	}
	mutex_unlock(&id->lock);
	if (expected)
		cma_report(id, event);
}
