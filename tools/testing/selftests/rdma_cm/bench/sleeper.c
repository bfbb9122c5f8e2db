// SPDX-License-Identifier: GPL-2.0
/* How long other ids wait while a kernel client's handler sleeps. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"

#define COMMAND_FILE	"/sys/module/rdma_cm_bench/parameters/command"

static void command(const char *text)
{
	int fd = open(COMMAND_FILE, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		err(1, "%s: %s", COMMAND_FILE, text);
	close(fd);
}

static void resolve_user_id(void)
{
	struct rdma_cm_id *id;

	create_ids(&id, 1);
	resolve_addrs(&id, 1, LOCAL_ADDR, 1);
	resolve_routes(&id, 1);
	destroy_ids(&id, 1);
}

static void resolve_kernel_id(void)
{
	command("resolve");
}

static void time_beside(const char *metric, const char *sleeper, void (*resolve)(void), int count)
{
	uint64_t start;

	command(sleeper);
	start = now_ns();
	while (count--)
		resolve();
	report_ms(metric, now_ns() - start);
	command("reap");
}

void bench_sleeper(int count)
{
	time_beside("addr-user", "sleep-addr", resolve_user_id, count);
	time_beside("addr-kernel", "sleep-addr", resolve_kernel_id, count);
	time_beside("route-user", "sleep-route", resolve_user_id, count);
	time_beside("route-kernel", "sleep-route", resolve_kernel_id, count);
}
