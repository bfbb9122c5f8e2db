// SPDX-License-Identifier: GPL-2.0-only
/*
 * The indexes by the peer's numbers: by its id, which shows a request to be a repeat, and by
 * its QP, which shows an older connection to be stale. Each key includes the packet's sender,
 * so a host cannot touch another's connections by claiming its GUID.
 *
 * A connection can end in an interrupt, where the tables must not be changed. So an entry
 * stays until a newer one takes its key or the id is freed, and whoever finds an id checks
 * its state.
 */
#include <linux/rhashtable.h>

#include "keys.h"

static const struct rhashtable_params icm_key_params = {
	.key_offset = offsetof(struct icm_key, value),
	.key_len = sizeof_field(struct icm_key, value),
	.head_offset = offsetof(struct icm_key, node),
	.automatic_shrinking = true,
};

int icm_keys_init(struct icm_device *dev)
{
	int err = rhashtable_init(&dev->requests, &icm_key_params);

	return err ? err : rhashtable_init(&dev->qps, &icm_key_params);
}

static void icm_key_set(struct icm_key *key, const struct icm_sender *sender, u64 guid, u32 number,
			bool is_datagram)
{
	key->value.sender = *sender;
	key->value.guid = guid;
	key->value.number = number;
	key->value.is_datagram = is_datagram;
}

static void icm_key_of_request(struct icm_key *key, const struct icm_sender *sender,
			       const struct icm_msg *msg)
{
	icm_key_set(key, sender, msg->guid, be32_to_cpu(msg->sender_id), msg->type == ICM_SIDR_REQ);
}

/* @offset is that of the table's key within an id. */
static struct icm_id *icm_key_find(struct rhashtable *table, const struct icm_key *wanted,
				   size_t offset)
{
	struct icm_id *id = NULL;
	void *key;

	rcu_read_lock();
	key = rhashtable_lookup(table, &wanted->value, icm_key_params);
	if (key && refcount_inc_not_zero(&((struct icm_id *)(key - offset))->refs))
		id = key - offset;
	rcu_read_unlock();
	return id;
}

/* These two return a reference, or NULL. */
struct icm_id *icm_find_request(struct icm_device *dev, const struct icm_sender *sender,
				const struct icm_msg *msg)
{
	struct icm_key wanted;

	icm_key_of_request(&wanted, sender, msg);
	return icm_key_find(&dev->requests, &wanted, offsetof(struct icm_id, key_request));
}

struct icm_id *icm_find_qp(struct icm_device *dev, const struct icm_sender *sender, u64 guid,
			   u32 qpn)
{
	struct icm_key wanted;

	icm_key_set(&wanted, sender, guid, qpn, false);
	return icm_key_find(&dev->qps, &wanted, offsetof(struct icm_id, key_qp));
}

static int icm_key_add(struct rhashtable *table, struct icm_key *key)
{
	struct icm_key *old;

	rcu_read_lock();
	do {
		old = rhashtable_lookup_get_insert_fast(table, &key->node, icm_key_params);
		if (!IS_ERR_OR_NULL(old))
			rhashtable_remove_fast(table, &old->node, icm_key_params);
	} while (!IS_ERR_OR_NULL(old));
	rcu_read_unlock();
	key->was_added = !old;
	return PTR_ERR_OR_ZERO(old);
}

static void icm_key_remove(struct rhashtable *table, struct icm_key *key)
{
	if (key->was_added)
		rhashtable_remove_fast(table, &key->node, icm_key_params);
}

int icm_add_request(struct icm_id *id, const struct icm_sender *sender, const struct icm_msg *msg)
{
	lockdep_assert_held(&id->dev->rx_lock);

	icm_key_of_request(&id->key_request, sender, msg);
	return icm_key_add(&id->dev->requests, &id->key_request);
}

int icm_add_qp(struct icm_id *id, const struct icm_sender *sender, u64 guid, u32 qpn)
{
	lockdep_assert_held(&id->dev->rx_lock);

	icm_key_set(&id->key_qp, sender, guid, qpn, false);
	return icm_key_add(&id->dev->qps, &id->key_qp);
}

void icm_remove_qp(struct icm_id *id)
{
	icm_key_remove(&id->dev->qps, &id->key_qp);
}

void icm_keys_remove(struct icm_id *id)
{
	icm_key_remove(&id->dev->requests, &id->key_request);
	icm_remove_qp(id);
}
