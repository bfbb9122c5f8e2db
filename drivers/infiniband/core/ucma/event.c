// SPDX-License-Identifier: GPL-2.0-only
/*
 * Events on their way to user space.
 *
 * A listener's backlog bounds the requests that wait in its file's queue. Those that
 * come on top stay in the core's accept queue, and move up as the reader fetches the others.
 */
#include <linux/pagemap.h>
#include <rdma/ib_marshall.h>

#include "ucma.h"

static struct kmem_cache *ucma_event_cache;

/* Returns the context's file, locked, though it may be migrating. */
static struct ucma_file *ucma_lock_file(struct ucma_context *ctx) __acquires(&ctx->file->lock)
{
	struct ucma_file *file;

	rcu_read_lock();
	for (;;) {
		file = READ_ONCE(ctx->file);
		spin_lock(&file->lock);
		if (file == ctx->file)
			break;
		spin_unlock(&file->lock);
	}
	rcu_read_unlock();
	return file;
}

static struct ucma_event *ucma_event_new(enum rdma_cm_event_type type, int status, gfp_t gfp)
{
	struct ucma_event *event = ucma_alloc_in_handler(ucma_event_cache, gfp);

	if (event) {
		event->resp.event = type;
		event->resp.status = status;
	}
	return event;
}

/* Nothing would repeat a lost event, and their number is bounded, so this does not fail. */
struct ucma_event *ucma_event_alloc(enum rdma_cm_event_type type, int status)
{
	return ucma_event_new(type, status, GFP_KERNEL | __GFP_NOFAIL);
}

static void ucma_event_free(struct ucma_event *event)
{
	kmem_cache_free(ucma_event_cache, event);
}

static void ucma_event_fill(struct rdma_ucm_event_resp *resp, struct rdma_cm_id *cm_id,
			    struct rdma_cm_event *from)
{
	const struct rdma_conn_param *conn = &from->param.conn;
	struct rdma_ud_param *ud = &from->param.ud;

	resp->ece = from->ece;
	if (cm_id->qp_type == IB_QPT_UD) {
		resp->param.ud.qp_num = ud->qp_num;
		resp->param.ud.qkey = ud->qkey;
		resp->param.ud.private_data_len = ud->private_data_len;
		if (ud->private_data_len)
			memcpy(resp->param.ud.private_data, ud->private_data, ud->private_data_len);
		ib_copy_ah_attr_to_user(cm_id->device, &resp->param.ud.ah_attr, &ud->ah_attr);
		return;
	}
	resp->param.conn.qp_num = conn->qp_num;
	resp->param.conn.srq = conn->srq;
	resp->param.conn.flow_control = conn->flow_control;
	resp->param.conn.initiator_depth = conn->initiator_depth;
	resp->param.conn.responder_resources = conn->responder_resources;
	resp->param.conn.rnr_retry_count = conn->rnr_retry_count;
	resp->param.conn.retry_count = conn->retry_count;
	resp->param.conn.private_data_len = conn->private_data_len;
	if (conn->private_data_len)
		memcpy(resp->param.conn.private_data, conn->private_data, conn->private_data_len);
}

static void ucma_enqueue(struct ucma_file *file, struct ucma_event *event)
{
	struct ucma_context *ctx = event->ctx;

	lockdep_assert_held(&file->lock);

	list_add_tail(&event->file_node, &file->events);
	list_add_tail(&event->ctx_node, &ctx->events);
	WRITE_ONCE(ctx->counts.unread, ctx->counts.unread + 1);
	if (event->group)
		list_add_tail(&event->group_node, &event->group->events);
	if (event->child)
		atomic_inc(&ctx->counts.requests);
	wake_up_interruptible_poll(&file->wait, EPOLLIN | EPOLLRDNORM);
}

static void ucma_dequeue(struct ucma_event *event)
{
	struct ucma_context *ctx = event->ctx;

	list_del(&event->file_node);
	list_del(&event->ctx_node);
	WRITE_ONCE(ctx->counts.unread, ctx->counts.unread - 1);
	if (event->group)
		list_del(&event->group_node);
	if (event->child)
		atomic_dec(&ctx->counts.requests);
	if (event->charged)
		cma_user_uncharge_event(event->charged);
}

void ucma_event_post(struct ucma_context *ctx, struct ucma_event *event)
{
	struct ucma_file *file = ucma_lock_file(ctx);

	event->ctx = ctx;
	event->resp.uid = event->group ? event->group->uid : ctx->uid;
	event->resp.id = event->group ? event->group->handle : ctx->handle;
	event->charged = event->group ? NULL : ucma_charge_event(ctx);
	ucma_enqueue(file, event);
	spin_unlock(&file->lock);
}

/* The core offers a request only if the backlog has room. After -ENOMEM it may do so again. */
static int ucma_on_request(struct rdma_cm_id *cm_id, struct rdma_cm_event *from)
{
	struct ucma_context *listener = cm_id->context, *child = ucma_context_alloc(true);
	struct ucma_event *event;
	struct ucma_file *file;

	if (!child)
		return -ENOMEM;
	event = ucma_event_new(from->event, 0, GFP_KERNEL | __GFP_NOWARN);
	if (!event) {
		ucma_context_free(child);
		return -ENOMEM;
	}
	event->ctx = listener;
	event->child = child;
	event->resp.uid = listener->uid;
	event->resp.id = child->handle;
	ucma_event_fill(&event->resp, cm_id, from);
	child->cm_id = cm_id;
	cm_id->context = child;
	cma_user_adopt(cm_id, &child->counts);

	file = ucma_lock_file(listener);
	child->file = file;
	ucma_enqueue(file, event);
	spin_unlock(&file->lock);
	return 0;
}

