/* SPDX-License-Identifier: GPL-2.0-only */
/* Whose an id is, and who pays for its memory. */
#ifndef CMA_BASE_OWNER_H
#define CMA_BASE_OWNER_H

#include <linux/sched/mm.h>

#include "base/account.h"
#include "base/limits.h"

/* The three pointers are NULL for a kernel client. */
struct cma_owner {
	struct pid *pid;
	struct mem_cgroup *memcg;
	struct cma_account *account;
	kuid_t uid;
	char name[28];			/* of the process or the module */
};

/* For an allocation within the owner's own call. */
static inline gfp_t cma_gfp(const struct cma_owner *owner)
{
	return owner->pid ? CMA_GFP_USER : GFP_KERNEL;
}

void cma_owner_copy(struct cma_owner *to, const struct cma_owner *from);
void cma_owner_put(struct cma_owner *owner);
void *cma_alloc_for(const struct cma_owner *owner, size_t size);

#endif /* CMA_BASE_OWNER_H */
