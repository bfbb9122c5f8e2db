/* SPDX-License-Identifier: GPL-2.0-only */
/* Recording how connections begin and end. This changes no state, and raises no event. */
#ifndef CMA_DIAG_ENDING_H
#define CMA_DIAG_ENDING_H

#include "base/id.h"
#include "diag/report.h"
#include "diag/why.h"

struct cma_ending {
	u8 by;				/* enum rdma_cm_side */
	u8 how;				/* enum rdma_cm_ending */
	u8 qp_state;			/* enum ib_qp_state, or CMA_QP_UNSEEN */
	bool unanswered;		/* the id goes before its disconnect is answered */
	const struct cma_owner *killer;	/* or NULL */
};

void cma_note_established(struct cma_id *id);
void cma_note_repeats(struct cma_id *id, u32 more);
void cma_record_ending(struct cma_id *id, const struct cma_ending *ending,
		       const struct cma_why *why);
void cma_ending_unanswered(u64 net_cookie, u64 id_cookie, u32 waited_ms);

#endif /* CMA_DIAG_ENDING_H */
