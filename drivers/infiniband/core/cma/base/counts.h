/* SPDX-License-Identifier: GPL-2.0-only */
/* How far a user id's reader has come. rdma_ucm keeps this, and it must outlive the id. */
#ifndef CMA_BASE_COUNTS_H
#define CMA_BASE_COUNTS_H

#include <linux/atomic.h>

struct cma_user_counts {
	u32 unread;		/* events; written by ucma */
	u32 backlog;		/* written by ucma, before it listens */
	atomic_t requests;	/* among the unread events; written by ucma */
	u32 held;		/* requests in the accept queue; written by the core */
};

#endif /* CMA_BASE_COUNTS_H */
