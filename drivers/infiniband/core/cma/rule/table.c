// SPDX-License-Identifier: GPL-2.0-only
/* Editing a namespace's rules: in a draft, which readers get whole or not at all. */
#include <linux/slab.h>

#include "base/limits.h"
#include "base/netns.h"
#include "rule/table.h"

/* A rule that names no pref goes this far behind the last, which leaves room between. */
#define CMA_PREF_STEP	10

/* The place of the first rule whose pref is at least @pref. */
static unsigned int cma_rules_seek(const struct cma_rules *table, u32 pref)
{
	unsigned int at = table->count;

	while (at && table->rules[at - 1]->pref >= pref)
		at--;
	return at;
}

void cma_rules_flush(struct cma_rules *draft)
{
	while (draft->count)
		cma_rule_put(draft->rules[--draft->count]);
}

static void cma_rules_free(struct cma_rules *table)
{
	if (!table)
		return;
	cma_rules_flush(table);
	cma_index_free(table->index);
	kvfree(table);
}

/* Returns a draft, or an ERR_PTR(). Other editors wait until it is committed or aborted. */
struct cma_rules *cma_rules_begin(struct net *net)
{
	struct cma_rules *old, *draft = kvzalloc(sizeof(*draft), CMA_GFP_USER);
	struct cma_net *cn = cma_net(net);

	if (!draft)
		return ERR_PTR(-ENOMEM);
	if (mutex_lock_killable(&cn->rules_lock)) {
		kvfree(draft);
		return ERR_PTR(-EINTR);
	}
	old = rcu_dereference_protected(cn->rules, lockdep_is_held(&cn->rules_lock));
	for (; old && draft->count < old->count; draft->count++) {
		draft->rules[draft->count] = old->rules[draft->count];
		refcount_inc(&draft->rules[draft->count]->refs);
	}
	return draft;
}

/* Returns -ENOSPC if the table is full, -EEXIST if the pref is taken, -ERANGE if none is left. */
int cma_rules_add(struct cma_rules *draft, struct cma_rule *rule)
{
	u32 last = draft->count ? draft->rules[draft->count - 1]->pref : 0;
	unsigned int at;

	if (draft->count == RDMA_CM_RULES_MAX)
		return -ENOSPC;
	if (!rule->pref && check_add_overflow(last, (u32)CMA_PREF_STEP, &rule->pref))
		return -ERANGE;
	at = cma_rules_seek(draft, rule->pref);
	if (at < draft->count && draft->rules[at]->pref == rule->pref)
		return -EEXIST;

	memmove(&draft->rules[at + 1], &draft->rules[at], (draft->count - at) * sizeof(rule));
	draft->rules[at] = rule;
	draft->count++;
	refcount_inc(&rule->refs);
	return 0;
}

static bool cma_prefix_equal(const struct cma_prefix *a, const struct cma_prefix *b)
{
	return a->len == b->len && ipv6_addr_equal(&a->addr, &b->addr);
}

/* Whether @rule has all that @like was given, with the same values. */
static bool cma_rule_is_like(const struct cma_rule *rule, const struct cma_rule *like)
{
	unsigned long settings = cma_rule_settings(like);
	unsigned int setting;

	if ((like->pref && like->pref != rule->pref) || (like->has & ~rule->has))
		return false;
	for_each_set_bit(setting, &settings, CMA_SETTINGS)
		if (like->values[setting] != rule->values[setting])
			return false;
	return (!cma_rule_has(like, SRC) || cma_prefix_equal(&like->src, &rule->src)) &&
	       (!cma_rule_has(like, DST) || cma_prefix_equal(&like->dst, &rule->dst)) &&
	       (!cma_rule_has(like, PORT_MIN) ||
		(like->port_min == rule->port_min && like->port_max == rule->port_max)) &&
	       (!cma_rule_has(like, UID) || uid_eq(like->uid, rule->uid)) &&
	       (!cma_rule_has(like, MODULE) || !strcmp(like->module, rule->module)) &&
	       (!cma_rule_has(like, DEVICE) || !strcmp(like->device, rule->device));
}

/* Removes the first rule that is like @like, or returns -ENOENT. */
int cma_rules_del(struct cma_rules *draft, const struct cma_rule *like)
{
	unsigned int at;

	for (at = 0; at < draft->count; at++) {
		if (!cma_rule_is_like(draft->rules[at], like))
			continue;
		cma_rule_put(draft->rules[at]);
		draft->count--;
		memmove(&draft->rules[at], &draft->rules[at + 1],
			(draft->count - at) * sizeof(like));
		return 0;
	}
	return -ENOENT;
}

void cma_rules_abort(struct net *net, struct cma_rules *draft)
{
	mutex_unlock(&cma_net(net)->rules_lock);
	cma_rules_free(draft);
}

/* Consumes @draft. After -ENOMEM the old rules still hold. */
int cma_rules_commit(struct net *net, struct cma_rules *draft)
{
	struct cma_net *cn = cma_net(net);
	struct cma_rules *old;
	unsigned int i;

	for (i = 0; i < draft->count; i++)
		draft->settings |= cma_rule_settings(draft->rules[i]);
	if (draft->count) {
		draft->index = cma_index_build(draft->rules, draft->count);
		if (!draft->index) {
			cma_rules_abort(net, draft);
			return -ENOMEM;
		}
	} else {
		cma_rules_free(draft);
		draft = NULL;
	}
	old = rcu_replace_pointer(cn->rules, draft, lockdep_is_held(&cn->rules_lock));
	mutex_unlock(&cn->rules_lock);

	/* Waiting here keeps an editor from piling up old tables of a megabyte each. */
	if (old)
		synchronize_rcu();
	cma_rules_free(old);
	return 0;
}

/* No reader is left: ids and netlink sockets hold their namespace. */
static void __net_exit cma_rules_net_exit(struct net *net)
{
	cma_rules_free(rcu_replace_pointer(cma_net(net)->rules, NULL, true));
}

static struct pernet_operations cma_rules_pernet = {
	.exit = cma_rules_net_exit,
};

int __init cma_rules_init(void)
{
	return register_pernet_subsys(&cma_rules_pernet);
}

void cma_rules_exit(void)
{
	unregister_pernet_subsys(&cma_rules_pernet);
}
