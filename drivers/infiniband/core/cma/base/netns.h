/* SPDX-License-Identifier: GPL-2.0-only */
/* What each network namespace keeps: its ids, its rules, and the defaults for new ones. */
#ifndef CMA_BASE_NETNS_H
#define CMA_BASE_NETNS_H

#include <net/netns/generic.h>
#include <rdma/rdma_cm_ext.h>

#include "compat/kernel.h"

struct cma_rules;

struct cma_net {
	spinlock_t id_lock;		/* protects the next two */
	struct list_head ids;		/* of struct cma_entry, oldest first */
	u64 last_cookie;
	u32 last_ps_port;		/* the last ephemeral one; a hint */

	struct mutex rules_lock;	/* one editor at a time */
	struct cma_rules __rcu *rules;	/* NULL if there are none */

	u32 connect_timeout;
	u32 keepalive;
	u32 strict_mtu;
	struct ctl_table sysctls[CMA_SYSCTL_SLOTS(3)];
	struct ctl_table_header *sysctl_header;
};

extern unsigned int cma_net_id;

static inline struct cma_net *cma_net(const struct net *net)
{
	return net_generic(net, cma_net_id);
}

static inline bool cma_keepalive_is_valid(u32 time_ms)
{
	return !time_ms ||
	       (time_ms >= RDMA_EXT_KEEPALIVE_MIN_MS && time_ms <= RDMA_EXT_WAIT_MAX_MS);
}

int cma_netns_init(void);
void cma_netns_exit(void);

#endif /* CMA_BASE_NETNS_H */
