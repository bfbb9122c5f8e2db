// SPDX-License-Identifier: GPL-2.0
/* rdmacm metrics: the statistics in the text format of Prometheus. */
#include <stdlib.h>
#include <string.h>

#include "rdmacm.h"

#define PREFIX	"rdma_cm_"

static const char *counter_help(const char *name)
{
	static const char *const helps[] = {
		[RDMA_CM_C_IDS_CREATED]		= "Ids that were created",
		[RDMA_CM_C_IDS_DESTROYED]	= "Ids that were destroyed",
		[RDMA_CM_C_CONNECTS]		= "Attempts to connect",
		[RDMA_CM_C_REQUESTS]		= "Requests that reached a listener",
		[RDMA_CM_C_REQUESTS_HELD]	= "Requests that waited in an overflow queue",
		[RDMA_CM_C_ESTABLISHED]		= "Connections that were established",
		[RDMA_CM_C_DISCONNECTED]	= "Connections that were disconnected",
		[RDMA_CM_C_NEIGH_WAITS]		= "Waits for ARP or neighbour discovery",
		[RDMA_CM_C_PATH_QUERIES]	= "Queries sent to the subnet administrator",
		[RDMA_CM_C_PATHS_SHARED]	= "Paths taken from the query of another id",
		[RDMA_CM_C_KEEPALIVE_PROBES]	= "Keepalive probes that were sent",
		[RDMA_CM_C_REDIALS]		= "Requests made again without the client's help",
	};

	static_assert(ARRAY_SIZE(helps) == __RDMA_CM_C_MAX, "a counter has no help");
	for (size_t i = 0; i < ARRAY_SIZE(helps); i++)
		if (!strcmp(name, counter_name(i)))
			return helps[i];
	return "A counter of a newer kernel";
}

static void print_head(const char *name, const char *type, const char *help)
{
	printf("# HELP " PREFIX "%s %s.\n# TYPE " PREFIX "%s %s\n", name, help, name, type);
}

/*
 * Prints a sample up to the end of its device label. A label must be UTF-8, and two
 * devices must not get the same one. So a byte that is not text becomes \xHH, and so
 * does the backslash of a name's own "\x".
 */
static void start_device_sample(const char *name, const char *device)
{
	printf(PREFIX "%s{device=\"", name);
	while (*device) {
		int len = printable_length(device);

		if (len < 0 || !strncmp(device, "\\x", 2)) {
			printf("\\\\x%02x", (unsigned char)*device++);
			continue;
		}
		printf("%s%.*s", strchr("\\\"", *device) ? "\\" : "", len, device);
		device += len;
	}
	putchar('"');
}

static void print_device_counter(struct json_object *devices, const char *counter)
{
	struct json_object_iter device;
	bool begun = false;

	json_object_object_foreachC(devices, device) {
		struct json_object *counters = json_object_object_get(device.val, "counters");
		const char *name = format("device_%s_total", counter);
		const char *value = json_string(counters, counter);

		if (!value)
			continue;
		if (!begun)
			print_head(name, "counter", format("%s, by device", counter_help(counter)));
		begun = true;
		start_device_sample(name, device.key);
		printf("} %s\n", value);
	}
}

static void print_counters(struct json_object *counters, struct json_object *devices)
{
	struct json_object_iter it;

	json_object_object_foreachC(counters, it) {
		print_head(format("%s_total", it.key), "counter", counter_help(it.key));
		printf(PREFIX "%s_total %s\n", it.key, json_object_get_string(it.val));
		print_device_counter(devices, it.key);
	}
}

/* One sample for each number in @counts, which may be NULL, with its key as @label. */
static void print_device_counts(const char *name, const char *device, const char *label,
				struct json_object *counts)
{
	struct json_object_iter it;

	if (!counts)
		return;
	json_object_object_foreachC(counts, it) {
		start_device_sample(name, device);
		printf(",%s=\"%s\"} %s\n", label, it.key, json_object_get_string(it.val));
	}
}

static void print_failures(struct json_object *failures, struct json_object *devices)
{
	struct json_object_iter it;

	print_head("failures_total", "counter", "Failures and abnormal endings, by reason");
	json_object_object_foreachC(failures, it)
		printf(PREFIX "failures_total{reason=\"%s\"} %s\n", it.key,
		       json_object_get_string(it.val));

	print_head("device_failures_total", "counter",
		   "Failures and abnormal endings that had a device, by device and reason");
	json_object_object_foreachC(devices, it)
		print_device_counts("device_failures_total", it.key, "reason",
				    json_object_object_get(it.val, "failures"));
}

static void print_histogram(const char *step, struct json_object *buckets, uintmax_t sum_ns)
{
	uintmax_t total = 0;

	for (size_t i = 0; i < json_object_array_length(buckets); i++) {
		struct json_object *bucket = json_object_array_get_idx(buckets, i);
		uint64_t below = json_count(bucket, "below_us");

		total += json_count(bucket, "count");
		printf(PREFIX "latency_seconds_bucket{step=\"%s\",le=\"%s\"} %ju\n", step,
		       below ? format("%.6f", below / 1e6) : "+Inf", total);
	}
	printf(PREFIX "latency_seconds_sum{step=\"%s\"} %.9f\n", step, sum_ns / 1e9);
	printf(PREFIX "latency_seconds_count{step=\"%s\"} %ju\n", step, total);
}

static void print_histograms(struct json_object *latency, struct json_object *sums)
{
	struct json_object_iter it;

	print_head("latency_seconds", "histogram", "Time from a call to its successful event");
	json_object_object_foreachC(latency, it)
		print_histogram(it.key, it.val, json_count(sums, it.key));
}

static void count_id(const struct record *rec, void *ids)
{
	const struct nlattr *device = rec->attr[RDMA_CM_A_DEVICE];

	json_add_count(json_member(ids, device ? mnl_attr_get_str(device) : ""),
		       record_column(rec, RDMA_CM_A_STATE), 1);
}

static void print_ids(struct json_object *ids)
{
	struct json_object_iter it;

	print_head("ids", "gauge", "Ids that exist now, by device and state");
	json_object_object_foreachC(ids, it)
		print_device_counts("ids", it.key, "state", it.val);
}

int cmd_metrics(char **args)
{
	struct json_object *stats, *devices;

	if (*args)
		usage_error("metrics takes no arguments");
	if (json_output)
		usage_error("metrics prints no JSON; try \"rdmacm -j stats\"");
	family_require();

	/* Ask for everything first, so that an error leaves no half of a page. */
	stats = stats_fetch(true);
	family_request(RDMA_CM_CMD_ID_GET, count_id, json_member(stats, "ids"));

	devices = json_member(stats, "devices");
	print_counters(json_member(stats, "counters"), devices);
	print_failures(json_member(stats, "failures"), devices);
	print_histograms(json_member(stats, "latency"), json_member(stats, "latency_sum_ns"));
	print_ids(json_member(stats, "ids"));
	json_object_put(stats);
	return EXIT_SUCCESS;
}
