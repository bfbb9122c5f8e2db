/* SPDX-License-Identifier: GPL-2.0-only */
/* Devices and their ports. */
#ifndef ICM_PORT_H
#define ICM_PORT_H

#include <linux/kref.h>
#include <linux/rhashtable-types.h>
#include <rdma/ib_mad.h>

#include "proto/wire.h"

#define ICM_SHARES	256
#define ICM_DIGESTS	64

/* Counted for each type of message. */
enum icm_traffic { ICM_TX_MSGS, ICM_TX_RETRIES, ICM_RX_MSGS, ICM_RX_DUPLICATES, ICM_TRAFFICS };

/* Counted for the port. All but the last two are reasons to drop a message. */
enum icm_stat {
	ICM_MALFORMED,
	ICM_WRONG_SENDER,
	ICM_UNMATCHED,
	ICM_OVERFLOW,
	ICM_NO_ROUTE,
	ICM_EVICTED,
	ICM_HANDLES_MADE,
	ICM_STATS
};

/* Where a port keeps an id that has no owner, in the order in which they are evicted. */
enum icm_shelf { ICM_SHELF_DOOMED, ICM_SHELF_REMEMBERED, ICM_SHELF_CLOSING, ICM_SHELVES };

/* A request that was rejected as stale. */
struct icm_stale {
	u32 digest;
	u64 until;			/* jiffies; its copies are rejected so long */
};

struct icm_port {
	struct icm_device *dev;
	struct ib_mad_agent *agent;	/* may be used by whoever holds a handle */
	u32 num;
	u32 hi_tid;
	bool is_roce;
	bool sends_fail;		/* the last send completed with an error */

	spinlock_t lock;		/* protects the lists, and their lengths */
	struct list_head handles;	/* oldest first */
	unsigned int nr_handles;
	struct list_head shelves[ICM_SHELVES];
	unsigned int nr_closed;

	atomic_t live_handles;		/* including those that only sends still use */
	atomic_t sends;			/* posted, or waiting for a handle */
	atomic_t spares;		/* send buffers that its handles keep */
	atomic_t requests;		/* see quota.c */
	atomic_t shares[ICM_SHARES];

	/* Digests of recent requests, by which their repeats are known; under the rx_lock. */
	u32 reported[ICM_DIGESTS];	/* the observer was told of their refusal */
	struct icm_stale stale[ICM_DIGESTS];

	struct delayed_work reaper;	/* of idle handles */
	struct work_struct changed;	/* after an event of the port */

	atomic_long_t traffic[ICM_TRAFFICS][ICM_TYPES];
	atomic_long_t stats[ICM_STATS];
};

/* Ids and peers hold a reference, so it can outlast the device's removal. */
struct icm_device {
	struct ib_device *ibdev;
	struct kref refs;
	bool gone;			/* nothing is sent or received any more */
	work_func_t serve_peer;		/* see courier.c */

	struct mutex rx_lock;		/* one received message at a time; covers adding keys */
	struct rhashtable requests;	/* see keys.c */
	struct rhashtable qps;
	struct rhashtable peers;

	spinlock_t listen_lock;		/* protects @listeners, and their shares */
	struct rb_root listeners;

	struct ib_event_handler events;
	struct work_struct release;
	struct rcu_head rcu;
	u32 nr_ports;
	struct icm_port *ports[];	/* by number; NULL if the port has no IB CM */
};

extern struct ib_client icm_client;
/* Clients' callbacks; and our own work, which waits for no client. */
extern struct workqueue_struct *icm_event_wq, *icm_wq;

struct icm_device *icm_device_alloc(struct ib_device *ibdev);
struct icm_device *icm_device_of(struct ib_device *ibdev);
void icm_device_put(struct icm_device *dev);
void icm_devices_wait(void);

static inline bool icm_is_gone(const struct icm_device *dev)
{
	return READ_ONCE(dev->gone);
}

static inline struct icm_port *icm_port_of(const struct icm_device *dev, u32 num)
{
	return num < dev->nr_ports ? dev->ports[num] : NULL;
}

static inline void icm_count(struct icm_port *port, enum icm_traffic what, enum icm_type type)
{
	atomic_long_inc(&port->traffic[what][type]);
}

static inline void icm_stat(struct icm_port *port, enum icm_stat what)
{
	atomic_long_inc(&port->stats[what]);
}

#endif /* ICM_PORT_H */
