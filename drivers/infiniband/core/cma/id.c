// SPDX-License-Identifier: GPL-2.0-only
/* Making and destroying ids. */
#include <linux/memcontrol.h>
#include <linux/nsproxy.h>
#include <linux/sched/mm.h>
#include <linux/wait_bit.h>

#include "core.h"
#include "trace.h"
#include "user.h"

static struct kmem_cache *cma_id_cache;
/* Destroying a listener takes no child's lock, and lockdep must not think that it does. */
static struct lock_class_key cma_child_handler_key;

/* Takes its own references on @net and on what @owner holds. */
static struct cma_id *cma_id_alloc(struct net *net, const struct cma_owner *owner)
{
	struct mem_cgroup *old_memcg = set_active_memcg(owner->memcg);
	struct cma_id *id;

	id = kmem_cache_zalloc(cma_id_cache, owner->pid ? CMA_GFP_USER : GFP_KERNEL);
	set_active_memcg(old_memcg);
	if (!id)
		return NULL;

	mutex_init(&id->handler_lock);
	mutex_init(&id->lock);
	refcount_set(&id->refs, 1);
	INIT_LIST_HEAD(&id->port_node);
	INIT_LIST_HEAD(&id->groups);
	INIT_LIST_HEAD(&id->groups_ready);
	cma_event_setup(id);
	id->psn = get_random_u32() & GENMASK(23, 0);
	id->owner = *owner;
	get_pid(owner->pid);
	cma_memcg_get(owner->memcg);
	cma_link_addr(id)->net = get_net(net);
	return id;
}

void cma_id_put(struct cma_id *id)
{
	if (!refcount_dec_and_test(&id->refs))
		return;
	mem_cgroup_put(id->owner.memcg);
	put_pid(id->owner.pid);
	put_net(cma_id_net(id));
	kmem_cache_free(cma_id_cache, id);
}

/*
 * Brackets a client's call that lets an event through. The event may have the id
 * destroyed before the call returns, so teardown waits. A lock cannot do this:
 * mutex_unlock() uses the mutex after it has let the next owner in.
 */
void cma_call_begin(struct cma_id *id)
{
	atomic_inc(&id->calls);
}

void cma_call_end(struct cma_id *id)
{
	if (atomic_dec_and_test(&id->calls))
		wake_up_var(&id->calls);
}

static void cma_id_publish(struct cma_id *id)
{
	struct cma_net *cn = cma_net(cma_id_net(id));

	spin_lock(&cn->id_lock);
	id->entry.cookie = ++cn->last_cookie;
	list_add_tail(&id->entry.node, &cn->ids);
	spin_unlock(&cn->id_lock);
	cma_count(cma_id_net(id), RDMA_CM_C_IDS_CREATED);
}

static void cma_id_unpublish(struct cma_id *id)
{
	struct cma_net *cn = cma_net(cma_id_net(id));

	spin_lock(&cn->id_lock);
	list_del(&id->entry.node);
	spin_unlock(&cn->id_lock);
	cma_count(cma_id_net(id), RDMA_CM_C_IDS_DESTROYED);
}

static struct rdma_cm_id *cma_id_create(struct net *net, const struct cma_owner *owner,
					rdma_cm_event_handler handler, void *context,
					enum rdma_ucm_port_space ps, enum ib_qp_type qp_type)
{
	struct cma_id *id = cma_id_alloc(net, owner);
	struct cma_net *cn = cma_net(net);

	if (!id) {
		struct cma_why why = { .reason = RDMA_CM_R_NO_MEMORY, .status = -ENOMEM };

		return ERR_PTR(cma_record(net, NULL, &why));
	}
	id->pub.event_handler = handler;
	id->pub.context = context;
	id->pub.ps = ps;
	id->pub.qp_type = qp_type;
	id->connect_timeout = READ_ONCE(cn->connect_timeout);
	id->keepalive = READ_ONCE(cn->keepalive);
	/* Our copy of the name: an id can outlive the module that made it. */
	cma_view_init(&id->view, owner->pid ? NULL : id->owner.name);
	cma_id_publish(id);
	return &id->pub;
}

