/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Netdevs and RDMA devices for a test. A step that fails exits with a message:
 * in a test case that fails the case, and before them the program.
 */
#ifndef SELFTESTS_RDMA_CM_TOPO_H
#define SELFTESTS_RDMA_CM_TOPO_H

#include "existing.h"
#include "util.h"

/*
 * topo_basic() builds this; each device reaches its own addresses.
 *
 *   rxe0 - rxe0_net (dummy)  10.1.0.1/24  fd00:1::1/64
 *   siw0 - siw0_net (dummy)  10.2.0.1/24  fd00:2::1/64
 *          plain0   (dummy)  10.3.0.1/24  fd00:3::1/64
 */
#define RXE_IP4		"10.1.0.1"
#define RXE_IP6		"fd00:1::1"
#define SIW_IP4		"10.2.0.1"
#define SIW_IP6		"fd00:2::1"
#define PLAIN_IP4	"10.3.0.1"
#define PLAIN_IP6	"fd00:3::1"

void topo_basic(void);

enum { TOPO_RXE, TOPO_SIW, TOPO_PLAIN, TOPO_NR_FABRICS };

/* The rows of that picture. */
extern const struct topo_fabric {
	const char *type;
	/* In the names of environment variables. */
	const char *label;
	const char *device;
	const char *netdev;
	unsigned int net;
} topo_fabrics[TOPO_NR_FABRICS];

/* Some of the rows: @set has a bit for each. */
void topo_up(unsigned int set);
/* Likewise, but rxe0_net and siw0_net come from topo_macvlan(), and reach a second machine. */
void topo_up_linked(unsigned int set, const char *link, unsigned int host);

/*
 * topo_wired() adds links whose far ends answer ARP and NDP, and nothing else:
 *
 *   rxe1 - rxe1_net (veth) 10.4.0.1 ----- peer 10.4.0.2 fd00:4::2, netns rxe1_net
 *   siw1 - siw1_net (veth) 10.5.0.1 ----- peer 10.5.0.2 fd00:5::2, netns siw1_net
 */
void topo_wired(void);

/* Notes what exists, so that topo_end() removes the rest. Calls topo_end() at exit. */
void topo_begin(void);
/* Removes the RDMA devices, netdevs and named namespaces made since topo_begin(). */
void topo_end(void);

/* Sets a sysctl, given by its path, until topo_end(). */
void topo_sysctl(const char *path, long value);

/* Runs lines of ip(8) commands in one process: VLANs, bonds, VRFs, routes. */
__printf(1, 2) void topo_ip(const char *fmt, ...);
/* Likewise for lines that are written while the test goes on; end it with pclose(). */
FILE *topo_ip_pipe(void);
/* A dummy netdev that is up, with 10.@net.0.1/24 and fd00:@net::1/64. */
void topo_dummy(const char *netdev, unsigned int net);
/*
 * A veth with those addresses, whose other end "peer" is up, without addresses,
 * in a new namespace that is also named @netdev.
 */
void topo_veth(const char *netdev, unsigned int net);
/* Brings an existing netdev up with those addresses, and waits for its carrier. */
void topo_address(const char *netdev, unsigned int net);
/* A macvlan on @link, with 10.@net.0.@host, fd00:@net::@host and fe80::@net:@host. */
void topo_macvlan(const char *netdev, const char *link, unsigned int net, unsigned int host);
void topo_wait_running(const char *netdev);
/* Like topo_ip(), in the named namespace. */
__printf(2, 3) void topo_ip_in(const char *netns, const char *fmt, ...);
/* A new link drops packets for a moment. Waits that out, and forgets the neighbour. */
void topo_wait_peer(const char *netdev, const char *ip);
/* Moves this thread to the named namespace, or for NULL to that of process 1. */
void topo_enter(const char *netns);

/* @type is "rxe" or "siw". Returns the index of the new device. */
int topo_rdma_add(const char *name, const char *type, const char *netdev);
void topo_rdma_del(const char *name);
/* The index that ucma_device_index() reports for a device, or -ENODEV. */
int topo_rdma_index(const char *name);
/* Whether a RoCE device has the GID of @ip. GIDs follow addresses after a delay. */
bool topo_has_gid(const char *name, const char *ip);

/* These return 0, -ENODEV if there is nothing of that name, or another -errno. */
int topo_rdma_try_del(const char *name);
int topo_netdev_try_del(const char *name);
int topo_netns_try_del(const char *name);

/* Loads a module unless it is there. @parameter may be NULL. */
void topo_modprobe(const char *module, const char *parameter);

#endif
