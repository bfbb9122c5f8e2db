// SPDX-License-Identifier: GPL-2.0
/* For check.sh: checks $EXISTING_ADDR and $EXISTING_PEER, and says what is behind the first. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "existing.h"

static void check_peer(const char *text)
{
	union addr peer = existing_parse(text);
	int sock;

	if (peer.sa.sa_family != existing_parse(getenv("EXISTING_ADDR")).sa.sa_family)
		errx(2, "the two addresses must both be IPv4, or both IPv6");
	if (!strcmp(addr_host(peer), existing->ip4) || !strcmp(addr_host(peer), existing->ip6))
		errx(2, "the peer's address %s is this machine's", text);
	/* This only looks the route up. */
	sock = socket(peer.sa.sa_family, SOCK_DGRAM, 0);
	peer.in.sin_port = htons(1);
	if (connect(sock, &peer.sa, addr_size(peer)))
		err(2, "the peer %s", text);
}

int main(void)
{
	const char *peer = getenv("EXISTING_PEER");

	program_invocation_short_name = "check.sh";
	if (!existing_adopt())
		errx(2, "EXISTING_ADDR is not set");
	if (peer && *peer)
		check_peer(peer);
	printf("%u %s %u %s %s %s %s\n", getuid(), existing->device, existing->port,
	       existing->netdev,
	       existing->iwarp ? "iWARP" : existing->infiniband ? "InfiniBand" : "RoCE",
	       existing->ip4, existing->ip6);
	return 0;
}
