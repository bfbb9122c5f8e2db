// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recording why things fail. A failure is counted, traced and kept in its namespace's
 * history; none reaches the kernel log.
 */
#include "base/account.h"
#include "base/id.h"
#include "diag/counters.h"
#include "diag/explain.h"
#include "diag/history.h"
#include "diag/summary.h"
#include "diag/trace.h"
#include "diag/why.h"

/* Peers can make a listener fail at will, so those records count apart from its owner's. */
#define CMA_TENANT_PEERS	BIT_ULL(60)

static void cma_failure_fill(struct cma_failure *failure, struct net *net, struct cma_id *id,
			     const struct cma_why *why)
{
	if (id)
		cma_summarize(id, &failure->id);
	else
		cma_summarize_caller(&failure->id);
	get_pid(failure->id.owner.pid);

	if (why->src)
		failure->id.src = *why->src;
	if (why->dst)
		failure->id.dst = *why->dst;
	if (why->port)
		cma_name_port(why->port, &failure->id);
	if (why->ifindex)
		cma_name_netdev(net, why->ifindex, failure->id.netdev);
	if (why->other)
		strscpy(failure->other, why->other, sizeof(failure->other));
	if (why->holder) {
		strscpy(failure->other, why->holder->name, sizeof(failure->other));
		failure->holder = get_pid(why->holder->pid);
		failure->holder_uid = why->holder->uid;
	}
	failure->time = ktime_get_real_ns();
	failure->reason = why->reason;
	failure->status = why->status;
	failure->value = why->value;
}

static u64 cma_failure_tenant(const struct cma_id *id)
{
	u8 state;

	if (!id && (current->flags & PF_KTHREAD))
		return CMA_TENANT_KERNEL | CMA_TENANT_PEERS;
	if (!id)
		return cma_tenant_of_current();
	state = READ_ONCE(id->shown_state);
	return cma_account_tenant(id->owner.account) |
	       (state == RDMA_CM_S_LISTEN || state == RDMA_CM_S_REQUESTED ? CMA_TENANT_PEERS : 0);
}

/* The owner pays even at its cgroup's limit, or that failure would be the one not kept. */
static struct cma_failure *cma_failure_alloc(const struct cma_id *id)
{
	struct mem_cgroup *old_memcg = set_active_memcg(id ? id->owner.memcg : NULL);
	gfp_t gfp = GFP_ATOMIC | __GFP_NOWARN;
	struct cma_failure *failure;

	failure = kzalloc(sizeof(*failure), !id || id->owner.pid ? gfp | __GFP_ACCOUNT : gfp);
	set_active_memcg(old_memcg);
	return failure;
}

/*
 * Takes the namespace from @id if there is one. Does not sleep, since most failures
 * are found under a table's lock. Returns why->status.
 */
int cma_record(struct net *net, struct cma_id *id, const struct cma_why *why)
{
	struct cma_failure *failure = cma_failure_alloc(id);

	if (id) {
		net = cma_id_net(id);
		WRITE_ONCE(id->last_reason, why->reason);
	}
	this_cpu_inc(cma_net_stats(net)->reasons[why->reason]);
	trace_cm_failure(id ? id->entry.cookie : 0, why);
	if (failure) {
		cma_failure_fill(failure, net, id, why);
		cma_history_add(net, failure, cma_failure_tenant(id));
	}
	return why->status;
}

/* For a vague reason, which would hide a better one that @id has recorded already. */
void cma_explain_by_default(struct cma_id *id, enum rdma_cm_reason reason, int status)
{
	if (!READ_ONCE(id->last_reason))
		cma_explain(id, reason, status);
}
