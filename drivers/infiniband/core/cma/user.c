// SPDX-License-Identifier: GPL-2.0-only
/* What rdma_cm offers to rdma_ucm alone. */
#include <linux/nsproxy.h>

#include "base/account.h"
#include "base/counts.h"
#include "base/group.h"
#include "base/id.h"
#include "base/limits.h"
#include "base/link.h"
#include "base/port.h"
#include "conn/conn.h"
#include "conn/state.h"
#include "connect.h"
#include "diag/explain.h"
#include "diag/why.h"
#include "event.h"
#include "group.h"
#include "multicast.h"
#include "persist.h"
#include "state.h"
#include "user.h"

/* Sets the caps to their defaults, and returns them for ucma to offer as sysctls. */
struct cma_limits *cma_user_limits(void)
{
	cma_limits_reset();
	return &cma_limits;
}
EXPORT_SYMBOL_GPL(cma_user_limits);

/* An open file holds its user's account, which would else come and go with each lone id. */
struct cma_account *cma_user_get_account(void)
{
	return cma_account_of_current();
}
EXPORT_SYMBOL_GPL(cma_user_get_account);

void cma_user_put_account(struct cma_account *account)
{
	cma_account_put(account);
}
EXPORT_SYMBOL_GPL(cma_user_put_account);

/* Promises that the id's handler never blocks, and that calls come between begin and end. */
void cma_user_adopt(struct rdma_cm_id *cm_id, struct cma_user_counts *counts)
{
	struct cma_id *id = to_cma_id(cm_id);

	WRITE_ONCE(id->counts, counts);
	set_bit(CMA_F_INLINE, &id->flags);
}
EXPORT_SYMBOL_GPL(cma_user_adopt);

/* Ends a command that began with rdma_lock_handler(), and runs the events that are due. */
void cma_user_end(struct rdma_cm_id *cm_id)
{
	cma_run_and_unlock(to_cma_id(cm_id), true);
}
EXPORT_SYMBOL_GPL(cma_user_end);

/* The user has fetched a request, so the listener's backlog has room for a held one. */
void cma_user_made_room(struct rdma_cm_id *cm_id)
{
	cma_post_from_call(to_cma_id(cm_id), CMA_W_REQUESTS);
}
EXPORT_SYMBOL_GPL(cma_user_made_room);

/* With no id, the failure is the calling process's. */
int cma_user_explain(struct rdma_cm_id *cm_id, enum rdma_cm_reason reason, int status, u32 value)
{
	struct cma_why why = { .reason = reason, .status = status, .value = value };

	if (cm_id)
		return cma_record(NULL, to_cma_id(cm_id), &why);
	return cma_record(current->nsproxy->net_ns, NULL, &why);
}
EXPORT_SYMBOL_GPL(cma_user_explain);

/* If the id is a request that is about to go unanswered, this is why: the user did not reject. */
void cma_user_excuse(struct rdma_cm_id *cm_id, enum rdma_cm_reason reason, int status)
{
	struct cma_id *id = to_cma_id(cm_id);

	mutex_lock(&id->lock);
	if (id->state == CMA_ID_CONNECTION && id->conn->state == CMA_CONN_REQUESTED)
		cma_explain_by_default(id, reason, status);
	mutex_unlock(&id->lock);
}
EXPORT_SYMBOL_GPL(cma_user_excuse);

/* Counts an unread event against the id's owner. Returns the account to give it back to. */
struct cma_account *cma_user_charge_event(struct rdma_cm_id *cm_id)
{
	struct cma_account *account = to_cma_id(cm_id)->owner.account;

	cma_account_add(account, CMA_USE_EVENTS, 1);
	return cma_account_hold(account);
}
EXPORT_SYMBOL_GPL(cma_user_charge_event);

void cma_user_uncharge_event(struct cma_account *account)
{
	cma_account_add(account, CMA_USE_EVENTS, -1);
	cma_account_put(account);
}
EXPORT_SYMBOL_GPL(cma_user_uncharge_event);

bool cma_user_has_too_many_events(struct rdma_cm_id *cm_id)
{
	return cma_account_is_full(to_cma_id(cm_id)->owner.account, CMA_USE_EVENTS);
}
EXPORT_SYMBOL_GPL(cma_user_has_too_many_events);

int cma_user_connect(struct rdma_cm_id *cm_id, const struct rdma_conn_param *param,
		     const struct rdma_ucm_ece *ece)
{
	return cma_connect(to_cma_id(cm_id), param, ece);
}
EXPORT_SYMBOL_GPL(cma_user_connect);

int cma_user_restrict(struct rdma_cm_id *cm_id, const char *name, u32 port_num)
{
	struct cma_device *dev = cma_device_by_name(cma_id_net(to_cma_id(cm_id)), name);
	int err;

	if (!dev)
		return cma_restrict_to_absent(to_cma_id(cm_id), name, port_num);
	err = rdma_restrict_device(cm_id, dev->ib, port_num);
	cma_device_put(dev);
	return err;
}
EXPORT_SYMBOL_GPL(cma_user_restrict);

/* Kernel clients may set the timer at any time, even when it can have no effect. */
int cma_user_set_rnr_timer(struct rdma_cm_id *cm_id, u8 timer)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err = 0;

	mutex_lock(&id->lock);
	if (id->state == CMA_ID_CONNECTION && id->conn->state != CMA_CONN_REQUESTED)
		err = cma_explain_state(id, -EINVAL);
	mutex_unlock(&id->lock);
	return err ? err : rdma_set_min_rnr_timer(cm_id, timer);
}
EXPORT_SYMBOL_GPL(cma_user_set_rnr_timer);

/* The id must have a device. */
u16 cma_user_pkey(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma_id(cm_id);

	return id->port->link->pkey(id);
}
EXPORT_SYMBOL_GPL(cma_user_pkey);

/* How many paths are in use. A link that routes for itself ignores one that it is given. */
int cma_user_paths(struct rdma_cm_id *cm_id)
{
	return to_cma_id(cm_id)->port->link->adopt_path ? cm_id->route.num_pri_alt_paths : 0;
}
EXPORT_SYMBOL_GPL(cma_user_paths);

/* An id may join one group twice, so ucma names a membership by what this returns. */
struct cma_group *cma_user_join(struct rdma_cm_id *cm_id, const struct sockaddr *addr,
				u8 join_state, void *context)
{
	return cma_join(to_cma_id(cm_id), addr, join_state, context);
}
EXPORT_SYMBOL_GPL(cma_user_join);

void cma_user_leave(struct cma_group *group)
{
	lockdep_assert_held(&group->id->handler_lock);

	cma_group_unlink(group);
	cma_group_free(group);
}
EXPORT_SYMBOL_GPL(cma_user_leave);
