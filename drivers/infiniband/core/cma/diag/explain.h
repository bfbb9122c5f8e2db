/* SPDX-License-Identifier: GPL-2.0-only */
/* Saying why something failed. This only records: it changes no state, and raises no event. */
#ifndef CMA_DIAG_EXPLAIN_H
#define CMA_DIAG_EXPLAIN_H

#include "base/id.h"
#include "diag/why.h"

/* Records why a step of @id failed, and evaluates to @err. Facts follow as initialisers. */
#define cma_explain(id, why, err, ...) \
	cma_record(NULL, id, &(struct cma_why){ .reason = (why), .status = (err), __VA_ARGS__ })

struct cma_payer;
struct cma_report;

int cma_record(struct net *net, struct cma_id *id, const struct cma_why *why);
void cma_explain_by_default(struct cma_id *id, enum rdma_cm_reason reason, int status);

/* For diag/ itself */
void cma_record_report(struct net *net, struct cma_id *id, const struct cma_why *why,
		       const struct cma_report *report);
void cma_keep_failure(struct net *net, const struct cma_report *report,
		      const struct cma_payer *payer);

#endif /* CMA_DIAG_EXPLAIN_H */
