// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ids that wait for room in a peer's window. They are grouped in flows, which take turns, so
 * one user's storm of connects does not hold up another user's single one.
 *
 * A lane's queue lists the first id of each flow, by @flow_node. The ids of a flow form a ring,
 * by @queue_node. A queued id's timer is pending, and holds a reference for it.
 */
#include <linux/cred.h>
#include <linux/hash.h>

#include "window.h"

/* A user has a few flows, so that one dead service does not hold up all its others. */
#define ICM_FLOW_BITS	2

/* In the context of the call that opens or accepts the connection. */
void icm_window_choose_flow(struct icm_id *id, __be64 service_id)
{
	lockdep_assert_held(&id->lock);

	id->flow = (u64)__kuid_val(current_uid()) << ICM_FLOW_BITS |
		   hash_64(be64_to_cpu(service_id), ICM_FLOW_BITS);
}

static void icm_window_join(struct icm_id *id, struct list_head *queue)
{
	struct icm_id *first;

	list_for_each_entry(first, queue, flow_node) {
		if (first->flow == id->flow) {
			INIT_LIST_HEAD(&id->flow_node);
			list_add_tail(&id->queue_node, &first->queue_node);
			return;
		}
	}
	INIT_LIST_HEAD(&id->queue_node);
	list_add_tail(&id->flow_node, queue);
}

/* If @id was the first of its flow, the flow has had its turn. */
static void icm_window_leave(struct icm_id *id, struct list_head *queue)
{
	if (!list_empty(&id->flow_node) && !list_empty(&id->queue_node))
		list_add_tail(&list_next_entry(id, queue_node)->flow_node, queue);
	list_del(&id->flow_node);
	list_del(&id->queue_node);
}

/* After a step: brings the queues into line with @id's machine, which was in @old_lane. */
void icm_window_sync(struct icm_id *id, struct icm_peer *peer, enum icm_lane_kind old_lane)
{
	u8 queue = icm_machine_is_queued(&id->machine) ? id->machine.retry.lane : ICM_LANES;

	lockdep_assert_held(&id->lock);
	lockdep_assert_held(&peer->lock);

	if (queue != id->queue) {
		if (id->queue != ICM_LANES)
			icm_window_leave(id, &peer->queues[id->queue]);
		if (queue != ICM_LANES)
			icm_window_join(id, &peer->queues[queue]);
		id->queue = queue;
	}
	if (icm_lane_has_turn(&peer->lanes[old_lane]))
		icm_peer_wake(peer);
}

/* A reference to an id whose turn it is, or NULL. Replies go first: they end a handshake. */
struct icm_id *icm_window_next(struct icm_peer *peer)
{
	static const u8 order[] = { ICM_LANE_REP, ICM_LANE_DREQ, ICM_LANE_SIDR, ICM_LANE_REQ };
	struct icm_id *id = NULL;
	unsigned int i;

	spin_lock_irq(&peer->lock);
	for (i = 0; i < ARRAY_SIZE(order) && !id; i++)
		if (icm_lane_has_turn(&peer->lanes[order[i]]))
			id = icm_id_get(list_first_entry(&peer->queues[order[i]], struct icm_id,
							 flow_node));
	spin_unlock_irq(&peer->lock);
	return id;
}
