// SPDX-License-Identifier: GPL-2.0-only
/* An id's owner leaves at once. What the peer still needs of the id is done without it. */
#include <linux/wait_bit.h>

#include "closed.h"
#include "destroy.h"
#include "listener.h"
#include "run.h"

/* Forgets destroyed ids until the port holds no more than it may. */
void icm_evict(struct icm_port *port)
{
	struct icm_id *id;

	while ((id = icm_closed_victim(port))) {
		spin_lock_irq(&id->lock);
		if (!icm_run_plain(id, ICM_EVICT))
			icm_stat(port, ICM_EVICTED);
		spin_unlock_irq(&id->lock);
		icm_id_put(id);
		cond_resched();
	}
}

/* Drops the owner's reference, and the events that it has not had. The caller has its own. */
void icm_disown(struct icm_id *id, enum icm_input input)
{
	struct icm_port *port = NULL;
	struct icm_event *event;

	spin_lock_irq(&id->lock);
	/* A callback may ask for this while the owner is in ib_destroy_cm_id(). */
	if (id->machine.owned) {
		icm_run_plain(id, input);
		icm_id_put_spare(id);
	}
	while (id->nr_events) {
		event = &id->events[(id->first_event + --id->nr_events) % ICM_EVENTS_MAX];
		if (event->wc)
			ib_free_recv_mad(event->wc);
	}
	if (id->shelf != ICM_SHELVES)
		port = id->way.peer->port;
	spin_unlock_irq(&id->lock);
	if (port)
		icm_evict(port);
}

static bool icm_is_in_callback(struct icm_id *id)
{
	bool in_callback;

	spin_lock_irq(&id->lock);
	in_callback = id->in_callback;
	spin_unlock_irq(&id->lock);
	return in_callback;
}

/* Waits for a callback that is running, and never for the peer. No callback follows. */
void ib_destroy_cm_id(struct ib_cm_id *cm_id)
{
	struct icm_id *id = to_icm_id(cm_id);

	might_sleep();

	if (READ_ONCE(id->listen_shares) && !icm_listener_remove(id))
		return;
	icm_id_get(id);
	icm_disown(id, ICM_DO_DESTROY);
	wait_var_event(&id->in_callback, !icm_is_in_callback(id));
	icm_id_put(id);
}
EXPORT_SYMBOL(ib_destroy_cm_id);
