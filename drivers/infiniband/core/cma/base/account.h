/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counting what users hold. A charge must fit each account in a chain:
 *
 *   a user on the host                       -> all users
 *   a user in a container  -> the container  -> all users
 *
 * The host's root has no second link, so nobody else can use up its share.
 */
#ifndef CMA_BASE_ACCOUNT_H
#define CMA_BASE_ACCOUNT_H

#include <linux/memcontrol.h>
#include <linux/refcount.h>

#include "base/limits.h"

enum cma_resource {
	CMA_USE_IDS,
	CMA_USE_MEMBERSHIPS,
	CMA_USE_LISTENERS,
	CMA_USE_EVENTS,		/* unread, beyond the few that each id may have */
	CMA_USE_PINNED_KB,	/* held for listeners, and charged to no cgroup */
	CMA_USE_MAX
};

/* Whose an account is; account.c has the kinds and the scopes. */
struct cma_account_key {
	u64 scope;
	u32 uid;
	u32 kind;
};

struct cma_account {
	struct cma_account_key key;
	struct hlist_node node;
	struct cma_account *parent;
	refcount_t refs;
	atomic_t used[CMA_USE_MAX];
	atomic_t next_hops;		/* silent neighbours that its ids wait for */
	unsigned int cgroup_kb;		/* the cap of a cgroup's account */
	struct rcu_head rcu;
};

/* A tenant is whoever must not be able to crowd another out, however many uids it has. */
#define CMA_TENANT_KERNEL	BIT_ULL(61)

extern struct cma_limits cma_limits;

static inline struct cma_account *cma_account_hold(struct cma_account *account)
{
	if (account)
		refcount_inc(&account->refs);
	return account;
}

void cma_account_put(struct cma_account *account);
struct cma_account *cma_account_of_current(void);
struct cma_account *cma_account_of_cgroup(struct mem_cgroup *memcg);
u64 cma_account_tenant(const struct cma_account *account);
u64 cma_tenant_of_current(void);
void cma_account_add(struct cma_account *account, enum cma_resource what, int amount);
bool cma_account_charge(struct cma_account *account, enum cma_resource what, int amount);
bool cma_account_is_full(const struct cma_account *account, enum cma_resource what);
void cma_limits_reset(void);

#endif /* CMA_BASE_ACCOUNT_H */
