// SPDX-License-Identifier: GPL-2.0-only
/* Waits that the client has bounded, and what happens when one runs out. */
#include "core.h"

/* Beyond this the timer wheel is coarse, up to an eighth late, so aim short and look again. */
#define CMA_PRECISE_JIFFIES	63

static void cma_deadline_arm(struct cma_id *id, unsigned long left)
{
	mod_timer(&id->timer, jiffies + (left > CMA_PRECISE_JIFFIES ? left - left / 4 : left));
}

/* Raises CMA_W_PROGRESS until cma_deadline_passed() says so. 0 is no deadline. */
void cma_deadline_set(struct cma_id *id, u32 timeout_ms)
{
	unsigned long left;

	lockdep_assert_held(&id->lock);

	if (!timeout_ms)
		return;
	left = msecs_to_jiffies(timeout_ms) + 1;
	id->deadline = jiffies + left;
	set_bit(CMA_F_DEADLINE, &id->flags);
	cma_deadline_arm(id, left);
}

void cma_deadline_clear(struct cma_id *id)
{
	if (!cma_test(id, CMA_F_DEADLINE))
		return;
	clear_bit(CMA_F_DEADLINE, &id->flags);
	timer_delete(&id->timer);
}

bool cma_deadline_passed(struct cma_id *id)
{
	long left = id->deadline - jiffies;

	lockdep_assert_held(&id->lock);

	if (!cma_test(id, CMA_F_DEADLINE))
		return false;
	if (left > 0)
		cma_deadline_arm(id, left);
	else
		cma_deadline_clear(id);
	return left <= 0;
}

/*
 * Ends the connection from our side, with one event; whatever the transport says
 * later is dropped. Called with both locks, and returns with the handler lock.
 */
static void cma_give_up(struct cma_id *id, enum rdma_cm_reason reason, u32 waited_ms)
{
	bool established = id->state == RDMA_CM_S_ESTABLISHED;
	const struct cma_conn_ops *conn = id->conn;
	struct cma_device *dev = id->port->owner;
	void *lower = NULL;

	set_bit(CMA_F_GAVE_UP, &id->flags);
	cma_fail(id, reason, -ETIMEDOUT, .value = waited_ms);
	cma_deadline_clear(id);
	cma_keepalive_leave(id);
	/* A release speaks to the peer, and rxe never recovers from sending on a dead link. */
	if (conn->abort(id) && reason != RDMA_CM_R_LINK_DOWN) {
		lower = id->lower;
		WRITE_ONCE(id->lower, NULL);
		cma_device_get(dev);
	}
	cma_apply(id, established ? CMA_I_CLOSE : CMA_I_FAIL);
	if (established)
		cma_count(cma_id_net(id), RDMA_CM_C_DISCONNECTED);
	mutex_unlock(&id->lock);

	cma_report_status(id, established ? RDMA_CM_EVENT_DISCONNECTED : RDMA_CM_EVENT_UNREACHABLE,
			  -ETIMEDOUT);
	if (!lower)
		return;

	/* The client may destroy the id meanwhile: our caller holds it, and we its device. */
	mutex_unlock(&id->handler_lock);
	synchronize_rcu();
	conn->release(lower);
	cma_device_put(dev);
	mutex_lock(&id->handler_lock);
}

void cma_timeout_progress(struct cma_id *id)
{
	mutex_lock(&id->lock);
	if (!cma_deadline_passed(id) || !id->lower)
		mutex_unlock(&id->lock);
	else if (id->state == RDMA_CM_S_ESTABLISHED)
		cma_give_up(id, RDMA_CM_R_DISCONNECT_TIMEOUT, id->connect_timeout);
	else
		cma_give_up(id, RDMA_CM_R_PEER_TIMEOUT, id->connect_timeout);
}

void cma_timeout_keepalive(struct cma_id *id, enum rdma_cm_reason reason)
{
	mutex_lock(&id->lock);
	if (id->peer && id->state == RDMA_CM_S_ESTABLISHED)
		cma_give_up(id, reason, id->keepalive);
	else
		mutex_unlock(&id->lock);
}

/**
 * rdma_set_connect_timeout() - bound the waits for a peer's answer
 * @cm_id: the id; a listener passes the value on to its children
 * @timeout_ms: up to RDMA_EXT_WAIT_MAX_MS; 0 keeps the transport's own timers
 *
 * A later connect or accept that is unanswered for this long ends in one UNREACHABLE,
 * and a disconnect in DISCONNECTED, both with -ETIMEDOUT.
 *
 * Return: 0 or -EINVAL.
 */
int rdma_set_connect_timeout(struct rdma_cm_id *cm_id, u32 timeout_ms)
{
	struct cma_id *id = to_cma_id(cm_id);

	if (timeout_ms > RDMA_EXT_WAIT_MAX_MS)
		return -EINVAL;
	mutex_lock(&id->lock);
	WRITE_ONCE(id->connect_timeout, timeout_ms);
	mutex_unlock(&id->lock);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_set_connect_timeout);
