/* SPDX-License-Identifier: GPL-2.0-only */
/* Doubting an id's next hop while its request goes unanswered. */
#ifndef CMA_ADDR_DOUBT_H
#define CMA_ADDR_DOUBT_H

#include "base/id.h"

/* A timer, since a driver's connect can block with the id's lock held. */
struct cma_doubt {
	struct timer_list timer;
	struct cma_id *id;
	bool asked;
};

void cma_doubt_init(struct cma_doubt *doubt, struct cma_id *id);
void cma_doubt_start(struct cma_doubt *doubt);
void cma_doubt_stop(struct cma_doubt *doubt);
void cma_doubt_once(struct cma_id *id);
bool cma_next_hop_moved(struct cma_id *id, u8 *lladdr);

#endif /* CMA_ADDR_DOUBT_H */
