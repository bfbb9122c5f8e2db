/* SPDX-License-Identifier: GPL-2.0-only */
/* Noticing a dead link or peer. */
#ifndef CMA_CONN_KEEPALIVE_H
#define CMA_CONN_KEEPALIVE_H

#include "base/id.h"

struct cma_keeper;

/* A connection's part in keepalive. Starts out zeroed; used under the lock of @id. */
struct cma_watch {
	struct cma_keeper *keeper;
	struct cma_id *id;
	struct rb_node node;		/* while @running */
	u64 since_ms;			/* the keeper's clock when it began to run */
	ktime_t established;
	u32 time_ms;
	bool running;
};

int cma_watch_prepare(struct cma_watch *watch, struct cma_id *id, u32 time_ms);
void cma_watch_run(struct cma_watch *watch, ktime_t established, bool heard);
void cma_watch_stop(struct cma_watch *watch);

#endif /* CMA_CONN_KEEPALIVE_H */
