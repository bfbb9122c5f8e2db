/* SPDX-License-Identifier: GPL-2.0-only */
/* Who runs an id's pending work, and with it the client's handler. */
#ifndef CMA_EVENT_H
#define CMA_EVENT_H

#include "base/id.h"

void cma_unlock_events(struct cma_id *id);
void cma_run_and_unlock(struct cma_id *id, bool may_block);
void cma_wake(struct cma_id *id, enum cma_work work);
void cma_wake_for_news(struct cma_id *id);
void cma_event_work(struct work_struct *work);

#endif /* CMA_EVENT_H */
