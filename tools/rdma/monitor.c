// SPDX-License-Identifier: GPL-2.0
/* rdmacm monitor */
#include <stdlib.h>

#include "rdmacm.h"

#define ROW	"%-15s %-6s %-14s %-14s %-21s %-21s %s"
#define BUFFER_SIZE	(8 << 20)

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
	if (record_number(rec, RDMA_CM_A_REASON))
		printf(" reason=%s", record_text(rec, RDMA_CM_A_REASON));
	putchar('\n');
}

int cmd_monitor(char **args)
{
	struct filter filter;

	filter_parse(&filter, args, FILTER_WORDS " state reason count");
	family_require();
	filter_check_names(&filter, NAMES_OF_IDS);
	watch_start(RDMA_CM_GENL_MCGRP_MONITOR, BUFFER_SIZE);

	if (!json_output)
		printf(ROW "\n", "Time", "Id", "From", "To", "Local", "Peer", "Device");
	while (!done && !fflush(stdout))
		if (watch_wait(print_change, &filter) == WATCH_OVERRUN)
			warnx("some changes were lost: they came faster than they were read");
	return EXIT_SUCCESS;
}
