/* SPDX-License-Identifier: GPL-2.0 */
/* The words of a rule, and a list of edits that the kernel gets in one request. */
#ifndef RDMACM_RULE_H
#define RDMACM_RULE_H

#include "rdmacm.h"

enum rule_kind { RULE_U8, RULE_U32, RULE_PREFIX, RULE_PORTS, RULE_NAME, RULE_SWITCH };

/* A prefix and a range of ports have a second attribute, numbered one higher. */
struct rule_word {
	const char *word;
	const char *key;	/* in JSON */
	enum rdma_cm_rule_attr type;
	enum rule_kind kind;
	uint32_t max;		/* a number, or the length of a name */
};

/* In the order in which a rule is printed; the last has no word. */
extern const struct rule_word rule_words[];

static inline bool rule_word_sets(const struct rule_word *word)
{
	return word->type >= RDMA_CM_RULE_A_CONNECT_TIMEOUT;
}

struct edit {
	uint32_t offset;	/* of its nest in the request */
	char *place;		/* "FILE:LINE", or NULL */
};

struct edits {
	struct nlmsghdr *nlh;
	struct edit *list;
	size_t count;
};

/* rule_parse.c */
bool rule_parse_op(const char *word, enum rdma_cm_rule_op *op);
void rule_parse(struct nlmsghdr *nlh, enum rdma_cm_rule_op op, char **args);

/* rule_show.c */
int rule_show(void);

/* rule.c */
void edits_add(struct edits *edits, enum rdma_cm_rule_op op, char **args);
int edits_send(struct edits *edits);
int cmd_rule(char **args);

/* batch.c */
int run_batch(const char *path);

#endif
