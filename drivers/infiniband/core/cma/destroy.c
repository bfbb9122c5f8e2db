// SPDX-License-Identifier: GPL-2.0-only
/* The end of an id. */
#include "addr/attach.h"
#include "addr/neigh.h"
#include "addr/portspace.h"
#include "base/account.h"
#include "base/id.h"
#include "base/lookup.h"
#include "base/path.h"
#include "base/workqueue.h"
#include "compat/service.h"
#include "conn/conn.h"
#include "conn/state.h"
#include "destroy.h"
#include "diag/counters.h"
#include "diag/explain.h"
#include "diag/trace.h"
#include "ending.h"
#include "group.h"
#include "listen/table.h"
#include "state.h"

/* Ends all that could raise an event. The caller kills the id before it unlocks. */
void cma_id_cancel(struct cma_id *id)
{
	lockdep_assert_held(&id->lock);

	cma_lookup_end(id);
	if (id->conn)
		cma_conn_quiesce(id);
	else
		cma_neigh_unwatch(id);
}

/* Returns true to the one caller that must now tear the id down. */
static bool cma_id_kill(struct cma_id *id)
{
	lockdep_assert_held(&id->handler_lock);

	if (cma_state(id) == CMA_ID_DESTROYED)
		return false;

	mutex_lock(&id->lock);
	if (id->state == CMA_ID_CONNECTION && id->conn->state == CMA_CONN_REQUESTED)
		cma_explain_by_default(id, RDMA_CM_R_LOCAL_REJECT, -ECONNREFUSED);
	else if (cma_id_is_connected(id))
		cma_end_with_id(id, id->owner.pid && (current->flags & PF_EXITING) ?
				    RDMA_CM_E_EXIT : RDMA_CM_E_DESTROY);
	cma_id_cancel(id);
	cma_apply(id, CMA_IN_DESTROY);
	mutex_unlock(&id->lock);
	return true;
}

/* Releases what the id holds. Several steps wait for lower layers, so no lock may be held. */
static void cma_id_teardown(struct cma_id *id)
{
	trace_cm_id_destroy(id);
	cma_listener_stop(id);
	/* ib_core's readers look at the device and the lower id. */
	cma_view_del(&id->view);
	cma_id_unpublish(id);
	cma_count(cma_id_net(id), RDMA_CM_C_IDS_DESTROYED);
	if (id->conn)
		cma_conn_close(id->conn, id);
	cma_group_leave_all(id);
	cma_ps_release(id);
	cma_path_free(id);
	cma_free_service_recs(&id->pub.route);
	cma_detach(id);
	cma_account_add(id->owner.account, CMA_USE_IDS, -1);
	cma_id_put(id);
}

static void cma_id_teardown_work(struct work_struct *work)
{
	struct cma_id *id = container_of(work, struct cma_id, teardown);

	/* The thread that condemned the id may still be using its connection. */
	mutex_lock(&id->handler_lock);
	mutex_unlock(&id->handler_lock);
	cma_id_teardown(id);
}

/* A handler has returned non-zero. Its thread holds locks, so the teardown runs elsewhere. */
void cma_id_condemn(struct cma_id *id)
{
	if (!cma_id_kill(id))
		return;
	INIT_WORK(&id->teardown, cma_id_teardown_work);
	queue_work(cma_wqs[CMA_WQ_TEARDOWN], &id->teardown);
}

/* A handler may make and destroy an id just to try an address, as that of RDS does. */
static __maybe_unused unsigned int cma_destroy_subclass(const struct cma_id *id)
{
	enum cma_id_state state = cma_state(id);

	return state == CMA_ID_IDLE || state == CMA_ID_BOUND ? SINGLE_DEPTH_NESTING : 0;
}

/**
 * rdma_destroy_id() - destroy an id
 * @cm_id: the id; its QP, if any, is left alone
 *
 * Waits for a running handler, cancels what is in flight, leaves all groups and
 * frees the ps port. No handler runs afterwards. Not for use in the id's own handler,
 * nor on a listener in the handler of its request.
 */
void rdma_destroy_id(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma_id(cm_id);
	bool ours;

	/* A handler that we wait for may condemn the id itself. */
	cma_id_get(id);
	mutex_lock_nested(&id->handler_lock, cma_destroy_subclass(id));
	ours = cma_id_kill(id);
	mutex_unlock(&id->handler_lock);
	if (ours)
		cma_id_teardown(id);
	else
		flush_work(&id->teardown);
	cma_id_put(id);
}
EXPORT_SYMBOL(rdma_destroy_id);
