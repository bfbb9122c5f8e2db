// SPDX-License-Identifier: GPL-2.0-only
/* Telling the ids on a bond that a failover has changed its address. */
#include "base/id.h"
#include "base/port.h"
#include "bond.h"

static bool cma_has_old_mac(struct cma_id *id, const struct net_device *bond)
{
	const struct rdma_dev_addr *addr = cma_link_addr(id);

	return addr->bound_dev_if == bond->ifindex && net_eq(addr->net, dev_net(bond)) &&
	       memcmp(addr->src_dev_addr, bond->dev_addr, bond->addr_len);
}

static int cma_netdev_event(struct notifier_block *nb, unsigned long event, void *info)
{
	struct net_device *ndev = netdev_notifier_info_to_dev(info);
	struct cma_port *port;
	struct cma_id *id;

	if (event != NETDEV_BONDING_FAILOVER || !netif_is_bond_master(ndev))
		return NOTIFY_DONE;

	rcu_read_lock();
	cma_for_each_port(port) {
		spin_lock(&port->lock);
		list_for_each_entry(id, &port->ids, port_node)
			if (cma_has_old_mac(id, ndev))
				cma_post(id, CMA_W_ADDR_CHANGED);
		spin_unlock(&port->lock);
	}
	rcu_read_unlock();
	return NOTIFY_DONE;
}

static struct notifier_block cma_netdev_notifier = { .notifier_call = cma_netdev_event };

int __init cma_bond_init(void)
{
	return register_netdevice_notifier(&cma_netdev_notifier);
}

void cma_bond_exit(void)
{
	unregister_netdevice_notifier(&cma_netdev_notifier);
}
