// SPDX-License-Identifier: GPL-2.0
/* The yardstick: TCP connect, accept and close, both ends in one thread. */
#include <unistd.h>

#include "bench.h"

void bench_tcp(int count)
{
	struct sockaddr_in addr = ipv4(LOCAL_ADDR, 0);
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	struct sockaddr *sa = (struct sockaddr *)&addr;
	socklen_t len = sizeof(addr);
	uint64_t start;

	must(listener < 0 || bind(listener, sa, len) || listen(listener, 1));
	must(getsockname(listener, sa, &len));

	start = now_ns();
	for (int i = 0; i < count; i++) {
		int client = socket(AF_INET, SOCK_STREAM, 0), server;

		must(client < 0 || connect(client, sa, len));
		server = accept(listener, NULL, NULL);
		must(server < 0);
		close(client);
		close(server);
	}
	lap("total", &start, count);
	close(listener);
}