/**
 * __rdma_create_kernel_id() - make an id; use it through rdma_create_id()
 * @net: the namespace of its ports and routes, held until the id is destroyed
 * @event_handler: called for each event, one at a time and in order; it may sleep,
 *	and destroys the id by returning non-zero
 * @context: the client's own
 * @ps: the port space
 * @qp_type: the kind of QP that it will connect
 * @caller: the owner's name, for listings
 *
 * Return: the id, or an ERR_PTR().
 */
struct rdma_cm_id *__rdma_create_kernel_id(struct net *net, rdma_cm_event_handler event_handler,
					   void *context, enum rdma_ucm_port_space ps,
					   enum ib_qp_type qp_type, const char *caller)
{
	struct cma_owner owner = { .uid = GLOBAL_ROOT_UID };

	strscpy(owner.name, caller ?: "", sizeof(owner.name));
	return cma_id_create(net, &owner, event_handler, context, ps, qp_type);
}
EXPORT_SYMBOL(__rdma_create_kernel_id);

/**
 * rdma_create_user_id() - make an id on behalf of the calling process
 * @event_handler: as for __rdma_create_kernel_id()
 * @context: the client's own
 * @ps: the port space
 * @qp_type: the kind of QP that it will connect
 *
 * The id lives in the process's namespace, and is charged to its memory cgroup.
 *
 * Return: the id, or an ERR_PTR().
 */
struct rdma_cm_id *rdma_create_user_id(rdma_cm_event_handler event_handler, void *context,
				       enum rdma_ucm_port_space ps, enum ib_qp_type qp_type)
{
	struct cma_owner owner = {
		.pid = task_tgid(current),
		.memcg = get_mem_cgroup_from_mm(current->mm),
		.uid = current_euid(),
	};
	struct rdma_cm_id *cm_id;

	memcpy(owner.name, current->comm, TASK_COMM_LEN);
	cm_id = cma_id_create(current->nsproxy->net_ns, &owner, event_handler, context, ps,
			      qp_type);
	mem_cgroup_put(owner.memcg);
	return cm_id;
}
EXPORT_SYMBOL(rdma_create_user_id);

struct cma_id *cma_id_create_child(struct cma_id *listener, enum ib_qp_type qp_type)
{
	struct cma_id *id = cma_id_alloc(cma_id_net(listener), &listener->owner);

	if (!id)
		return NULL;
	lockdep_set_class(&id->handler_lock, &cma_child_handler_key);
	id->pub.event_handler = listener->pub.event_handler;
	id->pub.context = listener->pub.context;
	id->pub.ps = listener->pub.ps;
	id->pub.qp_type = qp_type;
	id->connect_timeout = READ_ONCE(listener->connect_timeout);
	id->keepalive = READ_ONCE(listener->keepalive);
	/* Kernel clients know that theirs is not passed on. */
	if (id->owner.pid && cma_test(listener, CMA_F_RNR_TIMER_SET)) {
		id->rnr_timer = READ_ONCE(listener->rnr_timer);
		__set_bit(CMA_F_RNR_TIMER_SET, &id->flags);
	}
	cma_view_init_child(&id->view, &listener->view, id->owner.name);
	cma_id_publish(id);
	return id;
}

/* For a lower id that goes before its id does. Afterwards only RCU readers may see it. */
void cma_id_disown_lower(struct cma_id *id)
{
	WRITE_ONCE(id->lower, NULL);
	cma_view_flush(&id->view);
}

