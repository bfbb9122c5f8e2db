// SPDX-License-Identifier: GPL-2.0-only
/* Counters and histograms. */
#include "base/id.h"
#include "diag/counters.h"

unsigned int cma_stats_id __read_mostly;

void cma_count_port(struct net *net, const struct cma_port *port, enum rdma_cm_counter counter)
{
	cma_count(net, counter);
}

/* The clock is per CPU, so a step that moved between CPUs can seem to take less than nothing. */
static u64 cma_step_ns(const struct cma_id *id)
{
	return max_t(s64, local_clock() - id->started, 0);
}

u32 cma_step_ms(const struct cma_id *id)
{
	return div_u64(cma_step_ns(id), NSEC_PER_MSEC);
}

void cma_count_latency(struct cma_id *id, enum rdma_cm_latency step)
{
	int bucket = min(fls64(div_u64(cma_step_ns(id), NSEC_PER_USEC)), CMA_LATENCY_BUCKETS - 1);

	this_cpu_inc(cma_net_stats(cma_id_net(id))->latency[step][bucket]);
}

static int __net_init cma_stats_net_init(struct net *net)
{
	struct cma_stats __percpu **stats = net_generic(net, cma_stats_id);

	*stats = alloc_percpu_gfp(struct cma_stats, GFP_KERNEL_ACCOUNT);
	return *stats ? 0 : -ENOMEM;
}

static void __net_exit cma_stats_net_exit(struct net *net)
{
	free_percpu(cma_net_stats(net));
}

static struct pernet_operations cma_stats_pernet = {
	.init = cma_stats_net_init,
	.exit = cma_stats_net_exit,
	.id = &cma_stats_id,
	.size = sizeof(struct cma_stats __percpu *),
};

int __init cma_counters_init(void)
{
	return register_pernet_subsys(&cma_stats_pernet);
}

void cma_counters_exit(void)
{
	unregister_pernet_subsys(&cma_stats_pernet);
}
