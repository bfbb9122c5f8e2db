// SPDX-License-Identifier: GPL-2.0-only
/* Calling the client's handler. */
#include "base/id.h"
#include "deliver.h"
#include "destroy.h"
#include "diag/trace.h"

/* Returns what the handler returns. What that allocates is charged to the id's owner. */
int cma_deliver(struct cma_id *id, struct rdma_cm_event *event)
{
	struct mem_cgroup *old_memcg;
	int ret;

	lockdep_assert_held(&id->handler_lock);

	trace_cm_event_handler(id, event, 0);
	old_memcg = set_active_memcg(id->owner.memcg);
	ret = id->pub.event_handler(&id->pub, event);
	set_active_memcg(old_memcg);
	trace_cm_event_done(id, event, ret);
	return ret;
}

/* The usual way: a dead id gets nothing, and a handler that returns non-zero destroys it. */
void cma_report(struct cma_id *id, struct rdma_cm_event *event)
{
	if (cma_is_live(id) && cma_deliver(id, event))
		cma_id_condemn(id);
}

void cma_report_status(struct cma_id *id, enum rdma_cm_event_type type, int status)
{
	struct rdma_cm_event event = { .event = type, .status = status };

	cma_report(id, &event);
}
