// SPDX-License-Identifier: GPL-2.0
/*
 * interop/pair.h for two real machines, each of which runs check.sh with the other's
 * address. They keep in step over TCP between those addresses, where the lower listens.
 */
#include <err.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interop/pair.h"
#include "topo.h"

#define CONTROL_PORT	7471
/* For the other side's next step, which may itself run into a deadline or two. */
#define STEP_MS		(3 * DEADLINE_MS)
#define PASSED		-2
#define FAILED		-3

bool on_peer;

static union addr mine, other;
static int listener, control;

static union addr at_port(union addr addr, unsigned int port)
{
	addr.in.sin_port = htons(port);
	return addr;
}

static int control_socket(unsigned int port)
{
	const struct timeval connecting = { .tv_sec = 2 }, reading = { .tv_sec = STEP_MS / 1000 };
	int fd = socket(mine.sa.sa_family, SOCK_STREAM, 0), one = 1;
	union addr addr = at_port(mine, port);

	if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &one, sizeof(one)) ||
	    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &one, sizeof(one)) ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &connecting, sizeof(connecting)) ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &reading, sizeof(reading)) ||
	    bind(fd, &addr.sa, addr_size(addr)) || (port && listen(fd, 4)))
		err(1, "TCP port %u of %s", port, addr_host(mine));
	return fd;
}

static bool try_dial(void)
{
	union addr addr = at_port(other, CONTROL_PORT);

	control = control_socket(0);
	if (!connect(control, &addr.sa, addr_size(addr)))
		return true;
	close(control);
	usleep(200000);
	return false;
}

static bool try_answer(void)
{
	struct pollfd caller = { .fd = listener, .events = POLLIN };
	union addr from = {};

	if (poll(&caller, 1, 200) < 1)
		return false;
	control = accept(listener, &from.sa, &(socklen_t){ sizeof(from) });
	if (!strcmp(addr_host(from), addr_host(other)))
		return true;
	close(control);
	return false;
}

static void meet(long timeout_ms)
{
	long end = now_ms() + timeout_ms;

	while (!(on_peer ? try_dial() : try_answer()))
		if (now_ms() >= end)
			errx(1, "no word from %s in %ld s on port %d; run there: check.sh %s %s",
			     addr_host(other), timeout_ms / 1000, CONTROL_PORT, addr_host(other),
			     addr_host(mine));
}

/* The two machines may differ in word size and byte order. */
static int exchange(int value)
{
	__u32 word = htonl(value);

	if (send(control, &word, sizeof(word), MSG_NOSIGNAL) != sizeof(word) ||
	    recv(control, &word, sizeof(word), MSG_WAITALL) != sizeof(word))
		return FAILED;
	return ntohl(word);
}

/* Two sides that run different cases would fail each other in puzzling ways. */
static int hash_choice(char **argv)
{
	unsigned int hash = 0;

	while (*++argv)
		for (const char *c = *argv; *c; c++)
			hash = hash * 31 + *c;
	return hash >> 1;
}

void pair_start(int argc, char **argv)
{
	const char *peer = getenv("EXISTING_PEER");

	if (!peer || !existing_adopt())
		errx(2, "this is for check.sh to run");
	mine = existing_parse(getenv("EXISTING_ADDR"));
	other = existing_parse(peer);
	on_peer = memcmp(&mine, &other, sizeof(mine)) > 0;
	if (!on_peer)
		listener = control_socket(CONTROL_PORT);

	meet(1000 * atol(getenv("EXISTING_WAIT") ?: "0"));
	if (exchange(hash_choice(argv)) != hash_choice(argv))
		errx(1, "%s has another transport, other options or another version", peer);
	close(control);
	printf("# \"client\" and \"server\" in a case's name are what %s does\n",
	       addr_host(on_peer ? other : mine));
}

void pair_begin(void)
{
	meet(STEP_MS);
}

long pair_swap(unsigned int value)
{
	int theirs = exchange(value);

	if (theirs >= 0)
		return theirs;
	fputs("# the other machine has left this case\n", stderr);
	return -1;
}

bool pair_end(bool passed)
{
	int theirs = exchange(passed ? PASSED : FAILED);

	close(control);
	return passed && theirs == PASSED;
}

/* No case that runs here disturbs the link. */
void links_restore(void)
{
}

/* Only the given addresses are used; check.sh leaves out the cases named after others. */
union addr my_addr(enum transport transport, enum family family, unsigned int port)
{
	return at_port(mine, port);
}

union addr other_addr(enum transport transport, enum family family, unsigned int port)
{
	return at_port(other, port);
}
