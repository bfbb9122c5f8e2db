// SPDX-License-Identifier: GPL-2.0
/* Many connects at once against a small backlog whose reader is late. */
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"

#define BACKLOG		8
#define READER_LATE_MS	300

/*
 * siw's library takes the mmap offset 0x90000 for an error, and fails the queue
 * that gets it. A CQ of this size covers that offset.
 */
#define CQ_SIZE		32768

static bool is_iwarp(struct rdma_cm_id *id)
{
	return id->verbs->device->transport_type == IBV_TRANSPORT_IWARP;
}

/* siw cannot connect without a QP, so only it gets real ones. */
static void add_qp(struct rdma_cm_id *id)
{
	static struct ibv_cq *cq;
	struct ibv_qp_init_attr attr = {
		.qp_type = IBV_QPT_RC,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
	};

	if (!is_iwarp(id))
		return;
	if (!cq)
		cq = ibv_create_cq(id->verbs, CQ_SIZE, NULL, NULL, 0);
	must(!cq);
	attr.send_cq = cq;
	attr.recv_cq = cq;
	must(rdma_create_qp(id, NULL, &attr));
}

static void serve(struct rdma_event_channel *server)
{
	struct rdma_cm_event *event;

	must(rdma_get_cm_event(server, &event));
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		add_qp(event->id);
		/* If the client has given up, its own event says so. */
		rdma_accept(event->id, without_qp());
	}
	rdma_ack_cm_event(event);
}

/* Time runs from the first connect until every client has its answer. */
void bench_storm(int count)
{
	struct rdma_event_channel *server = rdma_create_event_channel();
	struct rdma_cm_id **ids = alloc_array(count, sizeof(*ids));
	int connected = 0, answered = 0;
	struct rdma_cm_id *listener;
	uint64_t start, spent_ms;

	must(!server);
	listener = listen_on(server, BACKLOG);
	create_ids(ids, count);
	resolve_addrs(ids, count, LOCAL_ADDR, ntohs(rdma_get_src_port(listener)));
	resolve_routes(ids, count);
	for (int i = 0; i < count; i++)
		add_qp(ids[i]);

	start = now_ns();
	for (int i = 0; i < count; i++) {
		must(rdma_connect(ids[i], without_qp()));
		/*
		 * On one CPU, let siw's worker accept the socket. If a client times
		 * out in TCP's queue, siw later WARNs on its listener's refcount.
		 */
		if (is_iwarp(ids[i]))
			usleep(200);
	}
	spent_ms = (now_ns() - start) / NSEC_PER_MSEC;
	if (spent_ms < READER_LATE_MS)
		sleep_ms(READER_LATE_MS - spent_ms);

	while (answered < count) {
		struct pollfd fds[] = { { server->fd, POLLIN }, { channel->fd, POLLIN } };
		struct rdma_cm_event *event;

		if (poll(fds, 2, 2 * TIMEOUT_MS) <= 0)
			errx(1, "%d connects were never answered", count - answered);
		if (fds[0].revents)
			serve(server);
		if (fds[1].revents) {
			must(rdma_get_cm_event(channel, &event));
			if (event->event == RDMA_CM_EVENT_CONNECT_RESPONSE)
				must(rdma_establish(event->id));
			connected += event->event == RDMA_CM_EVENT_CONNECT_RESPONSE ||
				     event->event == RDMA_CM_EVENT_ESTABLISHED;
			answered++;
			rdma_ack_cm_event(event);
		}
	}
	report_ms("ms", now_ns() - start);
	report("connected", connected);
	free(ids);
}
