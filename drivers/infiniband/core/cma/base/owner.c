// SPDX-License-Identifier: GPL-2.0-only
/* References on an owner, and allocating on its behalf. */
#include <linux/slab.h>

#include "base/account.h"
#include "base/limits.h"
#include "base/owner.h"
#include "compat/kernel.h"

void cma_owner_copy(struct cma_owner *to, const struct cma_owner *from)
{
	*to = *from;
	get_pid(to->pid);
	cma_memcg_get(to->memcg);
	cma_account_hold(to->account);
}

void cma_owner_put(struct cma_owner *owner)
{
	cma_account_put(owner->account);
	mem_cgroup_put(owner->memcg);
	put_pid(owner->pid);
}

/*
 * kmalloc() in a thread that serves other users too. It never reclaims from the owner's
 * cgroup, which could take seconds. If that cgroup is full the memory goes uncharged,
 * so the caller must have counted it against one of the owner's caps.
 */
void *cma_alloc_for(const struct cma_owner *owner, size_t size)
{
	struct mem_cgroup *old_memcg;
	void *memory = NULL;

	if (owner->memcg) {
		old_memcg = set_active_memcg(owner->memcg);
		memory = kmalloc(size, CMA_GFP_SHARED);
		set_active_memcg(old_memcg);
	}
	return memory ? memory : kmalloc(size, GFP_KERNEL | __GFP_NOWARN);
}
