// SPDX-License-Identifier: GPL-2.0-only
/*
 * Showing state changes. Any user may open monitor sockets, and a broadcast visits them
 * all. So a change only appends its message to a queue, and one work item for the host
 * broadcasts the queues in turn, resting so that it takes a tenth of a CPU at most.
 * Word of new failures takes the same turns, after a delay in which many become one.
 */
#include "base/id.h"
#include "base/workqueue.h"
#include "diag/attrs.h"
#include "diag/monitor.h"
#include "diag/names.h"
#include "diag/netlink.h"
#include "diag/summary.h"
#include "diag/trace.h"

/* Datagrams that may wait, each of up to a page of messages. */
#define CMA_MONITOR_NET_MAX	256
#define CMA_MONITOR_HOST_MAX	2048
#define CMA_MONITOR_MSG_SIZE	512
#define CMA_MONITOR_REST_RATIO	9
#define CMA_MONITOR_REST_MAX_NS	(NSEC_PER_SEC / 4)
#define CMA_ANNOUNCE_DELAY	(HZ / 10)

struct cma_monitor_queue {
	struct net *net;
	struct sk_buff_head skbs;	/* its lock also protects the rest */
	struct list_head node;		/* in cma_monitor_turns */
	bool busy;			/* on that list or having its turn; holds @net */
	bool lost;
	bool failures;			/* the history group is to be told */

	unsigned long announcing;	/* bit 0: on cma_announcements, and holds @net */
	struct llist_node announcement;
};

static unsigned int cma_monitor_id __read_mostly;
static atomic_t cma_monitor_waiting;
static DEFINE_SPINLOCK(cma_monitor_lock);
static LIST_HEAD(cma_monitor_turns);
static u64 cma_monitor_rest_until;

static void cma_monitor_work(struct work_struct *work);
static DECLARE_DELAYED_WORK(cma_monitor_worker, cma_monitor_work);

static LLIST_HEAD(cma_announcements);
static void cma_announce_work(struct work_struct *work);
static DECLARE_DELAYED_WORK(cma_announcer, cma_announce_work);

static void cma_monitor_await_turn(struct cma_monitor_queue *queue)
{
	spin_lock(&cma_monitor_lock);
	list_add_tail(&queue->node, &cma_monitor_turns);
	spin_unlock(&cma_monitor_lock);
	queue_delayed_work(cma_wqs[CMA_WQ_EVENTS], &cma_monitor_worker, 0);
}

/* Drops the queue's lock, which the caller took to give it something to send. */
static void cma_monitor_wake_and_unlock(struct cma_monitor_queue *queue)
	__releases(&queue->skbs.lock)
{
	bool was_busy = queue->busy;

	queue->busy = true;
	spin_unlock(&queue->skbs.lock);
	if (!was_busy) {
		get_net(queue->net);
		cma_monitor_await_turn(queue);
	}
}

/* Anyone may listen, so the message is empty. A dump then shows each reader what it may see. */
static void cma_monitor_send_failures(struct net *net)
{
	struct sk_buff *skb = genlmsg_new(0, GFP_KERNEL);
	void *header = skb ? genlmsg_put(skb, 0, 0, &cma_family, 0, RDMA_CM_CMD_HISTORY_NTF) : NULL;

	if (!header) {
		nlmsg_free(skb);
		genl_set_err(&cma_family, net, 0, CMA_MCGRP_HISTORY, -ENOBUFS);
		return;
	}
	genlmsg_end(skb, header);
	genlmsg_multicast_netns(&cma_family, net, skb, 0, CMA_MCGRP_HISTORY, GFP_KERNEL);
}

