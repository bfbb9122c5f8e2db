// SPDX-License-Identifier: GPL-2.0-only
/* Multicast memberships. The link backends do the joining. */
#include "core.h"
#include "user.h"

/* Protects every id's list of memberships with an event due, and what is due on each. */
static DEFINE_SPINLOCK(cma_group_lock);

/* For link backends, in any context, until their leave has returned. */
void cma_group_report(struct cma_group *group, int status, const struct ib_sa_mcmember_rec *rec)
{
	unsigned long flags;

	spin_lock_irqsave(&cma_group_lock, flags);
	if (status) {
		group->error_due = status;
	} else {
		group->join_due = true;
		group->rec = *rec;
	}
	/* Only while the membership is listed: not before its join returns, nor after leave. */
	if (group->listed && list_empty(&group->ready_node)) {
		list_add_tail(&group->ready_node, &group->id->groups_ready);
		cma_post(group->id, CMA_W_MULTICAST);
	}
	spin_unlock_irqrestore(&cma_group_lock, flags);
}

static int cma_group_describe(struct cma_group *group, struct ib_sa_mcmember_rec *rec,
			      struct rdma_ud_param *ud)
{
	struct cma_id *id = group->id;
	struct net_device *ndev;
	int err = cma_qkey_set(id, be32_to_cpu(rec->qkey));

	if (err)
		return err;
	ndev = dev_get_by_index(cma_id_net(id), cma_link_addr(id)->bound_dev_if);
	err = ib_init_ah_from_mcmember(id->pub.device, id->pub.port_num, rec, ndev, group->gid_type,
				       &ud->ah_attr);
	dev_put(ndev);
	if (!err) {
		ud->qp_num = IB_MULTICAST_QPN;
		ud->qkey = be32_to_cpu(rec->qkey);
	}
	return err;
}

/* The handler's verdict does not count for these events. */
static void cma_group_deliver(struct cma_group *group, int status, struct ib_sa_mcmember_rec *rec)
{
	struct rdma_cm_event event = { .param.ud.private_data = group->context };

	event.status = status ?: cma_group_describe(group, rec, &event.param.ud);
	event.event = event.status ? RDMA_CM_EVENT_MULTICAST_ERROR : RDMA_CM_EVENT_MULTICAST_JOIN;
	if (event.status)
		cma_fail(group->id, RDMA_CM_R_MULTICAST_JOIN, event.status, .dst = &group->addr);
	cma_deliver(group->id, &event);
	rdma_destroy_ah_attr(&event.param.ud.ah_attr);
}

/* Leaving takes the handler lock, so no membership goes away under us. */
void cma_group_progress(struct cma_id *id)
{
	struct ib_sa_mcmember_rec rec;
	struct cma_group *group;
	int status;

	lockdep_assert_held(&id->handler_lock);

	spin_lock_irq(&cma_group_lock);
	while ((group = list_first_entry_or_null(&id->groups_ready, struct cma_group,
						 ready_node))) {
		rec = group->rec;
		status = group->join_due ? 0 : group->error_due;
		if (status)
			group->error_due = 0;
		group->join_due = false;
		if (!group->error_due)
			list_del_init(&group->ready_node);
		spin_unlock_irq(&cma_group_lock);
		cma_group_deliver(group, status, &rec);
		spin_lock_irq(&cma_group_lock);
	}
	spin_unlock_irq(&cma_group_lock);
}

static void cma_group_publish(struct cma_group *group)
{
	struct cma_id *id = group->id;

	cma_call_begin(id);
	mutex_lock(&id->lock);
	list_add(&group->node, &id->groups);
	spin_lock_irq(&cma_group_lock);
	group->listed = true;
	if (group->join_due || group->error_due) {
		list_add_tail(&group->ready_node, &id->groups_ready);
		cma_post(id, CMA_W_MULTICAST);
	}
	spin_unlock_irq(&cma_group_lock);
	mutex_unlock(&id->lock);
	cma_call_end(id);
}

