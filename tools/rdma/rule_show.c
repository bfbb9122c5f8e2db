// SPDX-License-Identifier: GPL-2.0
/* rdmacm rule show: each rule as the line that adds it. */
#include <stdlib.h>

#include "rule.h"

static uintmax_t number(const struct nlattr *attr)
{
	switch (attr ? mnl_attr_get_payload_len(attr) : 0) {
	case sizeof(uint8_t):
		return mnl_attr_get_u8(attr);
	case sizeof(uint16_t):
		return mnl_attr_get_u16(attr);
	case sizeof(uint32_t):
		return mnl_attr_get_u32(attr);
	case sizeof(uint64_t):
		return mnl_attr_get_u64(attr);
	}
	return 0;
}

static const char *address(const struct nlattr *attr)
{
	bool ipv4 = mnl_attr_get_payload_len(attr) == sizeof(struct in_addr);

	return format_address(ipv4 ? AF_INET : AF_INET6, mnl_attr_get_payload(attr));
}

/* @attr points at the word's own place among the rule's attributes. */
static const char *value_text(const struct rule_word *word, const struct nlattr *const *attr)
{
	switch (word->kind) {
	case RULE_PREFIX:
		if (number(attr[1]) == mnl_attr_get_payload_len(attr[0]) * 8U)
			return address(attr[0]);
		return format("%s/%ju", address(attr[0]), number(attr[1]));
	case RULE_PORTS:
		if (number(attr[0]) == number(attr[1]))
			break;
		return format("%ju-%ju", number(attr[0]), number(attr[1]));
	case RULE_NAME:
		return escape(mnl_attr_get_str(attr[0]));
	case RULE_SWITCH:
		return number(attr[0]) ? "on" : "off";
	default:
		break;
	}
	return format("%ju", number(attr[0]));
}

static void print_text(const struct nlattr *const *attrs)
{
	uintmax_t hits = number(attrs[RDMA_CM_RULE_A_HITS]);
	bool after_set = false;

	fputs("rule add", stdout);
	for (const struct rule_word *word = rule_words; word->word; word++) {
		if (!attrs[word->type])
			continue;
		if (rule_word_sets(word) && !after_set)
			fputs(" set", stdout);
		after_set = rule_word_sets(word);
		printf(" %s %s", word->word, value_text(word, &attrs[word->type]));
	}
	printf(" # %ju hit%s\n", hits, hits == 1 ? "" : "s");
}

static void add_member(struct json_object *obj, const struct rule_word *word,
		       const struct nlattr *const *attr)
{
	switch (word->kind) {
	case RULE_PREFIX:
		json_add_string(obj, word->key, address(attr[0]));
		json_add_number(obj, format("%s_len", word->key), number(attr[1]));
		break;
	case RULE_PORTS:
		json_add_number(obj, format("%s_min", word->key), number(attr[0]));
		json_add_number(obj, format("%s_max", word->key), number(attr[1]));
		break;
	case RULE_NAME:
		json_add_string(obj, word->key, mnl_attr_get_str(attr[0]));
		break;
	case RULE_SWITCH:
		json_object_object_add(obj, word->key, json_object_new_boolean(number(attr[0])));
		break;
	default:
		json_add_number(obj, word->key, number(attr[0]));
	}
}

static void print_json(const struct nlattr *const *attrs)
{
	struct json_object *obj = json_object_new_object();

	for (const struct rule_word *word = rule_words; word->word; word++)
		if (attrs[word->type])
			add_member(obj, word, &attrs[word->type]);
	json_add_number(obj, "hits", number(attrs[RDMA_CM_RULE_A_HITS]));
	json_print_item(obj);
}

static void print_rule(const struct record *rec, void *incomplete)
{
	const struct nlattr *attr, *attrs[RDMA_CM_RULE_A_MAX + 1] = {};

	if (!rec->attr[RDMA_CM_A_RULE])
		return;
	mnl_attr_for_each_nested(attr, rec->attr[RDMA_CM_A_RULE]) {
		if (mnl_attr_get_type(attr) <= RDMA_CM_RULE_A_MAX)
			attrs[mnl_attr_get_type(attr)] = attr;
		else
			*(bool *)incomplete = true;
	}
	if (json_output)
		print_json(attrs);
	else
		print_text(attrs);
}

int rule_show(void)
{
	bool incomplete = false;

	family_require();
	family_request(RDMA_CM_CMD_RULE_GET, print_rule, &incomplete);
	if (json_output)
		json_end_items();
	/* Without one of its conditions, a rule that is loaded again would match too much. */
	if (incomplete)
		errx(EXIT_SYSTEM, "some rules have parts that this rdmacm is too old to show");
	return EXIT_SUCCESS;
}
