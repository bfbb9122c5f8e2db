/* SPDX-License-Identifier: GPL-2.0-only */
/* RDMA devices and their ports. */
#ifndef CMA_BASE_PORT_H
#define CMA_BASE_PORT_H

#include <linux/rculist.h>
#include <rdma/ib_addr.h>

struct cma_link_ops;
struct cma_proto_ops;

struct cma_port {
	struct cma_device *owner;
	struct ib_device *device;
	u32 num;
	/* Chosen once; NULL if the port has no protocol that we speak. */
	const struct cma_proto_ops *proto;
	const struct cma_link_ops *link;
	enum rdma_transport_type transport;	/* shown to clients; nothing here tests it */
	u8 kind;			/* the node type, for clients that ask by it */
	struct list_head node;		/* in cma_ports, if it has backends */

	/* Set through configfs */
	enum ib_gid_type gid_type;
	u8 tos;

	void *proto_data;		/* the protocol's own */
	ktime_t event_at;
	u8 event;			/* enum rdma_cm_net_event, the last one */
	atomic_t probes;		/* keepalive's messages in the MAD layer */
	spinlock_t lock;		/* protects @ids */
	struct list_head ids;
};

struct cma_device {
	struct ib_device *ib;
	refcount_t refs;		/* removal waits for them all */
	struct completion released;
	bool leaving;			/* removal has begun, so nothing new may use it */
	struct ib_event_handler events;
	u32 nr_ports;
	struct cma_port ports[];
};

/* The usable ports, in registration order; read under RCU. */
extern struct list_head cma_ports;

#define cma_for_each_port(port) list_for_each_entry_rcu(port, &cma_ports, node)

/* A way out: a port, and the link's addresses. It holds the device and the GID. */
struct cma_source {
	struct cma_port *port;
	struct rdma_dev_addr addr;
};

static inline void cma_device_get(struct cma_device *dev)
{
	refcount_inc(&dev->refs);
}

static inline bool cma_device_tryget(struct cma_device *dev)
{
	return refcount_inc_not_zero(&dev->refs);
}

/* The netdev that the driver has tied to the port, if any; under RCU. */
static inline struct net_device *cma_port_netdev(const struct cma_port *port)
{
	return rcu_dereference(port->device->port_data[port->num].netdev);
}

static inline bool cma_port_is_leaving(const struct cma_port *port)
{
	return READ_ONCE(port->owner->leaving);
}

/* Also before our own removal begins, as other clients of ib_core hear of it before we do. */
static inline bool cma_port_is_doomed(const struct cma_port *port)
{
	return cma_port_is_leaving(port) || mutex_is_locked(&port->device->unregistration_lock);
}

void cma_device_put(struct cma_device *dev);
int cma_device_publish(struct cma_device *dev);
void cma_device_unpublish(struct cma_device *dev);
struct cma_device *cma_device_next(unsigned long *index);
struct cma_device *cma_device_by_name(const struct net *net, const char *name);
struct cma_port *cma_port_get(struct ib_device *device, u32 num);
bool cma_port_is_active(const struct cma_port *port);
void cma_source_hold(const struct cma_source *source);
void cma_drop_gid(struct rdma_dev_addr *addr);
void cma_source_put(struct cma_source *source);

#endif /* CMA_BASE_PORT_H */
