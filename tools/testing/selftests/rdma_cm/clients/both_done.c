// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into a server and a client that disconnect as soon as their own work is
 * done. Each rdma_disconnect() waits for the other's, through the empty file $BOTH_DONE.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include <rdma/rdma_cma.h>

int rdma_disconnect(struct rdma_cm_id *id)
{
	typeof(rdma_disconnect) *real = dlsym(RTLD_NEXT, "rdma_disconnect");
	int fd = open(getenv("BOTH_DONE") ?: "", O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0 || write(fd, "", 1) != 1)
		err(1, "cannot write to $BOTH_DONE");
	while (lseek(fd, 0, SEEK_END) == 1)
		usleep(10000);
	close(fd);
	return real(id);
}
