// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <endian.h>
#include <err.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>

#include "existing.h"

union addr addr_ip(const char *host, unsigned int port)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM };
	union addr addr = {};
	struct addrinfo *info;

	if (getaddrinfo(existing_host(host), NULL, &hints, &info))
		errx(1, "bad IP address %s", host);
	memcpy(&addr, info->ai_addr, info->ai_addrlen);
	freeaddrinfo(info);
	/* Both families keep the port at the same offset. */
	addr.in.sin_port = htons(port);
	return addr;
}

union addr addr_net(int family, unsigned int net, unsigned int host, unsigned int port)
{
	char text[INET6_ADDRSTRLEN];

	if (host != 1)
		needs_own_machine("a network of its own");
	snprintf(text, sizeof(text), family == AF_INET ? "10.%u.0.%u" : "fd00:%u::%u", net, host);
	return addr_ip(text, port);
}

union addr addr_ib(const char *gid, unsigned int ps, unsigned int port)
{
	union addr addr = {};

	if (strcmp(gid, "::"))
		needs_own_machine("GIDs of its own");
	if (inet_pton(AF_INET6, gid, &addr.ib.sib_addr) != 1)
		errx(1, "bad GID %s", gid);
	addr.ib.sib_family = AF_IB;
	addr.ib.sib_pkey = 0xffff;
	addr.ib.sib_sid = htobe64((__u64)ps << 16 | port);
	addr.ib.sib_sid_mask = htobe64(port ? ~0ULL : ~0xffffULL);
	return addr;
}

unsigned int addr_size(union addr addr)
{
	switch (addr.sa.sa_family) {
	case AF_INET:
		return sizeof(addr.in);
	case AF_INET6:
		return sizeof(addr.in6);
	case AF_IB:
		return sizeof(addr.ib);
	default:
		return 0;
	}
}

unsigned int addr_port(union addr addr)
{
	if (addr.sa.sa_family == AF_IB)
		return be64toh(addr.ib.sib_sid) & 0xffff;
	return ntohs(addr.in.sin_port);
}

const char *addr_host(union addr addr)
{
	static __thread char texts[4][INET6_ADDRSTRLEN];
	static __thread unsigned int next;
	char *text = texts[next++ % 4];

	switch (addr.sa.sa_family) {
	case AF_INET:
		return inet_ntop(AF_INET, &addr.in.sin_addr, text, INET6_ADDRSTRLEN);
	case AF_INET6:
		return inet_ntop(AF_INET6, &addr.in6.sin6_addr, text, INET6_ADDRSTRLEN);
	case AF_IB:
		return inet_ntop(AF_INET6, &addr.ib.sib_addr, text, INET6_ADDRSTRLEN);
	default:
		return "none";
	}
}
