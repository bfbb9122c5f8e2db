// SPDX-License-Identifier: GPL-2.0-only
/*
 * Telling ids and listeners what happens to netdevs and their addresses. An event visits the
 * ids of its own namespace only, since any user can make a namespace and cause events there.
 */
#include <linux/inetdevice.h>
#include <net/addrconf.h>

#include "addr/ip.h"
#include "addr/netdev.h"
#include "base/id.h"
#include "base/link.h"
#include "base/netns.h"
#include "base/proto.h"
#include "diag/explain.h"
#include "listen/retry.h"
#include "netwatch.h"

struct cma_change {
	struct net_device *ndev;
	enum rdma_cm_net_event event;
	union cma_addr addr;		/* the one that has gone, if any */
};

static bool cma_loses_addr(struct cma_id *id, const struct cma_change *change)
{
	union cma_addr src;

	if (!cma_id_local_ip(id, &src))
		return false;
	/* ib_core renews every GID of a netdev whose MAC changes. A bond has an event for that. */
	if (change->event == RDMA_CM_N_MAC_CHANGED)
		return id->port->link->lost_source && !netif_is_bond_master(change->ndev);
	if (!change->addr.sa.sa_family)
		return change->event == RDMA_CM_N_NETDEV_REMOVED;
	/* With a second prefix length the address stays, but its GID goes all the same. */
	return cma_addr_equal(&src, &change->addr) &&
	       (id->port->link->lost_source || !cma_netdev_has_addr(change->ndev, &src));
}

static void cma_tell_id(struct cma_id *id, const struct cma_change *change)
{
	struct cma_facts *facts = rcu_dereference(id->facts);
	struct net_device *ndev = change->ndev;
	bool lost = facts && cma_loses_addr(id, change);

	if (change->event == RDMA_CM_N_BOND_FAILOVER &&
	    memcmp(cma_link_addr(id)->src_dev_addr, ndev->dev_addr, ndev->addr_len))
		cma_post(id, CMA_W_ADDR_CHANGED);
	if (!facts || (change->addr.sa.sa_family && !lost))
		return;
	/* Most changes of a link that is up are of no interest. */
	if (change->event == RDMA_CM_N_LINK_UP && READ_ONCE(facts->event) != RDMA_CM_N_LINK_DOWN)
		return;
	if (change->event == RDMA_CM_N_NETDEV_REMOVED)
		strscpy(facts->gone_netdev, ndev->name, sizeof(facts->gone_netdev));
	cma_facts_note(facts, change->event, ktime_get());
	if (lost)
		cma_post(id, CMA_W_ADDR_REMOVED);
}

static void cma_tell_ids(const struct cma_change *change)
{
	struct net *net = dev_net(change->ndev);
	struct cma_entry *entry;
	struct cma_net *cn;
	struct cma_id *id;

	/* A namespace that is going has no ids, since they hold it. */
	if (!check_net(net))
		return;
	cn = cma_net(net);
	rcu_read_lock();
	spin_lock(&cn->id_lock);
	list_for_each_entry(entry, &cn->ids, node) {
		id = container_of(entry, struct cma_id, entry);
		/* Pairs with cma_attach(). */
		if (entry->cookie && smp_load_acquire(&id->port) &&
		    cma_link_addr(id)->bound_dev_if == change->ndev->ifindex)
			cma_tell_id(id, change);
	}
	spin_unlock(&cn->id_lock);
	rcu_read_unlock();
}

static enum rdma_cm_net_event cma_net_event(unsigned long event, const struct net_device *ndev)
{
	switch (event) {
	/* Before a driver flushes its QPs, and their owners disconnect. */
	case NETDEV_GOING_DOWN:
		return RDMA_CM_N_LINK_DOWN;
	case NETDEV_UP:
	case NETDEV_CHANGE:
		return netif_running(ndev) && netif_carrier_ok(ndev) ? RDMA_CM_N_LINK_UP :
								       RDMA_CM_N_LINK_DOWN;
	case NETDEV_UNREGISTER:
		return RDMA_CM_N_NETDEV_REMOVED;
	case NETDEV_CHANGEMTU:
		return RDMA_CM_N_MTU_CHANGED;
	case NETDEV_CHANGEADDR:
		return RDMA_CM_N_MAC_CHANGED;
	case NETDEV_BONDING_FAILOVER:
		return netif_is_bond_master(ndev) ? RDMA_CM_N_BOND_FAILOVER : RDMA_CM_N_NONE;
	default:
		return RDMA_CM_N_NONE;
	}
}

