// SPDX-License-Identifier: GPL-2.0-only
/* Attaching to each port that speaks the IB CM, and leaving it. */
#include "closed.h"
#include "counters.h"
#include "courier.h"
#include "destroy.h"
#include "device.h"
#include "handle.h"
#include "keys.h"
#include "receive.h"
#include "waiting.h"

static void icm_port_changed(struct work_struct *work)
{
	struct icm_port *port = container_of(work, struct icm_port, changed);

	icm_handles_drop(port);
	if (port->is_roce) {
		icm_closed_doom(port, false);
		icm_evict(port);
	}
}

static void icm_on_device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct icm_device *dev = container_of(handler, struct icm_device, events);
	struct icm_port *port;

	switch (event->event) {
	case IB_EVENT_PORT_ACTIVE:
	case IB_EVENT_PORT_ERR:
	case IB_EVENT_LID_CHANGE:
	case IB_EVENT_GID_CHANGE:
	case IB_EVENT_PKEY_CHANGE:
	case IB_EVENT_CLIENT_REREGISTER:
		port = icm_port_of(dev, event->element.port_num);
		if (port)
			queue_work(icm_wq, &port->changed);
		break;
	default:
		break;
	}
}

static struct icm_port *icm_port_alloc(struct icm_device *dev, u32 num)
{
	struct icm_port *port = kzalloc(sizeof(*port), GFP_KERNEL);
	unsigned int shelf;

	if (!port)
		return NULL;
	port->dev = dev;
	port->num = num;
	port->is_roce = rdma_protocol_roce(dev->ibdev, num);
	spin_lock_init(&port->lock);
	for (shelf = 0; shelf < ICM_SHELVES; shelf++)
		INIT_LIST_HEAD(&port->shelves[shelf]);
	INIT_WORK(&port->changed, icm_port_changed);
	icm_handles_init(port);
	return port;
}

/* Tells the subnet manager whether the port has a CM. */
static int icm_port_announce(struct icm_port *port, bool supported)
{
	struct ib_port_modify change = {
		.set_port_cap_mask = supported ? IB_PORT_CM_SUP : 0,
		.clr_port_cap_mask = supported ? 0 : IB_PORT_CM_SUP,
	};

	return ib_modify_port(port->dev->ibdev, port->num, 0, &change);
}

/* Once the port has an agent, it needs icm_port_close() even if this fails. */
static int icm_port_open(struct icm_port *port)
{
	struct ib_mad_reg_req wanted = {
		.mgmt_class = IB_MGMT_CLASS_CM,
		.mgmt_class_version = ICM_CLASS_VERSION,
	};
	struct ib_mad_agent *agent;
	int err = icm_counters_show(port);

	if (err)
		return err;
	/* ib_core goes on answering Gets of our class, which rdma_cm's keepalive sends. */
	__set_bit(IB_MGMT_METHOD_SEND, wanted.method_mask);
	agent = ib_register_mad_agent(port->dev->ibdev, port->num, IB_QPT_GSI, &wanted, 0,
				      icm_on_sent, icm_on_received, port, 0);
	if (IS_ERR(agent)) {
		icm_counters_hide(port);
		return PTR_ERR(agent);
	}
	port->agent = agent;
	port->hi_tid = agent->hi_tid;
	return icm_port_announce(port, true);
}

static void icm_port_close(struct icm_port *port)
{
	icm_port_announce(port, false);
	icm_waiting_purge(port);
	cancel_work_sync(&port->changed);
	icm_evict(port);
	icm_handles_exit(port);
	ib_unregister_mad_agent(port->agent);
	icm_counters_hide(port);
}

static void icm_device_set_gone(struct icm_device *dev, bool gone)
{
	mutex_lock(&dev->rx_lock);
	WRITE_ONCE(dev->gone, gone);
	mutex_unlock(&dev->rx_lock);
}

static void icm_device_close(struct icm_device *dev)
{
	u32 num;

	icm_device_set_gone(dev, true);
	for (num = 0; num < dev->nr_ports; num++)
		if (dev->ports[num] && dev->ports[num]->agent)
			icm_port_close(dev->ports[num]);
	ib_set_client_data(dev->ibdev, &icm_client, NULL);
	icm_device_put(dev);
}

static int icm_device_open(struct icm_device *dev)
{
	int err = icm_keys_init(dev), nr_ports = 0;
	u32 num;

	if (!err)
		err = icm_peers_init(dev);
	rdma_for_each_port(dev->ibdev, num) {
		if (err || !rdma_cap_ib_cm(dev->ibdev, num))
			continue;
		dev->ports[num] = icm_port_alloc(dev, num);
		err = dev->ports[num] ? icm_port_open(dev->ports[num]) : -ENOMEM;
		nr_ports++;
	}
	return err || nr_ports ? err : -EOPNOTSUPP;
}

static int icm_add_device(struct ib_device *ibdev)
{
	struct icm_device *dev = icm_device_alloc(ibdev);
	int err;

	if (!dev)
		return -ENOMEM;
	dev->serve_peer = icm_serve_peer;
	/* Messages can arrive before their port knows its agent. */
	dev->gone = true;
	ib_set_client_data(ibdev, &icm_client, dev);
	err = icm_device_open(dev);
	if (err) {
		icm_device_close(dev);
		return err;
	}
	INIT_IB_EVENT_HANDLER(&dev->events, ibdev, icm_on_device_event);
	ib_register_event_handler(&dev->events);
	icm_device_set_gone(dev, false);
	return 0;
}

/* Clients were removed before us, and have destroyed their ids. */
static void icm_remove_device(struct ib_device *ibdev, void *data)
{
	struct icm_device *dev = data;
	struct icm_port *port;
	u32 num;

	ib_unregister_event_handler(&dev->events);
	/* DREQs of destroyed ids may still wait for the window or a handle. Send each once. */
	for (num = 0; num < dev->nr_ports; num++) {
		port = dev->ports[num];
		if (!port)
			continue;
		flush_work(&port->changed);
		icm_closed_doom(port, true);
		icm_evict(port);
	}
	flush_workqueue(icm_wq);
	icm_device_close(dev);
}

int __init icm_client_register(void)
{
	icm_client.add = icm_add_device;
	icm_client.remove = icm_remove_device;
	return ib_register_client(&icm_client);
}

void icm_client_unregister(void)
{
	ib_unregister_client(&icm_client);
	icm_devices_wait();
}