static void cma_monitor_take_turn(struct cma_monitor_queue *queue)
{
	struct net *net = queue->net;
	struct sk_buff *skb;
	bool lost, failures, more;

	spin_lock(&queue->skbs.lock);
	skb = __skb_dequeue(&queue->skbs);
	lost = queue->lost;
	queue->lost = false;
	failures = queue->failures;
	queue->failures = false;
	spin_unlock(&queue->skbs.lock);

	if (skb) {
		atomic_dec(&cma_monitor_waiting);
		genlmsg_multicast_netns(&cma_family, net, skb, 0, CMA_MCGRP_MONITOR, GFP_KERNEL);
	}
	if (lost)
		genl_set_err(&cma_family, net, 0, CMA_MCGRP_MONITOR, -ENOBUFS);
	if (failures)
		cma_monitor_send_failures(net);

	spin_lock(&queue->skbs.lock);
	more = queue->lost || queue->failures || !skb_queue_empty(&queue->skbs);
	queue->busy = more;
	spin_unlock(&queue->skbs.lock);
	if (more)
		cma_monitor_await_turn(queue);
	else
		put_net(net);
}

static struct cma_monitor_queue *cma_monitor_next_turn(void)
{
	struct cma_monitor_queue *queue;

	spin_lock(&cma_monitor_lock);
	queue = list_first_entry_or_null(&cma_monitor_turns, struct cma_monitor_queue, node);
	if (queue)
		list_del(&queue->node);
	spin_unlock(&cma_monitor_lock);
	return queue;
}

static void cma_monitor_work(struct work_struct *work)
{
	struct cma_monitor_queue *queue;
	u64 rest, start = ktime_get_ns();

	/* No timer is shorter than a jiffy, so the rest is saved up until it is that long. */
	while (cma_monitor_rest_until < start + TICK_NSEC) {
		queue = cma_monitor_next_turn();
		if (!queue)
			return;
		cma_monitor_take_turn(queue);
		/* Time that we spent preempted counts too, so one turn's rest has a limit. */
		rest = min_t(u64, (ktime_get_ns() - start) * CMA_MONITOR_REST_RATIO,
			     CMA_MONITOR_REST_MAX_NS);
		start = ktime_get_ns();
		cma_monitor_rest_until = max(cma_monitor_rest_until, start) + rest;
	}
	queue_delayed_work(cma_wqs[CMA_WQ_EVENTS], &cma_monitor_worker,
			   nsecs_to_jiffies(cma_monitor_rest_until - start));
}

/* The datagram to append to. A namespace's first always fits, so none can be shut out. */
static struct sk_buff *cma_monitor_room(struct cma_monitor_queue *queue)
{
	struct sk_buff *skb = skb_peek_tail(&queue->skbs);

	if (skb && skb->len + CMA_MONITOR_MSG_SIZE <= NLMSG_DEFAULT_SIZE)
		return skb;
	if (skb && (skb_queue_len(&queue->skbs) >= CMA_MONITOR_NET_MAX ||
		    atomic_read(&cma_monitor_waiting) >= CMA_MONITOR_HOST_MAX))
		return NULL;
	skb = nlmsg_new(NLMSG_DEFAULT_SIZE, GFP_NOWAIT | __GFP_NOWARN);
	if (skb) {
		atomic_inc(&cma_monitor_waiting);
		__skb_queue_tail(&queue->skbs, skb);
	}
	return skb;
}

/* Whether a change to @state shows that the id has got past whatever failed before. */
static bool cma_is_progress(enum rdma_cm_id_state old, enum rdma_cm_id_state state)
{
	switch (state) {
	case RDMA_CM_S_FAILED:
	case RDMA_CM_S_CLOSED:
	case RDMA_CM_S_TIMEWAIT:
	case RDMA_CM_S_REMOVED:
	case RDMA_CM_S_DESTROYED:
		return false;
	case RDMA_CM_S_IDLE:
	case RDMA_CM_S_BOUND:
		return old == RDMA_CM_S_IDLE;
	case RDMA_CM_S_ADDR_RESOLVED:
		return old != RDMA_CM_S_ROUTE_QUERY;
	default:
		return true;
	}
}

/* Anyone may listen, so this names no process, and no mistake of a process's own. */
static bool cma_monitor_put(struct sk_buff *skb, struct cma_id *id, enum rdma_cm_id_state old,
			    enum rdma_cm_reason reason)
{
	void *header = genlmsg_put(skb, 0, 0, &cma_family, 0, RDMA_CM_CMD_STATE_NTF);

