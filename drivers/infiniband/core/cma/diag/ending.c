// SPDX-License-Identifier: GPL-2.0-only
/* Recording how connections begin and end. */
#include "diag/counters.h"
#include "diag/ending.h"
#include "diag/explain.h"

void cma_note_established(struct cma_id *id)
{
	cma_count_port(cma_id_net(id), id->port, RDMA_CM_C_ESTABLISHED);
}

void cma_note_repeats(struct cma_id *id, u32 more)
{
}

void cma_record_ending(struct cma_id *id, const struct cma_ending *ending,
		       const struct cma_why *why)
{
	if (why)
		cma_record(NULL, id, why);
}

void cma_ending_unanswered(u64 net_cookie, u64 id_cookie, u32 waited_ms)
{
}