/* The neighbour and bond notifiers can raise these without end. */
static bool ucma_may_repeat(enum rdma_cm_event_type type)
{
	return type == RDMA_CM_EVENT_ADDR_CHANGE || type == RDMA_CM_EVENT_UNREACHABLE;
}

int ucma_event_handler(struct rdma_cm_id *cm_id, struct rdma_cm_event *from)
{
	struct ucma_context *ctx = cm_id->context;
	struct ucma_event *event;

	if (from->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		return ucma_on_request(cm_id, from);
	if (from->event == RDMA_CM_EVENT_DEVICE_REMOVAL)
		ucma_context_close_later(ctx);
	/* With no uid there is nobody to tell, as for a child that is not accepted yet. */
	if (!ctx->uid || (ucma_may_repeat(from->event) && ucma_is_flooded(ctx)))
		return 0;

	event = ucma_event_alloc(from->event, from->status);
	ucma_event_fill(&event->resp, cm_id, from);
	if (from->event == RDMA_CM_EVENT_MULTICAST_JOIN ||
	    from->event == RDMA_CM_EVENT_MULTICAST_ERROR)
		event->group = (struct ucma_group *)from->param.ud.private_data;
	ucma_event_post(ctx, event);
	return 0;
}

/*
 * Discards the unfetched events of one membership, or with no @group takes the whole
 * context off its file. No handler can add to them any more.
 */
void ucma_events_discard(struct ucma_context *ctx, struct ucma_group *group)
{
	struct ucma_file *file = ucma_lock_file(ctx);
	struct ucma_event *event, *next;
	LIST_HEAD(doomed);

	while (!list_empty(group ? &group->events : &ctx->events)) {
		if (group)
			event = list_first_entry(&group->events, struct ucma_event, group_node);
		else
			event = list_first_entry(&ctx->events, struct ucma_event, ctx_node);
		ucma_dequeue(event);
		list_add_tail(&event->ctx_node, &doomed);
	}
	if (!group)
		list_del(&ctx->file_node);
	spin_unlock(&file->lock);

	list_for_each_entry_safe(event, next, &doomed, ctx_node) {
		if (event->child)
			ucma_context_destroy(event->child);
		ucma_event_free(event);
	}
}

/* Under the locks of both files. The child of an unfetched request moves with it. */
void ucma_events_move(struct ucma_context *ctx, struct ucma_file *to)
{
	struct ucma_event *event;

	WRITE_ONCE(ctx->file, to);
	list_for_each_entry(event, &ctx->events, ctx_node) {
		list_move_tail(&event->file_node, &to->events);
		if (event->child)
			WRITE_ONCE(event->child->file, to);
	}
	if (ctx->counts.unread)
		wake_up_interruptible_poll(&to->wait, EPOLLIN | EPOLLRDNORM);
}

/* The next event, counted as fetched; of its fields only the reply stays valid. */
static struct ucma_event *ucma_fetch(struct ucma_file *file)
{
	struct ucma_context *listener = NULL;
	struct ucma_event *event;

	spin_lock(&file->lock);
	event = list_first_entry_or_null(&file->events, struct ucma_event, file_node);
	if (event) {
		ucma_dequeue(event);
		event->ctx->reported++;
		if (event->group)
			event->group->reported++;
	}
	if (event && event->child) {
		ucma_context_publish(event->child);
		/* Either we see the core's held request, or the core sees the room we made. */
		smp_mb();
		if (READ_ONCE(event->ctx->counts.held)) {
			listener = event->ctx;
			refcount_inc(&listener->refs);
		}
	}
	spin_unlock(&file->lock);
	if (listener)
		ucma_context_made_room(listener);
	return event;
}

int ucma_get_event(struct ucma_call *call)
{
	size_t size = min_t(size_t, call->out_len, sizeof(struct rdma_ucm_event_resp));
	char __user *to = u64_to_user_ptr(call->in.get_event.response);
	struct ucma_file *file = call->file;
	struct ucma_event *event;
	int err;

	do {
		if (call->filp->f_flags & O_NONBLOCK)
			err = list_empty(&file->events) ? -EAGAIN : 0;
		else
			err = wait_event_interruptible(file->wait, !list_empty(&file->events));
		if (err)
			return err;
		/* A bad pointer must not cost the event, so try it before taking one. */
		if (fault_in_writeable(to, size))
			return -EFAULT;
		event = ucma_fetch(file);
	} while (!event);

	/* A constant size needs no check at run time. */
	if (likely(size == sizeof(event->resp)))
		err = copy_to_user(to, &event->resp, sizeof(event->resp));
	else
		err = copy_to_user(to, &event->resp, size);
	ucma_event_free(event);
	return err ? -EFAULT : 0;
}

int __init ucma_event_init(void)
{
	ucma_event_cache = kmem_cache_create_usercopy("ucma_event", sizeof(struct ucma_event), 0,
						      0, offsetof(struct ucma_event, resp),
						      sizeof(struct rdma_ucm_event_resp), NULL);
	return ucma_event_cache ? 0 : -ENOMEM;
}

void ucma_event_exit(void)
{
	kmem_cache_destroy(ucma_event_cache);
}
