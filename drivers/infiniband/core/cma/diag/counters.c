// SPDX-License-Identifier: GPL-2.0-only
/* Counters and histograms. */
#include <linux/stringhash.h>

#include "base/id.h"
#include "base/port.h"
#include "diag/counters.h"

/* Beyond this many rows, each new device displaces one that has gone. */
#define CMA_DEVICE_ROWS	64

unsigned int cma_stats_id __read_mostly;

static struct cma_device_stats *cma_row_find(struct cma_counters *counters, const char *name,
					     u32 hash)
{
	struct cma_device_stats *row;

	list_for_each_entry_rcu(row, &counters->devices, node)
		if (row->hash == hash && !strcmp(row->name, name))
			return row;
	return NULL;
}

static void cma_row_drop(struct cma_counters *counters, struct cma_device_stats *row)
{
	list_del_rcu(&row->node);
	counters->nr_devices--;
	kfree_rcu(row, rcu);
}

static void cma_row_retire(struct net *net)
{
	struct cma_counters *counters = cma_net_counters(net);
	struct cma_device_stats *row;
	struct cma_device *dev;

	lockdep_assert_held(&counters->lock);

	list_for_each_entry(row, &counters->devices, node) {
		dev = cma_device_by_name(net, row->name);
		if (!dev) {
			cma_row_drop(counters, row);
			return;
		}
		cma_device_put(dev);
	}
}

static struct cma_device_stats *cma_row_add(struct net *net, const char *name, u32 hash)
{
	struct cma_counters *counters = cma_net_counters(net);
	struct cma_device_stats *row;

	lockdep_assert_held(&counters->lock);

	row = kzalloc(sizeof(*row), GFP_ATOMIC | __GFP_NOWARN);
	if (!row)
		return NULL;
	if (counters->nr_devices >= CMA_DEVICE_ROWS)
		cma_row_retire(net);
	strscpy(row->name, name, sizeof(row->name));
	row->hash = hash;
	row->serial = ++counters->last_serial;
	counters->nr_devices++;
	list_add_tail_rcu(&row->node, &counters->devices);
	return row;
}

/* Under RCU. Returns NULL without memory. */
static struct cma_device_stats *cma_row_of(struct net *net, const char *name)
{
	struct cma_counters *counters = cma_net_counters(net);
	u32 hash = hashlen_hash(hashlen_string(NULL, name));
	struct cma_device_stats *row = cma_row_find(counters, name, hash);

	if (likely(row))
		return row;
	spin_lock_bh(&counters->lock);
	row = cma_row_find(counters, name, hash);
	if (!row)
		row = cma_row_add(net, name, hash);
	spin_unlock_bh(&counters->lock);
	return row;
}

/* As cma_row_of(). Every connection comes here six times, so this avoids hashing the name. */
static struct cma_device_stats *cma_row_of_device(struct net *net, struct cma_counters *counters,
						  const struct ib_device *device)
{
	struct cma_device_stats *row;

	list_for_each_entry_rcu(row, &counters->devices, node)
		if (READ_ONCE(row->index) == device->index && !strcmp(row->name, device->name))
			return row;
	row = cma_row_of(net, device->name);
	if (row)
		WRITE_ONCE(row->index, device->index);
	return row;
}

/* Counts for the namespace, and for the device of @port if there is one. Does not sleep. */
void cma_count_port(struct net *net, const struct cma_port *port, enum rdma_cm_counter counter)
{
	struct cma_counters *counters = cma_net_counters(net);
	struct cma_device_stats *row;

	this_cpu_inc(counters->stats->counters[counter]);
	if (!port)
		return;
	rcu_read_lock();
	row = cma_row_of_device(net, counters, port->device);
	if (row)
		atomic_long_inc(&row->counters[counter]);
	rcu_read_unlock();
}

/* Likewise; @device is empty if there is none. */
void cma_count_reason(struct net *net, const char *device, enum rdma_cm_reason reason)
{
	struct cma_device_stats *row;

	this_cpu_inc(cma_net_stats(net)->reasons[reason]);
	if (!device[0])
		return;
	rcu_read_lock();
	row = cma_row_of(net, device);
	if (row)
		atomic_long_inc(&row->reasons[reason]);
	rcu_read_unlock();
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
	struct cma_stats __percpu *stats = cma_net_stats(cma_id_net(id));
	u64 ns = cma_step_ns(id);
	int bucket = min(fls64(div_u64(ns, NSEC_PER_USEC)), CMA_LATENCY_BUCKETS - 1);

	this_cpu_inc(stats->latency[step][bucket]);
	this_cpu_add(stats->latency_ns[step], ns);
}

/* @counters is zeroed. */
int cma_counters_setup(struct cma_counters *counters)
{
	spin_lock_init(&counters->lock);
	INIT_LIST_HEAD(&counters->devices);
	counters->stats = alloc_percpu_gfp(struct cma_stats, GFP_KERNEL_ACCOUNT);
	return counters->stats ? 0 : -ENOMEM;
}

void cma_counters_free(struct cma_counters *counters)
{
	struct cma_device_stats *row, *next;

	list_for_each_entry_safe(row, next, &counters->devices, node)
		cma_row_drop(counters, row);
	free_percpu(counters->stats);
}

static int __net_init cma_stats_net_init(struct net *net)
{
	return cma_counters_setup(cma_net_counters(net));
}

static void __net_exit cma_stats_net_exit(struct net *net)
{
	cma_counters_free(cma_net_counters(net));
}

static struct pernet_operations cma_stats_pernet = {
	.init = cma_stats_net_init,
	.exit = cma_stats_net_exit,
	.id = &cma_stats_id,
	.size = sizeof(struct cma_counters),
};

int __init cma_counters_init(void)
{
	return register_pernet_subsys(&cma_stats_pernet);
}

void cma_counters_exit(void)
{
	unregister_pernet_subsys(&cma_stats_pernet);
}