static int cma_group_check(struct cma_id *id)
{
	int err;

	mutex_lock(&id->lock);
	err = cma_check(id, CMA_I_JOIN);
	if (!err && (!id->port || id->pub.qp || id->pub.qp_type != IB_QPT_UD))
		err = cma_fail(id, RDMA_CM_R_MULTICAST_JOIN, -EINVAL);
	else if (!err && !id->port->link->join)
		err = cma_fail(id, RDMA_CM_R_MULTICAST_JOIN, -ENOSYS);
	mutex_unlock(&id->lock);
	return err;
}

/**
 * rdma_join_multicast() - join a multicast group
 * @cm_id: a UD id that has a device and no QP, and is bound or has resolved an address
 * @addr: the group
 * @join_state: BIT(FULLMEMBER_JOIN), or BIT(SENDONLY_FULLMEMBER_JOIN)
 * @context: comes back as the private data of the group's events
 *
 * Return: 0, and MULTICAST_JOIN or MULTICAST_ERROR follows; or an error.
 */
int rdma_join_multicast(struct rdma_cm_id *cm_id, struct sockaddr *addr, u8 join_state,
			void *context)
{
	struct cma_id *id = to_cma_id(cm_id);
	struct cma_group *group;
	int err = cma_group_check(id);

	if (err)
		return err;
	group = kzalloc(sizeof(*group), id->owner.pid ? CMA_GFP_USER : GFP_KERNEL);
	if (!group)
		return cma_fail(id, RDMA_CM_R_NO_MEMORY, -ENOMEM);
	group->id = id;
	INIT_LIST_HEAD(&group->ready_node);
	cma_addr_copy(&group->addr, addr);
	group->context = context;
	group->join_state = join_state;

	err = id->port->link->join(group);
	if (err) {
		cma_fail(id, RDMA_CM_R_MULTICAST_JOIN, err, .dst = &group->addr);
		kfree(group);
		return err;
	}
	cma_group_publish(group);
	return 0;
}
EXPORT_SYMBOL(rdma_join_multicast);

static bool cma_group_is(const struct cma_group *group, const struct sockaddr *addr, void *context)
{
	if (addr)
		return group->addr.sa.sa_family == addr->sa_family &&
		       !memcmp(&group->addr, addr, rdma_addr_size(addr));
	return !context || group->context == context;
}

/* The newest membership with @addr, else with @context, else any. */
static struct cma_group *cma_group_take(struct cma_id *id, const struct sockaddr *addr,
					void *context)
{
	struct cma_group *group, *found = NULL;

	mutex_lock(&id->lock);
	list_for_each_entry(group, &id->groups, node) {
		if (!cma_group_is(group, addr, context))
			continue;
		list_del(&group->node);
		spin_lock_irq(&cma_group_lock);
		group->listed = false;
		list_del_init(&group->ready_node);
		spin_unlock_irq(&cma_group_lock);
		found = group;
		break;
	}
	mutex_unlock(&id->lock);
	return found;
}

static void cma_group_free(struct cma_group *group)
{
	group->id->port->link->leave(group);
	kfree(group);
}

void cma_group_leave(struct cma_id *id, const struct sockaddr *addr, void *context)
{
	struct cma_group *group;

	mutex_lock(&id->handler_lock);
	group = cma_group_take(id, addr, context);
	mutex_unlock(&id->handler_lock);
	if (group)
		cma_group_free(group);
}

/* For teardown, when nothing else changes the list. */
void cma_group_leave_all(struct cma_id *id)
{
	while (!list_empty(&id->groups))
		cma_group_free(cma_group_take(id, NULL, NULL));
}

/**
 * rdma_leave_multicast() - leave a multicast group
 * @cm_id: the id; not from its handler
 * @addr: the group, byte for byte as it was joined; any other is ignored
 *
 * No event of that membership follows.
 */
void rdma_leave_multicast(struct rdma_cm_id *cm_id, struct sockaddr *addr)
{
	cma_group_leave(to_cma_id(cm_id), addr, NULL);
}
EXPORT_SYMBOL(rdma_leave_multicast);
