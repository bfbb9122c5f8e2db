// SPDX-License-Identifier: GPL-2.0-only
/* Accounts, and their caps. A NULL account is a kernel client's, which nothing limits. */
#include <linux/cred.h>
#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/nsproxy.h>
#include <linux/user_namespace.h>
#include <net/net_namespace.h>

#include "base/account.h"
#include "base/limits.h"

/* An id with its connection takes about this much; a user gets a quarter of memory. */
#define CMA_BYTES_PER_ID	2048
#define CMA_MIN_IDS		65536
#define CMA_IDS_PER_LISTENER	256
#define CMA_MIN_LISTENERS	1024
#define CMA_KB_PER_LISTENER	128
#define CMA_DEFAULT_OVERFLOW	1024

/* How many users' caps fit in a container, and on the host. */
#define CMA_CONTAINER_SHARES	2
#define CMA_HOST_SHARES		3

enum cma_account_kind {
	CMA_ACCOUNT_USER,
	CMA_ACCOUNT_CONTAINER,
	CMA_ACCOUNT_HOST,
	CMA_ACCOUNT_CGROUP,
};

/* A key's scope is 0 on the host, a network namespace's cookie, or has one of these. */
#define CMA_SCOPE_USERNS	BIT_ULL(63)
#define CMA_SCOPE_SANDBOX	BIT_ULL(62)

struct cma_limits cma_limits;
static struct cma_limits cma_default_limits;

static DEFINE_SPINLOCK(cma_accounts_lock);
static DEFINE_HASHTABLE(cma_accounts, 8);
static struct cma_account cma_all_users = {
	.key.kind = CMA_ACCOUNT_HOST,
	.refs = REFCOUNT_INIT(1),
};

static u32 cma_account_hash(const struct cma_account_key *key)
{
	return jhash_3words(key->scope, key->uid, key->kind, 0);
}

static struct cma_account *cma_account_find(const struct cma_account_key *key)
{
	struct cma_account *account;

	rcu_read_lock();
	hash_for_each_possible_rcu(cma_accounts, account, node, cma_account_hash(key))
		if (account->key.scope == key->scope && account->key.uid == key->uid &&
		    account->key.kind == key->kind && refcount_inc_not_zero(&account->refs))
			break;
	rcu_read_unlock();
	return account;
}

/* Finds or makes the account. Returns it held, or NULL without memory. */
static struct cma_account *cma_account_get(const struct cma_account_key *key,
					   struct cma_account *parent)
{
	struct cma_account *account, *fresh = kzalloc(sizeof(*fresh), GFP_KERNEL);

	if (!fresh)
		return NULL;
	fresh->key = *key;
	refcount_set(&fresh->refs, 1);

	spin_lock(&cma_accounts_lock);
	account = cma_account_find(key);
	if (!account) {
		fresh->parent = cma_account_hold(parent);
		hash_add_rcu(cma_accounts, &fresh->node, cma_account_hash(key));
		swap(account, fresh);
	}
	spin_unlock(&cma_accounts_lock);
	kfree(fresh);
	return account;
}

void cma_account_put(struct cma_account *account)
{
	struct cma_account *parent;

	while (account && refcount_dec_and_test(&account->refs)) {
		spin_lock(&cma_accounts_lock);
		hash_del_rcu(&account->node);
		spin_unlock(&cma_accounts_lock);
		parent = account->parent;
		kfree_rcu(account, rcu);
		account = parent;
	}
}

/*
 * A container is a namespace that took privilege to make. Anyone can make user
 * namespaces, with any number of uids, so all of one maker's count as a single user.
 */
static struct cma_account_key cma_key_of_current(void)
{
	struct cma_account_key key = { .uid = __kuid_val(current_euid()) };
	const struct user_namespace *ns = current_user_ns();
	const struct nsproxy *proxy = current->nsproxy;

	if (!ns->parent) {
		if (proxy && !net_eq(proxy->net_ns, &init_net))
			key.scope = proxy->net_ns->net_cookie;
		return key;
	}
	while (ns->parent->parent)
		ns = ns->parent;
	if (ns->parent_could_setfcap) {
		key.scope = CMA_SCOPE_USERNS | ns->ns.inum;
	} else {
		key.scope = CMA_SCOPE_SANDBOX;
		key.uid = __kuid_val(ns->owner);
	}
	return key;
}

/* The calling process's account, held; NULL without memory. */
struct cma_account *cma_account_of_current(void)
{
	struct cma_account_key key = cma_key_of_current();
	struct cma_account_key outer = { .scope = key.scope, .kind = CMA_ACCOUNT_CONTAINER };
	struct cma_account *container, *account = cma_account_find(&key);

	if (account)
		return account;
	if (!key.scope && !key.uid)
		return cma_account_get(&key, NULL);
	if (!key.scope || key.scope == CMA_SCOPE_SANDBOX)
		return cma_account_get(&key, &cma_all_users);

