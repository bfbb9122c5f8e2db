// SPDX-License-Identifier: GPL-2.0-only
/*
 * When to look at a listener's endpoints again: after a change in its namespace's network,
 * and by a timer for what no event announces, such as a TCP port that has become free.
 */
#include <linux/hashtable.h>

#include "base/id.h"
#include "base/workqueue.h"
#include "listen/endpoint.h"
#include "listen/listener.h"
#include "listen/retry.h"

/* Each wait is a quarter longer than the last, so we are late by a fifth of an outage at most. */
#define CMA_RETRY_MIN_MS	20
#define CMA_RETRY_MAX_MS	4000

/* By namespace: the listeners that follow an address, or have had an endpoint fail. */
static DEFINE_HASHTABLE(cma_watchers, 8);
static DEFINE_SPINLOCK(cma_watchers_lock);

/* The work may have to destroy a lower id. */
static struct workqueue_struct *cma_retry_queue(void)
{
	return cma_wqs[CMA_WQ_RELEASE];
}

void cma_retry_watch(struct cma_listener *listener)
{
	lockdep_assert_held(&listener->lock);

	spin_lock_bh(&cma_watchers_lock);
	if (hlist_unhashed(&listener->watch_node))
		hash_add(cma_watchers, &listener->watch_node,
			 (unsigned long)cma_id_net(listener->id));
	spin_unlock_bh(&cma_watchers_lock);
}

/*
 * After an address or a netdev of @net has changed. It does not sleep; not for hard irqs.
 * A listener is unlinked before its id lets go of it, so no reference here is the last.
 */
void cma_retry_now(struct net *net)
{
	struct cma_listener *listener;

	spin_lock_bh(&cma_watchers_lock);
	hash_for_each_possible(cma_watchers, listener, watch_node, (unsigned long)net) {
		if (!net_eq(cma_id_net(listener->id), net))
			continue;
		WRITE_ONCE(listener->network_changed, true);
		refcount_inc(&listener->refs);
		if (mod_delayed_work(cma_retry_queue(), &listener->retry, 0))
			refcount_dec(&listener->refs);
	}
	spin_unlock_bh(&cma_watchers_lock);
}

/* Sets the timer, if @pass has left something undone. */
void cma_retry_plan(struct cma_listener *listener, const struct cma_pass *pass)
{
	u32 wait_ms = listener->retry_ms;

	lockdep_assert_held(&listener->lock);

	if (listener->stopped || !(pass->failed || pass->tentative)) {
		listener->retry_ms = 0;
		return;
	}
	/* Duplicate address detection waits for the carrier, so a change may have started it. */
	if (pass->tentative && READ_ONCE(listener->network_changed)) {
		WRITE_ONCE(listener->network_changed, false);
		wait_ms = 0;
	}
	listener->retry_ms = clamp_t(u32, wait_ms + wait_ms / 4, CMA_RETRY_MIN_MS,
				     CMA_RETRY_MAX_MS);

	cma_retry_watch(listener);
	refcount_inc(&listener->refs);
	if (!queue_delayed_work(cma_retry_queue(), &listener->retry,
				msecs_to_jiffies(listener->retry_ms)))
		refcount_dec(&listener->refs);
}

/* Work that is running already is not waited for: it will find the listener stopped. */
void cma_retry_stop(struct cma_listener *listener)
{
	lockdep_assert_held(&listener->lock);

	/* Only a listener that is watched has work. */
	if (hlist_unhashed_lockless(&listener->watch_node))
		return;
	spin_lock_bh(&cma_watchers_lock);
	hash_del(&listener->watch_node);
	spin_unlock_bh(&cma_watchers_lock);
	if (cancel_delayed_work(&listener->retry))
		refcount_dec(&listener->refs);
}
