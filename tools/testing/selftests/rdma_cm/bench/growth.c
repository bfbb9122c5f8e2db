// SPDX-License-Identifier: GPL-2.0
/* Operations whose cost for each item must not grow with the number of items. */
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

#define PORT		7471
#define LISTENS		50
#define WATCH_MS	10000

void bench_reuse(int count)
{
	struct rdma_cm_id **ids = alloc_array(count, sizeof(*ids));
	struct sockaddr_in addr = ipv4(LOCAL_ADDR, PORT);
	uint64_t start;
	int on = 1;

	create_ids(ids, count);
	for (int i = 0; i < count; i++)
		must(rdma_set_option(ids[i], RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, &on,
				     sizeof(on)));
	start = now_ns();
	for (int i = 0; i < count; i++)
		must(rdma_bind_addr(ids[i], (struct sockaddr *)&addr));
	lap("total", &start, count);
	destroy_ids(ids, count);
	free(ids);
}

void bench_wildcard(int devices)
{
	struct rdma_cm_id *ids[LISTENS];
	uint64_t start;

	create_ids(ids, LISTENS);
	start = now_ns();
	for (int i = 0; i < LISTENS; i++)
		must(rdma_listen(ids[i], 0));
	destroy_ids(ids, LISTENS);
	lap("total", &start, LISTENS * devices);
}

/* In the guest's idle time, which is counted in hundredths of a second. */
static double idle_ms(void)
{
	FILE *file = fopen("/proc/uptime", "r");
	double idle;

	must(!file || fscanf(file, "%*f %lf", &idle) != 1);
	fclose(file);
	return idle * 1000;
}

/* The share of a CPU that is busy while nobody answers ARP. */
void bench_waiting(int count)
{
	struct rdma_cm_id **ids = alloc_array(count, sizeof(*ids));
	double idle;

	create_ids(ids, count);
	for (int i = 0; i < count; i++)
		start_resolve(ids[i], NEIGHBOUR(1000), 1 + i % 60000, 10 * TIMEOUT_MS);
	idle = idle_ms();
	sleep_ms(WATCH_MS);
	idle = idle_ms() - idle;
	report("total", idle < WATCH_MS ? 100 * (1 - idle / WATCH_MS) : 0);
	destroy_ids(ids, count);
	free(ids);
}
