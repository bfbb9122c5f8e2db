// SPDX-License-Identifier: GPL-2.0-only
/*
 * Calling the client's handler.
 *
 * Transport events run in the lower layer's callback. Local events are raised as
 * bits of the id, so they need no memory, and run in the id's own work item: in
 * order for one id, in parallel across ids, and never on a caller's stack.
 */
#include <linux/sched/mm.h>

#include "core.h"
#include "trace.h"

/* Storage clients reconnect under memory pressure, and wait for these events. */
static struct workqueue_struct *cma_event_wq;
/* For what waits on lower layers, which a reclaim queue must not. */
struct workqueue_struct *cma_slow_wq;

/* Returns the handler's verdict. */
int cma_deliver(struct cma_id *id, struct rdma_cm_event *event)
{
	struct mem_cgroup *old_memcg;
	int ret;

	lockdep_assert_held(&id->handler_lock);

	trace_cm_event_handler(id, event, 0);
	old_memcg = set_active_memcg(id->owner.memcg);
	ret = id->pub.event_handler(&id->pub, event);
	set_active_memcg(old_memcg);
	trace_cm_event_done(id, event, ret);
	return ret;
}

void cma_report(struct cma_id *id, struct rdma_cm_event *event)
{
	if (cma_is_live(id) && cma_deliver(id, event))
		cma_id_condemn(id);
}

void cma_report_status(struct cma_id *id, enum rdma_cm_event_type type, int status)
{
	struct rdma_cm_event event = { .event = type, .status = status };

	cma_report(id, &event);
}

/* For any context. The caller has something that teardown waits for or unlinks. */
void cma_post(struct cma_id *id, enum cma_work work)
{
	set_bit(work, &id->pending);
	cma_id_get(id);
	if (!queue_work(cma_event_wq, &id->pub.net_work))
		cma_id_put(id);
}

/* A resolve call has its answer already. ucma collects it within the system call. */
void cma_post_answer(struct cma_id *id)
{
	if (id->counts)
		set_bit(CMA_W_PROGRESS, &id->pending);
	else
		cma_post(id, CMA_W_PROGRESS);
}

/* A wake-up may be stale or early, so each of these looks for itself. */
static void cma_progress(struct cma_id *id)
{
	enum rdma_cm_id_state state;

	/* The call that raised the work may not have changed the state yet. */
	mutex_lock(&id->lock);
	state = id->state;
	mutex_unlock(&id->lock);

	if (state == RDMA_CM_S_ADDR_QUERY)
		cma_resolve_progress(id);
	else if (state == RDMA_CM_S_SERVICE_QUERY)
		cma_service_progress(id);
	else if (state == RDMA_CM_S_ROUTE_QUERY)
		cma_path_progress(id);
	else
		cma_timeout_progress(id);
}

static void cma_run(struct cma_id *id, enum cma_work work)
{
	switch (work) {
	case CMA_W_PROGRESS:
		cma_progress(id);
		break;
	case CMA_W_MULTICAST:
		cma_group_progress(id);
		break;
	case CMA_W_NEIGH_CHANGED:
		cma_fail(id, RDMA_CM_R_NEIGH_CHANGED, -ETIMEDOUT);
		cma_report_status(id, RDMA_CM_EVENT_UNREACHABLE, -ETIMEDOUT);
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
	}
}

/* The caller holds a reference. */
void cma_run_pending(struct cma_id *id)
{
	unsigned long pending;

	mutex_lock(&id->handler_lock);
	for (pending = xchg(&id->pending, 0); pending && cma_is_live(id); pending &= pending - 1)
		cma_run(id, __ffs(pending));
	mutex_unlock(&id->handler_lock);
}

static void cma_work(struct work_struct *work)
{
	struct cma_id *id = container_of(work, struct cma_id, pub.net_work);

	cma_run_pending(id);
	cma_id_put(id);
}

static void cma_timer(struct timer_list *timer)
{
	cma_post(container_of(timer, struct cma_id, timer), CMA_W_PROGRESS);
}

void cma_event_setup(struct cma_id *id)
{
	INIT_WORK(&id->pub.net_work, cma_work);
	timer_setup(&id->timer, cma_timer, 0);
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

	cma_call_begin(id);
	mutex_unlock(&id->handler_lock);
	cma_call_end(id);
}
EXPORT_SYMBOL(rdma_unlock_handler);

/**
 * rdma_event_msg() - an event's name
 * @event: the event's type
 *
 * Return: a constant string, for unknown events too.
 */
const char *__attribute_const__ rdma_event_msg(enum rdma_cm_event_type event)
{
	switch (event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:	return "address resolved";
	case RDMA_CM_EVENT_ADDR_ERROR:		return "address error";
	/* The space is in logs that people match against. */
	case RDMA_CM_EVENT_ROUTE_RESOLVED:	return "route resolved ";
	case RDMA_CM_EVENT_ROUTE_ERROR:		return "route error";
	case RDMA_CM_EVENT_CONNECT_REQUEST:	return "connect request";
	case RDMA_CM_EVENT_CONNECT_RESPONSE:	return "connect response";
	case RDMA_CM_EVENT_CONNECT_ERROR:	return "connect error";
	case RDMA_CM_EVENT_UNREACHABLE:		return "unreachable";
	case RDMA_CM_EVENT_REJECTED:		return "rejected";
	case RDMA_CM_EVENT_ESTABLISHED:		return "established";
	case RDMA_CM_EVENT_DISCONNECTED:	return "disconnected";
	case RDMA_CM_EVENT_DEVICE_REMOVAL:	return "device removal";
	case RDMA_CM_EVENT_MULTICAST_JOIN:	return "multicast join";
	case RDMA_CM_EVENT_MULTICAST_ERROR:	return "multicast error";
	case RDMA_CM_EVENT_ADDR_CHANGE:		return "address change";
	case RDMA_CM_EVENT_TIMEWAIT_EXIT:	return "timewait exit";
	default:				return "unrecognized event";
	}
}
EXPORT_SYMBOL(rdma_event_msg);

int __init cma_event_init(void)
{
	cma_event_wq = alloc_workqueue("rdma_cm", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!cma_event_wq)
		return -ENOMEM;
	cma_slow_wq = alloc_workqueue("rdma_cm_slow", WQ_UNBOUND, 0);
	if (cma_slow_wq)
		return 0;
	destroy_workqueue(cma_event_wq);
	return -ENOMEM;
}

/* Every id is dead by now, but the last teardowns may still raise work. */
void cma_event_exit(void)
{
	destroy_workqueue(cma_slow_wq);
	destroy_workqueue(cma_event_wq);
}
