// SPDX-License-Identifier: GPL-2.0-only
/*
 * Messages that cannot be answered until the next hop towards their sender has answered the
 * neighbour code. They wait here, without a thread, and are then received anew.
 */
#include <linux/hashtable.h>
#include <net/netevent.h>

#include "quota.h"
#include "settings.h"
#include "waiting.h"

/* After this the sender's repeat can try again. */
#define ICM_WAIT_JIFFIES	HZ

struct icm_waiter {
	struct icm_arrival in;
	atomic_t *share;
	const void *neigh;		/* only compared, since holding it would hold its netdev */
	unsigned long deadline;
	struct hlist_node by_neigh;	/* while it is in icm_waiting */
	struct list_head node;
};

static DEFINE_SPINLOCK(icm_waiting_lock);	/* protects these lists; taken in softirqs */
static DEFINE_HASHTABLE(icm_by_neigh, 8);
static LIST_HEAD(icm_waiting);			/* oldest first */
static LIST_HEAD(icm_ready);
static atomic_t icm_nr_waiters;
/* Held while a waiter is on neither list, so that its port stays. */
static DEFINE_MUTEX(icm_resume_lock);
static void (*icm_resume)(struct icm_arrival *in);

static void icm_waiting_work(struct work_struct *work);
static DECLARE_DELAYED_WORK(icm_waiting_dwork, icm_waiting_work);

static void icm_waiter_finish(struct icm_waiter *waiter)
{
	icm_quota_uncharge(waiter->in.port, waiter->share, NULL);
	icm_resume(&waiter->in);
	atomic_dec(&icm_nr_waiters);
	kfree(waiter);
}

/* The next waiter that is ready or has waited long enough, or NULL. */
static struct icm_waiter *icm_waiter_take(void)
{
	struct icm_waiter *waiter;
	long left;

	spin_lock_bh(&icm_waiting_lock);
	waiter = list_first_entry_or_null(&icm_ready, struct icm_waiter, node);
	if (!waiter && !list_empty(&icm_waiting)) {
		waiter = list_first_entry(&icm_waiting, struct icm_waiter, node);
		left = waiter->deadline - jiffies;
		if (left > 0) {
			queue_delayed_work(icm_wq, &icm_waiting_dwork, left);
			waiter = NULL;
		}
	}
	if (waiter) {
		hash_del(&waiter->by_neigh);
		list_del(&waiter->node);
	}
	spin_unlock_bh(&icm_waiting_lock);
	return waiter;
}

static void icm_waiting_work(struct work_struct *work)
{
	struct icm_waiter *waiter;

	do {
		mutex_lock(&icm_resume_lock);
		waiter = icm_waiter_take();
		if (waiter)
			icm_waiter_finish(waiter);
		mutex_unlock(&icm_resume_lock);
		cond_resched();
	} while (waiter);
}

static void icm_neighbour_check(const struct neighbour *neigh)
{
	struct icm_waiter *waiter;
	struct hlist_node *next;
	LIST_HEAD(ready);

	if (!(READ_ONCE(neigh->nud_state) & NUD_VALID))
		return;
	spin_lock_bh(&icm_waiting_lock);
	/* A bucket has the newest first, so this puts them back in their order of arrival. */
	hash_for_each_possible_safe(icm_by_neigh, waiter, next, by_neigh, (unsigned long)neigh) {
		if (waiter->neigh == neigh) {
			hash_del(&waiter->by_neigh);
			list_move(&waiter->node, &ready);
		}
	}
	if (!list_empty(&ready))
		mod_delayed_work(icm_wq, &icm_waiting_dwork, 0);
	list_splice_tail(&ready, &icm_ready);
	spin_unlock_bh(&icm_waiting_lock);
}

bool icm_anybody_waits(void)
{
	return atomic_read(&icm_nr_waiters);
}

/* Takes @in's message if there is room for it. Asks for @neigh either way. */
void icm_wait_for_neighbour(struct icm_arrival *in, struct neighbour *neigh)
{
	struct icm_waiter *waiter = NULL;
	atomic_t *share = NULL;

	/* Source addresses can be forged, so all waiters together get half of max_requests. */
	if (atomic_read(&icm_nr_waiters) <= READ_ONCE(icm_max_requests) / 2)
		share = icm_quota_charge(in->port, &in->sender, in->msg.service_id, NULL);
	if (share)
		waiter = kmalloc(sizeof(*waiter), GFP_KERNEL);
	if (waiter) {
		waiter->in = *in;
		waiter->in.has_waited = true;
		waiter->share = share;
		waiter->neigh = neigh;
		waiter->deadline = jiffies + ICM_WAIT_JIFFIES;
		in->wc = NULL;
		atomic_inc(&icm_nr_waiters);
		spin_lock_bh(&icm_waiting_lock);
		hash_add(icm_by_neigh, &waiter->by_neigh, (unsigned long)neigh);
		list_add_tail(&waiter->node, &icm_waiting);
		queue_delayed_work(icm_wq, &icm_waiting_dwork, ICM_WAIT_JIFFIES);
		spin_unlock_bh(&icm_waiting_lock);
	} else {
		if (share)
			icm_quota_uncharge(in->port, share, NULL);
		icm_arrival_turn_away(in, IB_CM_REFUSED_FLOOD);
	}
	neigh_event_send(neigh, NULL);
	/* It may have answered before we were listed. */
	icm_neighbour_check(neigh);
}

static int icm_on_netevent(struct notifier_block *block, unsigned long event, void *neigh)
{
	if (event == NETEVENT_NEIGH_UPDATE && icm_anybody_waits())
		icm_neighbour_check(neigh);
	return NOTIFY_DONE;
}

static struct notifier_block icm_netevent_block = { .notifier_call = icm_on_netevent };

static void icm_waiters_collect(struct list_head *from, struct icm_port *port, struct list_head *to)
{
	struct icm_waiter *waiter, *next;

	list_for_each_entry_safe(waiter, next, from, node) {
		if (waiter->in.port == port) {
			hash_del(&waiter->by_neigh);
			list_move_tail(&waiter->node, to);
		}
	}
}

/* For a port that receives no more. */
void icm_waiting_purge(struct icm_port *port)
{
	struct icm_waiter *waiter, *next;
	LIST_HEAD(purged);

	mutex_lock(&icm_resume_lock);
	spin_lock_bh(&icm_waiting_lock);
	icm_waiters_collect(&icm_waiting, port, &purged);
	icm_waiters_collect(&icm_ready, port, &purged);
	spin_unlock_bh(&icm_waiting_lock);
	list_for_each_entry_safe(waiter, next, &purged, node)
		icm_waiter_finish(waiter);
	mutex_unlock(&icm_resume_lock);
}

/* @resume gets each message back, and frees it. */
int __init icm_waiting_init(void (*resume)(struct icm_arrival *in))
{
	icm_resume = resume;
	return register_netevent_notifier(&icm_netevent_block);
}

void icm_waiting_exit(void)
{
	unregister_netevent_notifier(&icm_netevent_block);
	cancel_delayed_work_sync(&icm_waiting_dwork);
}
