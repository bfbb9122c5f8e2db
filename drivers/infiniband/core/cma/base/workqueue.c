// SPDX-License-Identifier: GPL-2.0-only
/* Making and draining the workqueues. */
#include "base/workqueue.h"

struct workqueue_struct *cma_wqs[CMA_WQ_MAX] __read_mostly;

static const char * const cma_wq_names[CMA_WQ_MAX] = {
	[CMA_WQ_EVENTS]		= "rdma_cm",
	[CMA_WQ_HANDLERS]	= "rdma_cm_handler",
	[CMA_WQ_DRIVER_NEWS]	= "rdma_cm_driver",
	[CMA_WQ_RECLAIM]	= "rdma_cm_reclaim",
	[CMA_WQ_TEARDOWN]	= "rdma_cm_teardown",
	[CMA_WQ_RELEASE]	= "rdma_cm_release",
	[CMA_WQ_KEEPALIVE]	= "rdma_cm_keepalive",
};

/* Every id is destroyed by now. Work that is left only queues more on a later queue. */
void cma_workqueues_exit(void)
{
	unsigned int i;

	for (i = 0; i < CMA_WQ_MAX && cma_wqs[i]; i++)
		destroy_workqueue(cma_wqs[i]);
}

int __init cma_workqueues_init(void)
{
	unsigned int i;

	for (i = 0; i < CMA_WQ_MAX; i++) {
		/*
		 * Storage clients reconnect under memory pressure. They can count on a thread
		 * for what has one on stock: lookups and iw_cm's events, but not ib_cm's.
		 */
		unsigned int reclaim = i == CMA_WQ_EVENTS || i == CMA_WQ_DRIVER_NEWS ?
				       WQ_MEM_RECLAIM : 0;

		cma_wqs[i] = alloc_workqueue("%s", WQ_UNBOUND | reclaim, 0, cma_wq_names[i]);
		if (!cma_wqs[i]) {
			cma_workqueues_exit();
			return -ENOMEM;
		}
	}
	return 0;
}
