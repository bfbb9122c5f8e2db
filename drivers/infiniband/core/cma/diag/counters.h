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
	u64 latency_ns[__RDMA_CM_L_MAX];
};

/* What one namespace has done with the device of one name. It outlives the device. */
struct cma_device_stats {
	struct list_head node;
	u32 hash;			/* of @name */
	u32 index;			/* of the device that last had @name; a hint */
	u32 serial;			/* ascends along the list */
	char name[IB_DEVICE_NAME_MAX];
	atomic_long_t counters[__RDMA_CM_C_MAX];
	atomic_long_t reasons[__RDMA_CM_R_MAX];
	struct rcu_head rcu;
};

struct cma_counters {
	struct cma_stats __percpu *stats;
	spinlock_t lock;		/* for writers of the rest */
	struct list_head devices;	/* read under RCU */
	u32 nr_devices;
	u32 last_serial;
};

extern unsigned int cma_stats_id;

static inline struct cma_counters *cma_net_counters(const struct net *net)
{
	return net_generic(net, cma_stats_id);
}

static inline struct cma_stats __percpu *cma_net_stats(const struct net *net)
{
	return cma_net_counters(net)->stats;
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
void cma_count_reason(struct net *net, const char *device, enum rdma_cm_reason reason);
u32 cma_step_ms(const struct cma_id *id);
void cma_count_latency(struct cma_id *id, enum rdma_cm_latency step);
int cma_counters_setup(struct cma_counters *counters);
void cma_counters_free(struct cma_counters *counters);
int cma_counters_init(void);
void cma_counters_exit(void);

#endif /* CMA_DIAG_COUNTERS_H */
