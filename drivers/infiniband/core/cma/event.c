// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who runs an id's pending work, and with it the client's handler.
 *
 * For a kernel client, only the id's own work item does: in order for one id, in parallel
 * across ids, and never on the stack of a caller or of a lower layer's shared worker.
 *
 * ucma's handler never blocks, so whoever raises work may run it on the spot. No worker waits
 * for a user's handler lock, though, which a command can hold for minutes. If that is
 * taken the work stays pending, and the lock's holder runs it as it lets go.
 */
#include "base/id.h"
#include "cut.h"
#include "deliver.h"
#include "event.h"
#include "listen/listener.h"
#include "listen/queue.h"
#include "lookup.h"
#include "multicast.h"
#include "news.h"

static void cma_run_listener(struct cma_id *id, enum cma_work work, bool may_block)
{
	struct cma_listener *listener = cma_listener_get(id);

	if (!listener)
		return;
	if (work == CMA_W_CONN)
		cma_queue_sweep(listener);
	else
		cma_queue_run(listener, may_block);
	cma_listener_put(listener);
}

static void cma_run(struct cma_id *id, enum cma_work work, bool may_block)
{
	switch (work) {
	case CMA_W_LOOKUP:
		cma_lookup_progress(id);
		break;
	case CMA_W_CONN:
		if (cma_state(id) == CMA_ID_CONNECTION)
			cma_conn_progress(id);
		else
			cma_run_listener(id, work, may_block);
		break;
	case CMA_W_REQUESTS:
		cma_run_listener(id, work, may_block);
		break;
	case CMA_W_MULTICAST:
		cma_group_progress(id);
		break;
	case CMA_W_NEIGH_CHANGED:
		cma_neigh_changed(id);
		break;
	case CMA_W_ADDR_CHANGED:
		cma_report_status(id, RDMA_CM_EVENT_ADDR_CHANGE, 0);
		break;
	case CMA_W_LINK_DOWN:
		cma_peer_lost(id, RDMA_CM_R_LINK_DOWN);
		break;
	case CMA_W_PEER_SILENT:
		cma_peer_lost(id, RDMA_CM_R_PEER_SILENT);
		break;
	case CMA_W_PEER_RESTARTED:
		cma_peer_lost(id, RDMA_CM_R_PEER_RESTARTED);
		break;
	case CMA_W_ADDR_REMOVED:
		cma_addr_removed(id);
		break;
	case CMA_W_KILL:
		cma_kill(id);
		break;
	}
}

static void cma_run_pending(struct cma_id *id, bool may_block)
{
	unsigned long pending = READ_ONCE(id->pending) ? xchg(&id->pending, 0) : 0;

	for (; pending && cma_is_live(id); pending &= pending - 1)
		cma_run(id, __ffs(pending), may_block);
}

/* Lets go of the handler lock of a held id, so that no work that came meanwhile is missed. */
void cma_unlock_events(struct cma_id *id)
{
	mutex_unlock(&id->handler_lock);
	/* Pairs with cma_try_run(): either it finds the lock free, or we find its bit. */
	smp_mb();
	if (READ_ONCE(id->pending) && cma_test(id, CMA_F_INLINE))
		cma_id_schedule(id);
}

/* The same for a user id, having first run its work. @may_block: its cgroup may reclaim. */
void cma_run_and_unlock(struct cma_id *id, bool may_block)
{
	cma_run_pending(id, may_block);
	cma_unlock_events(id);
}

static void cma_try_run(struct cma_id *id, bool may_block)
{
	/* Pairs with cma_unlock_events(). */
	smp_mb();
	if (mutex_trylock(&id->handler_lock))
		cma_run_and_unlock(id, may_block);
}

/* cma_post() for callers that may sleep and hold a reference, and no lock of the id's. */
void cma_wake(struct cma_id *id, enum cma_work work)
{
	set_bit(work, &id->pending);
	if (cma_test(id, CMA_F_INLINE))
		cma_try_run(id, false);
	else
		cma_id_schedule(id);
}

void cma_wake_for_news(struct cma_id *id)
{
	cma_wake(id, CMA_W_CONN);
}

void cma_event_work(struct work_struct *work)
{
	struct cma_id *id = container_of(work, struct cma_id, pub.net_work);

	if (cma_test(id, CMA_F_INLINE)) {
		cma_try_run(id, true);
	} else {
		mutex_lock(&id->handler_lock);
		cma_run_pending(id, true);
		mutex_unlock(&id->handler_lock);
	}
	cma_id_put(id);
}

/**
 * rdma_lock_handler() - keep the id's handler from running
 * @cm_id: the id
 *
 * For calling rdma_accept() outside the handler. The lock is not recursive.
 */
void rdma_lock_handler(struct rdma_cm_id *cm_id)
{
	mutex_lock(&to_cma_id(cm_id)->handler_lock);
}
EXPORT_SYMBOL(rdma_lock_handler);

/**
 * rdma_unlock_handler() - undo rdma_lock_handler()
 * @cm_id: the id
 */
void rdma_unlock_handler(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma_id(cm_id);

	cma_id_get(id);
	cma_unlock_events(id);
	cma_id_put(id);
}
EXPORT_SYMBOL(rdma_unlock_handler);
