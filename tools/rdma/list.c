// SPDX-License-Identifier: GPL-2.0
/* The matching records of a dump, for commands that need all of it before they print. */
#include <stdlib.h>
#include <string.h>

#include "rdmacm.h"

struct collector {
	struct record_list *list;
	const struct filter *filter;
	size_t room;
};

static void keep_record(const struct record *rec, void *data)
{
	struct collector *to = data;
	struct record_list *list = to->list;
	void *copy;

	if (!filter_match(to->filter, rec))
		return;
	if (list->count == to->room) {
		to->room = 2 * to->room + 1;
		list->records = reallocarray(list->records, to->room, sizeof(*rec));
	}
	copy = malloc(rec->len);
	if (!copy || !list->records)
		errx(EXIT_SYSTEM, "out of memory");
	record_parse(&list->records[list->count++], memcpy(copy, rec->payload, rec->len), rec->len);
}

/* Returns 0 or a negative errno. Either way, @list is then for list_free(). */
int list_fetch(struct record_list *list, enum rdma_cm_genl_cmd cmd, const struct filter *filter)
{
	struct collector to = { list, filter };

	*list = (struct record_list){};
	return family_dump(cmd, keep_record, &to);
}

/* Where the @last newest records begin. 0 stands for all of them. */
size_t list_first(const struct record_list *list, uint64_t last)
{
	return last && last < list->count ? list->count - last : 0;
}

void list_free(struct record_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free((void *)list->records[i].payload);
	free(list->records);
}
