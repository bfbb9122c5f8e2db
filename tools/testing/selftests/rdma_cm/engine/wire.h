/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The eleven CM messages, to and from text. The layouts are written out in wire.c,
 * so that they check the header macros from which both engines take theirs.
 */
#ifndef SELFTESTS_RDMA_CM_ENGINE_WIRE_H
#define SELFTESTS_RDMA_CM_ENGINE_WIRE_H

#include "../modules/ibsim/tap.h"
#include "text.h"

/* Where the addresses are in a GRH. On RoCE they are the packet's IP addresses. */
#define GRH_SGID	8
#define GRH_DGID	24

/*
 * Makes a packet from a line such as "REJ slid=0x1000 reason=28". Other fields are 0.
 * Of two values for a field the last counts, and one that starts with "+" is added.
 */
void wire_build(struct ibsim_tap_packet *packet, const char *line);
/* "REQ", "MRA" and so on, or "UNKNOWN". */
const char *wire_name(const struct ibsim_tap_packet *packet);
/* The name and all fields. */
const char *wire_describe(const struct ibsim_tap_packet *packet);
/* One numeric field; 0 if this message has none of that name. */
__u64 wire_get(const struct ibsim_tap_packet *packet, const char *key);

#endif
