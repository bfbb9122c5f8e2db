// SPDX-License-Identifier: GPL-2.0-only
/* A device's listeners, by service ID. */
#include <linux/wait_bit.h>

#include "listener.h"
#include "run.h"

static atomic64_t icm_assigned_services;

static struct icm_id *icm_listener_of(const struct rb_node *node)
{
	return node ? rb_entry(node, struct icm_id, listen_node) : NULL;
}

static int icm_service_cmp(const void *key, const struct rb_node *node)
{
	u64 theirs = be64_to_cpu(icm_listener_of(node)->pub.service_id), ours = *(const u64 *)key;

	return (ours > theirs) - (ours < theirs);
}

static int icm_listener_cmp(struct rb_node *new, const struct rb_node *node)
{
	u64 service_id = be64_to_cpu(icm_listener_of(new)->pub.service_id);

	return icm_service_cmp(&service_id, node);
}

static struct icm_id *icm_listener_insert(struct icm_id *id, __be64 service_id, bool may_share)
{
	struct icm_id *holder;

	lockdep_assert_held(&id->dev->listen_lock);

	id->pub.service_id = service_id;
	holder = icm_listener_of(rb_find_add(&id->listen_node, &id->dev->listeners,
					     icm_listener_cmp));
	if (!holder)
		holder = id;
	else if (!may_share)
		return ERR_PTR(-EBUSY);
	else if (holder->pub.cm_handler != id->pub.cm_handler || holder->pub.context)
		return ERR_PTR(-EINVAL);
	holder->listen_shares++;
	return holder;
}

/* Returns @id, which now listens; or with @may_share another id that did already; or an error. */
struct icm_id *icm_listener_add(struct icm_id *id, __be64 service_id, bool may_share)
{
	struct icm_id *holder = ERR_PTR(-EINVAL);
	unsigned long flags;

	if (service_id == IB_CM_ASSIGN_SERVICE_ID)
		service_id |= cpu_to_be64(atomic64_fetch_inc(&icm_assigned_services));
	else if ((service_id & IB_SERVICE_ID_AGN_MASK) == IB_CM_ASSIGN_SERVICE_ID)
		return holder;

	spin_lock_irqsave(&id->lock, flags);
	if (id->pub.state == IB_CM_IDLE && id->machine.owned) {
		spin_lock(&id->dev->listen_lock);
		holder = icm_listener_insert(id, service_id, may_share);
		spin_unlock(&id->dev->listen_lock);
	}
	if (holder == id) {
		icm_run_plain(id, ICM_EVICT);
		icm_run_plain(id, ICM_DO_LISTEN);
	}
	spin_unlock_irqrestore(&id->lock, flags);
	return holder;
}

/* Gives up one share. After the last, waits for the callbacks of requests and returns true. */
bool icm_listener_remove(struct icm_id *id)
{
	bool last;

	spin_lock_irq(&id->dev->listen_lock);
	last = !--id->listen_shares;
	if (last)
		rb_erase(&id->listen_node, &id->dev->listeners);
	spin_unlock_irq(&id->dev->listen_lock);
	if (last)
		wait_var_event(&id->offers, !atomic_read(&id->offers));
	return last;
}

/* A reference to the service's listener, or NULL. Its owner stays until the offer is done. */
struct icm_id *icm_listener_offer(struct icm_device *dev, u64 service_id)
{
	struct icm_id *listener;

	spin_lock_irq(&dev->listen_lock);
	listener = icm_listener_of(rb_find(&service_id, &dev->listeners, icm_service_cmp));
	if (listener)
		atomic_inc(&icm_id_get(listener)->offers);
	spin_unlock_irq(&dev->listen_lock);
	return listener;
}

void icm_listener_offer_done(struct icm_id *listener)
{
	if (atomic_dec_and_test(&listener->offers))
		wake_up_var(&listener->offers);
}
