/* SPDX-License-Identifier: GPL-2.0-only */
/* A point in time at which an id's work item must look at something. */
#ifndef CMA_BASE_DEADLINE_H
#define CMA_BASE_DEADLINE_H

#include <linux/timer.h>

#include "base/id.h"

/* Starts out zeroed. Used under the lock of @id. */
struct cma_deadline {
	struct timer_list timer;
	ktime_t when;			/* 0 if none is set */
	struct cma_id *id;		/* NULL until the timer is first used */
	enum cma_work work;
};

void cma_deadline_set(struct cma_deadline *deadline, struct cma_id *id, enum cma_work work,
		      unsigned long timeout_ms);
u32 cma_ms_until(ktime_t when);
void cma_deadline_clear(struct cma_deadline *deadline);
bool cma_deadline_passed(struct cma_deadline *deadline);

#endif /* CMA_BASE_DEADLINE_H */