static void cma_check_port(const struct cma_port *port, struct net_device *ndev)
{
	struct cma_why why = { .status = -EIO, .port = port, .ifindex = ndev->ifindex };

	if (rcu_access_pointer(port->device->port_data[port->num].netdev) != ndev ||
	    !port->proto || !port->proto->port_fault ||
	    !rdma_dev_access_netns(port->device, dev_net(ndev)))
		return;
	why.reason = port->proto->port_fault(port);
	if (why.reason)
		cma_record(dev_net(ndev), NULL, &why);
}

/* A port that a flap has broken hears no requests, so a server would have nothing to show. */
static void cma_check_ports(struct net_device *ndev)
{
	struct cma_device *dev;
	unsigned long index;
	u32 i;

	for (index = 0; (dev = cma_device_next(&index)); index++) {
		for (i = 0; i < dev->nr_ports; i++)
			cma_check_port(&dev->ports[i], ndev);
		cma_device_put(dev);
	}
}

static int cma_on_netdev(struct notifier_block *nb, unsigned long event, void *info)
{
	struct cma_change change = { .ndev = netdev_notifier_info_to_dev(info) };

	change.event = cma_net_event(event, change.ndev);
	if (change.event)
		cma_tell_ids(&change);
	if (event == NETDEV_UP)
		cma_check_ports(change.ndev);
	if (change.event || event == NETDEV_CHANGENAME || event == NETDEV_CHANGEUPPER)
		cma_retry_now(dev_net(change.ndev));
	return NOTIFY_DONE;
}

/* A new IPv6 address can be announced in a softirq, but any goes in process context. */
static int cma_on_addr(unsigned long event, struct cma_change *change)
{
	change->event = change->ndev->reg_state == NETREG_REGISTERED ? RDMA_CM_N_ADDR_REMOVED :
								       RDMA_CM_N_NETDEV_REMOVED;
	if (event == NETDEV_DOWN)
		cma_tell_ids(change);
	cma_retry_now(dev_net(change->ndev));
	return NOTIFY_DONE;
}

static int cma_on_ipv4(struct notifier_block *nb, unsigned long event, void *info)
{
	const struct in_ifaddr *ifa = info;

	return cma_on_addr(event, &(struct cma_change){
		.ndev = ifa->ifa_dev->dev,
		.addr.in = { .sin_family = AF_INET, .sin_addr.s_addr = ifa->ifa_local },
	});
}

static int cma_on_ipv6(struct notifier_block *nb, unsigned long event, void *info)
{
	const struct inet6_ifaddr *ifa = info;
	struct cma_change change = {
		.ndev = ifa->idev->dev,
		.addr.in6 = { .sin6_family = AF_INET6, .sin6_addr = ifa->addr },
	};

	cma_addr_set_scope(&change.addr, change.ndev->ifindex);
	return cma_on_addr(event, &change);
}

static struct notifier_block cma_netdev_notifier = { .notifier_call = cma_on_netdev };
static struct notifier_block cma_ipv4_notifier = { .notifier_call = cma_on_ipv4 };
static struct notifier_block cma_ipv6_notifier = { .notifier_call = cma_on_ipv6 };

int __init cma_netwatch_init(void)
{
	int err = register_netdevice_notifier(&cma_netdev_notifier);

	/* These two fail only for a block that is registered already. */
	if (!err) {
		register_inetaddr_notifier(&cma_ipv4_notifier);
		register_inet6addr_notifier(&cma_ipv6_notifier);
	}
	return err;
}

void cma_netwatch_exit(void)
{
	unregister_inet6addr_notifier(&cma_ipv6_notifier);
	unregister_inetaddr_notifier(&cma_ipv4_notifier);
	unregister_netdevice_notifier(&cma_netdev_notifier);
}
