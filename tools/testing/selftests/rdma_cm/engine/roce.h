/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The scripted peer on RoCE v2: a UDP socket at the far end of a veth.
 *
 *   rxe1 - rxe1_net 10.4.0.1 fd00:4::1 ----- peer 10.4.0.2 to .4, fd00:4::2; netns rxe1_net
 */
#ifndef SELFTESTS_RDMA_CM_ENGINE_ROCE_H
#define SELFTESTS_RDMA_CM_ENGINE_ROCE_H

#include "wire.h"

#define ROCE_DEVICE	"rxe1"
#define ROCE_NETDEV	"rxe1_net"
#define ROCE_OWN4	"::ffff:10.4.0.1"
#define ROCE_PEER4	"::ffff:10.4.0.2"
#define ROCE_STRANGER4	"::ffff:10.4.0.3"
#define ROCE_NEWCOMER4	"::ffff:10.4.0.4"	/* not yet in the neighbour table */
#define ROCE_OWN6	"fd00:4::1"
#define ROCE_PEER6	"fd00:4::2"
#define ROCE_PEER_MAC	"02:00:00:00:04:02"

void roce_build(void);
/* The source address need not be one that the peer has, and so answers ARP for. */
void roce_send(const struct ibsim_tap_packet *packet);
/* False if nothing has arrived, or before roce_build(). */
bool roce_receive(struct ibsim_tap_packet *packet);

#endif
