// SPDX-License-Identifier: GPL-2.0
/* The "keyword value" pairs that select ids, failures, endings, peers and state changes. */
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "rdmacm.h"

enum kind { NUMBER, NAME, STATE, REASON, ADDRESS, SINCE, PORT, LAST, COUNT, FOLLOW };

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
	{ "since", SINCE, RDMA_CM_A_TIME },
	{ "port", PORT },
	{ "last", LAST },
	{ "count", COUNT },
	{ "follow", FOLLOW },
	{}
};

static const struct keyword *find_keyword(const char *word, const char *allowed)
{
	const char *list = format(" %s ", allowed);

	for (const struct keyword *kw = keywords; kw->word; kw++)
		if (!strcmp(kw->word, word) && strstr(list, format(" %s ", word)))
			return kw;
	usage_error("unknown keyword \"%s\"; use one of: %s", escape(word), allowed);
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

static void parse_value(struct filter *filter, const struct keyword *kw, const char *value)
{
	uint64_t *number = &filter->number[kw->type];

	filter->arg[kw->type] = value;
	switch (kw->kind) {
	case NUMBER:
		*number = parse_number(kw->word, value, 0, INT64_MAX);
		break;
	case NAME:
		break;
	case STATE:
		*number = parse_state(value);
		break;
	case REASON:
		*number = reason_parse(value);
		break;
	case ADDRESS:
		parse_prefix(kw->type == RDMA_CM_A_SRC_ADDR ? &filter->src : &filter->dst, value);
		break;
	case SINCE:
		*number = parse_time(value);
		break;
	case PORT:
		filter->port = parse_number(kw->word, value, 1, UINT16_MAX);
		break;
	case LAST:
		filter->last = parse_number(kw->word, value, 1, UINT32_MAX);
		break;
	case COUNT:
		filter->count = parse_number(kw->word, value, 1, UINT32_MAX);
		break;
	case FOLLOW:
		filter->follow = true;
		break;
	}
}

/* @allowed lists the keywords that the command takes. */
void filter_parse(struct filter *filter, char **args, const char *allowed)
{
	bool given[ARRAY_SIZE(keywords)] = {};

	*filter = (struct filter){};
	for (; *args; args++) {
		const struct keyword *kw = find_keyword(*args, allowed);

		if (given[kw - keywords])
			usage_error("\"%s\" is given twice", kw->word);
		given[kw - keywords] = true;
		parse_value(filter, kw, kw->kind == FOLLOW ? NULL : keyword_value(args++));
	}
}

struct name_search {
	int type;
	const char *name;
	bool found;
};

static void search_name(const struct record *rec, void *data)
{
	struct name_search *search = data;
	const struct nlattr *attr = rec->attr[search->type];

	search->found |= attr && !strcmp(mnl_attr_get_str(attr), search->name);
}

static bool is_recorded(int type, const char *name, enum name_source source)
{
	struct name_search search = { type, name };

	if (source == NAMES_OF_IDS) {
		family_request(RDMA_CM_CMD_ID_GET, search_name, &search);
	} else {
		family_request(RDMA_CM_CMD_FAILURE_GET, search_name, &search);
		/* Older modules keep no endings. */
		family_dump(RDMA_CM_CMD_CLOSED_GET, search_name, &search);
	}
	return search.found;
}

/* The kernel also finds a netdev by an alias or an alternative name, which no record has. */
static bool netdev_exists(const char *name)
{
	char real[IF_NAMESIZE];

	return if_indextoname(if_nametoindex(name), real) && !strcmp(name, real);
}

/* A mistyped name would match nothing, which looks like good news. */
void filter_check_names(const struct filter *filter, enum name_source source)
{
	const char *device = filter->arg[RDMA_CM_A_DEVICE], *netdev = filter->arg[RDMA_CM_A_NETDEV];

	if (device && !device_exists(device) && !is_recorded(RDMA_CM_A_DEVICE, device, source))
		usage_error("there is no RDMA device \"%s\"; \"rdma link\" lists them",
			    escape(device));
	if (netdev && !netdev_exists(netdev) && !is_recorded(RDMA_CM_A_NETDEV, netdev, source))
		usage_error("there is no netdev \"%s\"; \"ip link\" lists them", escape(netdev));
}

/* A GID is written as an IPv6 address, and matches one. */
static bool has_address(const struct record *rec, int type, const struct prefix *want)
{
	unsigned int bytes = want->len / 8, bits = want->len % 8;
	bool ipv4 = want->family == AF_INET;
	struct endpoint ep;

	if (!record_endpoint(rec, type, &ep))
		return false;
	if (ipv4 ? ep.family != AF_INET : ep.family == AF_INET)
		return false;
	if (memcmp(&ep.addr, &want->addr, bytes))
		return false;
	return !bits || !((ep.addr.s6_addr[bytes] ^ want->addr.s6_addr[bytes]) >> (8 - bits));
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
	if (kw->kind == SINCE)
		return record_number(rec, kw->type) >= filter->number[kw->type];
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
