// SPDX-License-Identifier: GPL-2.0-only
/* The calls of <rdma/ib_cm_ext.h>. They only report, and change nothing in the protocol. */
#include "observer.h"
#include "route.h"

/* Longer than the 4.3 s after which a stock peer has had a second DREQ. */
#define ICM_UNANSWERED_MS	5000

static const struct ib_cm_observer __rcu *icm_observer;

void icm_tell_refusal(const struct ib_cm_refusal *refusal)
{
	const struct ib_cm_observer *observer;

	rcu_read_lock();
	observer = rcu_dereference(icm_observer);
	if (observer)
		observer->refused(refusal);
	rcu_read_unlock();
}

/* Whether the silence can be the peer's: nothing here has kept our messages from leaving. */
static bool icm_could_send(const struct icm_peer *peer)
{
	return !READ_ONCE(peer->port->sends_fail) && icm_link_is_up(&peer->attr) &&
	       icm_route_exists(&peer->attr);
}

/* After a timer of @id has run. The caller has a reference, and holds no lock. */
void icm_tell_if_unanswered(struct icm_id *id)
{
	const struct ib_cm_observer *observer;
	struct icm_peer *peer = NULL;
	u32 waited_ms = 0;

	if (!READ_ONCE(id->is_watched))
		return;
	spin_lock_irq(&id->lock);
	if (id->machine.state == ICM_CLOSING && !icm_machine_is_queued(&id->machine))
		waited_ms = ktime_ms_delta(ktime_get(), id->machine.retry.sent_at);
	if (id->is_watched && waited_ms >= ICM_UNANSWERED_MS) {
		id->is_watched = false;
		peer = icm_peer_get(id->way.peer);
	}
	spin_unlock_irq(&id->lock);
	if (!peer)
		return;

	rcu_read_lock();
	observer = rcu_dereference(icm_observer);
	if (observer && icm_could_send(peer))
		observer->unanswered(&id->tag, waited_ms);
	rcu_read_unlock();
	icm_peer_put(peer);
}

static void icm_observe(const struct ib_cm_observer *observer)
{
	rcu_assign_pointer(icm_observer, observer);
	if (!observer)
		synchronize_rcu();
}

static void icm_tally(struct ib_cm_id *cm_id, struct ib_cm_tally *tally)
{
	const struct icm_id *id = to_icm_id(cm_id);

	tally->repeats = READ_ONCE(id->tally.repeats);
	tally->unheard = READ_ONCE(id->tally.unheard);
}

static void icm_watch_close(struct ib_cm_id *cm_id, const struct ib_cm_tag *tag)
{
	struct icm_id *id = to_icm_id(cm_id);

	spin_lock_irq(&id->lock);
	id->tag = *tag;
	WRITE_ONCE(id->is_watched, true);
	spin_unlock_irq(&id->lock);
}

const struct ib_cm_ext ib_cm_ext = {
	.observe = icm_observe,
	.tally = icm_tally,
	.watch_close = icm_watch_close,
};
EXPORT_SYMBOL_GPL(ib_cm_ext);
