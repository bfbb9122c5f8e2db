// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into a server and a client that dials without waiting for it. Each
 * rdma_connect() waits for one rdma_listen(), through the FIFO $LISTEN_FIRST.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include <rdma/rdma_cma.h>

#define real(function) ((typeof(function) *)dlsym(RTLD_NEXT, #function))

static int fifo;

static void __attribute__((constructor)) open_fifo(void)
{
	fifo = open(getenv("LISTEN_FIRST") ?: "", O_RDWR | O_CLOEXEC);
	if (fifo < 0)
		err(1, "cannot open $LISTEN_FIRST");
}

int rdma_listen(struct rdma_cm_id *id, int backlog)
{
	int ret = real(rdma_listen)(id, backlog);

	if (!ret && write(fifo, "", 1) != 1)
		err(1, "cannot announce a listener");
	return ret;
}

int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *param)
{
	char token;

	if (read(fifo, &token, 1) != 1)
		err(1, "cannot wait for a listener");
	return real(rdma_connect)(id, param);
}
