// SPDX-License-Identifier: GPL-2.0-only
/* The lists of devices and ports, and references on them. */
#include <linux/xarray.h>
#include <rdma/ib_cache.h>

#include "base/port.h"

/* By ib_device index. Its lock is also that of the writers of cma_ports. */
static DEFINE_XARRAY(cma_devices);
LIST_HEAD(cma_ports);

void cma_device_put(struct cma_device *dev)
{
	if (refcount_dec_and_test(&dev->refs))
		complete(&dev->released);
}

int cma_device_publish(struct cma_device *dev)
{
	int err;
	u32 i;

	xa_lock(&cma_devices);
	err = __xa_insert(&cma_devices, dev->ib->index, dev, GFP_KERNEL);
	for (i = 0; i < dev->nr_ports && !err; i++)
		if (dev->ports[i].proto)
			list_add_tail_rcu(&dev->ports[i].node, &cma_ports);
	xa_unlock(&cma_devices);
	return err;
}

void cma_device_unpublish(struct cma_device *dev)
{
	u32 i;

	xa_lock(&cma_devices);
	WRITE_ONCE(dev->leaving, true);
	__xa_erase(&cma_devices, dev->ib->index);
	for (i = 0; i < dev->nr_ports; i++)
		if (dev->ports[i].proto)
			list_del_rcu(&dev->ports[i].node);
	xa_unlock(&cma_devices);
}

/* For walks that sleep: the first device at or after *@index, held, or NULL. */
struct cma_device *cma_device_next(unsigned long *index)
{
	struct cma_device *dev;

	xa_lock(&cma_devices);
	dev = xa_find(&cma_devices, index, ULONG_MAX, XA_PRESENT);
	if (dev)
		cma_device_get(dev);
	xa_unlock(&cma_devices);
	return dev;
}

/* Held, or NULL. A name is unique only among the devices of one @net; NULL means any. */
struct cma_device *cma_device_by_name(const struct net *net, const char *name)
{
	struct cma_device *dev;
	unsigned long index;

	rcu_read_lock();
	xa_for_each(&cma_devices, index, dev)
		if (!strncmp(dev->ib->name, name, IB_DEVICE_NAME_MAX) &&
		    (!net || rdma_dev_access_netns(dev->ib, net)) && cma_device_tryget(dev))
			break;
	rcu_read_unlock();
	return dev;
}

/* Returns the port with its device held, or NULL. Port 0 is the first usable one. */
struct cma_port *cma_port_get(struct ib_device *device, u32 num)
{
	struct cma_port *port, *found = NULL;

	rcu_read_lock();
	cma_for_each_port(port) {
		if (port->device == device && (!num || port->num == num) &&
		    cma_device_tryget(port->owner)) {
			found = port;
			break;
		}
	}
	rcu_read_unlock();
	return found;
}

bool cma_port_is_active(const struct cma_port *port)
{
	enum ib_port_state state;

	return !ib_get_cached_port_state(port->device, port->num, &state) &&
	       state == IB_PORT_ACTIVE;
}

/* Makes @source a second holder of what it holds already. */
void cma_source_hold(const struct cma_source *source)
{
	cma_device_get(source->port->owner);
	if (source->addr.sgid_attr)
		rdma_hold_gid_attr(source->addr.sgid_attr);
}

void cma_drop_gid(struct rdma_dev_addr *addr)
{
	if (addr->sgid_attr)
		rdma_put_gid_attr(addr->sgid_attr);
	addr->sgid_attr = NULL;
}

void cma_source_put(struct cma_source *source)
{
	cma_drop_gid(&source->addr);
	cma_device_put(source->port->owner);
}
