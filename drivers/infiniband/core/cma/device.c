// SPDX-License-Identifier: GPL-2.0-only
/* Devices coming and going, and the ids attached to their ports. */
#include <rdma/ib_cache.h>

#include "core.h"
#include "trace.h"

LIST_HEAD(cma_devices);
LIST_HEAD(cma_ports);
/* Protects both lists, and those of the wildcard listeners. */
DEFINE_MUTEX(cma_topology_lock);

static struct ib_client cma_client;

void cma_device_put(struct cma_device *dev)
{
	if (refcount_dec_and_test(&dev->refs))
		complete(&dev->released);
}

/* Returns a held device, or NULL. */
struct cma_device *cma_device_by_name(const char *name)
{
	struct cma_device *dev, *found = NULL;

	rcu_read_lock();
	list_for_each_entry_rcu(dev, &cma_devices, node) {
		if (!strncmp(dev->ib->name, name, IB_DEVICE_NAME_MAX) && cma_device_tryget(dev)) {
			found = dev;
			break;
		}
	}
	rcu_read_unlock();
	return found;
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

const struct cma_conn_ops *cma_port_conn(const struct cma_port *port, enum ib_qp_type qp_type)
{
	return qp_type == IB_QPT_UD && port->conn->datagram ? port->conn->datagram : port->conn;
}

/* Gives the id its port for good, and consumes @source. Fails if the device is going. */
int cma_attach(struct cma_id *id, struct cma_source *source)
{
	struct cma_port *port = source->port;
	int err;

	lockdep_assert_held(&id->lock);

	spin_lock(&port->lock);
	if (port->closed) {
		spin_unlock(&port->lock);
		err = cma_fail(id, RDMA_CM_R_DEVICE_REMOVED, -ENODEV, .port = port);
		cma_source_put(source);
		return err;
	}
	source->addr.transport = port->transport;
	*cma_link_addr(id) = source->addr;
	id->conn = cma_port_conn(port, id->pub.qp_type);
	id->pub.port_num = port->num;
	id->pub.device = port->device;
	/* Pairs with the readers that take no lock, and test this field. */
	smp_store_release(&id->port, port);
	list_add_tail(&id->port_node, &port->ids);
	spin_unlock(&port->lock);

	cma_view_add(&id->view);
	trace_cm_id_attach(id);
	return 0;
}

void cma_detach(struct cma_id *id)
{
	struct cma_source source = { .port = id->port };

	if (!source.port)
		return;
	spin_lock(&source.port->lock);
	list_del(&id->port_node);
	spin_unlock(&source.port->lock);
	source.addr.sgid_attr = cma_link_addr(id)->sgid_attr;
	cma_source_put(&source);
}

static int cma_device_add(struct ib_device *device)
{
	u32 first = rdma_start_port(device);
	u32 i, count = rdma_end_port(device) - first + 1;
	struct cma_device *dev;
	bool usable = false;

	dev = kzalloc(struct_size(dev, ports, count), GFP_KERNEL);
	if (!dev)
		return -ENOMEM;
	dev->ib = device;
	dev->nr_ports = count;
	INIT_LIST_HEAD(&dev->endpoints);
	refcount_set(&dev->refs, 1);
	init_completion(&dev->released);
	for (i = 0; i < count; i++) {
		struct cma_port *port = &dev->ports[i];

		port->owner = dev;
		port->device = device;
		port->num = first + i;
		spin_lock_init(&port->lock);
		INIT_LIST_HEAD(&port->ids);
		cma_select_backends(port);
		usable |= !!port->conn;
	}
	if (!usable) {
		kfree(dev);
		return -EOPNOTSUPP;
	}

	ib_set_client_data(device, &cma_client, dev);
	mutex_lock(&cma_topology_lock);
	list_add_tail_rcu(&dev->node, &cma_devices);
	for (i = 0; i < count; i++)
		if (dev->ports[i].conn)
			list_add_tail_rcu(&dev->ports[i].node, &cma_ports);
	cma_listen_add_device(dev);
	mutex_unlock(&cma_topology_lock);
	trace_cm_add_one(device);
	return 0;
}

static void cma_evict(struct cma_id *id)
{
	struct rdma_cm_event event = { .event = RDMA_CM_EVENT_DEVICE_REMOVAL };

	mutex_lock(&id->handler_lock);
	if (cma_is_live(id)) {
		mutex_lock(&id->lock);
		cma_id_cancel(id);
		cma_apply(id, CMA_I_REMOVE);
		mutex_unlock(&id->lock);
		cma_fail(id, RDMA_CM_R_DEVICE_REMOVED, -ENODEV);
		if (cma_deliver(id, &event))
			cma_id_condemn(id);
	}
	mutex_unlock(&id->handler_lock);
}

static void cma_port_close(struct cma_port *port)
{
	struct cma_id *id;

	spin_lock(&port->lock);
	port->closed = true;
	while ((id = list_first_entry_or_null(&port->ids, struct cma_id, port_node))) {
		list_del_init(&id->port_node);
		cma_id_get(id);
		spin_unlock(&port->lock);
		cma_evict(id);
		cma_id_put(id);
		cond_resched();
		spin_lock(&port->lock);
	}
	spin_unlock(&port->lock);
}

/* Unpublish, tell every id, and wait until their owners have destroyed them. */
static void cma_device_remove(struct ib_device *device, void *data)
{
	struct cma_device *dev = data;
	u32 i;

	trace_cm_remove_one(device);
	mutex_lock(&cma_topology_lock);
	list_del_rcu(&dev->node);
	for (i = 0; i < dev->nr_ports; i++)
		if (dev->ports[i].conn)
			list_del_rcu(&dev->ports[i].node);
	mutex_unlock(&cma_topology_lock);

	cma_listen_remove_device(dev);
	for (i = 0; i < dev->nr_ports; i++)
		cma_port_close(&dev->ports[i]);
	cma_device_put(dev);
	wait_for_completion(&dev->released);
	/* Walkers of the lists call into the ib_device, so it too must wait. */
	synchronize_rcu();
	kfree(dev);
}

static struct ib_client cma_client = {
	.name = "cma",
	.add = cma_device_add,
	.remove = cma_device_remove,
};

int __init cma_device_init(void)
{
	return ib_register_client(&cma_client);
}

void cma_device_exit(void)
{
	ib_unregister_client(&cma_client);
}
