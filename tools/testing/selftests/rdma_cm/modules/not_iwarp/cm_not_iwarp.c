// SPDX-License-Identifier: GPL-2.0
/*
 * Turns an iWARP device into one that uses the IW CM without being iWARP, for
 * the rest of that device's life. ib_core calls its clients in the order in
 * which they registered, so load this before rdma_cm.
 */
#include <linux/module.h>
#include <rdma/ib_cache.h>

static char *device_name = "";
module_param_named(device, device_name, charp, 0400);
MODULE_PARM_DESC(device, "Name of the RDMA device to change, now or when it appears");

/* ib_core would not have given this GID a netdev. It tracks the reference elsewhere. */
static void forget_netdev(struct ib_device *device, u32 port)
{
	const struct ib_gid_attr *attr = rdma_get_gid_attr(device, port, 0);

	if (IS_ERR(attr))
		return;
	RCU_INIT_POINTER(((struct ib_gid_attr *)attr)->ndev, NULL);
	rdma_put_gid_attr(attr);
}

static int change_device(struct ib_device *device)
{
	u32 port;

	if (strcmp(dev_name(&device->dev), device_name))
		return -EOPNOTSUPP;
	rdma_for_each_port(device, port) {
		device->port_data[port].immutable.core_cap_flags &= ~RDMA_CORE_CAP_PROT_IWARP;
		forget_netdev(device, port);
	}
	return 0;
}

static struct ib_client client = {
	.name = KBUILD_MODNAME,
	.add = change_device,
};

static int __init not_iwarp_init(void)
{
	return ib_register_client(&client);
}
module_init(not_iwarp_init);

static void __exit not_iwarp_exit(void)
{
	ib_unregister_client(&client);
}
module_exit(not_iwarp_exit);

MODULE_DESCRIPTION("Clears the iWARP protocol bit of an RDMA device, for tests");
MODULE_LICENSE("GPL");
