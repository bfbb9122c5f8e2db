/* SPDX-License-Identifier: GPL-2.0-only */
/* A namespace's rules. A published table never changes: an edit replaces it with a copy. */
#ifndef CMA_RULE_TABLE_H
#define CMA_RULE_TABLE_H

#include "rule/index.h"
#include "rule/rule.h"

struct cma_rules {
	struct cma_index *index;
	unsigned long settings;				/* those that any rule sets */
	unsigned int count;
	struct cma_rule *rules[RDMA_CM_RULES_MAX];	/* by pref */
};

struct cma_rules *cma_rules_begin(struct net *net);
int cma_rules_add(struct cma_rules *draft, struct cma_rule *rule);
int cma_rules_del(struct cma_rules *draft, const struct cma_rule *like);
void cma_rules_flush(struct cma_rules *draft);
int cma_rules_commit(struct net *net, struct cma_rules *draft);
void cma_rules_abort(struct net *net, struct cma_rules *draft);
int cma_rules_init(void);
void cma_rules_exit(void);

#endif /* CMA_RULE_TABLE_H */