/* Ends all that could raise a local event. The caller kills the id before it unlocks. */
void cma_id_cancel(struct cma_id *id)
{
	lockdep_assert_held(&id->lock);

	if (id->query && id->state == RDMA_CM_S_ADDR_QUERY)
		cma_resolve_cancel(id);
	else if (id->query && id->state == RDMA_CM_S_SERVICE_QUERY)
		cma_service_cancel(id);
	else if (id->query)
		id->port->link->cancel_route(id);
	cma_neigh_forget(id);
	cma_keepalive_leave(id);
	clear_bit(CMA_F_DEADLINE, &id->flags);
	/* Its function takes no lock. */
	timer_delete_sync(&id->timer);
}

/* Returns true to the one caller that must now tear the id down. */
static bool cma_id_kill(struct cma_id *id)
{
	lockdep_assert_held(&id->handler_lock);

	if (cma_state(id) == RDMA_CM_S_DESTROYED)
		return false;

	mutex_lock(&id->lock);
	if (id->state == RDMA_CM_S_REQUESTED && cma_test(id, CMA_F_UNANSWERED) &&
	    !id->last_reason)
		cma_fail(id, RDMA_CM_R_LOCAL_REJECT, -ECONNREFUSED);
	cma_id_cancel(id);
	cma_apply(id, CMA_I_DESTROY);
	mutex_unlock(&id->lock);
	return true;
}

/*
 * Releases what the id holds, whatever its addresses say by now. Several steps
 * wait for callbacks that take the id's locks, so none may be held.
 */
static void cma_id_teardown(struct cma_id *id)
{
	wait_var_event(&id->calls, !atomic_read_acquire(&id->calls));
	trace_cm_id_destroy(id);
	cma_listen_stop(id);
	/* ib_core's readers look at the device and the lower id. */
	cma_view_del(&id->view);
	cma_id_unpublish(id);
	if (id->lower)
		id->conn->release(id->lower);
	cma_group_leave_all(id);
	cma_ps_release(id);
	cma_path_free(id);
	cma_service_free(id);
	cma_detach(id);
	cma_id_put(id);
}

static void cma_id_reap(struct work_struct *work)
{
	struct cma_id *id = container_of(work, struct cma_id, reap);

	/* Let the thread that condemned the id get out of it. */
	mutex_lock(&id->handler_lock);
	mutex_unlock(&id->handler_lock);
	cma_id_teardown(id);
}

/*
 * A handler has returned non-zero. We may be inside a callback of the lower id,
 * which cannot be destroyed from there, so the teardown runs elsewhere.
 */
void cma_id_condemn(struct cma_id *id)
{
	if (!cma_id_kill(id))
		return;
	INIT_WORK(&id->reap, cma_id_reap);
	queue_work(cma_slow_wq, &id->reap);
}

/* A handler may make and destroy an id just to try an address, as that of RDS does. */
static __maybe_unused unsigned int cma_destroy_subclass(const struct cma_id *id)
{
	enum rdma_cm_id_state state = cma_state(id);

	return state == RDMA_CM_S_IDLE || state == RDMA_CM_S_BOUND ? SINGLE_DEPTH_NESTING : 0;
}

/**
 * rdma_destroy_id() - destroy an id
 * @cm_id: the id; its QP, if any, is left alone
 *
 * Waits for a running handler, cancels what is in flight, leaves all groups and
 * frees the port. No handler runs afterwards. Not for use in the id's own handler,
 * nor on a listener in the handler of its request.
 */
void rdma_destroy_id(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma_id(cm_id);
	bool ours;

	/* A handler that we wait for may condemn the id itself. */
	cma_id_get(id);
	mutex_lock_nested(&id->handler_lock, cma_destroy_subclass(id));
	ours = cma_id_kill(id);
	mutex_unlock(&id->handler_lock);
	if (ours)
		cma_id_teardown(id);
	else
		flush_work(&id->reap);
	cma_id_put(id);
}
EXPORT_SYMBOL(rdma_destroy_id);

int __init cma_id_init(void)
{
	cma_id_cache = KMEM_CACHE(cma_id, 0);
	return cma_id_cache ? 0 : -ENOMEM;
}

void cma_id_exit(void)
{
	kmem_cache_destroy(cma_id_cache);
}
