// SPDX-License-Identifier: GPL-2.0
/* The subnet's layout, and the switches that plug devices and cables. */
#include <linux/module.h>

#include "ibsim.h"

#define SUBNET_PREFIX	0xfe80000000000000ULL
#define GUID_BASE	0x0200000000000000ULL
#define GUID_ALIAS	0x100
#define EXTENDED_LID	0x10000

static unsigned int devices = 2;
module_param(devices, uint, 0444);
MODULE_PARM_DESC(devices, "Number of devices, 1 to 4");

static unsigned int ports = 2;
module_param(ports, uint, 0444);
MODULE_PARM_DESC(ports, "Ports on each device, 1 to 4");

static char *trunk;
module_param(trunk, charp, 0444);
MODULE_PARM_DESC(trunk, "The netdev that leads to a second guest with the same devices and ports");

static bool second;
module_param(second, bool, 0444);
MODULE_PARM_DESC(second, "With trunk: number this guest's devices after the other's");

bool ibsim_opa;
module_param_named(opa, ibsim_opa, bool, 0444);
MODULE_PARM_DESC(opa, "Make the ports Omni-Path ones");

static bool extended_lids;
module_param(extended_lids, bool, 0444);
MODULE_PARM_DESC(extended_lids, "With opa: give the ports LIDs that do not fit in 16 bits");

DEFINE_SPINLOCK(ibsim_lock);
struct workqueue_struct *ibsim_wq;

/* Keeps node->dev stable while a switch uses it. */
static DEFINE_MUTEX(plug_mutex);
static struct ibsim_node nodes[2 * IBSIM_MAX_DEVICES];
static unsigned int nr_nodes;
static struct dentry *debugfs_root;

struct ibsim_port *ibsim_next_port(struct ibsim_port *prev)
{
	if (!prev)
		return nodes[0].ports;
	if (prev->num < ports)
		return prev + 1;
	return prev->node + 1 < nodes + nr_nodes ? prev->node[1].ports : NULL;
}

static int present_get(void *data, u64 *val)
{
	struct ibsim_node *node = data;

	*val = !!READ_ONCE(node->dev);
	return 0;
}

static int present_set(void *data, u64 val)
{
	struct ibsim_node *node = data;
	int ret = 0;

	mutex_lock(&plug_mutex);
	if (val && !node->dev)
		ret = ibsim_plug(node);
	else if (!val && node->dev)
		ibsim_unplug(node);
	mutex_unlock(&plug_mutex);
	return ret;
}
DEFINE_DEBUGFS_ATTRIBUTE(present_fops, present_get, present_set, "%llu\n");

/* Each of these events means that the SA has lost the port's memberships. */
static void port_event(struct ibsim_port *port, bool up, enum ib_event_type type)
{
	struct ib_event event = { .event = type, .element.port_num = port->num };

	mutex_lock(&plug_mutex);
	spin_lock_irq(&ibsim_lock);
	port->up = up;
	ibsim_mcast_forget(port);
	spin_unlock_irq(&ibsim_lock);
	if (port->node->dev) {
		event.device = &port->node->dev->ibdev;
		ib_dispatch_event(&event);
	}
	mutex_unlock(&plug_mutex);
}

static int up_get(void *data, u64 *val)
{
	struct ibsim_port *port = data;

	*val = READ_ONCE(port->up);
	return 0;
}

