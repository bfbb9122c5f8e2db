// SPDX-License-Identifier: GPL-2.0
/*
 * Runs one workload against whichever CM is loaded. Times are read from the
 * guest's clock; under QEMU's icount mode a nanosecond is one instruction.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "bench.h"

static const struct workload {
	const char *name;
	void (*run)(int count);
} workloads[] = {
	{ "resolve", bench_resolve },
	{ "lifecycle", bench_lifecycle },
	{ "unread", bench_unread },
	{ "live", bench_live },
	{ "storm", bench_storm },
	{ "late-peer", bench_late_peer },
	{ "neighbours", bench_neighbours },
	{ "sleeper", bench_sleeper },
	{ "reuse", bench_reuse },
	{ "wildcard", bench_wildcard },
	{ "waiting", bench_waiting },
	{ "tcp", bench_tcp },
	{ "server", bench_server },
	{ "steady", bench_steady },
	{ "burst", bench_burst },
	{ "behind", bench_behind },
	{}
};

int main(int argc, char **argv)
{
	const struct workload *w = workloads;
	struct rdma_cm_id *id;
	int count;

	if (argc != 3)
		errx(2, "usage: cm_bench WORKLOAD COUNT");
	while (w->name && strcmp(w->name, argv[1]))
		w++;
	if (!w->name)
		errx(2, "no workload is called %s", argv[1]);
	count = atoi(argv[2]);
	if (count < 1)
		errx(2, "the count must be positive");

	channel = rdma_create_event_channel();
	must(!channel);

	/* The library opens a device when an id first lands on it. */
	create_ids(&id, 1);
	resolve_addrs(&id, 1, LOCAL_ADDR, 1);

	/* A page read from the host would count as guest time. */
	must(mlockall(MCL_CURRENT));

	w->run(count);
	destroy_ids(&id, 1);
	return 0;
}
