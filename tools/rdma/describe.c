// SPDX-License-Identifier: GPL-2.0
/* The texts of reasons.c, with the facts of a failure filled in. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <infiniband/verbs.h>

#include "reasons.h"

static const char *port_fact(const struct record *rec, int type)
{
	struct endpoint ep;

	return record_endpoint(rec, type, &ep) && ep.port ? format("%u", ep.port) : NULL;
}

/* VALUE means what the reason says, so the text picks how to show it. */
static const char *value_fact(const struct record *rec, const char *name)
{
	uint32_t value = record_number(rec, RDMA_CM_A_VALUE);

	if (!rec->attr[RDMA_CM_A_VALUE])
		return NULL;
	if (!strcmp(name, "state"))
		return state_name(value);
	if (!strcmp(name, "wanted"))
		return qp_type_name(value);
	if (!strcmp(name, "qpstate"))
		return value == IBV_QPS_INIT ? "INIT" : value == IBV_QPS_RTR ? "RTR" :
		       value == IBV_QPS_RTS ? "RTS" : NULL;
	return value ? format("%u", value) : NULL;
}

static const char *fact(const struct record *rec, const char *name)
{
	if (!strcmp(name, "src"))
		return record_host(rec, RDMA_CM_A_SRC_ADDR);
	if (!strcmp(name, "dst"))
		return record_host(rec, RDMA_CM_A_DST_ADDR);
	if (!strcmp(name, "sport"))
		return port_fact(rec, RDMA_CM_A_SRC_ADDR);
	if (!strcmp(name, "dport"))
		return port_fact(rec, RDMA_CM_A_DST_ADDR);
	if (!strcmp(name, "device"))
		return record_text(rec, RDMA_CM_A_DEVICE);
	if (!strcmp(name, "netdev"))
		return record_text(rec, RDMA_CM_A_NETDEV);
	if (!strcmp(name, "other"))
		return record_text(rec, RDMA_CM_A_OTHER);
	if (!strcmp(name, "type"))
		return record_text(rec, RDMA_CM_A_QP_TYPE);
	if (!strcmp(name, "uid"))
		return record_text(rec, RDMA_CM_A_UID);
	if (!strcmp(name, "status"))
		return status_text(rec);
	if (!strcmp(name, "limit"))
		return record_text(rec, RDMA_CM_A_LIMIT);
	return value_fact(rec, name);
}

/* Writes @text as far as one of @stop. Returns whether all its facts were known. */
static bool fill(FILE *out, const char *text, const char *stop, const struct record *rec)
{
	bool complete = true;

	for (; *text && !strchr(stop, *text); text++) {
		const char *name, *value;

		if (*text != '{') {
			fputc(*text, out);
			continue;
		}
		name = format("%.*s", (int)strcspn(text + 1, "}"), text + 1);
		text = strchr(text, '}');
		value = fact(rec, name);
		complete &= value && *value;
		if (value && *value) {
			fputs(value, out);
			continue;
		}
		while (*name)
			fputc(toupper(*name++), out);
	}
	return complete;
}

static void add_sentence(struct json_object *obj, const char *key, const char *text,
			 const struct record *rec)
{
	size_t len;
	char *buf;
	FILE *out = open_memstream(&buf, &len);

	if (!out)
		err(EXIT_SYSTEM, "cannot build a message");
	for (;;) {
		long mark;

		fill(out, text, "[", rec);
		text = strchr(text, '[');
		if (!text)
			break;
		mark = ftell(out);
		if (!fill(out, text + 1, "|]", rec)) {
			fseek(out, mark, SEEK_SET);
			text += strcspn(text, "|]");
			fill(out, text + (*text == '|'), "]", rec);
		}
		text = strchr(text, ']') + 1;
	}
	fputc('\0', out);
	fclose(out);
	json_add_string(obj, key, buf);
	free(buf);
}

struct json_object *describe(unsigned int number, const struct record *rec)
{
	struct reason reason = reason_for(number, rec);
	struct json_object *obj = record_json(rec);

	json_add_string(obj, "reason", reason_name(number));
	add_sentence(obj, "text", reason.text, rec);
	add_sentence(obj, "check", reason.check, rec);
	return obj;
}

void print_explanation(struct json_object *failure)
{
	print_wrapped("   ", json_string(failure, "text"));
	print_wrapped("    Check:", json_string(failure, "check"));
}
