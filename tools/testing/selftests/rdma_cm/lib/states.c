// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>

#include "states.h"

static int stage_connection(struct staged_id *staged, enum id_state state, union addr local)
{
	struct conn *conn = &staged->conn;
	int ret;

	staged->listener = listener_new(RDMA_PS_TCP, addr_host(local), 0);
	ret = conn_start(conn, NO_ADDR, ucma_src(staged->listener)) ?:
	      conn_take(conn, staged->listener);
	if (ret || state == ID_CONNECTING)
		return ret;

	if (state == ID_REJECTED) {
		ret = ucma_reject(conn->server, 0, NULL, 0);
		return ret ?: ucma_next(conn->client.fd, NULL) == EV_REJECTED ? 0 : -EPROTO;
	}

	ret = conn_accept(conn);
	if (ret || state == ID_ESTABLISHED)
		return ret;
	return ucma_disconnect(conn->server) ?:
	       expect_event(conn->client.fd, EV_DISCONNECTED, NULL);
}

int stage_id(struct staged_id *staged, enum id_state state, unsigned int net)
{
	union addr local = addr_net(AF_INET, net, 1, 0);
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	*staged = (struct staged_id){ .id = id, .conn.client = id };
	switch (state) {
	case ID_IDLE:
		return 0;
	case ID_WILDCARD:
		return ucma_bind(id, addr_ip("0.0.0.0", 0));
	case ID_WILDCARD_LISTEN:
		return ucma_listen(id, 0);
	case ID_BOUND:
		return ucma_bind(id, local);
	case ID_LISTEN:
		return listen_on(id, local, 0);
	case ID_ADDR_QUERY:
		return ucma_resolve_addr(id, local, addr_net(AF_INET, net, 99, 1), INT_MAX);
	case ID_ADDR_RESOLVED:
		return resolve_addr(id, NO_ADDR, addr_net(AF_INET, net, 1, 1));
	case ID_ROUTE_RESOLVED:
		return resolve_route(id, NO_ADDR, addr_net(AF_INET, net, 1, 1));
	default:
		return stage_connection(staged, state, local);
	}
}

void unstage_id(struct staged_id *staged)
{
	conn_close(&staged->conn);
	if (staged->listener.fd)
		close(staged->listener.fd);
}
