// SPDX-License-Identifier: GPL-2.0-only
/*
 * Showing state changes. Any user may open monitor sockets, and a broadcast visits them
 * all. So a change only appends its message to a queue, and one work item for the host
 * broadcasts the queues in turn, resting so that it takes a tenth of a CPU at most.
 */
#include "base/id.h"
#include "base/workqueue.h"
#include "diag/attrs.h"
#include "diag/monitor.h"
#include "diag/names.h"
#include "diag/netlink.h"
#include "diag/trace.h"

/* Datagrams that may wait, each of up to a page of messages. */
#define CMA_MONITOR_NET_MAX	256
#define CMA_MONITOR_HOST_MAX	2048
#define CMA_MONITOR_MSG_SIZE	512
#define CMA_MONITOR_REST_RATIO	9
#define CMA_MONITOR_REST_MAX_NS	(NSEC_PER_SEC / 4)

struct cma_monitor_queue {
	struct net *net;
	struct sk_buff_head skbs;	/* its lock also protects the rest */
	struct list_head node;		/* in cma_monitor_turns */
	bool busy;			/* on that list or having its turn; holds @net */
	bool lost;
};

static unsigned int cma_monitor_id __read_mostly;
static atomic_t cma_monitor_waiting;
static DEFINE_SPINLOCK(cma_monitor_lock);
static LIST_HEAD(cma_monitor_turns);
static u64 cma_monitor_rest_until;

static void cma_monitor_work(struct work_struct *work);
static DECLARE_DELAYED_WORK(cma_monitor_worker, cma_monitor_work);

static void cma_monitor_await_turn(struct cma_monitor_queue *queue)
{
	spin_lock(&cma_monitor_lock);
	list_add_tail(&queue->node, &cma_monitor_turns);
	spin_unlock(&cma_monitor_lock);
	queue_delayed_work(cma_wqs[CMA_WQ_EVENTS], &cma_monitor_worker, 0);
}

static void cma_monitor_take_turn(struct cma_monitor_queue *queue)
{
	struct net *net = queue->net;
	struct sk_buff *skb;
	bool lost, more;

	spin_lock(&queue->skbs.lock);
	skb = __skb_dequeue(&queue->skbs);
	lost = queue->lost;
	queue->lost = false;
	spin_unlock(&queue->skbs.lock);

	if (skb) {
		atomic_dec(&cma_monitor_waiting);
		genlmsg_multicast_netns(&cma_family, net, skb, 0, 0, GFP_KERNEL);
	}
	if (lost)
		genl_set_err(&cma_family, net, 0, 0, -ENOBUFS);

	spin_lock(&queue->skbs.lock);
	more = queue->lost || !skb_queue_empty(&queue->skbs);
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

/* Anyone may listen, so this says no more than a stranger's dump would. */
static bool cma_monitor_put(struct sk_buff *skb, struct cma_id *id, enum rdma_cm_id_state old)
{
	void *header = genlmsg_put(skb, 0, 0, &cma_family, 0, RDMA_CM_CMD_STATE_NTF);

	if (!header || cma_put_id(skb, id, NULL) || nla_put_u32(skb, RDMA_CM_A_OLD_STATE, old) ||
	    cma_put_u64(skb, RDMA_CM_A_TIME, ktime_get_real_ns())) {
		genlmsg_cancel(skb, header);
		return false;
	}
	genlmsg_end(skb, header);
	return true;
}

/* Not inline, so that a change of state with no monitor pays nothing for it. */
static noinline void cma_monitor_notify(struct cma_id *id, enum rdma_cm_id_state old)
{
	struct cma_monitor_queue *queue = net_generic(cma_id_net(id), cma_monitor_id);
	struct sk_buff *skb;
	bool was_busy;

	spin_lock(&queue->skbs.lock);
	skb = cma_monitor_room(queue);
	if (!skb || !cma_monitor_put(skb, id, old))
		queue->lost = true;
	was_busy = queue->busy;
	queue->busy = true;
	spin_unlock(&queue->skbs.lock);
	if (!was_busy) {
		get_net(queue->net);
		cma_monitor_await_turn(queue);
	}
}

/* Shows @state as the id's, to listings, tracepoints and monitors. */
void cma_show_state(struct cma_id *id, enum rdma_cm_id_state state)
{
	enum rdma_cm_id_state old = id->shown_state;

	lockdep_assert_held(&id->lock);

	if (state == old)
		return;
	WRITE_ONCE(id->shown_state, state);
	WRITE_ONCE(id->view.state, cma_state_legacy(state));
	trace_cm_state(id, old);
	if (unlikely(genl_has_listeners(&cma_family, cma_id_net(id), 0)))
		cma_monitor_notify(id, old);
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

	do {
		cancel_delayed_work_sync(&cma_monitor_worker);
		queue = cma_monitor_next_turn();
		if (queue)
			cma_monitor_take_turn(queue);
	} while (queue || delayed_work_pending(&cma_monitor_worker));
	unregister_pernet_subsys(&cma_monitor_pernet);
}
