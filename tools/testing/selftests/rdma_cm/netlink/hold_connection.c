// SPDX-License-Identifier: GPL-2.0
/* Usage: hold_connection ADDRESS PORT. Connects to itself, says so, and exits when stdin ends. */
#include <stdio.h>
#include <stdlib.h>

#include "conn.h"

int main(int argc, char **argv)
{
	struct conn conn = {};
	struct cm_id listener;
	union addr addr;

	if (argc != 3)
		return 2;
	addr = addr_ip(argv[1], atoi(argv[2]));
	listener = ucma_new(RDMA_PS_TCP);
	if (listen_on(listener, addr, 1) || conn_open(&conn, listener, NO_ADDR, addr))
		return 1;
	puts("up");
	fflush(stdout);
	getchar();
	return 0;
}
