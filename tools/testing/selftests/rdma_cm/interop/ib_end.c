// SPDX-License-Identifier: GPL-2.0
/*
 * One end of one connection on the simulated InfiniBand subnet, which librdmacm
 * does not see. The server sends the request's private data back, and the client
 * prints it once it has disconnected.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/conn.h"

#define MAX_MESSAGE 32

static int serve(union addr addr)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};
	const void *message = conn.request.param.conn.private_data;

	return listen_on(listener, addr, 1) ?: conn_take(&conn, listener) ?:
	       ucma_accept(conn.server, ucma_param(fake_qpn(), message, MAX_MESSAGE)) ?:
	       expect_event(listener.fd, EV_ESTABLISHED, NULL) ?:
	       expect_event(listener.fd, EV_DISCONNECTED, NULL) ?: ucma_disconnect(conn.server);
}

static int dial(union addr addr, const char *message)
{
	struct conn conn = {};
	int ret;

	ret = conn_start_with(&conn, addr, message, strnlen(message, MAX_MESSAGE)) ?:
	      expect_event(conn.client.fd, EV_CONNECT_RESPONSE, &conn.reply) ?:
	      ucma_establish(conn.client) ?: ucma_disconnect(conn.client) ?:
	      expect_event(conn.client.fd, EV_DISCONNECTED, NULL);
	if (!ret)
		printf("%.*s\n", MAX_MESSAGE, (char *)conn.reply.param.conn.private_data);
	return ret;
}

int main(int argc, char **argv)
{
	int ret;

	if (argc == 4 && !strcmp(argv[1], "server"))
		ret = serve(addr_ip(argv[2], atoi(argv[3])));
	else if (argc == 5 && !strcmp(argv[1], "client"))
		ret = dial(addr_ip(argv[2], atoi(argv[3])), argv[4]);
	else
		errx(2, "usage: ib_end server ADDRESS PORT | client ADDRESS PORT MESSAGE");
	if (ret > 0)
		errx(1, "rejected, for reason %d", ret);
	if (ret)
		errx(1, "%s", strerror(-ret));
	return 0;
}
