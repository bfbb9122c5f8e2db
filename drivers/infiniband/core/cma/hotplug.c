// SPDX-License-Identifier: GPL-2.0-only
/* Devices coming and going. */
#include "base/id.h"
#include "base/link.h"
#include "base/port.h"
#include "base/proto.h"
#include "deliver.h"
#include "destroy.h"
#include "diag/explain.h"
#include "diag/trace.h"
#include "ending.h"
#include "hotplug.h"
#include "listen/table.h"
#include "select.h"
#include "state.h"

static struct ib_client cma_client;

/* Kept for the endings that follow. A netdev's events are noted in each id; see netwatch.c. */
static void cma_device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct cma_device *dev = container_of(handler, struct cma_device, events);
	bool fatal = event->event == IB_EVENT_DEVICE_FATAL;
	struct cma_port *port;

	for (port = dev->ports; port < dev->ports + dev->nr_ports; port++) {
		if (!fatal && (event->event != IB_EVENT_PORT_ERR ||
			       event->element.port_num != port->num ||
			       (port->link && port->link->needs_netdev)))
			continue;
		WRITE_ONCE(port->event, fatal ? RDMA_CM_N_DEVICE_FATAL : RDMA_CM_N_PORT_DOWN);
		WRITE_ONCE(port->event_at, ktime_get());
	}
}

static void cma_device_free(struct cma_device *dev)
{
	struct cma_port *port;

	for (port = dev->ports; port < dev->ports + dev->nr_ports; port++)
		if (port->proto_data)
			port->proto->port_stop(port);
	kfree(dev);
}

static int cma_device_add(struct ib_device *device)
{
	u32 first = rdma_start_port(device);
	u32 i, count = rdma_end_port(device) - first + 1;
	struct cma_device *dev;
	bool usable = false;
	int err;

	dev = kzalloc(struct_size(dev, ports, count), GFP_KERNEL);
	if (!dev)
		return -ENOMEM;
	dev->ib = device;
	dev->nr_ports = count;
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
		usable |= !!port->proto;
		if (port->proto && port->proto->port_start)
			port->proto->port_start(port);
	}
	err = usable ? cma_device_publish(dev) : -EOPNOTSUPP;
	if (err) {
		cma_device_free(dev);
		return err;
	}

	INIT_IB_EVENT_HANDLER(&dev->events, device, cma_device_event);
	ib_register_event_handler(&dev->events);
	ib_set_client_data(device, &cma_client, dev);
	cma_listeners_reconcile();
	trace_cm_add_one(device);
	return 0;
}

static void cma_evict(struct cma_id *id)
{
	struct rdma_cm_event event = { .event = RDMA_CM_EVENT_DEVICE_REMOVAL };

	mutex_lock(&id->handler_lock);
	if (cma_is_live(id)) {
		mutex_lock(&id->lock);
		if (cma_id_is_connected(id))
			cma_end_with_id(id, RDMA_CM_E_DEVICE_REMOVAL);
		else
			cma_explain(id, RDMA_CM_R_DEVICE_REMOVED, -ENODEV);
		cma_id_cancel(id);
		cma_apply(id, CMA_IN_REMOVE);
		mutex_unlock(&id->lock);
		if (cma_deliver(id, &event))
			cma_id_condemn(id);
	}
	mutex_unlock(&id->handler_lock);
}

static void cma_port_close(struct cma_port *port)
{
	struct cma_id *id;

	spin_lock(&port->lock);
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
	ib_unregister_event_handler(&dev->events);
	cma_device_unpublish(dev);
	cma_listeners_reconcile();
	for (i = 0; i < dev->nr_ports; i++)
		cma_port_close(&dev->ports[i]);
	cma_device_put(dev);
	wait_for_completion(&dev->released);
	/* Walkers of the lists call into the ib_device, so it too must wait. */
	synchronize_rcu();
	cma_device_free(dev);
}

/* A listener can be restricted to a device's name. */
static void cma_device_rename(struct ib_device *device, void *data)
{
	cma_listeners_reconcile();
}

static struct ib_client cma_client = {
	.name = "cma",
	.add = cma_device_add,
	.remove = cma_device_remove,
	.rename = cma_device_rename,
};

int __init cma_device_init(void)
{
	return ib_register_client(&cma_client);
}

void cma_device_exit(void)
{
	ib_unregister_client(&cma_client);
}
