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
#include "diag/monitor.h"
#include "diag/peers.h"
#include "diag/trace.h"
#include "diag/why.h"

static struct cma_payer cma_failure_payer(const struct cma_id *id, const struct cma_report *report)
{
	if (id && report->ended)
		return cma_payer_of(&id->owner, CMA_TENANT_ENDINGS);
	if (id)
		return cma_payer_of(&id->owner, report->passive ? CMA_TENANT_PEERS : 0);
	if (current->flags & PF_KTHREAD)
		return (struct cma_payer){ .tenant = CMA_TENANT_KERNEL | CMA_TENANT_PEERS };
	return (struct cma_payer){ .tenant = cma_tenant_of_current(), .charged = true };
}

/* Counts and keeps a failure whose id may have gone. Does not sleep. */
void cma_keep_failure(struct net *net, const struct cma_report *report,
		      const struct cma_payer *payer)
{
	cma_count_reason(net, report->id.device, report->reason);
	cma_peers_note_failure(cma_net_peers(net), report);
	cma_history_add_failure(cma_net_histories(net), report, payer);
	cma_announce_failures(net);
}

/* As cma_record(), for a @report that has been filled from @id and @why. */
void cma_record_report(struct net *net, struct cma_id *id, const struct cma_why *why,
		       const struct cma_report *report)
{
	struct cma_payer payer = cma_failure_payer(id, report);

	if (id)
		WRITE_ONCE(id->last_reason, why->reason | CMA_REASON_FRESH);
	trace_cm_failure(report->id.cookie, why);
	cma_keep_failure(net, report, &payer);
}

/*
 * Takes the namespace from @id if there is one. Does not sleep, since most failures
 * are found under a table's lock. Returns why->status.
 */
int cma_record(struct net *net, struct cma_id *id, const struct cma_why *why)
{
	struct cma_report report;

	if (id)
		net = cma_id_net(id);
	cma_report_fill(&report, net, id, why);
	cma_record_report(net, id, why, &report);
	return why->status;
}

/* For a vague reason, which would hide a better one that @id has recorded already. */
void cma_explain_by_default(struct cma_id *id, enum rdma_cm_reason reason, int status)
{
	if (!READ_ONCE(id->last_reason))
		cma_explain(id, reason, status);
}
