// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping recent failures and endings. When a history is full, the tenant with the most
 * records loses its oldest, so one who fails all the time cannot erase the records of others.
 * Nothing here sleeps.
 */
#include "diag/history.h"

unsigned int cma_history_id __read_mostly;
static struct kmem_cache *cma_report_cache;

static void cma_history_drop(struct cma_history *history, struct cma_report *report)
{
	list_del(&report->node);
	list_del(&report->share_node);
	hlist_del_init(&report->alike);
	report->share->count--;
	history->count--;
	cma_report_put(report);
	kmem_cache_free(cma_report_cache, report);
}

/* With more tenants than shares, those that come late share the last one. */
static struct cma_share *cma_share_of(struct cma_history *history, u64 tenant)
{
	struct cma_share *share, *unused = NULL;

	for (share = history->shares; share < history->shares + history->nr_shares; share++) {
		if (share->tenant == tenant)
			return share;
		if (!share->count)
			unused = share;
	}
	if (!unused && history->nr_shares == CMA_HISTORY_SHARES)
		return share - 1;
	if (!unused) {
		unused = &history->shares[history->nr_shares++];
		INIT_LIST_HEAD(&unused->records);
	}
	unused->tenant = tenant;
	return unused;
}

/* In a tie, the share that has just @grown loses. */
static void cma_history_evict(struct cma_history *history, struct cma_share *grown)
{
	struct cma_share *share, *most = grown;

	for (share = history->shares; share < history->shares + history->nr_shares; share++)
		if (share->count > most->count)
			most = share;
	cma_history_drop(history, list_first_entry(&most->records, struct cma_report, share_node));
}

/* The owner pays even at its cgroup's limit, or that failure would be the one not kept. */
static struct cma_report *cma_history_copy(const struct cma_report *report,
					   const struct cma_payer *payer)
{
	gfp_t gfp = GFP_ATOMIC | __GFP_NOWARN | (payer->charged ? __GFP_ACCOUNT : 0);
	struct mem_cgroup *old_memcg = set_active_memcg(payer->memcg);
	struct cma_report *copy = kmem_cache_alloc(cma_report_cache, gfp);

	set_active_memcg(old_memcg);
	if (copy) {
		*copy = *report;
		cma_report_hold(copy);
	}
	return copy;
}

/* Returns the record, or NULL without memory. Being the newest, it is not the one evicted. */
static struct cma_report *cma_history_append(struct cma_history *history,
					     const struct cma_report *report,
					     const struct cma_payer *payer)
{
	struct cma_report *kept = cma_history_copy(report, payer);

	lockdep_assert_held(&history->lock);
	BUILD_BUG_ON(CMA_HISTORY_RECORDS <= CMA_HISTORY_SHARES);

	if (!kept)
		return NULL;
	INIT_HLIST_NODE(&kept->alike);
	kept->seq = ++history->last_seq;
	kept->first_time = kept->time;
	kept->count = 1;
	kept->share = cma_share_of(history, payer->tenant);
	kept->share->count++;
	list_add_tail(&kept->share_node, &kept->share->records);
	list_add_tail(&kept->node, &history->records);
	if (++history->count > CMA_HISTORY_RECORDS)
		cma_history_evict(history, kept->share);
	return kept;
}

/* A repeat only counts in the record that it is like, so a flood of them needs no memory. */
void cma_history_add_failure(struct cma_histories *all, const struct cma_report *report,
			     const struct cma_payer *payer)
{
	struct cma_history *history = &all->failures;
	u32 hash = cma_report_hash(report);
	struct cma_report *kept;

	spin_lock_bh(&history->lock);
	hash_for_each_possible(all->alike, kept, alike, hash)
		if (cma_reports_alike(kept, report))
			break;
	if (kept) {
		cma_report_fold(kept, report);
		kept->seq = ++history->last_seq;
		list_move_tail(&kept->share_node, &kept->share->records);
		list_move_tail(&kept->node, &history->records);
	} else {
		kept = cma_history_append(history, report, payer);
		if (kept)
			hash_add(all->alike, &kept->alike, hash);
	}
	spin_unlock_bh(&history->lock);
}

void cma_history_add_closed(struct cma_histories *all, const struct cma_report *report,
			    const struct cma_payer *payer)
{
	spin_lock_bh(&all->closed.lock);
	cma_history_append(&all->closed, report, payer);
	spin_unlock_bh(&all->closed.lock);
}

static void cma_history_setup(struct cma_history *history)
{
	spin_lock_init(&history->lock);
	INIT_LIST_HEAD(&history->records);
}

static void cma_history_free(struct cma_history *history)
{
	struct cma_report *report, *next;

	list_for_each_entry_safe(report, next, &history->records, node)
		cma_history_drop(history, report);
}

/* @all is zeroed. */
void cma_histories_setup(struct cma_histories *all)
{
	cma_history_setup(&all->closed);
	cma_history_setup(&all->failures);
}

void cma_histories_free(struct cma_histories *all)
{
	cma_history_free(&all->closed);
	cma_history_free(&all->failures);
}

static int __net_init cma_history_net_init(struct net *net)
{
	cma_histories_setup(cma_net_histories(net));
	return 0;
}

static void __net_exit cma_history_net_exit(struct net *net)
{
	cma_histories_free(cma_net_histories(net));
}

static struct pernet_operations cma_history_pernet = {
	.init = cma_history_net_init,
	.exit = cma_history_net_exit,
	.id = &cma_history_id,
	.size = sizeof(struct cma_histories),
};

int __init cma_history_init(void)
{
	int err;

	cma_report_cache = KMEM_CACHE(cma_report, 0);
	if (!cma_report_cache)
		return -ENOMEM;
	err = register_pernet_subsys(&cma_history_pernet);
	if (err)
		kmem_cache_destroy(cma_report_cache);
	return err;
}

void cma_history_exit(void)
{
	unregister_pernet_subsys(&cma_history_pernet);
	kmem_cache_destroy(cma_report_cache);
}
