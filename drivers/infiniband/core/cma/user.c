// SPDX-License-Identifier: GPL-2.0-only
/* What rdma_cm offers to rdma_ucm alone. */
#include <linux/nsproxy.h>

#include "core.h"
#include "user.h"

/*
 * From here on, an answer that is at hand when a resolve call returns waits for
 * cma_user_flush(). That saves a trip through the workqueue.
 */
void cma_user_adopt(struct rdma_cm_id *cm_id, const struct cma_user_counts *counts)
{
	WRITE_ONCE(to_cma_id(cm_id)->counts, counts);
}
EXPORT_SYMBOL_GPL(cma_user_adopt);

/* Runs the handler on the caller's stack. */
void cma_user_flush(struct rdma_cm_id *cm_id)
{
	cma_run_pending(to_cma_id(cm_id));
}
EXPORT_SYMBOL_GPL(cma_user_flush);

/* With no id, the failure is the calling process's. */
int cma_user_fail(struct rdma_cm_id *cm_id, enum rdma_cm_reason reason, int status, u32 value)
{
	struct cma_why why = { .reason = reason, .status = status, .value = value };

	if (cm_id)
		return cma_record(NULL, to_cma_id(cm_id), &why);
	return cma_record(current->nsproxy->net_ns, NULL, &why);
}
EXPORT_SYMBOL_GPL(cma_user_fail);

void cma_user_count_held(struct rdma_cm_id *cm_id)
{
	cma_count(cma_id_net(to_cma_id(cm_id)), RDMA_CM_C_REQUESTS_HELD);
}
EXPORT_SYMBOL_GPL(cma_user_count_held);

/* Whether the peer of an unanswered child is known to have left. Does not sleep. */
bool cma_user_abandoned(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma_id(cm_id);

	if (!id->conn->abandoned || !id->conn->abandoned(id))
		return false;
	set_bit(CMA_F_PEER_GONE, &id->flags);
	cma_fail(id, RDMA_CM_R_PEER_LEFT, -ECONNRESET);
	return true;
}
EXPORT_SYMBOL_GPL(cma_user_abandoned);

int cma_user_restrict(struct rdma_cm_id *cm_id, const char *name, u32 port_num)
{
	struct cma_device *dev = cma_device_by_name(name);
	int err;

	if (!dev)
		return -ENODEV;
	err = rdma_restrict_device(cm_id, dev->ib, port_num);
	cma_device_put(dev);
	return err;
}
EXPORT_SYMBOL_GPL(cma_user_restrict);

/* Kernel clients may set the timer at any time, even when it can have no effect. */
int cma_user_set_rnr_timer(struct rdma_cm_id *cm_id, u8 timer)
{
	struct cma_id *id = to_cma_id(cm_id);

	if (cma_test(id, CMA_F_ACTIVE) ||
	    (cma_state_next(cma_state(id), CMA_I_ACCEPT) >= 0 && !cma_test(id, CMA_F_UNANSWERED)) ||
	    cma_state(id) == RDMA_CM_S_TIMEWAIT)
		return cma_fail(id, RDMA_CM_R_BAD_STATE, -EINVAL, .value = cma_state(id));
	return rdma_set_min_rnr_timer(cm_id, timer);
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

/* An id may join one group twice, so the address does not name a membership. */
void cma_user_leave(struct rdma_cm_id *cm_id, void *context)
{
	cma_group_leave(to_cma_id(cm_id), NULL, context);
}
EXPORT_SYMBOL_GPL(cma_user_leave);
