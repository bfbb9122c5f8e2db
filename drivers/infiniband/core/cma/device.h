/* SPDX-License-Identifier: GPL-2.0-only */
/* RDMA devices and their ports, and the choice of one for an id. */
#ifndef CMA_DEVICE_H
#define CMA_DEVICE_H

#include <linux/rculist.h>

#include "id.h"

struct cma_port {
	struct cma_device *owner;
	struct ib_device *device;
	u32 num;
	/* Chosen once; NULL if the port has no protocol that we speak. */
	const struct cma_conn_ops *conn;
	const struct cma_link_ops *link;
	enum rdma_transport_type transport;	/* shown to clients; nothing here tests it */
	struct list_head node;		/* in cma_ports, if it has backends */

	/* Set through configfs */
	enum ib_gid_type gid_type;
	u8 tos;

	spinlock_t lock;		/* protects @ids and @closed */
	struct list_head ids;
	bool closed;
};

struct cma_device {
	struct ib_device *ib;
	struct list_head node;		/* in cma_devices */
	struct list_head endpoints;	/* of wildcard listeners */
	refcount_t refs;		/* removal waits for them all */
	struct completion released;
	u32 nr_ports;
	struct cma_port ports[];
};

/* Both are in registration order; written under cma_topology_lock, read under RCU. */
extern struct list_head cma_devices;
extern struct list_head cma_ports;
extern struct mutex cma_topology_lock;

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

/* device.c */
void cma_device_put(struct cma_device *dev);
struct cma_device *cma_device_by_name(const char *name);
struct cma_port *cma_port_get(struct ib_device *device, u32 num);
bool cma_port_is_active(const struct cma_port *port);
const struct cma_conn_ops *cma_port_conn(const struct cma_port *port, enum ib_qp_type qp_type);
int cma_attach(struct cma_id *id, struct cma_source *source);
void cma_detach(struct cma_id *id);
int cma_device_init(void);
void cma_device_exit(void);

/* bond.c */
int cma_bond_init(void);
void cma_bond_exit(void);

/* source.c */
bool cma_may_use(const struct cma_id *id, const struct cma_port *port);
void cma_source_put(struct cma_source *source);
bool cma_port_has_ip(struct cma_port *port, struct net_device *ndev, const union cma_addr *ip);
int cma_source_by_ip(struct cma_id *id, const union cma_addr *ip, struct cma_source *source);
int cma_source_by_gid(struct cma_id *id, const struct sockaddr_ib *addr, struct cma_source *source);
bool cma_path_ends_here(struct net *net, const struct sa_path_rec *path);
bool cma_source_for_gid(struct cma_id *id, const struct sockaddr_ib *dst,
			struct cma_source *source);
int cma_source_for_loopback(struct cma_id *id, sa_family_t family, struct cma_source *source);
struct net_device *cma_source_netdev(struct cma_id *id, const union cma_addr *ip);
int cma_source_steer(struct cma_id *id, const union cma_addr *dst);
int cma_source_scope(struct cma_id *id, const union cma_addr *dst);

#endif /* CMA_DEVICE_H */
