/* SPDX-License-Identifier: GPL-2.0 */
/* Dropping chosen packets with nftables. filter_drop() and filter_end() return 0 on success. */
#ifndef SELFTESTS_RDMA_CM_FILTER_H
#define SELFTESTS_RDMA_CM_FILTER_H

/* Matches for RoCE; offsets are in bits from the UDP header. */
#define ROCE_PACKETS		"udp dport 4791"
#define CM_MESSAGES(attribute)	ROCE_PACKETS " @th,352,16 " #attribute

/*
 * Drops what the nft expression @match finds at @hook, "input" or "output". Several
 * calls add up. A drop on output puts the rxe QP that sent it in the error state.
 */
int filter_drop(const char *hook, const char *match);
/* How many packets the first of them has dropped, or -1. */
int filter_count(void);
/* Lets everything pass again, if this process has called filter_drop(). */
int filter_end(void);

#endif
