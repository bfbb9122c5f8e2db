/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Two rxe devices in one guest whose packets really cross a link, so that they can be
 * dropped and captured. rxe hands a packet for its own address straight back to itself,
 * and older kernels have it only in the first namespace.
 *
 *   rxe_near - near (veth) 10.8.0.1 fd00:8::1 ===== far 10.8.0.2 fd00:8::2 - rxe_far
 */
#ifndef SELFTESTS_RDMA_CM_CROSSOVER_H
#define SELFTESTS_RDMA_CM_CROSSOVER_H

#define NEAR_IP4	"10.8.0.1"
#define NEAR_IP6	"fd00:8::1"
#define FAR_IP4		"10.8.0.2"
#define FAR_IP6		"fd00:8::2"

/* Call topo_begin() first. */
void crossover_build(void);
/* Gives "near" or "far" one more address, which the other side reaches over the link. */
void crossover_address(const char *netdev, const char *ip);
void crossover_remove_address(const char *netdev, const char *ip);

/* The attribute ids of messages. */
enum cm_message { CM_REQ = 0x10, CM_REP = 0x13, CM_RTU, CM_DREQ, CM_DREP };

/* Drops the next such message, in either direction. Returns 0 on success. */
int crossover_lose(enum cm_message message);
/* Ends that, and returns how many packets were dropped; -1 if none was to be. */
int crossover_count_lost(void);

#endif
