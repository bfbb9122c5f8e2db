/* SPDX-License-Identifier: GPL-2.0-only */
/* Asking again, out of the client's sight, when a request has failed for a passing cause. */
#ifndef CMA_REDIAL_H
#define CMA_REDIAL_H

#include "conn/conn.h"

bool cma_redial_later(struct cma_id *id, const struct cma_news *news);
const struct cma_news *cma_redial_if_due(struct cma_id *id);
bool cma_redial_to(struct cma_id *id, const u8 *lladdr);

#endif /* CMA_REDIAL_H */
