/* SPDX-License-Identifier: GPL-2.0-only */
/* Giving a queued request to the listener's client, as a new id. */
#ifndef CMA_CHILD_H
#define CMA_CHILD_H

#include "base/id.h"
#include "listen/queue.h"

int cma_child_serve(struct cma_id *listener, struct cma_pending *request, bool may_block);

#endif /* CMA_CHILD_H */
