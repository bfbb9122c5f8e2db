/* SPDX-License-Identifier: GPL-2.0-only */
/* Older kernels, made to look like the newest. Kbuild.include probes the HAVE_ macros. */
#ifndef CMA_COMPAT_KERNEL_H
#define CMA_COMPAT_KERNEL_H

#include <linux/memcontrol.h>
#include <linux/sysctl.h>
#include <net/net_namespace.h>
#include <rdma/ib_cm.h>

#ifndef __uninitialized
#define __uninitialized
#endif

#ifdef HAVE_IPV6_STUB
#include <net/ipv6_stubs.h>
#define cma_ip6_route(net, flow)	ipv6_stub->ipv6_dst_lookup_flow(net, NULL, flow, NULL)
#else
#define cma_ip6_route(net, flow)	ip6_dst_lookup_flow(net, NULL, flow, NULL)
#endif

#ifdef HAVE_LOOKUP_HASHINFO
#define cma_tcp_lookup(fn, net, ...) ({ \
	typeof(net) __net = (net); \
	fn(__net, __net->ipv4.tcp_death_row.hashinfo, __VA_ARGS__); \
})
#else
#define cma_tcp_lookup(fn, net, ...)	fn(net, __VA_ARGS__)
#endif

/* Older tables end in an empty entry. */
#ifdef HAVE_SYSCTL_SIZE
#define CMA_SYSCTL_SLOTS(n)		(n)
#else
#define CMA_SYSCTL_SLOTS(n)		((n) + 1)
#endif

#ifdef HAVE_CONST_CTL_TABLE
#define cma_ctl_table			const struct ctl_table
#else
#define cma_ctl_table			struct ctl_table
#endif

#ifdef HAVE_UNSIGNED_SA_COUNT
#define cma_sa_count			unsigned int
#else
#define cma_sa_count			int
#endif

#ifndef HAVE_PREPARE_MRA
static inline int ib_prepare_cm_mra(struct ib_cm_id *cm_id)
{
	/* Ask for 68 seconds, and only when the peer repeats itself. */
	return ib_send_cm_mra(cm_id, 24 | IB_CM_MRA_FLAG_DELAY, NULL, 0);
}
#endif

#ifdef HAVE_WQ_PERCPU
#define CMA_WQ_PERCPU			WQ_PERCPU
#else
#define CMA_WQ_PERCPU			0
#endif

/* The access flags for remote flushes, if the device has any kind of them. */
static inline int cma_flush_access(const struct ib_device *device)
{
#ifdef HAVE_FLUSH_ACCESS
	if (device->attrs.device_cap_flags & (IB_DEVICE_FLUSH_GLOBAL | IB_DEVICE_FLUSH_PERSISTENT))
		return IB_ACCESS_FLUSH_GLOBAL | IB_ACCESS_FLUSH_PERSISTENT;
#endif
	return 0;
}

#ifndef HAVE_RESTRICT_NODE_TYPE
int rdma_restrict_node_type(struct rdma_cm_id *id, u8 node_type);
#endif

/* It sets the ACK timeout that clients see. */
#ifdef HAVE_LONG_PACKET_LIFE
#define CMA_ROCE_PACKET_LIFE		18
#else
#define CMA_ROCE_PACKET_LIFE		16
#endif

/* The pair of mem_cgroup_put(), which no kernel has. */
static inline void cma_memcg_get(struct mem_cgroup *memcg)
{
#ifdef CONFIG_MEMCG
	if (memcg)
		css_get(&memcg->css);
#endif
}

#endif /* CMA_COMPAT_KERNEL_H */
