// SPDX-License-Identifier: GPL-2.0
#include "scene.h"

static void bound(struct scene *s, __u16 ps)
{
	s->conn.client = ucma_new(ps);
	MUST_SUCCEED(ucma_bind(s->conn.client, addr_ip(s->ip, 0)));
	s->victim = &s->conn.client;
}

void set_bound(struct scene *s)
{
	bound(s, RDMA_PS_TCP);
}

void set_bound_ud(struct scene *s)
{
	bound(s, RDMA_PS_UDP);
}

void set_resolved(struct scene *s)
{
	set_bound(s);
	MUST_SUCCEED(resolve_addr(s->conn.client, NO_ADDR, addr_ip(s->ip, 1)));
	s->fetched = 1;
}

void set_routed_ud(struct scene *s)
{
	set_bound_ud(s);
	s->server = addr_ip(s->ip, 1);
	MUST_SUCCEED(resolve_route(s->conn.client, NO_ADDR, s->server));
	s->param = ucma_param(fake_qpn(), NULL, 0);
	s->fetched = 2;
}

void set_listening(struct scene *s)
{
	set_bound(s);
	/* This shortens the IB CM's time-wait. */
	MUST_SUCCEED(ucma_set_u8(s->conn.client, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, 8));
	s->listener = ucma_new(RDMA_PS_TCP);
	MUST_SUCCEED(listen_on(s->listener, addr_ip(s->ip, 0), 1));
	s->server = ucma_src(s->listener);
	MUST_SUCCEED(resolve_route(s->conn.client, NO_ADDR, s->server));
	s->param = ucma_param(conn_client_qpn(&s->conn), NULL, 0);
	s->victim = &s->listener;
}

void set_requested(struct scene *s)
{
	set_listening(s);
	MUST_SUCCEED(ucma_connect(s->conn.client, s->param));
	MUST_SUCCEED(conn_take(&s->conn, s->listener));
	s->param = ucma_param(conn_server_qpn(&s->conn), NULL, 0);
	s->victim = &s->conn.client;
	s->fetched = 2;
}

void set_replied(struct scene *s)
{
	set_requested(s);
	MUST_SUCCEED(ucma_accept(s->conn.server, s->param));
	MUST_SUCCEED(expect_event(s->conn.client.fd, EV_CONNECT_RESPONSE, NULL));
	s->victim = &s->conn.server;
	s->fetched = 0;
}

void set_established(struct scene *s)
{
	set_requested(s);
	MUST_SUCCEED(conn_accept(&s->conn));
	s->fetched = 3;
}

void set_disconnected(struct scene *s)
{
	set_established(s);
	MUST_SUCCEED(ucma_disconnect(s->conn.server));
	MUST_SUCCEED(expect_event(s->conn.client.fd, EV_DISCONNECTED, NULL));
	s->fetched = 4;
}

int do_resolve(struct scene *s)
{
	return ucma_resolve_addr(s->conn.client, NO_ADDR, addr_ip(s->ip, 1), DEADLINE_MS);
}

int do_resolve_silent(struct scene *s)
{
	return ucma_resolve_addr(s->conn.client, NO_ADDR, addr_ip(s->silent, 1), 1);
}

int do_route(struct scene *s)
{
	return ucma_resolve_route(s->conn.client, DEADLINE_MS);
}

int do_connect(struct scene *s)
{
	return ucma_connect(s->conn.client, s->param);
}

int do_accept(struct scene *s)
{
	return ucma_accept(s->conn.server, s->param);
}

int do_reject(struct scene *s)
{
	return ucma_reject(s->conn.server, 0, NULL, 0);
}

int do_establish(struct scene *s)
{
	return ucma_establish(s->conn.client);
}

int do_hang_up(struct scene *s)
{
	return ucma_disconnect(s->conn.server);
}

int do_answer_hang_up(struct scene *s)
{
	return ucma_disconnect(s->conn.client);
}

int do_join(struct scene *s)
{
	int ret = ucma_join(s->conn.client, addr_ip(GROUP, 0), 0, TEST_UID);

	return ret < 0 ? ret : 0;
}

int do_resolve_slowly(struct scene *s)
{
	return ucma_resolve_addr(s->conn.client, NO_ADDR, addr_ip(s->silent, 1), 10 * DEADLINE_MS);
}

int do_listen(struct scene *s)
{
	return ucma_listen(s->conn.client, 1);
}
