// SPDX-License-Identifier: GPL-2.0
/* The "keyword value" pairs that select ids, failures and state changes. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "rdmacm.h"

#define COMMON_KEYWORDS	"id dev netdev src dst port"

enum kind { NUMBER, NAME, STATE, REASON, ADDRESS, PORT, COUNT };

static const struct keyword {
	const char *word;
	enum kind kind;
	int type;
} keywords[] = {
	{ "id", NUMBER, RDMA_CM_A_ID },
	{ "pid", NUMBER, RDMA_CM_A_PID },
	{ "uid", NUMBER, RDMA_CM_A_UID },
	{ "dev", NAME, RDMA_CM_A_DEVICE },
	{ "netdev", NAME, RDMA_CM_A_NETDEV },
	{ "module", NAME, RDMA_CM_A_MODULE },
	{ "state", STATE, RDMA_CM_A_STATE },
	{ "reason", REASON, RDMA_CM_A_REASON },
	{ "src", ADDRESS, RDMA_CM_A_SRC_ADDR },
	{ "dst", ADDRESS, RDMA_CM_A_DST_ADDR },
	{ "port", PORT },
	{ "last", COUNT },
	{ "count", COUNT },
	{}
};

static const struct keyword *find_keyword(const char *word, const char *allowed)
{
	const char *list = format(" " COMMON_KEYWORDS " %s ", allowed);

	for (const struct keyword *kw = keywords; kw->word; kw++)
		if (!strcmp(kw->word, word) && strstr(list, format(" %s ", word)))
			return kw;
	errx(EXIT_USAGE, "unknown keyword \"%s\"; use one of: " COMMON_KEYWORDS " %s",
	     escape(word), allowed);
}

static unsigned int parse_state(const char *text)
{
	for (unsigned int state = 0; state < __RDMA_CM_S_MAX; state++)
		if (!strcasecmp(text, state_name(state)))
			return state;

	warnx("unknown state \"%s\"; the states are:", escape(text));
	for (unsigned int state = 0; state < __RDMA_CM_S_MAX; state++)
		fprintf(stderr, "  %s\n", state_name(state));
	exit(EXIT_USAGE);
}

static void parse_address(struct endpoint *ep, const char *text)
{
	*ep = (struct endpoint){ .family = strchr(text, ':') ? AF_INET6 : AF_INET };
	if (inet_pton(ep->family, text, &ep->addr) != 1)
		errx(EXIT_USAGE, "\"%s\" is not an IP address or GID", escape(text));
}

/* @allowed lists the keywords that the command takes beside the common ones. */
void filter_parse(struct filter *filter, char **args, const char *allowed)
{
	*filter = (struct filter){};
	for (; *args; args += 2) {
		const struct keyword *kw = find_keyword(*args, allowed);
		const char *value = keyword_value(args);

		for (char **later = args + 2; later[0] && later[1]; later += 2)
			if (!strcmp(*later, kw->word))
				errx(EXIT_USAGE, "\"%s\" is given twice", kw->word);

		filter->arg[kw->type] = value;
		switch (kw->kind) {
		case NUMBER:
			filter->number[kw->type] = parse_number(kw->word, value, 0, INT64_MAX);
			break;
		case NAME:
			break;
		case STATE:
			filter->number[kw->type] = parse_state(value);
			break;
		case REASON:
			filter->number[kw->type] = reason_parse(value);
			break;
		case ADDRESS:
			parse_address(kw->type == RDMA_CM_A_SRC_ADDR ? &filter->src : &filter->dst,
				      value);
			break;
		case PORT:
			filter->port = parse_number(kw->word, value, 1, UINT16_MAX);
			break;
		case COUNT:
			filter->count = parse_number(kw->word, value, 1, UINT32_MAX);
			break;
		}
	}
}

/* A GID is written as an IPv6 address, and matches one. */
static bool has_address(const struct record *rec, int type, const struct endpoint *want)
{
	struct endpoint ep;

	return record_endpoint(rec, type, &ep) &&
	       (ep.family == AF_INET) == (want->family == AF_INET) &&
	       IN6_ARE_ADDR_EQUAL(&ep.addr, &want->addr);
}

static bool has_port(const struct record *rec, int type, uint16_t port)
{
	struct endpoint ep;

	return record_endpoint(rec, type, &ep) && ep.port == port;
}

static bool keyword_matches(const struct filter *filter, const struct keyword *kw,
			    const struct record *rec)
{
	const struct nlattr *attr = rec->attr[kw->type];

	if (!attr)
		return false;
	if (kw->kind == NAME)
		return !strcmp(mnl_attr_get_str(attr), filter->arg[kw->type]);
	if (kw->kind == ADDRESS)
		return has_address(rec, kw->type,
				   kw->type == RDMA_CM_A_SRC_ADDR ? &filter->src : &filter->dst);
	return record_number(rec, kw->type) == filter->number[kw->type];
}

bool filter_match(const struct filter *filter, const struct record *rec)
{
	for (const struct keyword *kw = keywords; kw->word; kw++)
		if (kw->type && filter->arg[kw->type] && !keyword_matches(filter, kw, rec))
			return false;
	return !filter->port || has_port(rec, RDMA_CM_A_SRC_ADDR, filter->port) ||
	       has_port(rec, RDMA_CM_A_DST_ADDR, filter->port);
}
