// SPDX-License-Identifier: GPL-2.0
/* For demo.sh: times a connect whose first request is lost. The topology is in crossover.h. */
#include <err.h>
#include <stdio.h>

#include "../lib/conn.h"
#include "../lib/crossover.h"
#include "../lib/topo.h"

int main(void)
{
	struct conn conn = { .qp_type = IBV_QPT_RC };
	struct cm_id listener;
	long ms;
	int ret;

	topo_begin();
	crossover_build();
	listener = listener_new(RDMA_PS_TCP, FAR_IP4, 0);
	conn.client = ucma_new(RDMA_PS_TCP);
	if (resolve_route(conn.client, addr_ip(NEAR_IP4, 0), ucma_src(listener)))
		errx(1, "cannot resolve " FAR_IP4);
	conn_client_qpn(&conn);
	if (crossover_lose(CM_REQ))
		errx(1, "cannot add the filter");

	ms = now_ms();
	ret = ucma_connect(conn.client, ucma_param(conn_client_qpn(&conn), NULL, 0)) ?:
	      conn_take(&conn, listener) ?: conn_accept(&conn);
	ms = now_ms() - ms;
	if (crossover_count_lost() != 1 || ret || conn_transfer(&conn))
		errx(1, "no working connection after one lost packet");
	printf("connected in %ld ms\n", ms);
	conn_close(&conn);
	close(listener.fd);
	return 0;
}
