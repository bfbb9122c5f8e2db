// SPDX-License-Identifier: GPL-2.0-only
/* Counters as netlink attributes. */
#include "diag/attrs.h"
#include "diag/counters.h"
#include "diag/stats.h"

static u64 cma_sum(const unsigned long __percpu *counter)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(*per_cpu_ptr(counter, cpu));
	return sum;
}

static int cma_put_count(struct sk_buff *skb, int type, u32 key, u64 count)
{
	struct nlattr *nest = nla_nest_start(skb, type);

	if (!nest || nla_put_u32(skb, RDMA_CM_A_KEY, key) ||
	    cma_put_u64(skb, RDMA_CM_A_COUNT, count))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int cma_put_histogram(struct sk_buff *skb, const struct cma_stats __percpu *stats,
			     enum rdma_cm_latency step)
{
	struct nlattr *nest = nla_nest_start(skb, RDMA_CM_A_HISTOGRAM);
	u64 buckets[CMA_LATENCY_BUCKETS], ns = 0;
	int i;

	for (i = 0; i < CMA_LATENCY_BUCKETS; i++)
		buckets[i] = cma_sum(&stats->latency[step][i]);
	for_each_possible_cpu(i)
		ns += READ_ONCE(per_cpu_ptr(stats, i)->latency_ns[step]);
	if (!nest || nla_put_u32(skb, RDMA_CM_A_KEY, step) ||
	    nla_put_64bit(skb, RDMA_CM_A_BUCKETS, sizeof(buckets), buckets, RDMA_CM_A_PAD) ||
	    cma_put_u64(skb, RDMA_CM_A_SUM, ns))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

int cma_put_stats(struct sk_buff *skb, const struct cma_stats __percpu *stats)
{
	int i, err = 0;

	for (i = 0; i < __RDMA_CM_C_MAX && !err; i++)
		err = cma_put_count(skb, RDMA_CM_A_COUNTER, i, cma_sum(&stats->counters[i]));
	for (i = RDMA_CM_R_NONE + 1; i < __RDMA_CM_R_MAX && !err; i++)
		err = cma_put_count(skb, RDMA_CM_A_REASON_COUNT, i, cma_sum(&stats->reasons[i]));
	for (i = 0; i < __RDMA_CM_L_MAX && !err; i++)
		err = cma_put_histogram(skb, stats, i);
	return err;
}

static int cma_put_nonzero(struct sk_buff *skb, int type, const atomic_long_t *counts, u32 keys)
{
	unsigned long count;
	u32 key;

	for (key = 0; key < keys; key++) {
		count = atomic_long_read(&counts[key]);
		if (count && cma_put_count(skb, type, key, count))
			return -EMSGSIZE;
	}
	return 0;
}

int cma_put_device_stats(struct sk_buff *skb, const struct cma_device_stats *row)
{
	struct nlattr *nest = nla_nest_start(skb, RDMA_CM_A_DEVICE_STATS);

	if (!nest || nla_put_string(skb, RDMA_CM_A_DEVICE, row->name) ||
	    cma_put_nonzero(skb, RDMA_CM_A_COUNTER, row->counters, __RDMA_CM_C_MAX) ||
	    cma_put_nonzero(skb, RDMA_CM_A_REASON_COUNT, row->reasons, __RDMA_CM_R_MAX))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}
