// SPDX-License-Identifier: GPL-2.0
/* rdmacm why and rdmacm explain. */
#include <errno.h>
#include <stdlib.h>

#include "rdmacm.h"

static void print_failure(const struct record *rec, bool streaming)
{
	struct json_object *failure = describe(record_number(rec, RDMA_CM_A_REASON), rec);
	uintmax_t count = record_number(rec, RDMA_CM_A_COUNT);
	const char *ending;

	if (json_output) {
		if (streaming)
			json_print(failure);
		else
			json_print_item(failure);
		return;
	}

	printf("%s %s", format_time(record_number(rec, RDMA_CM_A_TIME), "%F %T.#"),
	       record_column(rec, RDMA_CM_A_REASON));
	if (record_number(rec, RDMA_CM_A_STATUS))
		printf(" status=%s", record_text(rec, RDMA_CM_A_STATUS));
	print_parties(rec);
	putchar('\n');
	if (count > 1)
		printf("    This happened %ju times, first at %s.\n", count,
		       format_time(record_number(rec, RDMA_CM_A_FIRST_TIME), "%F %T.#"));
	print_explanation(failure);
	ending = describe_ending(rec);
	if (*ending)
		print_wrapped("    Facts:", ending);
	json_object_put(failure);
}

/* A failure that is counted again during a dump comes twice in it. */
static bool comes_again(const struct record_list *list, size_t index)
{
	const struct record *rec = &list->records[index];
	uint64_t first = record_number(rec, RDMA_CM_A_FIRST_TIME);

	for (const struct record *next = rec + 1; next < list->records + list->count; next++)
		if (record_number(next, RDMA_CM_A_FIRST_TIME) == first &&
		    record_number(next, RDMA_CM_A_REASON) == record_number(rec, RDMA_CM_A_REASON) &&
		    record_number(next, RDMA_CM_A_COUNT) > record_number(rec, RDMA_CM_A_COUNT))
			return true;
	return false;
}

static void show_failures(const struct filter *filter, bool filtered)
{
	struct record_list list;

	family_check(list_fetch(&list, RDMA_CM_CMD_FAILURE_GET, filter));
	for (size_t i = list_first(&list, filter->last); i < list.count; i++)
		if (!comes_again(&list, i))
			print_failure(&list.records[i], false);
	if (json_output)
		json_end_items();
	else if (!list.count)
		puts(filtered ? "No recent failure matches." : "No recent failures.");
	list_free(&list);
}

struct follower {
	const struct filter *filter;
	uint64_t seq;		/* of the newest failure that was seen */
	uint64_t printed;
};

static bool has_printed_all(const struct follower *follower)
{
	return follower->filter->count && follower->printed == follower->filter->count;
}

/* A failure that is counted again gets a new sequence number, so it is printed again. */
static void print_news(struct follower *follower, uint64_t not_before, uint64_t last)
{
	struct record_list list;
	int error = list_fetch(&list, RDMA_CM_CMD_FAILURE_GET, follower->filter);

	/* The modules have just been unloaded, which watch_wait() is about to say. */
	if (error != -ENOENT)
		family_check(error);
	for (size_t i = list_first(&list, last); i < list.count; i++) {
		const struct record *rec = &list.records[i];

		if (record_number(rec, RDMA_CM_A_SEQ) <= follower->seq)
			continue;
		follower->seq = record_number(rec, RDMA_CM_A_SEQ);
		if (record_number(rec, RDMA_CM_A_TIME) < not_before || has_printed_all(follower))
			continue;
		print_failure(rec, true);
		follower->printed++;
	}
	list_free(&list);
}

static void follow_failures(const struct filter *filter)
{
	bool wants_past = filter->last || filter->arg[RDMA_CM_A_TIME];
	uint64_t start = wants_past ? 0 : wall_clock();
	struct follower follower = { filter };

	watch_start(RDMA_CM_GENL_MCGRP_HISTORY, 0);
	print_news(&follower, start, filter->last);
	while (!fflush(stdout) && !has_printed_all(&follower)) {
		if (watch_wait(NULL, NULL) == WATCH_RELOADED)
			follower.seq = 0;
		print_news(&follower, 0, 0);
	}
}

int cmd_why(char **args)
{
	struct filter filter;

	filter_parse(&filter, args,
		     FILTER_WORDS " reason " OWNER_WORDS " since last follow count");
	if (filter.count && !filter.follow)
		usage_error("\"count\" needs \"follow\"; \"last N\" prints the newest N");
	family_require();
	filter_check_names(&filter, NAMES_OF_HISTORY);

	if (filter.follow)
		follow_failures(&filter);
	else
		show_failures(&filter, *args);
	return EXIT_SUCCESS;
}

int cmd_explain(char **args)
{
	unsigned int first = RDMA_CM_R_NONE + 1, end = __RDMA_CM_R_MAX;
	const struct record no_facts = {};

	if (args[0] && args[1])
		usage_error("explain takes one reason");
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
