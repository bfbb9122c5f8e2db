/* SPDX-License-Identifier: GPL-2.0-only */
/* What each network namespace keeps: its ids, defaults, counters and failures. */
#ifndef CMA_NETNS_H
#define CMA_NETNS_H

#include <net/netns/generic.h>

#include "id.h"

#define CMA_FAILURES		256
#define CMA_LATENCY_BUCKETS	28

struct cma_stats {
	unsigned long counters[__RDMA_CM_C_MAX];
	unsigned long reasons[__RDMA_CM_R_MAX];
	unsigned long latency[__RDMA_CM_L_MAX][CMA_LATENCY_BUCKETS];
};

struct cma_net {
	spinlock_t id_lock;		/* protects the next two */
	struct list_head ids;		/* of struct cma_entry, oldest first */
	u64 last_cookie;
	u32 last_port;			/* the last ephemeral port; a hint */
	struct cma_stats __percpu *stats;

	u32 connect_timeout;
	u32 keepalive;
	struct ctl_table sysctls[CMA_SYSCTL_SLOTS(2)];
	struct ctl_table_header *sysctl_header;

	spinlock_t failure_lock;	/* protects the next two */
	u64 last_seq;
	struct cma_failure *failures[CMA_FAILURES];
};

extern unsigned int cma_net_id;

static inline struct cma_net *cma_net(const struct net *net)
{
	return net_generic(net, cma_net_id);
}

static inline void cma_count(struct net *net, enum rdma_cm_counter counter)
{
	this_cpu_inc(cma_net(net)->stats->counters[counter]);
}

int cma_netns_init(void);
void cma_netns_exit(void);

#endif /* CMA_NETNS_H */
