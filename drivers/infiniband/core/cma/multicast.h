/* SPDX-License-Identifier: GPL-2.0-only */
/* Joining and leaving multicast groups, and their events. */
#ifndef CMA_MULTICAST_H
#define CMA_MULTICAST_H

#include "base/group.h"
#include "base/id.h"

void cma_group_progress(struct cma_id *id);
struct cma_group *cma_join(struct cma_id *id, const struct sockaddr *addr, u8 join_state,
			   void *context);

#endif /* CMA_MULTICAST_H */
