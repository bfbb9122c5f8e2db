// SPDX-License-Identifier: GPL-2.0
/* From the words of a rule to its attributes. The kernel checks how they fit together. */
#include <string.h>
#include <strings.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_cm_ext.h>

#include "rule.h"

#define MODULE_NAME_MAX	55
#define TIMER_CODE_MAX	31

const struct rule_word rule_words[] = {
	{ "pref", "pref", RDMA_CM_RULE_A_PREF, RULE_U32, UINT32_MAX },
	{ "src", "src", RDMA_CM_RULE_A_SRC, RULE_PREFIX },
	{ "dst", "dst", RDMA_CM_RULE_A_DST, RULE_PREFIX },
	{ "port", "port", RDMA_CM_RULE_A_PORT_MIN, RULE_PORTS },
	{ "uid", "uid", RDMA_CM_RULE_A_UID, RULE_U32, UINT32_MAX - 1 },
	{ "module", "module", RDMA_CM_RULE_A_MODULE, RULE_NAME, MODULE_NAME_MAX },
	{ "connect-timeout", "connect_timeout_ms", RDMA_CM_RULE_A_CONNECT_TIMEOUT, RULE_U32,
	  RDMA_EXT_WAIT_MAX_MS },
	{ "keepalive", "keepalive_ms", RDMA_CM_RULE_A_KEEPALIVE, RULE_U32, RDMA_EXT_WAIT_MAX_MS },
	{ "tos", "tos", RDMA_CM_RULE_A_TOS, RULE_U8, UINT8_MAX },
	{ "ack-timeout", "ack_timeout", RDMA_CM_RULE_A_ACK_TIMEOUT, RULE_U8, TIMER_CODE_MAX },
	{ "min-rnr", "min_rnr", RDMA_CM_RULE_A_MIN_RNR, RULE_U8, TIMER_CODE_MAX },
	{ "dev", "device", RDMA_CM_RULE_A_DEVICE, RULE_NAME, IBV_SYSFS_NAME_MAX - 1 },
	{ "persist", "persist", RDMA_CM_RULE_A_PERSIST, RULE_SWITCH },
	{}
};

bool rule_parse_op(const char *word, enum rdma_cm_rule_op *op)
{
	if (!strcasecmp(word, "add"))
		*op = RDMA_CM_RULE_ADD;
	else if (!strcasecmp(word, "del") || !strcasecmp(word, "delete"))
		*op = RDMA_CM_RULE_DEL;
	else if (!strcasecmp(word, "flush"))
		*op = RDMA_CM_RULE_FLUSH;
	else
		return false;
	return true;
}

static const struct rule_word *find_word(const char *text, bool after_set)
{
	const char *choices = "";

	for (const struct rule_word *word = rule_words; word->word; word++) {
		if (rule_word_sets(word) == after_set)
			choices = format("%s %s", choices, word->word);
		if (strcasecmp(word->word, text))
			continue;
		if (rule_word_sets(word) != after_set)
			usage_error("\"%s\" belongs %s \"set\"", word->word,
				    after_set ? "before" : "after");
		return word;
	}
	usage_error("unknown keyword \"%s\"; use one of:%s%s", escape(text), choices,
		    after_set ? "" : " set");
}

static void put_number(struct nlmsghdr *nlh, const struct rule_word *word, const char *text)
{
	uint32_t value = parse_number(word->word, text, word->type == RDMA_CM_RULE_A_PREF,
				      word->max);

	if (word->type == RDMA_CM_RULE_A_KEEPALIVE && value && value < RDMA_EXT_KEEPALIVE_MIN_MS)
		usage_error("keepalive must be 0, or at least %u ms", RDMA_EXT_KEEPALIVE_MIN_MS);
	if (word->kind == RULE_U8)
		mnl_attr_put_u8(nlh, word->type, value);
	else
		mnl_attr_put_u32(nlh, word->type, value);
}

static void put_prefix(struct nlmsghdr *nlh, int type, const char *text)
{
	struct prefix prefix;

	parse_prefix(&prefix, text);
	mnl_attr_put(nlh, type, prefix.family == AF_INET ? sizeof(struct in_addr) :
							   sizeof(struct in6_addr), &prefix.addr);
	mnl_attr_put_u8(nlh, type + 1, prefix.len);
}

static void put_ports(struct nlmsghdr *nlh, const char *text)
{
	const char *dash = *text ? strchr(text + 1, '-') : NULL;
	const char *first = dash ? format("%.*s", (int)(dash - text), text) : text;

	mnl_attr_put_u16(nlh, RDMA_CM_RULE_A_PORT_MIN, parse_number("port", first, 1, UINT16_MAX));
	if (dash)
		mnl_attr_put_u16(nlh, RDMA_CM_RULE_A_PORT_MAX,
				 parse_number("the last port", dash + 1, 1, UINT16_MAX));
}

static void put_value(struct nlmsghdr *nlh, const struct rule_word *word, const char *text)
{
	switch (word->kind) {
	case RULE_U8:
	case RULE_U32:
		put_number(nlh, word, text);
		break;
	case RULE_PREFIX:
		put_prefix(nlh, word->type, text);
		break;
	case RULE_PORTS:
		put_ports(nlh, text);
		break;
	case RULE_NAME:
		if (strlen(text) > word->max)
			usage_error("the name after \"%s\" has more than %u bytes", word->word,
				    word->max);
		mnl_attr_put_strz(nlh, word->type, text);
		break;
	case RULE_SWITCH:
		if (strcasecmp(text, "on") && strcasecmp(text, "off"))
			usage_error("%s must be on or off, not \"%s\"", word->word, escape(text));
		mnl_attr_put_u8(nlh, word->type, !strcasecmp(text, "on"));
		break;
	}
}

/* Appends one RULE to @nlh, or exits. */
void rule_parse(struct nlmsghdr *nlh, enum rdma_cm_rule_op op, char **args)
{
	struct nlattr *nest = mnl_attr_nest_start(nlh, RDMA_CM_A_RULE);
	bool given[RDMA_CM_RULE_A_MAX + 1] = {}, after_set = false;

	if (op == RDMA_CM_RULE_FLUSH && *args)
		usage_error("\"rule flush\" removes every rule, and takes no \"%s\"",
			    escape(*args));
	mnl_attr_put_u32(nlh, RDMA_CM_RULE_A_OP, op);
	for (; *args; args += 2) {
		const struct rule_word *word;

		if (!after_set && !strcasecmp(*args, "set")) {
			after_set = true;
			if (!*++args)
				usage_error("nothing follows \"set\"");
		}
		word = find_word(*args, after_set);
		if (given[word->type])
			usage_error("\"%s\" is given twice", word->word);
		given[word->type] = true;
		put_value(nlh, word, keyword_value(args));
	}
	if (op == RDMA_CM_RULE_ADD && !after_set)
		usage_error("a rule needs \"set\" and at least one setting");
	mnl_attr_nest_end(nlh, nest);
}
