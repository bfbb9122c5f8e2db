// SPDX-License-Identifier: GPL-2.0-only
/*
 * Posting a message. The MAD layer sends it once and keeps no timer for it. Whatever keeps a
 * message from going out for now, such as a lack of memory, counts as its loss on the wire.
 */
#include "handle.h"
#include "route.h"
#include "send.h"

#define ICM_SPARES_MAX	128

struct icm_backlogged {
	struct list_head node;
	struct icm_envelope to;
	union icm_mad mad;
};

/* For a message that has completed, or could not be posted. */
void icm_send_release(struct ib_mad_send_buf *buf)
{
	struct icm_handle *handle = buf->context[0];
	struct icm_port *port = handle->peer->port;
	struct icm_spare *spare = buf->mad;

	if (buf->context[1] && atomic_add_unless(&port->spares, 1, ICM_SPARES_MAX)) {
		spare->buf = buf;
		llist_add(&spare->node, &handle->spares);
	} else {
		ib_free_send_mad(buf);
	}
	atomic_dec(&port->sends);
	icm_handle_put(handle);
}

/* A buffer's QP number and P_Key are fixed, so only those with the usual ones are kept. */
static struct ib_mad_send_buf *icm_buffer(struct icm_handle *handle, const struct icm_envelope *to)
{
	bool is_usual = to->qpn == 1 && !to->pkey_index;
	struct llist_node *node = is_usual ? llist_del_first(&handle->spares) : NULL;
	struct icm_port *port = handle->peer->port;
	struct ib_mad_send_buf *buf;

	if (node) {
		atomic_dec(&port->spares);
		return llist_entry(node, struct icm_spare, node)->buf;
	}
	buf = ib_create_send_mad(port->agent, to->qpn, to->pkey_index, 0, IB_MGMT_MAD_HDR,
				 IB_MGMT_MAD_DATA, GFP_ATOMIC | __GFP_NOWARN, IB_MGMT_BASE_VERSION);
	if (!IS_ERR(buf)) {
		buf->ah = handle->ah;
		buf->context[0] = handle;
		buf->context[1] = is_usual ? handle : NULL;
	}
	return buf;
}

static int icm_post(struct icm_handle *handle, const union icm_mad *mad,
		    const struct icm_envelope *to)
{
	struct icm_port *port = handle->peer->port;
	struct ib_mad_send_buf *buf;
	int err;

	lockdep_assert_held(&handle->peer->lock);

	buf = icm_buffer(handle, to);
	if (IS_ERR(buf))
		return PTR_ERR(buf);
	memcpy(buf->mad, mad, sizeof(*mad));
	refcount_inc(&handle->refs);
	WRITE_ONCE(handle->used, true);
	atomic_inc(&port->sends);

	err = ib_post_send_mad(buf, NULL);
	if (err) {
		icm_send_release(buf);
		return err;
	}
	icm_count(port, ICM_TX_MSGS, icm_mad_type(mad));
	if (to->is_repeat)
		icm_count(port, ICM_TX_RETRIES, icm_mad_type(mad));
	return 0;
}

static void icm_backlog_add(struct icm_peer *peer, const union icm_mad *mad,
			    const struct icm_envelope *to)
{
	struct icm_backlogged *entry = kmalloc(sizeof(*entry), GFP_ATOMIC | __GFP_NOWARN);

	if (!entry)
		return;
	entry->to = *to;
	entry->mad = *mad;
	list_add_tail(&entry->node, &peer->backlog);
	atomic_inc(&peer->port->sends);
	icm_peer_wake(peer);
}

/* Returns an error only if the MAD layer refuses the message, so that a repeat would not help. */
int icm_send(struct icm_peer *peer, const union icm_mad *mad, const struct icm_envelope *to)
{
	struct icm_handle *handle = peer->handles[to->track];
	int err;

	lockdep_assert_held(&peer->lock);

	if (icm_is_gone(peer->port->dev) || !icm_link_is_up(&peer->attr))
		return 0;
	if (!handle && to->track == ICM_TRACK_DETOUR) {
		peer->wants_detour = true;
		icm_peer_wake(peer);
		handle = peer->handles[ICM_TRACK_USUAL];
	}
	if (!handle || !list_empty(&peer->backlog)) {
		icm_backlog_add(peer, mad, to);
		return 0;
	}
	err = icm_post(handle, mad, to);
	return err == -ENOMEM ? 0 : err;
}

/* Makes the handles that messages have asked for, and posts those messages. May sleep. */
void icm_send_backlog(struct icm_peer *peer)
{
	struct icm_backlogged *entry;
	bool wants_detour;
	int err = 0;

	spin_lock_irq(&peer->lock);
	while (!list_empty(&peer->backlog)) {
		if (!err && !peer->handles[ICM_TRACK_USUAL]) {
			spin_unlock_irq(&peer->lock);
			err = icm_handle_make(peer, ICM_TRACK_USUAL);
			spin_lock_irq(&peer->lock);
			continue;
		}
		entry = list_first_entry(&peer->backlog, struct icm_backlogged, node);
		list_del(&entry->node);
		if (!err && icm_link_is_up(&peer->attr))
			icm_post(peer->handles[ICM_TRACK_USUAL], &entry->mad, &entry->to);
		atomic_dec(&peer->port->sends);
		spin_unlock_irq(&peer->lock);
		kfree(entry);
		spin_lock_irq(&peer->lock);
	}
	wants_detour = peer->wants_detour;
	peer->wants_detour = false;
	spin_unlock_irq(&peer->lock);

	if (wants_detour)
		icm_handle_make(peer, ICM_TRACK_DETOUR);
}
