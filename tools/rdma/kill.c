// SPDX-License-Identifier: GPL-2.0
/*
 * rdmacm kill. The filter is applied here, and the kernel is given ids by number. It
 * never uses a number again, so a connection that came meanwhile is safe.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <infiniband/verbs.h>

#include "rdmacm.h"

struct batch {
	uint64_t ids[RDMA_CM_KILL_MAX];
	const struct record *records[RDMA_CM_KILL_MAX];
	size_t count;
	size_t killed;		/* by all batches so far */
};

static int compare_numbers(const void *a, const void *b)
{
	uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

	return (x > y) - (x < y);
}

static int compare_ids(const void *a, const void *b)
{
	uint64_t x = record_number(a, RDMA_CM_A_ID), y = record_number(b, RDMA_CM_A_ID);

	return compare_numbers(&x, &y);
}

static bool is_connection(const struct record *rec)
{
	return record_number(rec, RDMA_CM_A_STATE) == RDMA_CM_S_ESTABLISHED &&
	       record_number(rec, RDMA_CM_A_QP_TYPE) != IBV_QPT_UD;
}

static void print_victim(const struct record *rec)
{
	if (json_output) {
		json_print_item(record_json(rec));
		return;
	}
	printf("Killed id=%s", record_text(rec, RDMA_CM_A_ID));
	print_parties(rec);
	putchar('\n');
}

static void print_victims(const struct record *reply, void *data)
{
	const struct nlattr *attr = reply->attr[RDMA_CM_A_IDS];
	size_t count = attr ? mnl_attr_get_payload_len(attr) / sizeof(uint64_t) : 0;
	struct batch *batch = data;

	for (size_t i = 0; i < count; i++) {
		uint64_t id, *found;

		memcpy(&id, mnl_attr_get_payload(attr) + i * sizeof(id), sizeof(id));
		found = bsearch(&id, batch->ids, batch->count, sizeof(id), compare_numbers);
		if (!found)
			continue;
		print_victim(batch->records[found - batch->ids]);
		batch->killed++;
	}
}

/* An empty batch is sent too, so that a lack of privilege is never taken for "no match". */
static void send_batch(struct batch *batch)
{
	static uint64_t buf[RDMA_CM_KILL_MAX + 8];
	struct nlmsghdr *nlh = family_message(buf, RDMA_CM_CMD_KILL);
	int error;

	mnl_attr_put(nlh, RDMA_CM_A_IDS, batch->count * sizeof(*batch->ids), batch->ids);
	error = family_call(nlh, print_victims, batch, NULL);
	if (error == -EPERM)
		errx(EXIT_SYSTEM, "kill needs CAP_NET_ADMIN in this network namespace");
	if (batch->count || error != -EINVAL)
		family_check(error);
	batch->count = 0;
}

static void report_spared(size_t matches, size_t connections, size_t killed)
{
	if (!matches)
		warnx("no id matches; nothing was killed");
	else if (!connections)
		warnx("nothing was killed: only established connections can be, and %s",
		      matches == 1 ? "the id that matches is not one" :
				     format("none of the %zu ids that match is one", matches));
	else if (killed < connections)
		warnx("%zu of %zu had ended meanwhile", connections - killed, connections);
}

int cmd_kill(char **args)
{
	static struct batch batch;
	struct record_list list;
	size_t connections = 0;
	struct filter filter;

	if (!*args)
		usage_error("kill needs a filter; \"state established\" matches every connection");
	filter_parse(&filter, args, FILTER_WORDS " state " OWNER_WORDS);
	family_require();
	filter_check_names(&filter, NAMES_OF_IDS);

	family_check(list_fetch(&list, RDMA_CM_CMD_ID_GET, &filter));
	if (list.count)
		qsort(list.records, list.count, sizeof(*list.records), compare_ids);
	for (size_t i = 0; i < list.count; i++) {
		if (!is_connection(&list.records[i]))
			continue;
		if (batch.count == RDMA_CM_KILL_MAX)
			send_batch(&batch);
		batch.records[batch.count] = &list.records[i];
		batch.ids[batch.count++] = record_number(&list.records[i], RDMA_CM_A_ID);
		connections++;
	}
	send_batch(&batch);

	if (json_output)
		json_end_items();
	fflush(stdout);
	report_spared(list.count, connections, batch.killed);
	list_free(&list);
	return EXIT_SUCCESS;
}
