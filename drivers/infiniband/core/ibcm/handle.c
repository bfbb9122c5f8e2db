// SPDX-License-Identifier: GPL-2.0-only
/*
 * Address handles. Some adapters take a millisecond to make one, and spin for that long unless
 * they may sleep. So handles are made and destroyed only where they may, and are kept a while.
 */
#include <linux/wait_bit.h>

#include "handle.h"

#define ICM_HANDLES_MAX		2048
#define ICM_VICTIM_TRIES	16
/* A handle goes after one whole such period without use. */
#define ICM_REAP_INTERVAL	(15 * HZ)
/* Changes both halves of a label, and what RoCE v2 folds them to for the UDP source port. */
#define ICM_DETOUR_BITS		0x52b6d

static void icm_handle_uncount(struct icm_port *port)
{
	if (atomic_dec_and_test(&port->live_handles))
		wake_up_var(&port->live_handles);
}

static void icm_handle_release(struct work_struct *work)
{
	struct icm_handle *handle = container_of(work, struct icm_handle, release);
	struct icm_port *port = handle->peer->port;
	struct icm_spare *spare, *next;

	llist_for_each_entry_safe(spare, next, llist_del_all(&handle->spares), node) {
		atomic_dec(&port->spares);
		ib_free_send_mad(spare->buf);
	}
	rdma_destroy_ah(handle->ah, RDMA_DESTROY_AH_SLEEPABLE);
	icm_peer_put(handle->peer);
	icm_handle_uncount(port);
	kfree(handle);
}

void icm_handle_put(struct icm_handle *handle)
{
	if (refcount_dec_and_test(&handle->refs))
		queue_work(icm_wq, &handle->release);
}

static void icm_handle_drop(struct icm_port *port, struct icm_handle *handle)
{
	lockdep_assert_held(&port->lock);

	list_del(&handle->node);
	port->nr_handles--;
	spin_lock(&handle->peer->lock);
	handle->peer->handles[handle->track] = NULL;
	spin_unlock(&handle->peer->lock);
	icm_handle_put(handle);
}

/* Prefers an old handle whose peer has no ids, so that a flood of strangers displaces itself. */
static struct icm_handle *icm_handle_victim(struct icm_port *port)
{
	struct icm_handle *handle;
	unsigned int tries;

	for (tries = 0; tries < ICM_VICTIM_TRIES; tries++) {
		handle = list_first_entry(&port->handles, struct icm_handle, node);
		if (refcount_read(&handle->peer->refs) == 1)
			break;
		list_move_tail(&handle->node, &port->handles);
	}
	return handle;
}

static void icm_handle_install(struct icm_port *port, struct icm_handle *handle)
{
	spin_lock_irq(&port->lock);
	if (port->nr_handles >= ICM_HANDLES_MAX)
		icm_handle_drop(port, icm_handle_victim(port));
	list_add_tail(&handle->node, &port->handles);
	port->nr_handles++;
	spin_lock(&handle->peer->lock);
	handle->peer->handles[handle->track] = handle;
	spin_unlock(&handle->peer->lock);
	if (icm_is_gone(port->dev))
		icm_handle_drop(port, handle);
	else
		queue_delayed_work(icm_wq, &port->reaper, ICM_REAP_INTERVAL);
	spin_unlock_irq(&port->lock);
}

static int icm_handle_create(struct icm_peer *peer, enum icm_track track)
{
	struct icm_handle *handle = kzalloc(sizeof(*handle), GFP_KERNEL);
	struct rdma_ah_attr attr = peer->attr;
	struct icm_port *port = peer->port;
	struct ib_ah *ah;

	if (!handle)
		return -ENOMEM;
	attr.grh.flow_label = peer->flow_label ^ (track == ICM_TRACK_DETOUR ? ICM_DETOUR_BITS : 0);
	ah = rdma_create_ah(port->agent->qp->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
	if (IS_ERR(ah)) {
		kfree(handle);
		return PTR_ERR(ah);
	}
	icm_stat(port, ICM_HANDLES_MADE);
	handle->ah = ah;
	handle->peer = icm_peer_get(peer);
	handle->track = track;
	handle->used = true;
	refcount_set(&handle->refs, 1);
	INIT_WORK(&handle->release, icm_handle_release);
	icm_handle_install(port, handle);
	return 0;
}

/* Makes the handle unless the peer has it. An event can drop it again at any time. */
int icm_handle_make(struct icm_peer *peer, enum icm_track track)
{
	struct icm_port *port = peer->port;
	int err = 0;

	might_sleep();

	if (READ_ONCE(peer->handles[track]))
		return 0;
	mutex_lock(&peer->handle_lock);
	if (!READ_ONCE(peer->handles[track])) {
		/* Either the removal sees this count and waits, or we see the removal. */
		atomic_inc(&port->live_handles);
		smp_mb__after_atomic();	/* pairs with icm_handles_exit() */
		err = icm_is_gone(port->dev) ? -EINVAL : icm_handle_create(peer, track);
		if (err)
			icm_handle_uncount(port);
	}
	mutex_unlock(&peer->handle_lock);
	return err;
}

static void icm_handles_sweep(struct icm_port *port, bool all)
{
	struct icm_handle *handle, *next;

	spin_lock_irq(&port->lock);
	list_for_each_entry_safe(handle, next, &port->handles, node) {
		if (all || !READ_ONCE(handle->used))
			icm_handle_drop(port, handle);
		else
			WRITE_ONCE(handle->used, false);
	}
	if (port->nr_handles)
		queue_delayed_work(icm_wq, &port->reaper, ICM_REAP_INTERVAL);
	spin_unlock_irq(&port->lock);
}

static void icm_handles_reap(struct work_struct *work)
{
	icm_handles_sweep(container_of(to_delayed_work(work), struct icm_port, reaper), false);
}

/* A handle holds a GID, and perhaps the LID or the bond member that was current then. */
void icm_handles_drop(struct icm_port *port)
{
	icm_handles_sweep(port, true);
}

void icm_handles_init(struct icm_port *port)
{
	INIT_LIST_HEAD(&port->handles);
	INIT_DELAYED_WORK(&port->reaper, icm_handles_reap);
}

/* For a device that is marked as gone. Waits until the last posted message has completed. */
void icm_handles_exit(struct icm_port *port)
{
	smp_mb();	/* pairs with icm_handle_make() */
	icm_handles_drop(port);
	wait_var_event(&port->live_handles, !atomic_read(&port->live_handles));
	cancel_delayed_work_sync(&port->reaper);
}
