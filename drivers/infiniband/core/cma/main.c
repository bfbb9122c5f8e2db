// SPDX-License-Identifier: GPL-2.0-only
/* The RDMA connection manager: loading and unloading. */
#include <linux/module.h>

#include "addr/neigh.h"
#include "addr/portspace.h"
#include "base/account.h"
#include "base/id.h"
#include "base/netns.h"
#include "base/workqueue.h"
#include "configfs.h"
#include "diag/counters.h"
#include "diag/history.h"
#include "diag/monitor.h"
#include "diag/netlink.h"
#include "diag/peers.h"
#include "hotplug.h"
#include "link/sa.h"
#include "netwatch.h"
#include "proto/ib/engine.h"
#include "rule/table.h"

/* Each part may use those before it, until its own exit has returned. */
static const struct {
	int (*init)(void);
	void (*exit)(void);
} cma_parts[] __refconst = {
	{ cma_id_init, cma_id_exit },
	{ cma_ps_init, cma_ps_exit },
	{ cma_netns_init, cma_netns_exit },
	{ cma_rules_init, cma_rules_exit },
	{ cma_counters_init, cma_counters_exit },
	{ cma_history_init, cma_history_exit },
	{ cma_peers_init, cma_peers_exit },
	{ cma_netlink_init, cma_netlink_exit },
	{ cma_workqueues_init, cma_workqueues_exit },
	{ cma_monitor_init, cma_monitor_exit },
	{ cma_neigh_init, cma_neigh_exit },
	{ cma_sa_init, cma_sa_exit },
	{ cma_netwatch_init, cma_netwatch_exit },
	{ cma_engine_init, cma_engine_exit },
	{ cma_device_init, cma_device_exit },
	{ cma_configfs_init, cma_configfs_exit },
};

static void cma_unwind(unsigned int count)
{
	while (count--)
		cma_parts[count].exit();
}

static int __init cma_init(void)
{
	unsigned int i;
	int err;

	cma_limits_reset();
	for (i = 0; i < ARRAY_SIZE(cma_parts); i++) {
		err = cma_parts[i].init();
		if (err) {
			cma_unwind(i);
			return err;
		}
	}
	return 0;
}
module_init(cma_init);

static void __exit cma_exit(void)
{
	cma_unwind(ARRAY_SIZE(cma_parts));
}
module_exit(cma_exit);

MODULE_DESCRIPTION("RDMA connection manager (rdma-cm-ng)");
MODULE_VERSION("ng");
MODULE_LICENSE("GPL");
