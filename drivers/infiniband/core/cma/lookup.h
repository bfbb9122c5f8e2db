/* SPDX-License-Identifier: GPL-2.0-only */
/* Turning the end of a lookup into a new state and an event. */
#ifndef CMA_LOOKUP_H
#define CMA_LOOKUP_H

#include "base/id.h"

void cma_lookup_progress(struct cma_id *id);

#endif /* CMA_LOOKUP_H */
