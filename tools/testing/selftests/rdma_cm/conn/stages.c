// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <time.h>

#include "stages.h"

const struct stage stages[] = {
	{ "requested", RDMA_PS_TCP, "" },
	{ "rejected", RDMA_PS_TCP, "j" },
	{ "accepted", RDMA_PS_TCP, "a" },
	{ "accepted, then rejected", RDMA_PS_TCP, "aj", STOCK_SLEEPS },
	{ "accepted, then COMM_EST", RDMA_PS_TCP, "an", STOCK_MAY_SLEEP },
	{ "established", RDMA_PS_TCP, "ae" },
	{ "disconnecting", RDMA_PS_TCP, "aed" },
	{ "in timewait", RDMA_PS_TCP, "aedt" },
	{ "SIDR requested", RDMA_PS_UDP, "" },
	{ "SIDR rejected", RDMA_PS_UDP, "j" },
	{}
};

static int take_step(struct conn *conn, char step)
{
	switch (step) {
	case 'a':
		return ucma_accept(conn->server, ucma_param(fake_qpn(), NULL, 0)) ?:
		       expect_event(conn->client.fd, EV_CONNECT_RESPONSE, NULL);
	case 'j':
		return ucma_reject(conn->server, 0, NULL, 0);
	case 'n':
		return ucma_notify(conn->server, IBV_EVENT_COMM_EST);
	case 'e':
		return ucma_establish(conn->client) ?:
		       expect_event(conn->server.fd, EV_ESTABLISHED, NULL);
	case 'd':
		return ucma_disconnect(conn->client) ?:
		       expect_event(conn->server.fd, EV_DISCONNECTED, NULL);
	case 't':
		return ucma_disconnect(conn->server) ?:
		       expect_event(conn->client.fd, EV_DISCONNECTED, NULL);
	default:
		return -EINVAL;
	}
}

static void set_policy(int policy)
{
	struct sched_param param = { sched_get_priority_min(policy) };

	if (sched_setscheduler(0, policy, &param))
		warn("sched_setscheduler");
}

double time_destroy(const struct stage *stage, const char *host, bool server)
{
	struct cm_id listener = listener_new(stage->ps, host, 0);
	struct conn conn = { .client = ucma_new(stage->ps) };
	struct timespec start, end;

	if (conn_start(&conn, NO_ADDR, ucma_src(listener)) || conn_take(&conn, listener))
		errx(1, "%s: no request arrived", stage->name);
	/* So that, on one CPU, no worker gets between the last step and the destroy. */
	set_policy(SCHED_FIFO);
	for (const char *step = stage->steps; *step; step++)
		if (take_step(&conn, *step))
			errx(1, "%s: step '%c' failed", stage->name, *step);

	clock_gettime(CLOCK_MONOTONIC, &start);
	if (ucma_destroy(server ? conn.server : conn.client) < 0)
		errx(1, "%s: cannot destroy the id", stage->name);
	clock_gettime(CLOCK_MONOTONIC, &end);
	set_policy(SCHED_OTHER);

	close(conn.client.fd);
	close(listener.fd);
	return (end.tv_sec - start.tv_sec) * 1e3 + (end.tv_nsec - start.tv_nsec) / 1e6;
}
