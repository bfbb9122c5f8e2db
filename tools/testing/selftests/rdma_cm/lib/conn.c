// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "conn.h"

/* In place of these, the error event that ends the step is an answer too. */
static bool is_progress(int type)
{
	return type == EV_ANY_ERROR || type == EV_ADDR_RESOLVED || type == EV_ROUTE_RESOLVED ||
	       type == EV_CONNECT_REQUEST || type == EV_CONNECT_RESPONSE ||
	       type == EV_ESTABLISHED || type == EV_MULTICAST_JOIN;
}

int expect_event(int fd, int type, struct rdma_ucm_event_resp *event)
{
	struct rdma_ucm_event_resp unused;
	int got;

	if (!event)
		event = &unused;
	got = ucma_next(fd, event);
	if (got < 0)
		return got;
	if (got == type || (event->status && is_progress(type)))
		return event->status;
	if (got == EV_DEVICE_REMOVAL)
		return -ENXIO;
	fprintf(stderr, "# wanted event %d, got %d\n", type, got);
	return -EPROTO;
}

int resolve_addr(struct cm_id id, union addr src, union addr dst)
{
	return ucma_resolve_addr(id, src, dst, DEADLINE_MS / 2) ?:
	       expect_event(id.fd, EV_ADDR_RESOLVED, NULL);
}

int resolve_route(struct cm_id id, union addr src, union addr dst)
{
	return resolve_addr(id, src, dst) ?: ucma_resolve_route(id, DEADLINE_MS / 2) ?:
	       expect_event(id.fd, EV_ROUTE_RESOLVED, NULL);
}

int listen_on(struct cm_id id, union addr addr, __u32 backlog)
{
	return ucma_bind(id, addr) ?: ucma_listen(id, backlog);
}

struct cm_id listener_new(__u16 ps, const char *host, __u32 backlog)
{
	struct cm_id id = ucma_new(ps);
	int ret = listen_on(id, addr_ip(host, 0), backlog);

	if (ret)
		errx(1, "listen on %s: %s", host, strerror(-ret));
	return id;
}

union addr addr_at(const char *host, struct cm_id listener)
{
	return addr_ip(host, addr_port(ucma_src(listener)));
}

static __u32 *last_qpn;

/*
 * ib_cm refuses a QP number that is in use or in time-wait. So a program's processes
 * share one counter, and it starts ahead of every earlier program's: none takes 64
 * numbers a millisecond.
 */
