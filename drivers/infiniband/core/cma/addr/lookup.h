/* SPDX-License-Identifier: GPL-2.0-only */
/* The address lookup. */
#ifndef CMA_ADDR_LOOKUP_H
#define CMA_ADDR_LOOKUP_H

#include "base/id.h"

int cma_addr_lookup_start(struct cma_id *id, unsigned long timeout_ms);

#endif /* CMA_ADDR_LOOKUP_H */
