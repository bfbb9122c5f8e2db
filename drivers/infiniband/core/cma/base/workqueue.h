/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's workqueues. Work that can block has queues apart from work that must not wait. */
#ifndef CMA_BASE_WORKQUEUE_H
#define CMA_BASE_WORKQUEUE_H

#include <linux/workqueue.h>

enum cma_wq {
	CMA_WQ_EVENTS,		/* lookups, and the events of user ids */
	CMA_WQ_HANDLERS,	/* kernel handlers of listeners and connections, which may block */
	CMA_WQ_DRIVER_NEWS,	/* the same for connections that a driver makes */
	CMA_WQ_RECLAIM,		/* requests to a user whose cgroup must free memory first */
	CMA_WQ_TEARDOWN,	/* ids that their handlers have destroyed */
	CMA_WQ_RELEASE,		/* lower ids, which can take a minute to destroy */
	CMA_WQ_KEEPALIVE,
	CMA_WQ_MAX
};

extern struct workqueue_struct *cma_wqs[CMA_WQ_MAX];

void cma_workqueues_exit(void);
int cma_workqueues_init(void);

#endif /* CMA_BASE_WORKQUEUE_H */
