// SPDX-License-Identifier: GPL-2.0-only
/* References on a listener, and what it may hold beyond its owner's cgroup. */
#include "base/account.h"
#include "base/id.h"
#include "diag/why.h"
#include "listen/listener.h"

/* The id's listener, held, or NULL. */
struct cma_listener *cma_listener_get(struct cma_id *id)
{
	struct cma_listener *listener;

	rcu_read_lock();
	listener = rcu_dereference(id->listener);
	if (listener && !refcount_inc_not_zero(&listener->refs))
		listener = NULL;
	rcu_read_unlock();
	return listener;
}

void cma_listener_put(struct cma_listener *listener)
{
	if (!refcount_dec_and_test(&listener->refs))
		return;
	cma_account_put(listener->cgroup);
	cma_id_put(listener->id);
	kfree_rcu(listener, rcu);
}

/*
 * Counts memory that is held for the listener and that no cgroup is charged for, such as
 * iw_cm's backlog. Returns 0, or an error with @why's reason and value set.
 */
int cma_listener_pin(struct cma_listener *listener, int kb, struct cma_why *why)
{
	struct cma_account *account = listener->id->owner.account;

	if (!cma_account_charge(listener->cgroup, CMA_USE_PINNED_KB, kb)) {
		why->reason = RDMA_CM_R_NO_MEMORY;
		return -ENOMEM;
	}
	if (cma_account_charge(account, CMA_USE_PINNED_KB, kb))
		return 0;
	cma_account_add(listener->cgroup, CMA_USE_PINNED_KB, -kb);
	why->reason = RDMA_CM_R_ID_LIMIT;
	why->value = READ_ONCE(cma_limits.listeners);
	return -EMFILE;
}

void cma_listener_unpin(struct cma_listener *listener, int kb)
{
	cma_account_add(listener->cgroup, CMA_USE_PINNED_KB, -kb);
	cma_account_add(listener->id->owner.account, CMA_USE_PINNED_KB, -kb);
}
