// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>

#include "held.h"
#include "stress.h"

void stress_topo(void)
{
	topo_basic();
	topo_ip("link set rxe0_net arp on multicast on\nlink set siw0_net arp on");
}

void set_neighbour(unsigned int serial)
{
	struct arpreq request = {
		.arp_pa = addr_ip(RXE_MUTE, 0).sa,
		.arp_ha = { ARPHRD_ETHER, { 2, 0, 0, serial >> 16, serial >> 8, serial } },
		.arp_flags = ATF_COM | ATF_PERM,
		.arp_dev = "rxe0_net",
	};
	static int fd;

	fd = fd ?: socket(AF_INET, SOCK_DGRAM, 0);
	if (ioctl(fd, SIOCSARP, &request))
		err(1, "SIOCSARP");
}

void must(long ret, const char *what, const char *file, int line)
{
	if (!ret)
		return;
	printf("# %s:%d: %s gave %ld\n", file, line, what, ret);
	fflush(stdout);
	_exit(1);
}

unsigned int rounds(unsigned int count)
{
	return long_run() ? count * 20 : count;
}

long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static const char *list_ids(void)
{
	return run_output("exec rdma resource show cm_id") ?: "(cannot tell)";
}

bool no_ids_left(void)
{
	int none = DIFFERS("ids without a device are listed", 0, -ENOENT);

	/* Only ib_core lists what a wildcard listener holds on each device. */
	if (WAIT_FOR(listed_ids() == none && !*list_ids()))
		return true;
	printf("# left over: %d ids; on devices: %.200s\n", listed_ids(), list_ids());
	return false;
}

static void *loop_thread(void *arg)
{
	struct loop *loop = arg;

	for (; !loop->stop; loop->steps++)
		loop->step(loop->arg);
	return NULL;
}

void loop_start(struct loop *loop, void (*step)(void *arg), void *arg)
{
	*loop = (struct loop){ .step = step, .arg = arg };
	MUST_SUCCEED(pthread_create(&loop->thread, NULL, loop_thread, loop));
}

void loop_stop(struct loop *loop)
{
	loop->stop = true;
	MUST_SUCCEED(pthread_join(loop->thread, NULL));
}

void plug(const char *name)
{
	MUST_SUCCEED(run("exec rdma link add %1$s type %1$.3s netdev %1$s_net", name));
}

void replug(void *name)
{
	topo_rdma_del(name);
	plug(name);
}
