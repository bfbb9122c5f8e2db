// SPDX-License-Identifier: GPL-2.0-only
/* Giving a connection up, when a wait that its client has bounded runs out. */
#include "core.h"

/* A lower id that goes before its id does. It holds what its callbacks need. */
struct cma_retired {
	struct rcu_work work;
	struct cma_id *id;
	struct cma_device *dev;
	void *lower;
};

static void cma_retired_release(struct work_struct *work)
{
	struct cma_retired *old = container_of(work, struct cma_retired, work.work);

	old->id->conn->release(old->lower);
	cma_id_put(old->id);
	cma_device_put(old->dev);
	kfree(old);
}

/* Without memory the lower id stays until teardown, unheard. */
static void cma_retire_lower(struct cma_id *id)
{
	struct cma_retired *old = kmalloc(sizeof(*old), GFP_KERNEL | __GFP_NOWARN);

	if (!old)
		return;
	*old = (struct cma_retired){ .id = id, .dev = id->port->owner, .lower = id->lower };
	cma_id_get(id);
	cma_device_get(old->dev);
	cma_id_disown_lower(id);
	INIT_RCU_WORK(&old->work, cma_retired_release);
	queue_rcu_work(cma_slow_wq, &old->work);
}

/* Ends the connection from our side. Whatever the transport says later is dropped. */
static enum rdma_cm_event_type cma_give_up(struct cma_id *id, enum rdma_cm_reason reason,
					   u32 waited_ms)
{
	bool established = id->state == RDMA_CM_S_ESTABLISHED;

	set_bit(CMA_F_GAVE_UP, &id->flags);
	cma_fail(id, reason, -ETIMEDOUT, .value = waited_ms);
	cma_deadline_clear(id);
	cma_keepalive_leave(id);
	/* A release speaks to the peer, and rxe never recovers from sending on a dead link. */
	if (id->conn->abort(id) && reason != RDMA_CM_R_LINK_DOWN)
		cma_retire_lower(id);
	cma_apply(id, established ? CMA_I_CLOSE : CMA_I_FAIL);
	if (!established)
		return RDMA_CM_EVENT_UNREACHABLE;
	cma_count(cma_id_net(id), RDMA_CM_C_DISCONNECTED);
	return RDMA_CM_EVENT_DISCONNECTED;
}

void cma_timeout_progress(struct cma_id *id)
{
	enum rdma_cm_reason reason = RDMA_CM_R_NONE;
	enum rdma_cm_event_type type;

	mutex_lock(&id->lock);
	/* A stale wake-up may find a path query, whose deadline is not ours. */
	if (id->lower && cma_deadline_passed(id)) {
		if (id->state == RDMA_CM_S_ESTABLISHED)
			reason = RDMA_CM_R_DISCONNECT_TIMEOUT;
		else if (!test_and_set_bit(CMA_F_DECIDED, &id->flags))
			reason = RDMA_CM_R_PEER_TIMEOUT;
	}
	if (reason)
		type = cma_give_up(id, reason, id->connect_timeout);
	mutex_unlock(&id->lock);
	if (reason)
		cma_report_status(id, type, -ETIMEDOUT);
}

void cma_peer_lost(struct cma_id *id, enum rdma_cm_reason reason)
{
	bool lost;

	mutex_lock(&id->lock);
	lost = id->peer && id->state == RDMA_CM_S_ESTABLISHED;
	if (lost)
		cma_give_up(id, reason, id->keepalive);
	mutex_unlock(&id->lock);
	if (lost)
		cma_report_status(id, RDMA_CM_EVENT_DISCONNECTED, -ETIMEDOUT);
}

/**
 * rdma_set_connect_timeout() - bound the waits for a peer's answer
 * @cm_id: the id; a listener passes the value on to its children
 * @timeout_ms: up to RDMA_EXT_WAIT_MAX_MS; 0 keeps the transport's own timers
 *
 * A later connect, or accept on the IB CM, that is unanswered for this long ends in one
 * UNREACHABLE, and a disconnect in DISCONNECTED, both with -ETIMEDOUT.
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
