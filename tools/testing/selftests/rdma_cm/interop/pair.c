// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "../lib/topo.h"
#include "pair.h"

#define CONTROL_IP	"198.51.100.1"
#define CONTROL_PORT	7471
#define PASSED		-2L
#define FAILED		-3L

bool on_peer;

static pid_t starter;
static FILE *peer_output;
static int control_listener, control;

static int control_socket(void)
{
	int fd, one = 1;

	topo_enter("control");
	fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	topo_enter(NULL);
	if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &one, sizeof(one)) ||
	    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &one, sizeof(one)))
		err(1, "control socket");
	return fd;
}

static void start_peer(int argc, char **argv)
{
	union addr addr = addr_ip(CONTROL_IP, CONTROL_PORT);
	char path[PATH_MAX], *command;
	size_t size;
	FILE *text;

	control_listener = control_socket();
	if (bind(control_listener, &addr.sa, addr_size(addr)) || listen(control_listener, 1))
		err(1, "control listener");

	text = open_memstream(&command, &size);
	if (!text || !realpath("/proc/self/exe", path))
		err(1, "peer command");
	fprintf(text, "exec peer ON_PEER=1 %s", path);
	for (int i = 1; i < argc; i++)
		fprintf(text, " '%s'", argv[i]);
	fclose(text);
	peer_output = popen(command, "re");
	if (!peer_output)
		err(1, "%s", command);
	free(command);
}

/* The harness ends with exit(), so only a handler can add the peer's result to ours. */
static void wait_for_peer(int status, void *unused)
{
	char *text = NULL, *rest;
	size_t size = 0;
	bool failed;

	if (getpid() != starter)
		return;
	rest = getdelim(&text, &size, '\0', peer_output) > 0 ? text : NULL;
	failed = pclose(peer_output);
	while (rest && (status || failed))
		printf("# peer: %s\n", strsep(&rest, "\n"));
	free(text);
	if (failed && !status) {
		puts("# the program failed on the peer");
		fflush(stdout);
		_exit(1);
	}
}

void pair_start(int argc, char **argv)
{
	on_peer = getenv("ON_PEER");
	if (!on_peer)
		start_peer(argc, argv);

	topo_begin();
	links_build();
	if (!on_peer) {
		starter = getpid();
		on_exit(wait_for_peer, NULL);
	}
}

/* A connection for each case, so that one that ends early cannot confuse the next. */
void pair_begin(void)
{
	union addr addr = addr_ip(CONTROL_IP, CONTROL_PORT);

	if (on_peer) {
		control = control_socket();
		if (connect(control, &addr.sa, addr_size(addr)))
			err(1, "control connection");
	} else {
		struct pollfd waits[] = { { control_listener, POLLIN }, { fileno(peer_output) } };

		if (poll(waits, 2, -1) < 0 || !waits[0].revents)
			errx(1, "the program has ended on the peer");
		control = accept4(control_listener, NULL, NULL, SOCK_CLOEXEC);
		if (control < 0)
			err(1, "control connection");
	}
}

static long exchange(long value)
{
	if (send(control, &value, sizeof(value), MSG_NOSIGNAL) != sizeof(value) ||
	    recv(control, &value, sizeof(value), MSG_WAITALL) != sizeof(value))
		return FAILED;
	return value;
}

long pair_swap(unsigned int value)
{
	long other = exchange(value);

	if (other >= 0)
		return other;
	fputs("# the other guest has left this case\n", stderr);
	return -1;
}

bool pair_differs(const char *what)
{
	bool stock = !on_peer && differs_on_stock(what);

	return pair_swap(stock) > 0 || stock;
}

bool pair_end(bool passed)
{
	long other = exchange(passed ? PASSED : FAILED);

	close(control);
	return passed && other == PASSED;
}
