// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table of peers. An entry is found by all that its address handle holds, so a lookup
 * after a route or neighbour has changed leads to another entry. A connection keeps its entry,
 * as its QP keeps its address. An entry that no id uses lasts as long as its handles, whose
 * number is bounded.
 */
#include <linux/rhashtable.h>
#include <rdma/ib_cache.h>

#include "peer.h"

static const struct rhashtable_params icm_peer_params = {
	.key_offset = offsetof(struct icm_peer, attr),
	.key_len = sizeof_field(struct icm_peer, attr),
	.head_offset = offsetof(struct icm_peer, node),
	.automatic_shrinking = true,
};

int icm_peers_init(struct icm_device *dev)
{
	return rhashtable_init(&dev->peers, &icm_peer_params);
}

static struct icm_peer *icm_peer_alloc(struct icm_port *port, const struct rdma_ah_attr *key)
{
	struct icm_peer *peer = kzalloc(sizeof(*peer), GFP_KERNEL);
	unsigned int i;

	if (!peer)
		return NULL;
	memcpy(&peer->attr, key, sizeof(*key));
	if (key->grh.sgid_attr)
		rdma_hold_gid_attr(key->grh.sgid_attr);
	kref_get(&port->dev->refs);
	peer->port = port;
	refcount_set(&peer->refs, 1);
	spin_lock_init(&peer->lock);
	for (i = 0; i < ICM_LANES; i++)
		INIT_LIST_HEAD(&peer->queues[i]);
	INIT_LIST_HEAD(&peer->backlog);
	mutex_init(&peer->handle_lock);
	INIT_WORK(&peer->work, port->dev->serve_peer);
	return peer;
}

/* Returns a reference, or NULL without memory. The padding in @attr must be zero. */
struct icm_peer *icm_peer_find(struct icm_port *port, const struct rdma_ah_attr *attr)
{
	struct rhashtable *table = &port->dev->peers;
	struct rdma_ah_attr key;
	struct icm_peer *peer;

	might_sleep();

	memcpy(&key, attr, sizeof(key));
	key.grh.flow_label = 0;
	rcu_read_lock();
	peer = rhashtable_lookup(table, &key, icm_peer_params);
	if (peer && !refcount_inc_not_zero(&peer->refs))
		peer = NULL;
	rcu_read_unlock();
	if (peer)
		return peer;

	peer = icm_peer_alloc(port, &key);
	if (!peer)
		return NULL;
	peer->flow_label = attr->grh.flow_label;
	/* If another entry is in the way, this one works all the same, for its one user. */
	rhashtable_lookup_insert_fast(table, &peer->node, icm_peer_params);
	return peer;
}

/* Interrupts must be enabled. */
void icm_peer_put(struct icm_peer *peer)
{
	struct icm_device *dev = peer->port->dev;

	if (!refcount_dec_and_test(&peer->refs))
		return;
	rhashtable_remove_fast(&dev->peers, &peer->node, icm_peer_params);
	if (peer->attr.grh.sgid_attr)
		rdma_put_gid_attr(peer->attr.grh.sgid_attr);
	kfree_rcu(peer, rcu);
	icm_device_put(dev);
}

/* The reference can follow queue_work(), since the work first takes the lock that we hold. */
void icm_peer_wake(struct icm_peer *peer)
{
	lockdep_assert_held(&peer->lock);

	if (queue_work(icm_wq, &peer->work))
		icm_peer_get(peer);
}
