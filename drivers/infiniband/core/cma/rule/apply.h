/* SPDX-License-Identifier: GPL-2.0-only */
/* Giving an id the settings that rules have for it. */
#ifndef CMA_RULE_APPLY_H
#define CMA_RULE_APPLY_H

#include "base/id.h"
#include "base/sockaddr.h"

/* All under id->lock. The only error is -ENOMEM, which the caller records. */
int cma_rules_bind(struct cma_id *id, const union cma_addr *src);
int cma_rules_listen(struct cma_id *id);
int cma_rules_resolve(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst);
void cma_rules_undo(struct cma_id *id);
void cma_rules_client(struct cma_id *id);
void cma_rules_child(struct cma_id *child, const struct cma_id *listener);

unsigned int cma_rules_of(const struct cma_id *id, u32 prefs[CMA_SETTINGS]);

#endif /* CMA_RULE_APPLY_H */
