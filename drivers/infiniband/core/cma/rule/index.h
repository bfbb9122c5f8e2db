/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the rules that match an id, without trying each. */
#ifndef CMA_RULE_INDEX_H
#define CMA_RULE_INDEX_H

#include "base/owner.h"
#include "base/sockaddr.h"
#include "rule/rule.h"

struct cma_index;

/* What is known of an id. A rule that asks for something unknown does not match. */
struct cma_subject {
	const union cma_addr *src, *dst;	/* or NULL */
	u16 ps_port;				/* of the listening side, or 0 */
	const struct cma_owner *owner;
};

struct cma_index *cma_index_build(struct cma_rule *const *rules, unsigned int count);
void cma_index_free(struct cma_index *index);
unsigned long cma_index_match(const struct cma_index *index, const struct cma_subject *subject,
			      unsigned long wanted, unsigned int first[CMA_SETTINGS]);

#endif /* CMA_RULE_INDEX_H */
