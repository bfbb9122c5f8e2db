/* SPDX-License-Identifier: GPL-2.0-only */
/* Looking at this host before a silence is blamed on the peer. */
#ifndef CMA_CONN_BLAME_H
#define CMA_CONN_BLAME_H

#include "base/id.h"
#include "diag/why.h"

u32 cma_conn_tally(struct cma_id *id);
u32 cma_addr_loss(const struct cma_facts *facts);
void cma_blame(struct cma_id *id, struct cma_why *why);

#endif /* CMA_CONN_BLAME_H */