	if (cma_reason_is_private(reason) || cma_is_progress(old, id->shown_state))
		reason = RDMA_CM_R_NONE;
	if (!header || cma_put_change(skb, id, old, reason)) {
		genlmsg_cancel(skb, header);
		return false;
	}
	genlmsg_end(skb, header);
	return true;
}

/* Not inline, so that a change of state with no monitor pays nothing for it. */
static noinline void cma_monitor_notify(struct cma_id *id, enum rdma_cm_id_state old,
					enum rdma_cm_reason reason)
{
	struct cma_monitor_queue *queue = net_generic(cma_id_net(id), cma_monitor_id);
	struct sk_buff *skb;

	spin_lock(&queue->skbs.lock);
	skb = cma_monitor_room(queue);
	if (!skb || !cma_monitor_put(skb, id, old, reason))
		queue->lost = true;
	cma_monitor_wake_and_unlock(queue);
}

/* Shows @state as the id's, to listings, tracepoints and monitors. */
void cma_show_state(struct cma_id *id, enum rdma_cm_id_state state)
{
	enum rdma_cm_id_state old = id->shown_state;
	enum rdma_cm_reason reason = RDMA_CM_R_NONE;

	lockdep_assert_held(&id->lock);

	if (state == old)
		return;
	if (unlikely(READ_ONCE(id->last_reason) & CMA_REASON_FRESH)) {
		reason = cma_last_reason(id);
		WRITE_ONCE(id->last_reason, reason);
	}
	WRITE_ONCE(id->shown_state, state);
	WRITE_ONCE(id->view.state, cma_state_legacy(state));
	trace_cm_state(id, old);
	if (unlikely(genl_has_listeners(&cma_family, cma_id_net(id), CMA_MCGRP_MONITOR)))
		cma_monitor_notify(id, old, reason);
}

static void cma_announce_work(struct work_struct *work)
{
	struct llist_node *due = llist_del_all(&cma_announcements);
	struct cma_monitor_queue *queue, *next;

	llist_for_each_entry_safe(queue, next, due, announcement) {
		clear_bit_unlock(0, &queue->announcing);
		spin_lock(&queue->skbs.lock);
		queue->failures = true;
		cma_monitor_wake_and_unlock(queue);
		put_net(queue->net);
	}
}

/* Tells the history group, soon, that there are new failures. For any context. */
void cma_announce_failures(struct net *net)
{
	struct cma_monitor_queue *queue;

	/* A refused request has no id that would hold its namespace. */
	if (!maybe_get_net(net))
		return;
	if (genl_has_listeners(&cma_family, net, CMA_MCGRP_HISTORY)) {
		queue = net_generic(net, cma_monitor_id);
		if (!test_and_set_bit(0, &queue->announcing)) {
			llist_add(&queue->announcement, &cma_announcements);
			queue_delayed_work(cma_wqs[CMA_WQ_EVENTS], &cma_announcer,
					   CMA_ANNOUNCE_DELAY);
			return;
		}
	}
	put_net(net);
}

static int __net_init cma_monitor_net_init(struct net *net)
{
	struct cma_monitor_queue *queue = net_generic(net, cma_monitor_id);

	queue->net = net;
	skb_queue_head_init(&queue->skbs);
	return 0;
}

static struct pernet_operations cma_monitor_pernet = {
	.init = cma_monitor_net_init,
	.id = &cma_monitor_id,
	.size = sizeof(struct cma_monitor_queue),
};

int __init cma_monitor_init(void)
{
	return register_pernet_subsys(&cma_monitor_pernet);
}

/* No id is left. What is queued is still sent, which also lets go of its namespace. */
void cma_monitor_exit(void)
{
	struct cma_monitor_queue *queue;

	flush_delayed_work(&cma_announcer);
	do {
		cancel_delayed_work_sync(&cma_monitor_worker);
		queue = cma_monitor_next_turn();
		if (queue)
			cma_monitor_take_turn(queue);
	} while (queue || delayed_work_pending(&cma_monitor_worker));
	unregister_pernet_subsys(&cma_monitor_pernet);
}
