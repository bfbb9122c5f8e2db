// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the SA queries that simultaneous route resolutions for one path cost.
 * librdmacm has no provider for the simulated device, so this writes the
 * commands that it would.
 */
#include <err.h>
#include <stdio.h>

#include "conn.h"
#include "ibsim.h"

#define CROWD		64
#define TIMEOUT_MS	100000

int main(void)
{
	union addr src = addr_ib(IBSIM_GID(0, 1), RDMA_PS_TCP, 0);
	union addr dst = addr_ib(IBSIM_GID(1, 1), RDMA_PS_TCP, 7471);
	struct cm_id ids[CROWD];
	int fd;

	ibsim_load();
	fd = ucma_open();
	ibsim_set("path/delay_ms", IBSIM_HOLD);
	for (int i = 0; i < CROWD; i++) {
		ids[i] = ucma_new_on(fd, RDMA_PS_TCP);
		if (resolve_addr(ids[i], src, dst) || ucma_resolve_route(ids[i], TIMEOUT_MS))
			errx(1, "cannot start query %d", i);
	}
	ibsim_set("path/delay_ms", 0);
	for (int i = 0; i < CROWD; i++)
		if (expect_event(fd, EV_ROUTE_RESOLVED, NULL))
			errx(1, "only %d routes were resolved", i);

	printf("queries %ld\n", ibsim_get("path/queries"));
	close(fd);
	return 0;
}
