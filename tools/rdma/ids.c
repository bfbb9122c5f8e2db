// SPDX-License-Identifier: GPL-2.0
/* rdmacm ids */
#include <stdlib.h>

#include "rdmacm.h"

#define ROW	"%-6s %-14s %-7s %-21s %-21s %-9s %-11s %7s %6s  %s"

static const char *backend(const struct record *rec)
{
	if (!rec->attr[RDMA_CM_A_LINK_BACKEND])
		return record_column(rec, RDMA_CM_A_CONN_BACKEND);
	return format("%s/%s", record_column(rec, RDMA_CM_A_CONN_BACKEND),
		      record_text(rec, RDMA_CM_A_LINK_BACKEND));
}

static void print_details(const struct record *rec)
{
	static const struct {
		int type;
		const char *label, *unit;
	} details[] = {
		{ RDMA_CM_A_NETDEV, "netdev" },
		{ RDMA_CM_A_PATH_MTU, "path_mtu" },
		{ RDMA_CM_A_PORT_MTU, "port_mtu" },
		{ RDMA_CM_A_TOS, "tos" },
		{ RDMA_CM_A_QPN, "qpn" },
		{ RDMA_CM_A_PEER_QPN, "peer_qpn" },
		{ RDMA_CM_A_REPEATS, "repeats" },
		{ RDMA_CM_A_CONNECT_TIMEOUT, "connect_timeout", "ms" },
		{ RDMA_CM_A_KEEPALIVE, "keepalive", "ms" },
	};

	printf("       age=%s", format_duration(record_number(rec, RDMA_CM_A_AGE)));
	for (size_t i = 0; i < ARRAY_SIZE(details); i++)
		if (rec->attr[details[i].type])
			printf(" %s=%s%s", details[i].label, record_text(rec, details[i].type),
			       details[i].unit ?: "");
	putchar('\n');
}

static void print_id(const struct record *rec, void *filter)
{
	if (!filter_match(filter, rec))
		return;
	if (json_output) {
		json_print_item(record_json(rec));
		return;
	}

	printf(ROW, record_column(rec, RDMA_CM_A_ID), record_column(rec, RDMA_CM_A_STATE),
	       format("%s/%s", record_column(rec, RDMA_CM_A_PS),
		      record_column(rec, RDMA_CM_A_QP_TYPE)),
	       record_column(rec, RDMA_CM_A_SRC_ADDR), record_column(rec, RDMA_CM_A_DST_ADDR),
	       record_device(rec), backend(rec), record_column(rec, RDMA_CM_A_BACKLOG),
	       record_column(rec, RDMA_CM_A_UNREAD), record_owner(rec));
	if (record_number(rec, RDMA_CM_A_HELD))
		printf(" held=%s", record_text(rec, RDMA_CM_A_HELD));
	if (record_number(rec, RDMA_CM_A_REASON))
		printf(" reason=%s", record_text(rec, RDMA_CM_A_REASON));
	if (rec->attr[RDMA_CM_A_PERSIST])
		printf(" persist");
	if (rec->attr[RDMA_CM_A_RULES])
		printf(" rules=%s", record_text(rec, RDMA_CM_A_RULES));
	putchar('\n');
	if (show_details)
		print_details(rec);
}

int cmd_ids(char **args)
{
	struct filter filter;

	filter_parse(&filter, args, FILTER_WORDS " state reason " OWNER_WORDS);
	family_require();
	filter_check_names(&filter, NAMES_OF_IDS);

	if (!json_output)
		printf(ROW "\n", "Id", "State", "Type", "Local", "Peer", "Device", "Backend",
		       "Backlog", "Unread", "Owner");
	family_request(RDMA_CM_CMD_ID_GET, print_id, &filter);
	if (json_output)
		json_end_items();
	return EXIT_SUCCESS;
}
