/* SPDX-License-Identifier: GPL-2.0-only */
/* The caps on what users hold. rdma_ucm offers them as sysctls, so it includes this too. */
#ifndef CMA_BASE_LIMITS_H
#define CMA_BASE_LIMITS_H

#include <linux/gfp.h>

struct cma_limits {
	unsigned int ids;
	unsigned int memberships;
	unsigned int listeners;
	unsigned int overflow;		/* requests that one listener holds beyond its backlog */
};

/* For memory that a user asks for: at its cgroup's limit, fail rather than kill. */
#define CMA_GFP_USER	(GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)
/* The same in a thread that serves other users too, which must not reclaim for this one. */
#define CMA_GFP_SHARED	(GFP_NOWAIT | __GFP_ACCOUNT | __GFP_NOWARN)

#endif /* CMA_BASE_LIMITS_H */
