/* SPDX-License-Identifier: GPL-2.0-only */
/* Counters as netlink attributes. Each function returns non-zero if the skb is full. */
#ifndef CMA_DIAG_STATS_H
#define CMA_DIAG_STATS_H

#include <net/netlink.h>

#include "diag/counters.h"

int cma_put_stats(struct sk_buff *skb, const struct cma_stats __percpu *stats);
int cma_put_device_stats(struct sk_buff *skb, const struct cma_device_stats *row);

#endif /* CMA_DIAG_STATS_H */
