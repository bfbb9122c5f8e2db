// SPDX-License-Identifier: GPL-2.0-only
/*
 * rdma_cm/<device>/ports/<n>/ in configfs. The values live in the port, and the
 * directories know only a name, so neither outlasts or holds up the other.
 */
#include <linux/configfs.h>
#include <linux/nsproxy.h>

#include "base/port.h"
#include "compat/private.h"
#include "configfs.h"
#include "select.h"

struct cma_port_dir {
	struct config_group group;
	struct cma_device_dir *parent;
	u32 index;
};

struct cma_device_dir {
	struct config_group group;
	struct config_group ports_group;
	struct cma_port_dir ports[];
};

/* Held, or NULL. Where two namespaces have a device of this name, it is the caller's. */
static struct cma_device *cma_dir_device(const char *name)
{
	struct cma_device *dev = cma_device_by_name(current->nsproxy->net_ns, name);

	return dev ? dev : cma_device_by_name(NULL, name);
}

/* Returns the port with its device held, or NULL. */
static struct cma_port *cma_dir_port(struct config_item *item)
{
	struct cma_port_dir *dir = container_of(item, struct cma_port_dir, group.cg_item);
	struct cma_device *dev = cma_dir_device(config_item_name(&dir->parent->group.cg_item));

	if (dev && dir->index < dev->nr_ports)
		return &dev->ports[dir->index];
	if (dev)
		cma_device_put(dev);
	return NULL;
}

static ssize_t default_roce_mode_show(struct config_item *item, char *page)
{
	struct cma_port *port = cma_dir_port(item);
	const char *name;

	if (!port)
		return -ENODEV;
	name = ib_cache_gid_type_str(READ_ONCE(port->gid_type));
	cma_device_put(port->owner);
	return sprintf(page, "%s\n", name);
}

static ssize_t default_roce_mode_store(struct config_item *item, const char *page, size_t length)
{
	int type = ib_cache_gid_parse_type_str(page);
	struct cma_port *port = cma_dir_port(item);
	int err;

	if (!port)
		return -ENODEV;
	err = type < 0 ? -EINVAL : cma_port_set_gid_type(port, type);
	cma_device_put(port->owner);
	return err ?: length;
}
CONFIGFS_ATTR(, default_roce_mode);

static ssize_t default_roce_tos_show(struct config_item *item, char *page)
{
	struct cma_port *port = cma_dir_port(item);
	ssize_t length = port ? sprintf(page, "%u\n", READ_ONCE(port->tos)) : -ENODEV;

	if (port)
		cma_device_put(port->owner);
	return length;
}

static ssize_t default_roce_tos_store(struct config_item *item, const char *page, size_t length)
{
	struct cma_port *port;
	u8 tos;
	int err = kstrtou8(page, 0, &tos);

	port = err ? NULL : cma_dir_port(item);
	if (!port)
		return err ?: -ENODEV;
	WRITE_ONCE(port->tos, tos);
	cma_device_put(port->owner);
	return length;
}
CONFIGFS_ATTR(, default_roce_tos);

static struct configfs_attribute *cma_port_attrs[] = {
	&attr_default_roce_mode,
	&attr_default_roce_tos,
	NULL,
};

static const struct config_item_type cma_port_type = {
	.ct_attrs = cma_port_attrs,
	.ct_owner = THIS_MODULE,
};

static const struct config_item_type cma_ports_type = { .ct_owner = THIS_MODULE };

static void cma_device_dir_release(struct config_item *item)
{
	kfree(container_of(item, struct cma_device_dir, group.cg_item));
}

static struct configfs_item_operations cma_device_dir_ops = { .release = cma_device_dir_release };

static const struct config_item_type cma_device_type = {
	.ct_item_ops = &cma_device_dir_ops,
	.ct_owner = THIS_MODULE,
};

static struct config_group *cma_device_dir_make(struct config_group *root, const char *name)
{
	struct cma_device *dev = cma_dir_device(name);
	struct cma_device_dir *dir;
	char number[12];
	u32 i;

	if (!dev)
		return ERR_PTR(-ENODEV);
	dir = kzalloc(struct_size(dir, ports, dev->nr_ports), GFP_KERNEL);
	if (!dir) {
		cma_device_put(dev);
		return ERR_PTR(-ENOMEM);
	}

	config_group_init_type_name(&dir->group, name, &cma_device_type);
	config_group_init_type_name(&dir->ports_group, "ports", &cma_ports_type);
	configfs_add_default_group(&dir->ports_group, &dir->group);
	for (i = 0; i < dev->nr_ports; i++) {
		dir->ports[i].parent = dir;
		dir->ports[i].index = i;
		snprintf(number, sizeof(number), "%u", dev->ports[i].num);
		config_group_init_type_name(&dir->ports[i].group, number, &cma_port_type);
		configfs_add_default_group(&dir->ports[i].group, &dir->ports_group);
	}
	cma_device_put(dev);
	return &dir->group;
}

static void cma_device_dir_drop(struct config_group *root, struct config_item *item)
{
	struct cma_device_dir *dir = container_of(item, struct cma_device_dir, group.cg_item);

	configfs_remove_default_groups(&dir->ports_group);
	configfs_remove_default_groups(&dir->group);
	config_item_put(item);
}

static struct configfs_group_operations cma_root_ops = {
	.make_group = cma_device_dir_make,
	.drop_item = cma_device_dir_drop,
};

static const struct config_item_type cma_root_type = {
	.ct_group_ops = &cma_root_ops,
	.ct_owner = THIS_MODULE,
};

static struct configfs_subsystem cma_subsystem = {
	.su_mutex = __MUTEX_INITIALIZER(cma_subsystem.su_mutex),
};

int __init cma_configfs_init(void)
{
	config_group_init_type_name(&cma_subsystem.su_group, "rdma_cm", &cma_root_type);
	return configfs_register_subsystem(&cma_subsystem);
}

void cma_configfs_exit(void)
{
	configfs_unregister_subsystem(&cma_subsystem);
}
