// SPDX-License-Identifier: GPL-2.0
/* rdmacm closed */
#include <stdlib.h>

#include "rdmacm.h"

static void print_ending(const struct record *rec)
{
	const char *reason;

	if (json_output) {
		struct json_object *ending = record_json(rec);

		json_add_string(ending, "text", describe_ending(rec));
		json_print_item(ending);
		return;
	}

	printf("%s id=%s", format_time(record_number(rec, RDMA_CM_A_TIME), "%F %T.#"),
	       record_column(rec, RDMA_CM_A_ID));
	print_parties(rec);
	putchar('\n');
	print_wrapped("   ", describe_ending(rec));
	if (!record_number(rec, RDMA_CM_A_REASON))
		return;
	reason = record_text(rec, RDMA_CM_A_REASON);
	print_wrapped("    Reason:", format("%s; \"rdmacm why reason %s\" says what to check.",
					    reason, reason));
}

int cmd_closed(char **args)
{
	struct record_list list;
	struct filter filter;

	filter_parse(&filter, args, FILTER_WORDS " reason " OWNER_WORDS " since last");
	family_require();
	filter_check_names(&filter, NAMES_OF_HISTORY);

	family_check(list_fetch(&list, RDMA_CM_CMD_CLOSED_GET, &filter));
	for (size_t i = list_first(&list, filter.last); i < list.count; i++)
		print_ending(&list.records[i]);
	if (json_output)
		json_end_items();
	else if (!list.count)
		puts(*args ? "No recently ended connection matches." :
			     "No connection has ended recently.");
	list_free(&list);
	return EXIT_SUCCESS;
}
