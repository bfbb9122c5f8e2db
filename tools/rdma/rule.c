// SPDX-License-Identifier: GPL-2.0
/* rdmacm rule. All edits go in one request, which the kernel applies whole or not at all. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/genetlink.h>

#include "rule.h"

#define HEADER_SIZE	(MNL_NLMSG_HDRLEN + GENL_HDRLEN)
/* Holds a rule with every attribute at its longest. */
#define RULE_SIZE	512
/* Enough to delete a full table rule by rule, and to fill it again, twice. */
#define EDITS_MAX	(4 * RDMA_CM_RULES_MAX)

/* The headers come last, so that a mistake in the words is found without the module. */
static void edits_prepare(struct edits *edits)
{
	if (edits->nlh)
		return;
	edits->nlh = calloc(EDITS_MAX + 1, RULE_SIZE);
	edits->list = calloc(EDITS_MAX, sizeof(*edits->list));
	if (!edits->nlh || !edits->list)
		errx(EXIT_SYSTEM, "out of memory");
	edits->nlh->nlmsg_len = HEADER_SIZE;
}

void edits_add(struct edits *edits, enum rdma_cm_rule_op op, char **args)
{
	edits_prepare(edits);
	if (edits->count == EDITS_MAX)
		usage_error("a file has at most %u commands, and a namespace %u rules", EDITS_MAX,
			    RDMA_CM_RULES_MAX);
	edits->list[edits->count++] = (struct edit){
		.offset = edits->nlh->nlmsg_len,
		.place = error_place ? strdup(error_place) : NULL,
	};
	rule_parse(edits->nlh, op, args);
}

static void edits_fail(const struct edits *edits, int error, const struct refusal *refusal)
{
	if (error == -EPERM)
		errx(EXIT_SYSTEM, "changing rules needs CAP_NET_ADMIN in this network namespace");
	if (error == -EMSGSIZE)
		errx(EXIT_SYSTEM, "so many commands need a larger net.core.wmem_max");
	if (!refusal->offset || !*refusal->text)
		family_check(error);

	for (size_t i = 0; i < edits->count && edits->list[i].offset <= refusal->offset; i++)
		error_place = edits->list[i].place;
	usage_error("%s", refusal->text);
}

int edits_send(struct edits *edits)
{
	struct refusal refusal;
	uint32_t len;
	int error;

	edits_prepare(edits);
	family_require();
	len = edits->nlh->nlmsg_len;
	family_message(edits->nlh, RDMA_CM_CMD_RULE_EDIT)->nlmsg_len = len;
	error = family_call(edits->nlh, NULL, NULL, &refusal);
	if (error)
		edits_fail(edits, error, &refusal);

	while (edits->count)
		free(edits->list[--edits->count].place);
	free(edits->list);
	free(edits->nlh);
	return EXIT_SUCCESS;
}

int cmd_rule(char **args)
{
	struct edits edits = {};
	enum rdma_cm_rule_op op;

	if (!*args || !strcasecmp(*args, "show") || !strcasecmp(*args, "list")) {
		if (*args && args[1])
			usage_error("\"rule show\" takes no \"%s\"", escape(args[1]));
		return rule_show();
	}
	if (!rule_parse_op(*args, &op))
		usage_error("unknown command \"rule %s\"; use add, del, show or flush",
			    escape(*args));
	edits_add(&edits, op, args + 1);
	return edits_send(&edits);
}
