// SPDX-License-Identifier: GPL-2.0
/* rdmacm why and rdmacm explain: the texts of reasons.c, with the facts filled in. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <infiniband/verbs.h>

#include "rdmacm.h"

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

static const char *status_fact(const struct record *rec)
{
	int32_t status = record_number(rec, RDMA_CM_A_STATUS);

	if (status < 0)
		return strerror(-status);
	return status ? format("code %d", status) : NULL;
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
		return status_fact(rec);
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
	const struct reason *reason = reason_find(number);
	struct json_object *obj = record_json(rec);

	json_add_string(obj, "reason", reason_name(number));
	add_sentence(obj, "text", reason->text, rec);
	add_sentence(obj, "check", reason->check, rec);
	return obj;
}

void print_explanation(struct json_object *failure)
{
	print_wrapped("   ", json_string(failure, "text"));
	print_wrapped("    Check:", json_string(failure, "check"));
}

static void print_failure(const struct record *rec)
{
	struct json_object *failure = describe(record_number(rec, RDMA_CM_A_REASON), rec);

	if (json_output) {
		json_print_item(failure);
		return;
	}

	printf("%s %s", format_time(record_number(rec, RDMA_CM_A_TIME), "%F %T.#"),
	       record_column(rec, RDMA_CM_A_REASON));
	if (record_number(rec, RDMA_CM_A_STATUS))
		printf(" status=%s", record_text(rec, RDMA_CM_A_STATUS));
	if (strcmp(record_owner(rec), "-"))
		printf(" %s", record_owner(rec));
	if (record_text(rec, RDMA_CM_A_SRC_ADDR))
		printf(" local=%s", record_text(rec, RDMA_CM_A_SRC_ADDR));
	if (record_host(rec, RDMA_CM_A_DST_ADDR))
		printf(" peer=%s", record_text(rec, RDMA_CM_A_DST_ADDR));
	if (rec->attr[RDMA_CM_A_DEVICE])
		printf(" dev=%s", record_device(rec));
	putchar('\n');
	print_explanation(failure);
	json_object_put(failure);
}

/* The failures are kept until the dump ends, since "last" counts from there. */
struct history {
	struct filter filter;
	struct record *failures;
	size_t count;
};

static void keep_failure(const struct record *rec, void *data)
{
	struct history *history = data;
	void *copy;

	if (!filter_match(&history->filter, rec))
		return;
	copy = malloc(rec->len);
	history->failures = reallocarray(history->failures, history->count + 1, sizeof(*rec));
	if (!copy || !history->failures)
		errx(EXIT_SYSTEM, "out of memory");
	record_parse(&history->failures[history->count++], memcpy(copy, rec->payload, rec->len),
		     rec->len);
}

int cmd_why(char **args)
{
	struct history history = {};

	filter_parse(&history.filter, args, "reason pid uid module last");
	family_require();
	family_request(RDMA_CM_CMD_FAILURE_GET, keep_failure, &history);

	for (size_t i = 0; i < history.count; i++) {
		if (!history.filter.count || history.count - i <= history.filter.count)
			print_failure(&history.failures[i]);
		free((void *)history.failures[i].payload);
	}
	if (json_output)
		json_end_items();
	else if (!history.count)
		puts(*args ? "No recent failure matches." : "No recent failures.");
	free(history.failures);
	return EXIT_SUCCESS;
}

int cmd_explain(char **args)
{
	unsigned int first = RDMA_CM_R_NONE + 1, end = __RDMA_CM_R_MAX;
	const struct record no_facts = {};

	if (args[0] && args[1])
		errx(EXIT_USAGE, "explain takes one reason");
	if (args[0]) {
		first = reason_parse(args[0]);
		end = first + 1;
	}

	for (unsigned int number = first; number < end; number++) {
		struct json_object *reason = describe(number, &no_facts);

		if (json_output) {
			json_print_item(reason);
			continue;
		}
		puts(reason_name(number));
		print_explanation(reason);
		json_object_put(reason);
	}
	if (json_output)
		json_end_items();
	return EXIT_SUCCESS;
}
