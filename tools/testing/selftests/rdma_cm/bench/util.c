// SPDX-License-Identifier: GPL-2.0
/* Steps that the workloads share. Any surprise ends the run: it has no figure. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "bench.h"

struct rdma_event_channel *channel;

uint64_t now_ns(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000 * NSEC_PER_MSEC + ts.tv_nsec;
}

void sleep_ms(unsigned int ms)
{
	usleep(ms * 1000);
}

/* Buffered until exit, so that no output falls inside a measurement. */
void report(const char *metric, double value)
{
	printf("%s %.3f\n", metric, value);
}

/* Reports the time per item since *@start, and restarts the clock. */
void lap(const char *metric, uint64_t *start, int count)
{
	uint64_t end = now_ns();

	report(metric, (double)(end - *start) / count);
	*start = end;
}

void report_ms(const char *metric, uint64_t ns)
{
	report(metric, (double)ns / NSEC_PER_MSEC);
}

void *alloc_array(size_t count, size_t size)
{
	void *array = calloc(count, size);

	must(!array);
	return array;
}

struct sockaddr_in ipv4(uint32_t addr, uint16_t port)
{
	return (struct sockaddr_in) {
		.sin_family = AF_INET,
		.sin_addr.s_addr = htonl(addr),
		.sin_port = htons(port),
	};
}

/* TIMEWAIT_EXIT comes at a time of ib_cm's choosing, and needs no answer. */
struct rdma_cm_event *next_event(struct rdma_event_channel *from)
{
	struct rdma_cm_event *event;

	for (;;) {
		must(rdma_get_cm_event(from, &event));
		if (event->event != RDMA_CM_EVENT_TIMEWAIT_EXIT)
			return event;
		rdma_ack_cm_event(event);
	}
}

void expect_events(enum rdma_cm_event_type type, int count)
{
	while (count--) {
		struct rdma_cm_event *event = next_event(channel);

		if (event->event != type)
			errx(1, "%s (status %d) in place of %s", rdma_event_str(event->event),
			     event->status, rdma_event_str(type));
		rdma_ack_cm_event(event);
	}
}

void create_ids(struct rdma_cm_id **ids, int count)
{
	for (int i = 0; i < count; i++)
		must(rdma_create_id(channel, &ids[i], NULL, RDMA_PS_TCP));
}

void destroy_ids(struct rdma_cm_id **ids, int count)
{
	for (int i = 0; i < count; i++)
		must(rdma_destroy_id(ids[i]));
}

void start_resolve(struct rdma_cm_id *id, uint32_t addr, uint16_t port, int timeout_ms)
{
	struct sockaddr_in dst = ipv4(addr, port);

	must(rdma_resolve_addr(id, NULL, (struct sockaddr *)&dst, timeout_ms));
}

void resolve_addrs(struct rdma_cm_id **ids, int count, uint32_t addr, uint16_t port)
{
	for (int i = 0; i < count; i++)
		start_resolve(ids[i], addr, port, TIMEOUT_MS);
	expect_events(RDMA_CM_EVENT_ADDR_RESOLVED, count);
}

void resolve_routes(struct rdma_cm_id **ids, int count)
{
	for (int i = 0; i < count; i++)
		must(rdma_resolve_route(ids[i], TIMEOUT_MS));
	expect_events(RDMA_CM_EVENT_ROUTE_RESOLVED, count);
}

struct rdma_cm_id *listen_on(struct rdma_event_channel *on, int backlog)
{
	struct sockaddr_in addr = ipv4(LOCAL_ADDR, 0);
	struct rdma_cm_id *id;

	must(rdma_create_id(on, &id, NULL, RDMA_PS_TCP));
	must(rdma_bind_addr(id, (struct sockaddr *)&addr));
	must(rdma_listen(id, backlog));
	return id;
}

/* ib_cm refuses a QP number that is live or in timewait, in any process. */
struct rdma_conn_param *without_qp(void)
{
	static struct rdma_conn_param param;

	if (!param.qp_num)
		param.qp_num = (getpid() % 255 + 1) << 16;
	param.qp_num++;
	return &param;
}
