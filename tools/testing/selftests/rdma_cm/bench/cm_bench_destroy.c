// SPDX-License-Identifier: GPL-2.0
/* The slowest destroy, of either end and at any stage of a connection. */
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>

#include "../conn/stages.h"

int main(void)
{
	double slowest = 0;

	/* A page read from the host would count as guest time. */
	if (mlockall(MCL_CURRENT))
		return 1;
	for (const struct stage *stage = stages; stage->name; stage++)
		for (int server = 0; server < 2; server++)
			slowest = fmax(slowest, time_destroy(stage, "192.0.2.1", server));
	printf("ms %.3f\n", slowest);
	return 0;
}
