// SPDX-License-Identifier: GPL-2.0-only
/* Calling the client. An id's work item does it, for one event at a time and in their order. */
#include <linux/wait_bit.h>

#include "../cma/compat/kernel.h"
#include "deliver.h"
#include "destroy.h"
#include "event.h"
#include "listener.h"
#include "quota.h"
#include "trace.h"

/* Drops the lock for the callback. */
static void icm_deliver_first(struct icm_id *id) __must_hold(&id->lock)
{
	struct icm_event queued = id->events[id->first_event];
	bool is_offer = id->is_offered;
	struct icm_report report __uninitialized;
	int verdict;

	id->first_event = (id->first_event + 1) % ICM_EVENTS_MAX;
	id->nr_events--;
	id->in_callback = true;
	icm_report(id, &queued, &report);
	spin_unlock_irq(&id->lock);

	verdict = id->pub.cm_handler(&id->pub, &report.event);
	if (queued.wc)
		ib_free_recv_mad(queued.wc);
	if (verdict) {
		trace_icm_handler_err(queued.type);
		icm_disown(id, verdict == -ENOMEM ? ICM_DO_DECLINE : ICM_DO_DESTROY);
	}
	if (is_offer)
		icm_listener_offer_done(id->listener);

	spin_lock_irq(&id->lock);
	id->in_callback = false;
	id->is_offered = false;
	icm_quota_sync(id);
}

void icm_deliver(struct work_struct *work)
{
	struct icm_id *id = container_of(work, struct icm_id, work);
	bool owned;

	spin_lock_irq(&id->lock);
	while (id->nr_events)
		icm_deliver_first(id);
	id->is_scheduled = false;
	owned = id->machine.owned;
	spin_unlock_irq(&id->lock);

	/* ib_destroy_cm_id() reads the flag under the lock, so this needs no barrier. */
	if (!owned)
		wake_up_var(&id->in_callback);
	icm_id_put(id);
}