static void __attribute__((constructor)) start_qpns(void)
{
	last_qpn = mmap(NULL, sizeof(*last_qpn), PROT_READ | PROT_WRITE,
			MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (last_qpn == MAP_FAILED)
		err(1, "mmap");
	*last_qpn = now_ms() * 64;
}

__u32 fake_qpn(void)
{
	return 0x10000 + __atomic_add_fetch(last_qpn, 1, __ATOMIC_RELAXED) % 0xfe0000;
}

/* An id whose device has gone passes for one with a path: its next command says so. */
static bool has_path(struct cm_id id)
{
	struct rdma_ucm_query_path_resp resp = {};

	return ucma_query(id, RDMA_USER_CM_QUERY_PATH, &resp, sizeof(resp)) || resp.num_paths;
}

static __u32 end_qpn(struct cm_id id, struct qp **qp, enum ibv_qp_type type)
{
	if (!type && has_path(id))
		return fake_qpn();
	if (!*qp)
		*qp = qp_create(id, type ?: IBV_QPT_RC);
	if (!*qp)
		errx(1, "cannot create a QP for id %u", id.handle);
	return (*qp)->qp->qp_num;
}

__u32 conn_client_qpn(struct conn *conn)
{
	return end_qpn(conn->client, &conn->client_qp, conn->qp_type);
}

__u32 conn_server_qpn(struct conn *conn)
{
	return end_qpn(conn->server, &conn->server_qp, conn->qp_type);
}

static int start(struct conn *conn, union addr src, union addr dst, const void *data, __u8 len)
{
	if (!conn->client.fd)
		conn->client = ucma_new(RDMA_PS_TCP);
	return resolve_route(conn->client, src, dst) ?:
	       ucma_connect(conn->client, ucma_param(conn_client_qpn(conn), data, len));
}

int conn_start(struct conn *conn, union addr src, union addr dst)
{
	return start(conn, src, dst, NULL, 0);
}

int conn_start_with(struct conn *conn, union addr dst, const void *data, __u8 len)
{
	return start(conn, NO_ADDR, dst, data, len);
}

int conn_dial_tcp(struct conn *conn, union addr addr)
{
	int server = socket(addr.sa.sa_family, SOCK_STREAM, 0), peer;
	char key[MPA_KEY_SIZE];

	if (bind(server, &addr.sa, addr_size(addr)) || listen(server, 1) ||
	    getsockname(server, &addr.sa, &(socklen_t){ sizeof(addr) }))
		err(1, "TCP port %u", addr_port(addr));
	if (conn_start(conn, NO_ADDR, addr))
		errx(1, "cannot start to connect");
	peer = accept(server, NULL, NULL);
	if (read(peer, key, sizeof(key)) != sizeof(key))
		err(1, "no request arrived");
	close(server);
	return peer;
}

int conn_take(struct conn *conn, struct cm_id listener)
{
	struct pollfd fds[] = {
		{ .fd = listener.fd, .events = POLLIN },
		{ .fd = conn->client.fd ?: -1, .events = POLLIN },
	};
	int ret;

	if (poll(fds, 2, DEADLINE_MS) < 1)
		return -ETIME;
	if (!fds[0].revents)
		return expect_event(conn->client.fd, EV_ANY_ERROR, &conn->reply);
	ret = expect_event(listener.fd, EV_CONNECT_REQUEST, &conn->request);
	if (!ret)
		conn->server = (struct cm_id){ listener.fd, conn->request.id };
	return ret;
}

int conn_finish(struct conn *conn)
{
	int ret;

	if (has_path(conn->client)) {
		ret = expect_event(conn->client.fd, EV_CONNECT_RESPONSE, &conn->reply);
		if (!ret && conn->client_qp)
			ret = qp_activate(conn->client_qp, conn->client);
		ret = ret ?: ucma_establish(conn->client);
	} else {
		ret = expect_event(conn->client.fd, EV_ESTABLISHED, &conn->reply);
	}
	return ret ?: expect_event(conn->server.fd, EV_ESTABLISHED, NULL);
}

int conn_accept(struct conn *conn)
{
	__u32 qpn = conn_server_qpn(conn);
	int ret = conn->server_qp ? qp_activate(conn->server_qp, conn->server) : 0;

	return ret ?: ucma_accept(conn->server, ucma_param(qpn, NULL, 0)) ?: conn_finish(conn);
}

int conn_open(struct conn *conn, struct cm_id listener, union addr src, union addr dst)
{
	return conn_start(conn, src, dst) ?: conn_take(conn, listener) ?: conn_accept(conn);
}

int conn_serve(struct conn *conns, struct cm_id listener)
{
	struct conn taken = {};
	int ret = conn_take(&taken, listener);
	int index = taken.request.param.conn.private_data[0];

	if (!ret) {
		conns[index].server = taken.server;
		ret = ucma_migrate(&conns[index].server, ucma_open()) ?: conn_accept(&conns[index]);
	}
	return ret > 0 ? -ECONNREFUSED : ret ?: index;
}

int conn_datagram(struct conn *conn, struct cm_id listener)
{
	return conn_take(conn, listener) ?:
	       ucma_accept(conn->server, ucma_param(conn_server_qpn(conn), NULL, 0)) ?:
	       expect_event(conn->client.fd, EV_ESTABLISHED, &conn->reply) ?:
	       qp_set_peer(conn->client_qp, &conn->reply.param.ud) ?:
	       qp_transfer(conn->client_qp, conn->server_qp);
}

int conn_transfer(struct conn *conn)
{
	return qp_transfer(conn->client_qp, conn->server_qp) ?:
	       qp_transfer(conn->server_qp, conn->client_qp);
}

void conn_close(struct conn *conn)
{
	if (conn->server.fd)
		ucma_destroy(conn->server);
	if (conn->client.fd)
		close(conn->client.fd);
	qp_destroy(conn->client_qp);
	qp_destroy(conn->server_qp);
	memset(conn, 0, sizeof(*conn));
}

int round_trip(const char *host)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, host, 0);
	struct conn conn = { .qp_type = IBV_QPT_RC };
	int ret = conn_open(&conn, listener, NO_ADDR, ucma_src(listener)) ?: conn_transfer(&conn);

	if (ret > 0)
		ret = -ECONNREFUSED;
	else if (!ret && ucma_device_index(conn.client) != ucma_device_index(conn.server))
		ret = -EXDEV;
	ret = ret ?: ucma_device_index(conn.client);
	conn_close(&conn);
	close(listener.fd);
	return ret;
}
