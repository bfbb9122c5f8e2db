/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A listener: an id's address and its choice of devices, an endpoint on each of those,
 * and one accept queue. An id with a device is a listener whose choice is that device.
 */
#ifndef CMA_LISTEN_LISTENER_H
#define CMA_LISTEN_LISTENER_H

#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "base/account.h"
#include "base/id.h"
#include "diag/why.h"

struct cma_pending;

/* What a listener needs from the floor above it. */
struct cma_listener_ops {
	/* Has the id look at @work: within this call if that cannot block. */
	void (*wake)(struct cma_id *id, enum cma_work work);
	/* For the connections of its requests; see struct cma_conn. */
	void (*notify)(struct cma_id *id);
	/*
	 * Gives a request to the client, as a new id. Returns 0 if the connection is no
	 * longer the listener's; -EAGAIN if that needs a call with @may_block; -ENOMEM if
	 * the request is worth trying again later; another error if it is to be refused.
	 */
	int (*serve)(struct cma_id *id, struct cma_pending *request, bool may_block);
};

struct cma_listener {
	refcount_t refs;
	u32 index;			/* in the table of all listeners */
	struct cma_id *id;		/* held */
	const struct cma_listener_ops *ops;
	struct cma_account *cgroup;	/* bounds what the owner's cgroup is not charged for */

	struct mutex lock;		/* protects the next three */
	struct xarray endpoints;
	struct xarray failures;		/* the last errno of each that would not open */
	u32 retry_ms;			/* the last wait; 0 if nothing is to be tried again */
	struct delayed_work retry;	/* holds a reference while it is pending */
	struct hlist_node watch_node;	/* linked once the network's changes matter to it */
	bool network_changed;
	void *bound_lower;		/* the lower id, if the id has a device; read under RCU */

	spinlock_t queue_lock;		/* protects the rest */
	bool stopped;			/* written under both locks */
	u32 nr_waiting;
	struct list_head queue;		/* of struct cma_pending, oldest first */
	struct list_head parked;	/* those that the client had no memory for */
	struct timer_list unpark;
	bool unpark_due;		/* set by that timer, without the lock */
	struct rcu_head rcu;
};

struct cma_listener *cma_listener_get(struct cma_id *id);
void cma_listener_put(struct cma_listener *listener);
int cma_listener_pin(struct cma_listener *listener, int kb, struct cma_why *why);
void cma_listener_unpin(struct cma_listener *listener, int kb);

#endif /* CMA_LISTEN_LISTENER_H */
