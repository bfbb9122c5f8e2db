// SPDX-License-Identifier: GPL-2.0-only
/* Starting and stopping listeners, and keeping them all in step with the devices. */
#include "addr/claim.h"
#include "base/account.h"
#include "base/id.h"
#include "base/owner.h"
#include "diag/explain.h"
#include "listen/endpoint.h"
#include "listen/listener.h"
#include "listen/queue.h"
#include "listen/retry.h"
#include "listen/table.h"

/* Its lock is held only to find a listener, so one that is slow holds up no other. */
static DEFINE_XARRAY_ALLOC(cma_listeners);

static void cma_listener_reconcile(struct cma_listener *listener, bool background)
{
	struct cma_pass pass = { .background = background };

	mutex_lock(&listener->lock);
	cma_endpoints_reconcile(listener, &pass);
	cma_retry_plan(listener, &pass);
	cma_queue_reconcile(listener);
	mutex_unlock(&listener->lock);
}

static void cma_listener_retry(struct work_struct *work)
{
	struct cma_listener *listener = container_of(work, struct cma_listener, retry.work);

	cma_listener_reconcile(listener, true);
	cma_listener_put(listener);
}

/* After a device has come, been renamed or begun to leave. */
void cma_listeners_reconcile(void)
{
	struct cma_listener *listener;
	unsigned long index;

	xa_lock(&cma_listeners);
	xa_for_each(&cma_listeners, index, listener) {
		refcount_inc(&listener->refs);
		xa_unlock(&cma_listeners);
		cma_listener_reconcile(listener, false);
		cma_listener_put(listener);
		cond_resched();
		xa_lock(&cma_listeners);
	}
	xa_unlock(&cma_listeners);
}

/* Gives the id a listener, which has no endpoints yet. Returns it held, or an error. */
struct cma_listener *cma_listener_create(struct cma_id *id, const struct cma_listener_ops *ops)
{
	struct cma_listener *listener;
	struct cma_account *cgroup;

	lockdep_assert_held(&id->lock);

	if (!cma_account_charge(id->owner.account, CMA_USE_LISTENERS, 1))
		return ERR_PTR(cma_explain(id, RDMA_CM_R_ID_LIMIT, -EMFILE,
					   .value = READ_ONCE(cma_limits.listeners)));
	cgroup = cma_account_of_cgroup(id->owner.memcg);
	if (IS_ERR(cgroup))
		goto uncharge;
	listener = kzalloc(sizeof(*listener), cma_gfp(&id->owner));
	if (!listener || xa_alloc(&cma_listeners, &listener->index, NULL, xa_limit_32b, GFP_KERNEL))
		goto free;

	refcount_set(&listener->refs, 2);
	listener->id = id;
	cma_id_get(id);
	listener->ops = ops;
	listener->cgroup = cgroup;
	mutex_init(&listener->lock);
	xa_init(&listener->endpoints);
	xa_init(&listener->failures);
	INIT_DELAYED_WORK(&listener->retry, cma_listener_retry);
	cma_queue_setup(listener);
	rcu_assign_pointer(id->listener, listener);
	return listener;
free:
	kfree(listener);
	cma_account_put(cgroup);
uncharge:
	cma_account_add(id->owner.account, CMA_USE_LISTENERS, -1);
	return ERR_PTR(cma_explain(id, RDMA_CM_R_NO_MEMORY, -ENOMEM));
}

/* Opens the endpoints. After an error the caller stops the listener. */
int cma_listener_start(struct cma_listener *listener)
{
	struct cma_pass pass = { .starting = true };

	mutex_lock(&listener->lock);
	if (!listener->stopped) {
		/* Listed first, so that no device or address that comes meanwhile is missed. */
		xa_store(&cma_listeners, listener->index, listener, GFP_KERNEL);
		if (cma_is_floating(listener->id))
			cma_retry_watch(listener);
		cma_endpoints_reconcile(listener, &pass);
		if (!pass.err)
			cma_retry_plan(listener, &pass);
	}
	mutex_unlock(&listener->lock);
	return pass.err;
}

/* Closes the endpoints of the id's listener, if it has one, and refuses what is queued. */
void cma_listener_stop(struct cma_id *id)
{
	struct cma_listener *listener;

	if (!rcu_access_pointer(id->listener))
		return;
	listener = unrcu_pointer(xchg(&id->listener, NULL));
	if (!listener)
		return;

	mutex_lock(&listener->lock);
	xa_erase(&cma_listeners, listener->index);
	spin_lock(&listener->queue_lock);
	if (id->counts)
		WRITE_ONCE(id->counts->held, 0);
	listener->stopped = true;
	spin_unlock(&listener->queue_lock);
	cma_retry_stop(listener);
	mutex_unlock(&listener->lock);

	cma_listener_reconcile(listener, false);
	timer_delete_sync(&listener->unpark);
	cma_account_add(id->owner.account, CMA_USE_LISTENERS, -1);
	cma_listener_put(listener);
}
