/* SPDX-License-Identifier: GPL-2.0-only */
/* How a connection that was up has ended, for its peer and for the history. */
#ifndef CMA_ENDING_H
#define CMA_ENDING_H

#include "conn/conn.h"
#include "diag/why.h"

bool cma_id_is_connected(const struct cma_id *id);
void cma_end_begin(struct cma_id *id, enum rdma_cm_ending how);
void cma_end_by_us(struct cma_id *id, struct cma_why *why);
void cma_end_by_news(struct cma_id *id, const struct cma_news *news, struct cma_why *why);
void cma_end_with_id(struct cma_id *id, enum rdma_cm_ending how);

#endif /* CMA_ENDING_H */
