/* SPDX-License-Identifier: GPL-2.0-only */
/* Each namespace's counters, and its histograms of how long the steps of a connection take. */
#ifndef CMA_DIAG_COUNTERS_H
#define CMA_DIAG_COUNTERS_H

#include <linux/sched/clock.h>
#include <net/netns/generic.h>
#include <uapi/rdma/rdma_cm_netlink.h>

#include "base/id.h"

#define CMA_LATENCY_BUCKETS	28

struct cma_stats {
	unsigned long counters[__RDMA_CM_C_MAX];
	unsigned long reasons[__RDMA_CM_R_MAX];
	unsigned long latency[__RDMA_CM_L_MAX][CMA_LATENCY_BUCKETS];
};

extern unsigned int cma_stats_id;

static inline struct cma_stats __percpu *cma_net_stats(const struct net *net)
{
	return *(struct cma_stats __percpu **)net_generic(net, cma_stats_id);
}

static inline void cma_count(struct net *net, enum rdma_cm_counter counter)
{
	this_cpu_inc(cma_net_stats(net)->counters[counter]);
}

static inline void cma_step_begin(struct cma_id *id)
{
	id->started = local_clock();
}

void cma_count_port(struct net *net, const struct cma_port *port, enum rdma_cm_counter counter);
u32 cma_step_ms(const struct cma_id *id);
void cma_count_latency(struct cma_id *id, enum rdma_cm_latency step);
int cma_counters_init(void);
void cma_counters_exit(void);

#endif /* CMA_DIAG_COUNTERS_H */
