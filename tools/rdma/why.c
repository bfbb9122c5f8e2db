// SPDX-License-Identifier: GPL-2.0
/* rdmacm why and rdmacm explain. */
#include <stdlib.h>
#include <string.h>

#include "rdmacm.h"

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
