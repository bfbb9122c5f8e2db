// SPDX-License-Identifier: GPL-2.0-only
/* Making ids. */
#include <linux/nsproxy.h>

#include "base/account.h"
#include "base/id.h"
#include "base/netns.h"
#include "base/owner.h"
#include "create.h"
#include "diag/counters.h"
#include "diag/explain.h"
#include "diag/why.h"
#include "event.h"

/* Destroying a listener takes no child's lock, and lockdep must not think that it does. */
static struct lock_class_key cma_child_handler_key;

static void cma_id_finish(struct cma_id *id)
{
	INIT_WORK(&id->pub.net_work, cma_event_work);
	cma_id_publish(id);
	cma_count(cma_id_net(id), RDMA_CM_C_IDS_CREATED);
}

/* With no id to tell, the failure is recorded as the caller's. */
static struct rdma_cm_id *cma_create_failed(struct net *net, enum rdma_cm_reason reason, int err,
					    u32 value)
{
	struct cma_why why = { .reason = reason, .status = err, .value = value };

	return ERR_PTR(cma_record(net, NULL, &why));
}

static struct rdma_cm_id *cma_id_create(struct net *net, const struct cma_owner *owner,
					rdma_cm_event_handler handler, void *context,
					enum rdma_ucm_port_space ps, enum ib_qp_type qp_type)
{
	struct cma_net *cn = cma_net(net);
	struct cma_id *id;

	if (!cma_account_charge(owner->account, CMA_USE_IDS, 1))
		return cma_create_failed(net, RDMA_CM_R_ID_LIMIT, -EMFILE,
					 READ_ONCE(cma_limits.ids));
	id = cma_id_alloc(net, owner, cma_gfp(owner));
	if (!id) {
		cma_account_add(owner->account, CMA_USE_IDS, -1);
		return cma_create_failed(net, RDMA_CM_R_NO_MEMORY, -ENOMEM, 0);
	}
	id->pub.event_handler = handler;
	id->pub.context = context;
	id->pub.ps = ps;
	id->pub.qp_type = qp_type;
	id->connect_timeout = READ_ONCE(cn->connect_timeout);
	id->keepalive = READ_ONCE(cn->keepalive);
	/* Our copy of the name: an id can outlive the module that made it. */
	cma_view_init(&id->view, owner->pid ? NULL : id->owner.name);
	cma_id_finish(id);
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
 * The id lives in the process's namespace, is charged to its memory cgroup, and counts
 * against its user's caps.
 *
 * Return: the id, or an ERR_PTR().
 */
struct rdma_cm_id *rdma_create_user_id(rdma_cm_event_handler event_handler, void *context,
				       enum rdma_ucm_port_space ps, enum ib_qp_type qp_type)
{
	struct cma_owner owner = {
		.pid = task_tgid(current),
		.memcg = get_mem_cgroup_from_mm(current->mm),
		.account = cma_account_of_current(),
		.uid = current_euid(),
	};
	struct net *net = current->nsproxy->net_ns;
	struct rdma_cm_id *cm_id;

	memcpy(owner.name, current->comm, TASK_COMM_LEN);
	if (owner.account)
		cm_id = cma_id_create(net, &owner, event_handler, context, ps, qp_type);
	else
		cm_id = cma_create_failed(net, RDMA_CM_R_NO_MEMORY, -ENOMEM, 0);
	cma_account_put(owner.account);
	mem_cgroup_put(owner.memcg);
	return cm_id;
}
EXPORT_SYMBOL(rdma_create_user_id);

/* The id of a request, whose place in the accept queue has paid for it. NULL without memory. */
struct cma_id *cma_id_create_child(struct cma_id *listener, enum ib_qp_type qp_type, gfp_t gfp)
{
	struct cma_id *id = cma_id_alloc(cma_id_net(listener), &listener->owner, gfp);
	unsigned long inherited = BIT(CMA_F_INLINE) | BIT(CMA_F_TIMEOUT_SET);

	if (!id)
		return NULL;
	cma_account_add(id->owner.account, CMA_USE_IDS, 1);
	lockdep_set_class(&id->handler_lock, &cma_child_handler_key);
	id->pub.event_handler = listener->pub.event_handler;
	id->pub.context = listener->pub.context;
	id->pub.ps = listener->pub.ps;
	id->pub.qp_type = qp_type;
	id->connect_timeout = READ_ONCE(listener->connect_timeout);
	id->keepalive = READ_ONCE(listener->keepalive);
	/* Only user ids inherit the RNR timer: kernel clients set it on each child, as on stock. */
	if (id->owner.pid) {
		id->rnr_timer = READ_ONCE(listener->rnr_timer);
		inherited |= BIT(CMA_F_RNR_TIMER_SET);
	}
	id->flags = READ_ONCE(listener->flags) & inherited;
	cma_view_init_child(&id->view, &listener->view, id->owner.name);
	cma_id_finish(id);
	return id;
}
