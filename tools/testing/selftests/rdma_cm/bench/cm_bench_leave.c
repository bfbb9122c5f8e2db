// SPDX-License-Identifier: GPL-2.0
/*
 * The cost of leaving each of COUNT groups, oldest first and with their events unread.
 * librdmacm searches a list of its own for each, so this writes the commands itself.
 */
#include <err.h>
#include <time.h>

#include "ucma.h"

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(int argc, char **argv)
{
	struct cm_id id = ucma_new(RDMA_PS_UDP);
	union addr group = addr_ip("239.1.0.0", 0);
	int count = argc == 2 ? atoi(argv[1]) : 0;
	int *handles = calloc(count, sizeof(*handles));
	double start;

	if (count < 1 || !handles)
		errx(2, "usage: cm_bench_leave COUNT");
	if (ucma_bind(id, addr_ip("192.0.2.1", 0)))
		errx(1, "cannot bind");
	/* A full member would also be in the IP stack's list of groups. */
	for (int i = 0; i < count; i++) {
		group.in.sin_addr.s_addr = htonl(ntohl(group.in.sin_addr.s_addr) + 1);
		handles[i] = ucma_join(id, group, RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER, 1);
		if (handles[i] < 0)
			errx(1, "join: %s", strerror(-handles[i]));
	}
	sleep(1);

	start = now_ns();
	for (int i = 0; i < count; i++)
		if (ucma_leave(id.fd, handles[i]) < 0)
			errx(1, "cannot leave");
	printf("total %.1f\n", (now_ns() - start) / count);
	return 0;
}
