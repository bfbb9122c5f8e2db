/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Two guests that run the same test program in step. This one, whose results
 * are reported, has the CM under test; the peer has stock's.
 *
 *        this guest                                 the peer
 *   rxe0 - rxe0_net 10.1.0.1 -+               +- rxe0_net 10.1.0.2 - rxe0
 *                             +- eth0 = eth0 -+
 *   siw0 - siw0_net 10.2.0.1 -+               +- siw0_net 10.2.0.2 - siw0
 *
 * The netdevs are macvlans; 10.N.0.H also has fd00:N::H and fe80::N:H. The two
 * programs talk over another link, which no test disturbs.
 */
#ifndef SELFTESTS_RDMA_CM_PAIR_H
#define SELFTESTS_RDMA_CM_PAIR_H

#include "../lib/addr.h"

enum transport { RXE = 1, SIW = 2 };
enum family { IPV4, IPV6, LINK_LOCAL, V4_MAPPED };

extern bool on_peer;

/* Builds the topology, and starts this program on the peer; exit() waits for it. */
void pair_start(int argc, char **argv);

/* Around each test case. pair_end() returns whether both sides passed. */
void pair_begin(void);
bool pair_end(bool passed);
/* Waits for the other side's call and returns its @value; -1 if its case has ended. */
long pair_swap(unsigned int value);
/* differs_on_stock() of the guest under test, known to both. */
bool pair_differs(const char *what);

void links_build(void);
/* Undoes a case's loss, delay, filter, link state, pinned neighbour and second NIC. */
void links_restore(void);

const char *link_netdev(enum transport transport);
union addr my_addr(enum transport transport, enum family family, unsigned int port);
union addr other_addr(enum transport transport, enum family family, unsigned int port);

/* Drops this share of what this guest sends. */
int link_loss(enum transport transport, unsigned int percent);
/* Delays all that this guest sends. */
int link_delay(enum transport transport, unsigned int ms);
/* Called on both guests, drops a tenth of the packets each way. */
int link_patchy(enum transport transport, bool on);
/* Takes eth0 down or up, which the macvlans see as a change of carrier. */
int link_set(enum transport transport, bool up);
bool link_is_up(enum transport transport);
/* Stops ARP for the other guest, which could notice a blackhole before the CM does. */
void link_pin_neighbour(enum transport transport);
/* Adds the netdev and RDMA device "second", with second_addr(), to the link's subnet. */
void link_add_second(enum transport transport);
union addr second_addr(enum transport transport);
/* Adds a VLAN on rxe0_net, and waits for its GID. */
void link_add_vlan(unsigned int vlan, const char *ip);

#endif
