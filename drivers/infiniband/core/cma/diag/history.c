// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping recent failures. When the history is full, the tenant with the most records
 * loses its oldest, so one who fails all the time cannot erase the records of others.
 */
#include "diag/history.h"

unsigned int cma_history_id __read_mostly;

static void cma_failure_free(struct cma_failure *failure)
{
	if (!failure)
		return;
	put_pid(failure->id.owner.pid);
	put_pid(failure->holder);
	kfree(failure);
}

/* With more tenants than shares, those that come late share the last one. */
static struct cma_share *cma_share_of(struct cma_history *history, u64 tenant)
{
	struct cma_share *share, *last = &history->shares[CMA_HISTORY_SHARES - 1], *unused = last;

	for (share = history->shares; share < last; share++) {
		if (!share->count)
			unused = share;
		else if (share->tenant == tenant)
			return share;
	}
	unused->tenant = tenant;
	return unused;
}

static struct cma_failure *cma_history_evict(struct cma_history *history)
{
	struct cma_failure *failure;
	unsigned int i, most = 0;

	for (i = 0; i < CMA_HISTORY_SHARES; i++)
		most = max(most, history->shares[i].count);
	list_for_each_entry(failure, &history->records, node) {
		if (failure->share->count == most) {
			list_del(&failure->node);
			failure->share->count--;
			history->count--;
			return failure;
		}
	}
	return NULL;
}

/* Takes over @failure. Does not sleep. */
void cma_history_add(struct net *net, struct cma_failure *failure, u64 tenant)
{
	struct cma_history *history = cma_net_history(net);
	struct cma_failure *evicted = NULL;

	spin_lock_bh(&history->lock);
	failure->seq = ++history->last_seq;
	failure->share = cma_share_of(history, tenant);
	failure->share->count++;
	list_add_tail(&failure->node, &history->records);
	if (++history->count > CMA_HISTORY_RECORDS)
		evicted = cma_history_evict(history);
	spin_unlock_bh(&history->lock);
	cma_failure_free(evicted);
}

void cma_history_setup(struct cma_history *history)
{
	spin_lock_init(&history->lock);
	INIT_LIST_HEAD(&history->records);
}

void cma_history_free(struct cma_history *history)
{
	struct cma_failure *failure, *next;

	list_for_each_entry_safe(failure, next, &history->records, node)
		cma_failure_free(failure);
}

static int __net_init cma_history_net_init(struct net *net)
{
	cma_history_setup(cma_net_history(net));
	return 0;
}

static void __net_exit cma_history_net_exit(struct net *net)
{
	cma_history_free(cma_net_history(net));
}

static struct pernet_operations cma_history_pernet = {
	.init = cma_history_net_init,
	.exit = cma_history_net_exit,
	.id = &cma_history_id,
	.size = sizeof(struct cma_history),
};

int __init cma_history_init(void)
{
	return register_pernet_subsys(&cma_history_pernet);
}

void cma_history_exit(void)
{
	unregister_pernet_subsys(&cma_history_pernet);
}
