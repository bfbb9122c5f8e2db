// SPDX-License-Identifier: GPL-2.0-only
/* Turning the end of a lookup into a new state and an event. */
#include "addr/claim.h"
#include "base/id.h"
#include "base/lookup.h"
#include "compat/service.h"
#include "deliver.h"
#include "diag/counters.h"
#include "lookup.h"
#include "rule/apply.h"
#include "state.h"

static const struct cma_lookup_kind {
	enum cma_input found, failed;
	enum rdma_cm_event_type resolved, error;
} cma_addr_kind = {
	CMA_IN_ADDR_FOUND, CMA_IN_ADDR_FAILED,
	RDMA_CM_EVENT_ADDR_RESOLVED, RDMA_CM_EVENT_ADDR_ERROR,
}, cma_route_kind = {
	CMA_IN_ROUTE_FOUND, CMA_IN_ROUTE_FAILED,
	RDMA_CM_EVENT_ROUTE_RESOLVED, RDMA_CM_EVENT_ROUTE_ERROR,
}, cma_service_kind = {
	CMA_IN_SERVICE_FOUND, CMA_IN_SERVICE_FAILED,
	CMA_EVENT_SERVICE_RESOLVED, CMA_EVENT_SERVICE_ERROR,
};

static const struct cma_lookup_kind *const cma_lookup_kinds[CMA_ID_STATES] = {
	[CMA_ID_ADDR_QUERY] = &cma_addr_kind,
	[CMA_ID_ROUTE_QUERY] = &cma_route_kind,
	[CMA_ID_SERVICE_QUERY] = &cma_service_kind,
};

/* A wake-up may be stale or early. In a query state, no lookup means that it ended at once. */
void cma_lookup_progress(struct cma_id *id)
{
	const struct cma_lookup_kind *kind;
	int err = -EINPROGRESS;

	mutex_lock(&id->lock);
	kind = cma_lookup_kinds[id->state];
	if (kind)
		err = id->lookup ? id->lookup->ops->poll(id->lookup) : 0;
	if (err == -EINPROGRESS) {
		mutex_unlock(&id->lock);
		return;
	}

	cma_lookup_end(id);
	if (!err && kind != &cma_route_kind)
		cma_rules_client(id);
	if (!err && kind == &cma_addr_kind) {
		cma_claim_review(id);
		cma_count_latency(id, RDMA_CM_L_RESOLVE_ADDR);
	} else if (!err && kind == &cma_route_kind) {
		cma_count_latency(id, RDMA_CM_L_RESOLVE_ROUTE);
	}
	cma_apply(id, err ? kind->failed : kind->found);
	mutex_unlock(&id->lock);
	cma_report_status(id, err ? kind->error : kind->resolved, err);
}
