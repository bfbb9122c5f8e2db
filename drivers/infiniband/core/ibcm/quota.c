// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bounds what peers' requests make us hold. A request is charged from its arrival until the
 * peer has confirmed our answer, or it is over. Messages of existing connections never are.
 *
 * Each pair of sender and service has a share, which may grow only while it is smaller than
 * what is left. So one sender's flood of one service takes half at most.
 *
 * A request that a client keeps unanswered counts against its own listener, and not against the
 * port. Otherwise any user could fill the port by listening and never accepting.
 */
#include <linux/jhash.h>
#include <linux/net.h>

#include "quota.h"
#include "settings.h"

/* A listener gets this many even on a full port, so that other listeners cannot starve it. */
#define ICM_LISTENER_FLOOR	2
#define ICM_UNANSWERED		(ICM_HOLDING_REQ | ICM_IN(SIDR_REQ_RCVD))

static u32 icm_share_seed __read_mostly;

/* Returns the share that was charged, or NULL. @listener is NULL while it is not known. */
atomic_t *icm_quota_charge(struct icm_port *port, const struct icm_sender *sender, u64 service_id,
			   struct icm_id *listener)
{
	s64 left = (s64)READ_ONCE(icm_max_requests) - atomic_read(&port->requests);
	atomic_t *share;
	u32 hash;

	lockdep_assert_held(&port->dev->rx_lock);

	if (listener)
		left -= atomic_read(&listener->kept);
	get_random_once(&icm_share_seed, sizeof(icm_share_seed));
	hash = jhash2((const u32 *)sender, sizeof(*sender) / sizeof(u32), icm_share_seed);
	share = &port->shares[jhash_2words(service_id, service_id >> 32, hash) % ICM_SHARES];
	if (atomic_read(share) >= left &&
	    (!listener || atomic_read(&listener->requests) >= ICM_LISTENER_FLOOR))
		return NULL;
	atomic_inc(share);
	atomic_inc(&port->requests);
	if (listener)
		atomic_inc(&listener->requests);
	return share;
}

void icm_quota_uncharge(struct icm_port *port, atomic_t *share, struct icm_id *listener)
{
	atomic_dec(share);
	atomic_dec(&port->requests);
	if (listener)
		atomic_dec(&listener->requests);
}

/* After a step, and after the request's callback. */
void icm_quota_sync(struct icm_id *id)
{
	bool is_kept = !id->is_offered && icm_machine_is(&id->machine, ICM_UNANSWERED);
	int change = is_kept - id->is_kept;

	lockdep_assert_held(&id->lock);

	if (!id->share)
		return;
	if (change) {
		id->is_kept = is_kept;
		atomic_add(change, &id->listener->kept);
		atomic_sub(change, &id->request_port->requests);
	}
	if (id->is_offered || is_kept || id->machine.state == ICM_REP_SENT)
		return;
	icm_quota_uncharge(id->request_port, id->share, id->listener);
	id->share = NULL;
}
