/* SPDX-License-Identifier: GPL-2.0 */
/* Socket addresses as values. */
#ifndef SELFTESTS_RDMA_CM_ADDR_H
#define SELFTESTS_RDMA_CM_ADDR_H

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>

#include <infiniband/ib.h>

union addr {
	struct sockaddr_storage storage;
	struct sockaddr sa;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
	struct sockaddr_ib ib;
};

#define NO_ADDR ((union addr){})

/* "192.0.2.1", "2001:db8::1", "fe80::1%eth0" or "fe80::1%7". Exits on a typo. */
union addr addr_ip(const char *host, unsigned int port);
/* Host number @host of a test network: 10.@net.0.@host, or fd00:@net::@host. */
union addr addr_net(int family, unsigned int net, unsigned int host, unsigned int port);
/* An AF_IB address with P_Key 0xffff and the service ID of @ps and @port. */
union addr addr_ib(const char *gid, unsigned int ps, unsigned int port);

/* The size of the family's structure; 0 for an unknown family. */
unsigned int addr_size(union addr addr);
unsigned int addr_port(union addr addr);
/* The IP address or GID alone, as text; valid for the next three calls. */
const char *addr_host(union addr addr);

#endif
