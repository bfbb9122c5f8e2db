// SPDX-License-Identifier: GPL-2.0
/* What an id costs, in time and in memory. One thread plays both ends. */
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

#define IN_FLIGHT	32
#define DESTINATIONS	8	/* guest.sh gives them permanent neighbour entries */
#define PORT		7471

void bench_resolve(int count)
{
	uint64_t start = now_ns();
	struct rdma_cm_id *id;

	for (int i = 0; i < count; i++) {
		create_ids(&id, 1);
		resolve_addrs(&id, 1, LOCAL_ADDR, PORT);
		resolve_routes(&id, 1);
		destroy_ids(&id, 1);
	}
	lap("total", &start, count);
}

/* The clients come first in @ids, and the accepted ids are put after them. */
static void connect_all(struct rdma_cm_id **ids, int count)
{
	int started = 0, accepted = 0, done = 0;

	while (done < count) {
		struct rdma_cm_event *event;

		while (started < count && started - done < IN_FLIGHT)
			must(rdma_connect(ids[started++], without_qp()));

		event = next_event(channel);
		switch (event->event) {
		case RDMA_CM_EVENT_CONNECT_REQUEST:
			ids[count + accepted++] = event->id;
			must(rdma_accept(event->id, without_qp()));
			break;
		case RDMA_CM_EVENT_CONNECT_RESPONSE:
			must(rdma_establish(event->id));
			break;
		case RDMA_CM_EVENT_ESTABLISHED:
			done++;
			break;
		default:
			errx(1, "connect: %s (status %d)", rdma_event_str(event->event),
			     event->status);
		}
		rdma_ack_cm_event(event);
	}
}

/* Accepted ids are told from clients by the context that they inherit. */
static void disconnect_all(struct rdma_cm_id **ids, int count)
{
	int started = 0, done = 0;

	while (done < count) {
		struct rdma_cm_event *event;

		while (started < count && started - done < IN_FLIGHT)
			must(rdma_disconnect(ids[started++]));

		event = next_event(channel);
		if (event->event != RDMA_CM_EVENT_DISCONNECTED || event->status)
			errx(1, "disconnect: %s (status %d)", rdma_event_str(event->event),
			     event->status);
		if (event->id->context)
			must(rdma_disconnect(event->id));
		else
			done++;
		rdma_ack_cm_event(event);
	}
}

void bench_lifecycle(int count)
{
	struct rdma_cm_id **ids = alloc_array(2 * count, sizeof(*ids));
	struct rdma_cm_id *listener = listen_on(channel, 0);
	uint64_t start = now_ns(), step = start;

	listener->context = listener;
	create_ids(ids, count);
	lap("create", &step, count);
	resolve_addrs(ids, count, LOCAL_ADDR, ntohs(rdma_get_src_port(listener)));
	lap("addr", &step, count);
	resolve_routes(ids, count);
	lap("route", &step, count);
	connect_all(ids, count);
	lap("connect", &step, count);
	disconnect_all(ids, count);
	lap("disconnect", &step, count);
	destroy_ids(ids, 2 * count);
	lap("destroy", &step, count);
	lap("total", &start, count);

	destroy_ids(&listener, 1);
	free(ids);
}

void bench_unread(int count)
{
	struct rdma_cm_id **ids = alloc_array(count, sizeof(*ids));
	uint64_t start;

	create_ids(ids, count);
	for (int i = 0; i < count; i++)
		start_resolve(ids[i], LOCAL_ADDR, PORT, TIMEOUT_MS);
	/* Far longer than it takes to queue every ADDR_RESOLVED. */
	sleep_ms(100 + count / 10);

	start = now_ns();
	destroy_ids(ids, count);
	lap("total", &start, count);
	free(ids);
}

static long kernel_bytes(void)
{
	long kib, total = 0;
	char line[128];
	FILE *meminfo;

	/* Let RCU free what is only waiting for it. */
	sleep_ms(1000);
	meminfo = fopen("/proc/meminfo", "r");
	must(!meminfo);
	while (fgets(line, sizeof(line), meminfo))
		if (sscanf(line, "Slab: %ld", &kib) == 1 ||
		    sscanf(line, "VmallocUsed: %ld", &kib) == 1 ||
		    sscanf(line, "Percpu: %ld", &kib) == 1)
			total += kib;
	fclose(meminfo);
	return total * 1024;
}

/* More ids than there are ports, so they must share ports across destinations. */
void bench_live(int count)
{
	struct rdma_cm_id **ids = alloc_array(count, sizeof(*ids));
	long before = kernel_bytes();
	uint64_t start = now_ns();

	for (int i = 0; i < count; i++) {
		create_ids(&ids[i], 1);
		resolve_addrs(&ids[i], 1, NEIGHBOUR(i % DESTINATIONS), PORT);
		resolve_routes(&ids[i], 1);
	}
	lap("total", &start, count);
	report("bytes", (double)(kernel_bytes() - before) / count);

	destroy_ids(ids, count);
	free(ids);
}