	container = cma_account_get(&outer, &cma_all_users);
	account = container ? cma_account_get(&key, container) : NULL;
	cma_account_put(container);
	return account;
}

/* The cgroup, at or above @memcg, whose memory limit is lowest; NULL if none has one. */
static struct mem_cgroup *cma_tightest_cgroup(struct mem_cgroup *memcg, unsigned long *pages)
{
	struct mem_cgroup *tightest = NULL;

	*pages = PAGE_COUNTER_MAX;
#ifdef CONFIG_MEMCG
	for (; memcg; memcg = parent_mem_cgroup(memcg)) {
		unsigned long max = READ_ONCE(memcg->memory.max);

		if (max < PAGE_COUNTER_MAX && max <= *pages) {
			*pages = max;
			tightest = memcg;
		}
	}
#endif
	return tightest;
}

/*
 * An account for memory that a cgroup causes and cannot be charged for, capped at half
 * of that cgroup's own limit. Returns it held, NULL if there is no limit, or an error.
 */
struct cma_account *cma_account_of_cgroup(struct mem_cgroup *memcg)
{
	struct cma_account_key key = { .kind = CMA_ACCOUNT_CGROUP };
	struct cma_account *account;
	unsigned long pages;

	key.scope = (uintptr_t)cma_tightest_cgroup(memcg, &pages);
	if (!key.scope)
		return NULL;
	account = cma_account_get(&key, NULL);
	if (!account)
		return ERR_PTR(-ENOMEM);
	WRITE_ONCE(account->cgroup_kb, min_t(u64, (u64)pages * (PAGE_SIZE / SZ_1K) / 2, INT_MAX));
	return account;
}

static u64 cma_tenant(const struct cma_account_key *key)
{
	if (key->scope & CMA_SCOPE_USERNS)
		return key->scope;
	return (key->scope & CMA_SCOPE_SANDBOX) | key->uid;
}

u64 cma_account_tenant(const struct cma_account *account)
{
	return account ? cma_tenant(&account->key) : CMA_TENANT_KERNEL;
}

u64 cma_tenant_of_current(void)
{
	struct cma_account_key key = cma_key_of_current();

	return cma_tenant(&key);
}

static u64 cma_user_cap(const struct cma_limits *limits, enum cma_resource what)
{
	u64 listeners = READ_ONCE(limits->listeners);

	switch (what) {
	case CMA_USE_MEMBERSHIPS:
		return READ_ONCE(limits->memberships);
	case CMA_USE_LISTENERS:
		return listeners;
	case CMA_USE_PINNED_KB:
		return max_t(u64, listeners, cma_default_limits.listeners) * CMA_KB_PER_LISTENER;
	default:
		return READ_ONCE(limits->ids);
	}
}

static int cma_account_cap(const struct cma_account *account, enum cma_resource what)
{
	u64 cap = cma_user_cap(&cma_limits, what);

	if (account->key.kind == CMA_ACCOUNT_CONTAINER)
		cap *= CMA_CONTAINER_SHARES;
	/* A low cap for each user must not limit how many users there can be. */
	else if (account->key.kind == CMA_ACCOUNT_HOST)
		cap = max(cap, cma_user_cap(&cma_default_limits, what)) * CMA_HOST_SHARES;
	else if (account->key.kind == CMA_ACCOUNT_CGROUP)
		cap = READ_ONCE(account->cgroup_kb);
	return min_t(u64, cap, INT_MAX);
}

/* Adds to the counts whatever the caps say. A negative @amount undoes a charge. */
void cma_account_add(struct cma_account *account, enum cma_resource what, int amount)
{
	for (; account; account = account->parent)
		atomic_add(amount, &account->used[what]);
}

/* Returns false, and changes nothing, if the charge would pass a cap. */
bool cma_account_charge(struct cma_account *account, enum cma_resource what, int amount)
{
	struct cma_account *at, *full;

	for (full = account; full; full = full->parent)
		if ((unsigned int)atomic_add_return(amount, &full->used[what]) >
		    cma_account_cap(full, what))
			break;
	if (!full)
		return true;
	for (at = account; at != full->parent; at = at->parent)
		atomic_sub(amount, &at->used[what]);
	return false;
}

bool cma_account_is_full(const struct cma_account *account, enum cma_resource what)
{
	for (; account; account = account->parent)
		if (atomic_read(&account->used[what]) >= cma_account_cap(account, what))
			return true;
	return false;
}

void cma_limits_reset(void)
{
	u64 share = ((u64)totalram_pages() << PAGE_SHIFT) / 4 / CMA_BYTES_PER_ID;
	struct cma_limits *limits = &cma_default_limits;

	limits->ids = clamp_t(u64, share, CMA_MIN_IDS, INT_MAX);
	limits->memberships = limits->ids;
	limits->listeners = max_t(u32, limits->ids / CMA_IDS_PER_LISTENER, CMA_MIN_LISTENERS);
	limits->overflow = CMA_DEFAULT_OVERFLOW;
	cma_limits = *limits;
}
