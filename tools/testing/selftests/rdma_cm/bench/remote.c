// SPDX-License-Identifier: GPL-2.0
/*
 * Connections between two guests, without QPs. The server is at LOCAL_ADDR. A TCP
 * connection, which no workload disturbs, keeps the two programs in step.
 */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"

#define CONTROL_PORT	7470
#define IN_FLIGHT	16
#define LINGER_MS	500
/* The shortest of stock's waits before a repeat. */
#define LATE_MS		4000
/* 192.0.2.77, on the client. The server's route to it leads to a dead gateway. */
#define UNHEARD_ADDR	0xc000024d

/* An id's context. */
struct link {
	struct rdma_cm_id *id;
	uint32_t index;
	/* When its current step began, or 0. */
	uint64_t since;
	bool broken;
};

/* How long each connection took over one step. */
struct waits {
	uint64_t *ns;
	int count;
};

static int control, failed;

static void end_wait(struct waits *waits, struct link *link)
{
	waits->ns[waits->count++] = now_ns() - link->since;
	link->since = 0;
}

static int compare(const void *a, const void *b)
{
	const uint64_t *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static void report_of(const char *step, const char *what, double value)
{
	printf("%s-", step);
	report(what, value);
}

static double percentile_ms(const struct waits *waits, int percent)
{
	return (double)waits->ns[(waits->count * percent + 99) / 100 - 1] / NSEC_PER_MSEC;
}

static void report_waits(const char *step, struct waits *waits)
{
	int late = 0;

	if (!waits->count)
		return;
	qsort(waits->ns, waits->count, sizeof(*waits->ns), compare);
	for (int i = 0; i < waits->count; i++)
		late += waits->ns[i] >= LATE_MS * NSEC_PER_MSEC;
	report_of(step, "median", percentile_ms(waits, 50));
	report_of(step, "p99", percentile_ms(waits, 99));
	report_of(step, "late", late);
}

struct server {
	/* By the index that the client puts in its request. */
	struct link *links;
	int count;
	int accepted;
	int twice;
	struct waits waits;
};

static void take_request(struct server *server, struct rdma_cm_event *event)
{
	uint32_t index = *(const uint32_t *)event->param.conn.private_data;
	struct rdma_cm_id *id = event->id;
	struct link *link;

	rdma_ack_cm_event(event);
	if (index >= server->count)
		errx(1, "request %u was never made", index);
	link = &server->links[index];
	if (link->id) {
		server->twice++;
		destroy_ids(&id, 1);
		return;
	}
	link->id = id;
	id->context = link;
	link->since = now_ns();
	/* This fails if the client has given up, which the client counts. */
	if (rdma_accept(id, without_qp()))
		link->since = 0;
	else
		server->accepted++;
}

static void serve_event(struct server *server)
{
	enum rdma_cm_event_type type;
	struct rdma_cm_event *event;
	struct link *link;

	must(rdma_get_cm_event(channel, &event));
	type = event->event;
	if (type == RDMA_CM_EVENT_CONNECT_REQUEST)
		return take_request(server, event);
	link = event->id->context;
	rdma_ack_cm_event(event);
	if (link->since)
		end_wait(&server->waits, link);
	if (type == RDMA_CM_EVENT_ESTABLISHED)
		return;
	if (type == RDMA_CM_EVENT_DISCONNECTED)
		rdma_disconnect(link->id);
	else
		failed++;
	/* Stock ignores a repeated DREQ for an id that is kept beyond its timewait. */
	destroy_ids(&link->id, 1);
}

static void await_client(uint16_t port)
{
	struct sockaddr_in addr = ipv4(LOCAL_ADDR, CONTROL_PORT);
	int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1;

	must(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)));
	must(bind(listener, (struct sockaddr *)&addr, sizeof(addr)) || listen(listener, 1));
	control = accept(listener, NULL, NULL);
	must(write(control, &port, sizeof(port)) != sizeof(port));
	close(listener);
}

/* Accepts at once. Echoes a byte from the client when no accept is under way. */
void bench_server(int count)
{
	struct server server = {
		.links = alloc_array(count, sizeof(*server.links)),
		.count = count,
		.waits.ns = alloc_array(count, sizeof(*server.waits.ns)),
	};
	char asked = 0;

	await_client(ntohs(rdma_get_src_port(listen_on(channel, count))));
	for (;;) {
		struct pollfd fds[] = { { channel->fd, POLLIN }, { control, POLLIN } };

		must(poll(fds, 2, -1) < 0);
		if (fds[0].revents)
			serve_event(&server);
		else if (read(control, &asked, 1) != 1)
			break;
		if (asked && server.waits.count == server.accepted) {
			must(write(control, &asked, 1) != 1);
			asked = 0;
		}
	}
	report_waits("accept", &server.waits);
	report("twice", server.twice);
	report("failed", failed);
}

