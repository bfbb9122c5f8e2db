/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The simulated InfiniBand subnet; see Documentation/infiniband/rdma_cm/simulator.rst.
 * ibsim_load() gives the devices, and ibsim_load_ipoib() the netdevs too.
 *
 *   first namespace                                namespace "far"
 *   10.8.0.1  fd00:8::1  ib0       ibsim0/1 -+- ibsim1/1  ib2       10.8.0.2  fd00:8::2
 *   10.9.0.1             ib0.8001            |            ib2.8001  10.9.0.2
 *   10.10.0.1            ib1       ibsim0/2 -+- ibsim1/2  ib3       10.10.0.2
 */
#ifndef SELFTESTS_RDMA_CM_IBSIM_H
#define SELFTESTS_RDMA_CM_IBSIM_H

#include "topo.h"

#define IBSIM_FAR	"far"
#define IB_NEAR_IP4	"10.8.0.1"
#define IB_NEAR_IP6	"fd00:8::1"
#define IB_FAR_IP4	"10.8.0.2"
#define IB_FAR_IP6	"fd00:8::2"

/* For ibsim0 and ibsim1 (@dev 0 and 1); GIDs are text. */
#define IBSIM_GID(dev, port)	IBSIM_GID_##dev##port
#define IBSIM_GID_01		"fe80::200:0:1:1"
#define IBSIM_GID_02		"fe80::200:0:1:2"
#define IBSIM_GID_11		"fe80::200:0:2:1"
#define IBSIM_GID_12		"fe80::200:0:2:2"
#define IBSIM_LID(dev, port)	(((dev) + 1) << 4 | (port))
#define IBSIM_EXTENDED_LID(dev, port) (0x10000 | IBSIM_LID(dev, port))
#define IBSIM_GUID(dev)		(0x0200000000000000ULL | ((dev) + 1) << 16)

/* A delay that holds the SA's answers until the delay is set to 0. */
#define IBSIM_HOLD	1000000

/* These exit on failure. What they load is unloaded at exit. */
void ibsim_load(void);
void ibsim_load_ipoib(void);
void ibsim_load_opa(bool extended_lids);
void ibsim_unload(void);
/* Unloads it whoever loaded it. Returns 0, or -1 with errno set. */
int ibsim_remove(void);

/* A switch or counter, such as "path/queries". Both exit on failure. */
long ibsim_get(const char *name);
void ibsim_set(const char *name, long value);
/* Pulls a port's cable, or plugs it and waits until the SA can be reached. */
void ibsim_set_port(unsigned int dev, unsigned int port, bool up);
/* The SA's join state for a group and a port such as "ibsim0/1"; 0 if not a member. */
int ibsim_join_state(const char *mgid, const char *port);
/* Puts the SA's switches back, and zeroes its counters. */
void ibsim_reset(void);

#endif
