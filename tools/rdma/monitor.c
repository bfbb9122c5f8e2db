// SPDX-License-Identifier: GPL-2.0
/* rdmacm monitor */
#include <stdlib.h>

#include "rdmacm.h"

#define ROW	"%-15s %-6s %-14s %-14s %-21s %-21s %s"

static bool done;

static void print_change(const struct record *rec, void *data)
{
	struct filter *filter = data;

	if (done || !filter_match(filter, rec))
		return;
	done = filter->count && !--filter->count;
	if (json_output) {
		json_print(record_json(rec));
		return;
	}

	printf(ROW, format_time(record_number(rec, RDMA_CM_A_TIME), "%T.#"),
	       record_column(rec, RDMA_CM_A_ID), record_column(rec, RDMA_CM_A_OLD_STATE),
	       record_column(rec, RDMA_CM_A_STATE), record_column(rec, RDMA_CM_A_SRC_ADDR),
	       record_column(rec, RDMA_CM_A_DST_ADDR), record_device(rec));
	putchar('\n');
}

int cmd_monitor(char **args)
{
	struct filter filter;

	filter_parse(&filter, args, "state count");
	family_require();
	family_subscribe();

	if (!json_output)
		printf(ROW "\n", "Time", "Id", "From", "To", "Local", "Peer", "Device");
	while (!done && !fflush(stdout))
		if (!family_receive(print_change, &filter))
			warnx("some changes were lost: they came faster than they were read");
	return EXIT_SUCCESS;
}
