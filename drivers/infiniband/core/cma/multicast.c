// SPDX-License-Identifier: GPL-2.0-only
/* Joining and leaving multicast groups, and their events. The links do the joining. */
#include "addr/claim.h"
#include "addr/qkey.h"
#include "base/account.h"
#include "base/group.h"
#include "base/id.h"
#include "base/link.h"
#include "base/owner.h"
#include "base/sockaddr.h"
#include "deliver.h"
#include "diag/explain.h"
#include "group.h"
#include "multicast.h"
#include "state.h"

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

/* As on stock, a handler cannot destroy the id by returning non-zero for these events. */
static void cma_group_deliver(struct cma_group *group, int status, struct ib_sa_mcmember_rec *rec)
{
	struct rdma_cm_event event = { .param.ud.private_data = group->context };

	event.status = status ? status : cma_group_describe(group, rec, &event.param.ud);
	event.event = event.status ? RDMA_CM_EVENT_MULTICAST_ERROR : RDMA_CM_EVENT_MULTICAST_JOIN;
	if (event.status)
		cma_explain(group->id, RDMA_CM_R_MULTICAST_JOIN, event.status, .dst = &group->addr);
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

	while ((group = cma_group_next_due(id, &status, &rec)))
		cma_group_deliver(group, status, &rec);
}

static int cma_group_check(struct cma_id *id)
{
	int err;

	mutex_lock(&id->lock);
	err = cma_check(id, CMA_IN_JOIN);
	if (!err && id->pub.qp_type == IB_QPT_UD)
		err = cma_claim_device(id);
	if (!err && (!id->port || id->pub.qp || id->pub.qp_type != IB_QPT_UD))
		err = cma_explain(id, RDMA_CM_R_MULTICAST_JOIN, -EINVAL);
	else if (!err && !id->port->link->join)
		err = cma_explain(id, RDMA_CM_R_MULTICAST_JOIN, -ENOSYS);
	mutex_unlock(&id->lock);
	return err;
}

/* Returns the membership, which is not linked yet, or an error. */
static struct cma_group *cma_group_create(struct cma_id *id, const struct sockaddr *addr,
					  u8 join_state, void *context)
{
	struct cma_group *group = kzalloc(sizeof(*group), cma_gfp(&id->owner));
	int err;

	if (!group)
		return ERR_PTR(cma_explain(id, RDMA_CM_R_NO_MEMORY, -ENOMEM));
	group->id = id;
	INIT_LIST_HEAD(&group->ready_node);
	cma_addr_copy(&group->addr, addr);
	group->context = context;
	group->join_state = join_state;

	err = id->port->link->join(group);
	if (!err)
		return group;
	cma_explain(id, RDMA_CM_R_MULTICAST_JOIN, err, .dst = &group->addr);
	kfree(group);
	return ERR_PTR(err);
}

/* Only a caller that holds the handler lock may use the membership that this returns. */
struct cma_group *cma_join(struct cma_id *id, const struct sockaddr *addr, u8 join_state,
			   void *context)
{
	struct cma_group *group;
	int err = cma_group_check(id);

	if (err)
		return ERR_PTR(err);
	if (!cma_account_charge(id->owner.account, CMA_USE_MEMBERSHIPS, 1))
		return ERR_PTR(cma_explain(id, RDMA_CM_R_MEMBERSHIP_LIMIT, -ENOBUFS,
					   .value = READ_ONCE(cma_limits.memberships)));
	group = cma_group_create(id, addr, join_state, context);
	if (IS_ERR(group)) {
		cma_account_add(id->owner.account, CMA_USE_MEMBERSHIPS, -1);
		return group;
	}
	cma_id_get(id);
	cma_group_link(group);
	cma_id_put(id);
	return group;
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
	return PTR_ERR_OR_ZERO(cma_join(to_cma_id(cm_id), addr, join_state, context));
}
EXPORT_SYMBOL(rdma_join_multicast);

/**
 * rdma_leave_multicast() - leave a multicast group
 * @cm_id: the id; not from its handler
 * @addr: the group, byte for byte as it was joined; any other is ignored
 *
 * No event of that membership follows.
 */
void rdma_leave_multicast(struct rdma_cm_id *cm_id, struct sockaddr *addr)
{
	struct cma_id *id = to_cma_id(cm_id);
	struct cma_group *group;
	union cma_addr key;

	cma_addr_copy(&key, addr);
	mutex_lock(&id->handler_lock);
	group = cma_group_find(id, &key);
	if (group)
		cma_group_unlink(group);
	mutex_unlock(&id->handler_lock);
	if (group)
		cma_group_free(group);
}
EXPORT_SYMBOL(rdma_leave_multicast);