static int up_set(void *data, u64 val)
{
	struct ibsim_port *port = data;

	if (!!val != READ_ONCE(port->up))
		port_event(port, val, val ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(up_fops, up_get, up_set, "%llu\n");

static int reregister_set(void *data, u64 val)
{
	struct ibsim_port *port = data;

	if (!READ_ONCE(port->up))
		return -ENETDOWN;
	port_event(port, true, IB_EVENT_CLIENT_REREGISTER);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(reregister_fops, NULL, reregister_set, "%llu\n");

static void init_port(struct ibsim_node *node, u32 num)
{
	struct ibsim_port *port = &node->ports[num - 1];

	*port = (struct ibsim_port) {
		.node = node,
		.num = num,
		.lid = (extended_lids ? EXTENDED_LID : 0) | (node - nodes + 1) << 4 | num,
		/* 0x0003 is a limited membership; only second ports have 0x8004. */
		.pkeys = { 0xffff, 0x8001, 0x8002, 0x0003, num == 2 ? 0x8004 : 0 },
		.up = true,
	};
	for (int i = 0; i < IBSIM_GIDS; i++) {
		port->gids[i].global.subnet_prefix = cpu_to_be64(SUBNET_PREFIX);
		port->gids[i].global.interface_id = cpu_to_be64(node->guid + i * GUID_ALIAS + num);
	}
	if (ibsim_opa)
		port->gids[OPA_GID_INDEX].global.interface_id = OPA_MAKE_ID(port->lid);
	INIT_LIST_HEAD(&port->datagram_qps);
	INIT_LIST_HEAD(&port->connected_qps);
}

static void init_node(unsigned int index)
{
	struct ibsim_node *node = &nodes[index];

	snprintf(node->name, sizeof(node->name), "ibsim%c", '0' + index);
	node->guid = GUID_BASE | (index + 1) << 16;
	node->nr_ports = ports;
	node->remote = second ? index < devices : index >= devices;
	for (u32 num = 1; num <= ports; num++)
		init_port(node, num);
}

static void add_switches(struct ibsim_node *node)
{
	struct dentry *node_dir = debugfs_create_dir(node->name, debugfs_root);

	debugfs_create_file_unsafe("present", 0600, node_dir, node, &present_fops);
	for (unsigned int i = 0; i < ports; i++) {
		struct ibsim_port *port = &node->ports[i];
		char name[] = { 'p', 'o', 'r', 't', '1' + i, 0 };
		struct dentry *dir = debugfs_create_dir(name, node_dir);

		debugfs_create_file_unsafe("up", 0600, dir, port, &up_fops);
		debugfs_create_file_unsafe("reregister", 0200, dir, port, &reregister_fops);
		debugfs_create_bool("blackhole", 0600, dir, &port->blackhole);
	}
}

static int add_node(struct ibsim_node *node)
{
	/* IPoIB's ethtool operations need the device to have a parent. */
	struct device *parent = root_device_register(node->name);
	int ret;

	if (IS_ERR(parent))
		return PTR_ERR(parent);
	node->parent = parent;
	ret = ibsim_plug(node);
	if (!ret)
		add_switches(node);
	return ret;
}

static void ibsim_exit(void)
{
	debugfs_remove(debugfs_root);
	for (unsigned int i = 0; i < nr_nodes; i++) {
		if (nodes[i].dev)
			ibsim_unplug(&nodes[i]);
		if (nodes[i].parent)
			root_device_unregister(nodes[i].parent);
	}
	ibsim_trunk_exit();
	ibsim_sa_exit();
	destroy_workqueue(ibsim_wq);
}

static int __init ibsim_init(void)
{
	int ret = 0;

	if (!devices || devices > IBSIM_MAX_DEVICES || !ports || ports > IBSIM_MAX_PORTS) {
		pr_err("ibsim: devices and ports must each be 1 to 4\n");
		return -EINVAL;
	}
	if (second && !trunk) {
		pr_err("ibsim: second needs trunk\n");
		return -EINVAL;
	}
	if (extended_lids && (!ibsim_opa || trunk)) {
		pr_err("ibsim: extended_lids needs opa, and does not work with trunk\n");
		return -EINVAL;
	}
	ibsim_wq = alloc_workqueue("ibsim", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!ibsim_wq)
		return -ENOMEM;
	nr_nodes = trunk ? 2 * devices : devices;
	for (unsigned int i = 0; i < nr_nodes; i++)
		init_node(i);
	debugfs_root = debugfs_create_dir("ibsim", NULL);
	ibsim_sa_init(debugfs_root);
	ibsim_tap_init(debugfs_root);

	if (trunk)
		ret = ibsim_trunk_init(trunk);
	for (unsigned int i = 0; i < nr_nodes && !ret; i++)
		if (!nodes[i].remote)
			ret = add_node(&nodes[i]);
	if (ret)
		ibsim_exit();
	return ret;
}

module_init(ibsim_init);
module_exit(ibsim_exit);
MODULE_DESCRIPTION("Simulated InfiniBand subnet for the RDMA CM selftests");
MODULE_LICENSE("GPL");
