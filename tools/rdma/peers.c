// SPDX-License-Identifier: GPL-2.0
/* rdmacm peers */
#include <stdlib.h>

#include "rdmacm.h"

#define ROW	"%-28s %11s %11s %9s %8s %9s\n"

static void print_peer(const struct record *rec, void *filter)
{
	uint64_t response = record_number(rec, RDMA_CM_A_RESPONSE_TIME);

	if (!filter_match(filter, rec))
		return;
	if (json_output) {
		json_print_item(record_json(rec));
		return;
	}
	printf(ROW, record_scoped_host(rec, RDMA_CM_A_DST_ADDR),
	       record_column(rec, RDMA_CM_A_CONNECTIONS), record_column(rec, RDMA_CM_A_ESTABLISHED),
	       record_column(rec, RDMA_CM_A_FAILURES), record_column(rec, RDMA_CM_A_REPEATS),
	       response ? format("%.3fms", response / 1e3) : "-");
}

int cmd_peers(char **args)
{
	struct filter filter;

	filter_parse(&filter, args, "dst");
	family_require();

	if (!json_output)
		printf(ROW, "Peer", "Connections", "Established", "Failures", "Repeats",
		       "Response");
	family_request(RDMA_CM_CMD_PEER_GET, print_peer, &filter);
	if (json_output)
		json_end_items();
	return EXIT_SUCCESS;
}