/* Returns the port of the server's listener. */
static uint16_t find_server(void)
{
	struct sockaddr_in addr = ipv4(LOCAL_ADDR, CONTROL_PORT);
	uint64_t end = now_ns() + TIMEOUT_MS * NSEC_PER_MSEC;
	uint16_t port;

	control = socket(AF_INET, SOCK_STREAM, 0);
	while (connect(control, (struct sockaddr *)&addr, sizeof(addr))) {
		if (now_ns() > end)
			err(1, "the server does not start");
		sleep_ms(100);
	}
	must(recv(control, &port, sizeof(port), MSG_WAITALL) != sizeof(port));
	return port;
}

static void await_accepts(void)
{
	char byte = 1;

	must(write(control, &byte, 1) != 1 || read(control, &byte, 1) != 1);
}

/* Ids that are ready to connect, from @src or, for 0, from the route's address. */
static struct link *make_links(int count, uint32_t src, uint16_t port)
{
	struct sockaddr_in from = ipv4(src, 0);
	struct link *links = alloc_array(count, sizeof(*links));

	for (int i = 0; i < count; i++) {
		create_ids(&links[i].id, 1);
		links[i].id->context = &links[i];
		links[i].index = i;
		if (src)
			must(rdma_bind_addr(links[i].id, (struct sockaddr *)&from));
		resolve_addrs(&links[i].id, 1, LOCAL_ADDR, port);
		resolve_routes(&links[i].id, 1);
	}
	return links;
}

static int start_connect(struct rdma_cm_id *id)
{
	struct rdma_conn_param param = *without_qp();
	struct link *link = id->context;

	param.private_data = &link->index;
	param.private_data_len = sizeof(link->index);
	return rdma_connect(id, &param);
}

/* Calls @start on each id, with at most @window of them waiting for their @answer. */
static void run_step(const char *step, struct link *links, int count, int window,
		     int (*start)(struct rdma_cm_id *), enum rdma_cm_event_type answer)
{
	struct waits waits = { alloc_array(count, sizeof(*waits.ns)) };
	int next = 0, started = 0;
	uint64_t begin = now_ns();

	while (next < count || waits.count < started) {
		struct rdma_cm_event *event;
		struct link *link;

		if (next < count && started - waits.count < window) {
			link = &links[next++];
			if (link->broken)
				continue;
			link->since = now_ns();
			must(start(link->id));
			started++;
			continue;
		}
		event = next_event(channel);
		link = event->id->context;
		if (link->since)
			end_wait(&waits, link);
		if (event->event != answer || event->status ||
		    (answer == RDMA_CM_EVENT_CONNECT_RESPONSE && rdma_establish(link->id))) {
			link->broken = true;
			failed++;
		}
		rdma_ack_cm_event(event);
	}
	await_accepts();
	report_of(step, "ms", (double)(now_ns() - begin) / NSEC_PER_MSEC);
	report_waits(step, &waits);
	free(waits.ns);
}

static void run_client(int count, int window)
{
	struct link *links = make_links(count, 0, find_server());

	run_step("connect", links, count, window, start_connect, RDMA_CM_EVENT_CONNECT_RESPONSE);
	run_step("disconnect", links, count, window, rdma_disconnect, RDMA_CM_EVENT_DISCONNECTED);
	/* A late copy of a request must still find the server listening. */
	sleep_ms(LINGER_MS);
	report("failed", failed);
}

void bench_steady(int count)
{
	run_client(count, IN_FLIGHT);
}

void bench_burst(int count)
{
	run_client(count, count);
}

static void time_connect(const char *metric, struct link *link)
{
	uint64_t start = now_ns();

	must(start_connect(link->id));
	expect_events(RDMA_CM_EVENT_CONNECT_RESPONSE, 1);
	report_ms(metric, now_ns() - start);
	must(rdma_establish(link->id));
}

/* One connect on its own, and one behind @count that the server cannot answer. */
void bench_behind(int count)
{
	uint16_t port = find_server();
	struct link *unheard = make_links(count, UNHEARD_ADDR, port);
	struct link *healthy = make_links(3, 0, port);

	/* The emulator is slow over code that it has not run before. */
	time_connect("first", &healthy[0]);
	await_accepts();
	time_connect("alone", &healthy[1]);
	await_accepts();
	for (int i = 0; i < count; i++)
		must(start_connect(unheard[i].id));
	/* By then the ten have arrived, and the first lookup is still under way. */
	sleep_ms(200);
	time_connect("ms", &healthy[2]);
}
