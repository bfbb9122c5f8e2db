/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running on a device that is there already, for hardware/check.sh. With its address
 * in $EXISTING_ADDR, a test builds no topology and gives up its privileges. The device
 * stands in for rxe0 if it uses the IB CM, or else for siw0. A case skips at the first
 * step that would change the machine, or that names any other part of topo.h's picture.
 */
#ifndef SELFTESTS_RDMA_CM_EXISTING_H
#define SELFTESTS_RDMA_CM_EXISTING_H

#include <net/if.h>

#include "addr.h"

/* The one group that a case may join. */
#define TEST_GROUP "239.1.2.3"

struct existing {
	char device[64];
	unsigned int port;
	char netdev[IF_NAMESIZE];
	bool iwarp;
	bool infiniband;
	/* The given address, and one of the other family if the netdev has any; or empty. */
	char ip4[INET6_ADDRSTRLEN];
	char ip6[INET6_ADDRSTRLEN];
};

/* NULL where the tests make their own devices. */
extern const struct existing *existing;

/* A unicast address, without a scope or an IPv4 mapping. Exits with 2 and the reason. */
union addr existing_parse(const char *text);
/* Sets "existing" if $EXISTING_ADDR is set, and returns whether it is. Exits likewise. */
bool existing_adopt(void);

/* On an existing device, skips: "it would @action". */
void changes_machine(const char *action);
/* Likewise: "needs @what". */
void needs_own_machine(const char *what);
/* Skips on an existing InfiniBand device. */
void needs_roce(void);

/* What stands for a test's address, device or file. Each skips if nothing does. */
const char *existing_host(const char *host);
const char *existing_device(const char *name);
void existing_path(char *path, size_t size);

#endif
