// SPDX-License-Identifier: GPL-2.0
/*
 * Ids that log their events. The one handler also checks, for every event of
 * every case, the rules that hold for all of them.
 */
#include "kapi.h"

static DEFINE_SPINLOCK(lock);		/* the list of ids, and their logs */
static DECLARE_WAIT_QUEUE_HEAD(logged);
static LIST_HEAD(ids);

/* A record outlives its id, so that a late event finds it and is reported. */
struct kt_id *kt_alloc(void)
{
	struct kt_id *k = kzalloc(sizeof(*k), GFP_KERNEL | __GFP_NOFAIL);

	INIT_LIST_HEAD(&k->unread);
	INIT_LIST_HEAD(&k->read);
	init_completion(&k->release);
	k->rules.verdict = -EIO;
	spin_lock(&lock);
	list_add_tail(&k->node, &ids);
	spin_unlock(&lock);
	return k;
}

static struct kt_event *copy_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct kt_event *e = kzalloc(sizeof(*e), GFP_KERNEL | __GFP_NOFAIL);
	u8 len = U8_MAX;

	e->cm = *event;
	e->len = event->param.conn.private_data_len;
	if (e->len)
		memcpy(e->data, event->param.conn.private_data, e->len);
	if (event->event == EV(REJECTED)) {
		const void *data = rdma_consumer_reject_data(id, event, &len);

		EXPECT(data ? data == event->param.conn.private_data : !len);
		e->reject_len = data ? len : -1;
	}
	return e;
}

int kt_handler(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct kt_id *owner = id->context, *k = owner;
	const char *name = rdma_event_msg(event->event);
	struct kt_event *e = copy_event(id, event);
	u32 bit = BIT(event->event);
	int ret = 0;

	might_sleep();
	if (kt_in_case_thread() && !owner->user)
		kt_fail("\"%s\" came on the caller's stack", name);
	if (READ_ONCE(owner->gone))
		kt_fail("\"%s\" came after the id's end", name);

	if (event->event == EV(CONNECT_REQUEST)) {
		EXPECT(id != owner->id);
		k = kt_alloc();
		k->rules = owner->rules;
		WRITE_ONCE(k->id, id);
		id->context = k;
		e->child = k;
	}
	EXPECT(id == k->id);
	if (atomic_inc_return(&k->in_handler) != 1)
		kt_fail("\"%s\" came while another handler ran", name);

	if (k->rules.call)
		k->rules.call(k, event);
	if (k->rules.fail_on & bit & (ON(MULTICAST_JOIN) | ON(MULTICAST_ERROR))) {
		ret = k->rules.verdict;
	} else if (k->rules.fail_on & bit && !atomic_xchg(&k->claimed, 1)) {
		if (event->event == EV(DEVICE_REMOVAL))
			kt_free_verbs(k);
		WRITE_ONCE(k->gone, true);
		ret = k->rules.verdict;
	}

	spin_lock(&lock);
	list_add_tail(&e->node, &owner->unread);
	spin_unlock(&lock);
	wake_up_all(&logged);

	if (k->rules.hold_on & bit)
		wait_for_completion(&k->release);
	atomic_dec(&k->in_handler);
	return ret;
}

void kt_release(struct kt_id *k)
{
	complete_all(&k->release);
}

struct kt_id *kt_create_in(struct net *net, enum rdma_ucm_port_space ps, enum ib_qp_type type)
{
	struct kt_id *k = kt_alloc();
	struct rdma_cm_id *id = rdma_create_id(net, kt_handler, k, ps, type);

	ASSERT_EQ(PTR_ERR_OR_ZERO(id), 0);
	k->id = id;
	return k;
}

struct kt_id *kt_create(enum ib_qp_type type)
{
	return kt_create_in(&init_net, type == IB_QPT_UD ? RDMA_PS_UDP : RDMA_PS_TCP, type);
}
EXPORT_SYMBOL_GPL(kt_create);

/* Leaves the QP alone. */
void kt_destroy_id(struct kt_id *k)
{
	if (!READ_ONCE(k->id) || atomic_xchg(&k->claimed, 1))
		return;
	rdma_destroy_id(k->id);
	WRITE_ONCE(k->gone, true);
	if (atomic_read(&k->in_handler))
		kt_fail("rdma_destroy_id() returned while a handler ran");
}

void kt_destroy(struct kt_id *k)
{
	kt_destroy_id(k);
	while (atomic_read(&k->in_handler))
		msleep(20);
	kt_free_verbs(k);
}
EXPORT_SYMBOL_GPL(kt_destroy);

static struct kt_id *after(struct list_head *node)
{
	struct kt_id *k;

	spin_lock(&lock);
	k = node->next == &ids ? NULL : list_entry(node->next, struct kt_id, node);
	spin_unlock(&lock);
	return k;
}

/* A child is listed after its listener, so one pass meets every id. */
void kt_destroy_all(void)
{
	struct kt_event *e, *next_e;
	struct kt_id *k, *next;

	for (k = after(&ids); k; k = after(&k->node)) {
		k->rules.hold_on = 0;
		kt_release(k);
	}
	for (k = after(&ids); k; k = after(&k->node))
		kt_destroy(k);

	list_for_each_entry_safe(k, next, &ids, node) {
		list_splice(&k->unread, &k->read);
		list_for_each_entry_safe(e, next_e, &k->read, node)
			kfree(e);
		list_del(&k->node);
		kfree(k);
	}
}

static struct kt_event *take_event(struct kt_id *k)
{
	struct kt_event *e;

	spin_lock(&lock);
	e = list_first_entry_or_null(&k->unread, struct kt_event, node);
	if (e)
		list_move_tail(&e->node, &k->read);
	spin_unlock(&lock);
	return e;
}

struct kt_event *kt_next(struct kt_id *k, unsigned int timeout_ms)
{
	wait_event_timeout(logged, !list_empty(&k->unread), msecs_to_jiffies(timeout_ms));
	return take_event(k);
}
EXPORT_SYMBOL_GPL(kt_next);

struct kt_event *__kt_wait(struct kt_id *k, enum rdma_cm_event_type type, int status,
			   const char *func, int line)
{
	struct kt_event *e = kt_next(k, KT_DEADLINE_MS);

	if (e && e->cm.event == type && e->cm.status == status)
		return e;
	kt_fail("%s:%d: got \"%s\" (%d), not \"%s\" (%d)", func, line,
		e ? rdma_event_msg(e->cm.event) : "nothing", e ? e->cm.status : 0,
		rdma_event_msg(type), status);
	kt_abort();
	return NULL;
}
EXPORT_SYMBOL_GPL(__kt_wait);

/* TIMEWAIT_EXIT comes by the clock, so one is let through. */
void __kt_quiet(struct kt_id *k, const char *func, int line)
{
	struct kt_event *e = kt_next(k, KT_QUIET_MS);

	if (e && e->cm.event == EV(TIMEWAIT_EXIT))
		e = kt_next(k, KT_QUIET_MS);
	if (e)
		kt_fail("%s:%d: got \"%s\" (%d), not silence", func, line,
			rdma_event_msg(e->cm.event), e->cm.status);
}
EXPORT_SYMBOL_GPL(__kt_quiet);
