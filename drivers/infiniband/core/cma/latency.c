// SPDX-License-Identifier: GPL-2.0-only
/* How long the steps of a connection take. */
#include "diag.h"

/* The clock is per CPU, so a step that moved between CPUs can seem to take less than nothing. */
static u64 cma_step_ns(const struct cma_id *id)
{
	return max_t(s64, local_clock() - id->started, 0);
}

u32 cma_step_ms(const struct cma_id *id)
{
	return div_u64(cma_step_ns(id), NSEC_PER_MSEC);
}

void cma_count_latency(struct cma_id *id, enum rdma_cm_latency step)
{
	int bucket = min(fls64(div_u64(cma_step_ns(id), NSEC_PER_USEC)), CMA_LATENCY_BUCKETS - 1);

	this_cpu_inc(cma_net(cma_id_net(id))->stats->latency[step][bucket]);
}
