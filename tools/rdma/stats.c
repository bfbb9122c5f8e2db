// SPDX-License-Identifier: GPL-2.0
/* rdmacm stats. The text is made from the JSON, so the two cannot disagree. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rdmacm.h"

#define BAR	"########################################"

/* Every bucket but the last has an upper bound. */
static struct json_object *histogram_json(const struct nlattr *attr)
{
	size_t buckets = attr ? mnl_attr_get_payload_len(attr) / sizeof(uint64_t) : 0;
	struct json_object *list = json_object_new_array();

	for (size_t i = 0; i < buckets && i < 64; i++) {
		struct json_object *bucket = json_object_new_object();
		uint64_t count;

		memcpy(&count, mnl_attr_get_payload(attr) + i * sizeof(count), sizeof(count));
		json_add_number(bucket, "from_us", (1ULL << i) / 2);
		if (i + 1 < buckets)
			json_add_number(bucket, "below_us", 1ULL << i);
		json_add_number(bucket, "count", count);
		json_object_array_add(list, bucket);
	}
	return list;
}

static int add_nest(const struct nlattr *attr, void *stats)
{
	const struct nlattr *device;
	struct record nest;
	uint64_t count, key;

	record_parse_nest(&nest, attr);
	key = record_number(&nest, RDMA_CM_A_KEY);
	count = record_number(&nest, RDMA_CM_A_COUNT);

	switch (mnl_attr_get_type(attr)) {
	case RDMA_CM_A_COUNTER:
		json_add_count(json_member(stats, "counters"), counter_name(key), count);
		break;
	case RDMA_CM_A_REASON_COUNT:
		if (key != RDMA_CM_R_NONE)
			json_add_count(json_member(stats, "failures"), reason_name(key), count);
		break;
	case RDMA_CM_A_HISTOGRAM:
		json_object_object_add(json_member(stats, "latency"), latency_name(key),
				       histogram_json(nest.attr[RDMA_CM_A_BUCKETS]));
		json_add_number(json_member(stats, "latency_sum_ns"), latency_name(key),
				record_number(&nest, RDMA_CM_A_SUM));
		break;
	case RDMA_CM_A_DEVICE_STATS:
		device = nest.attr[RDMA_CM_A_DEVICE];
		if (!device)
			break;
		stats = json_member(json_member(stats, "devices"), mnl_attr_get_str(device));
		return mnl_attr_parse_nested(attr, add_nest, stats);
	}
	return MNL_CB_OK;
}

static void add_nests(const struct record *rec, void *stats)
{
	mnl_attr_parse_payload(rec->payload, rec->len, add_nest, stats);
}

/* The keys in "devices" are raw names, which must not be printed as they are. */
struct json_object *stats_fetch(bool by_device)
{
	struct json_object *stats = json_object_new_object();

	family_request(RDMA_CM_CMD_STATS_GET, add_nests, stats);
	if (by_device)
		family_check(family_dump(RDMA_CM_CMD_STATS_GET, add_nests, stats));
	return stats;
}

static uint64_t bucket_value(struct json_object *list, size_t i, const char *key)
{
	return json_count(json_object_array_get_idx(list, i), key);
}

static void print_histogram(const char *name, struct json_object *list)
{
	size_t buckets = json_object_array_length(list), first = buckets, last = 0;
	uintmax_t total = 0, peak = 0;

	for (size_t i = 0; i < buckets; i++) {
		uintmax_t count = bucket_value(list, i, "count");

		if (!count)
			continue;
		first = total ? first : i;
		last = i;
		total += count;
		peak = count > peak ? count : peak;
	}

	printf("\nLatency of %s (%ju in all)\n", name, total);
	for (size_t i = first; total && i <= last; i++) {
		uintmax_t count = bucket_value(list, i, "count");
		uint64_t below = bucket_value(list, i, "below_us");

		printf("  %-2s %-8s %12ju%.*s\n", below ? "<" : ">=",
		       format_latency(below ?: bucket_value(list, i, "from_us")), count,
		       count ? 2 + (int)((strlen(BAR) - 1) * count / peak) : 0, " " BAR);
	}
}

static void print_counts(const char *title, struct json_object *counts, bool with_zeros)
{
	struct json_object_iter it;
	bool any = false;

	puts(title);
	json_object_object_foreachC(counts, it) {
		if (!with_zeros && !json_object_get_uint64(it.val))
			continue;
		printf("  %-20s %12s\n", it.key, json_object_get_string(it.val));
		any = true;
	}
	if (!any)
		puts("  none");
}

/* Which ib_cm is under the CM; NULL without sysfs. Stock has no version. */
static const char *find_engine(void)
{
	FILE *file = fopen("/sys/module/ib_cm/version", "r");
	char version[sizeof("ng")];
	bool ours;

	if (!file)
		return access("/sys/module/rdma_cm", F_OK) ? NULL : "stock";
	ours = fgets(version, sizeof(version), file) && !strcmp(version, "ng");
	fclose(file);
	return ours ? "ours" : "stock";
}

int cmd_stats(char **args)
{
	const char *engine = find_engine();
	struct json_object *stats, *latency;
	struct json_object_iter it;

	if (*args)
		usage_error("stats takes no arguments");
	family_require();

	stats = stats_fetch(false);
	if (engine)
		json_add_string(stats, "engine", engine);
	if (json_output) {
		json_print(stats);
		return EXIT_SUCCESS;
	}

	print_counts("Counters", json_object_object_get(stats, "counters"), true);
	print_counts("\nFailures", json_object_object_get(stats, "failures"), false);
	latency = json_object_object_get(stats, "latency");
	json_object_object_foreachC(latency, it)
		print_histogram(it.key, it.val);
	if (engine)
		printf("\nEngine (ib_cm): %s\n", engine);
	json_object_put(stats);
	return EXIT_SUCCESS;
}
