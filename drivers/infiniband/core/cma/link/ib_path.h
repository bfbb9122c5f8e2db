/* SPDX-License-Identifier: GPL-2.0-only */
/* The path lookup on InfiniBand. */
#ifndef CMA_LINK_IB_PATH_H
#define CMA_LINK_IB_PATH_H

#include "base/id.h"

int cma_ib_resolve_route(struct cma_id *id, unsigned long timeout_ms);

#endif /* CMA_LINK_IB_PATH_H */
