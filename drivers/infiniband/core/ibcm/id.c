// SPDX-License-Identifier: GPL-2.0-only
/* An id's memory, and its number, by which the peer's messages name it. */
#include <linux/random.h>
#include <linux/xarray.h>

#include "id.h"
#include "keys.h"

static DEFINE_XARRAY_FLAGS(icm_ids, XA_FLAGS_ALLOC | XA_FLAGS_LOCK_BH);
static u32 icm_next_index;	/* under the xarray's lock */
/* Makes the numbers differ after a restart. Its top bit, which no index has, keeps them from 0. */
static u32 icm_salt __read_mostly;
static struct kmem_cache *icm_id_cache __read_mostly;

int __init icm_ids_init(void)
{
	icm_salt = get_random_u32() | BIT(31);
	icm_id_cache = KMEM_CACHE(icm_id, 0);
	return icm_id_cache ? 0 : -ENOMEM;
}

void icm_ids_exit(void)
{
	/* The timer that dropped the last reference may not have returned yet. */
	synchronize_rcu();
	rcu_barrier();
	kmem_cache_destroy(icm_id_cache);
}

/* All zeroes, or NULL. */
struct icm_id *icm_id_alloc(void)
{
	return kmem_cache_zalloc(icm_id_cache, GFP_KERNEL);
}

static void icm_id_free(struct rcu_head *rcu)
{
	kmem_cache_free(icm_id_cache, container_of(rcu, struct icm_id, rcu));
}

static u32 icm_index(__be32 number)
{
	return be32_to_cpu(number) ^ icm_salt;
}

/* Draws a number, under which icm_id_find() finds @id from now on. */
int icm_id_number(struct icm_id *id, __be32 *number)
{
	u32 index;
	int ret = xa_alloc_cyclic_bh(&icm_ids, &index, id, xa_limit_31b, &icm_next_index,
				     GFP_KERNEL);

	if (ret < 0)
		return ret;
	*number = cpu_to_be32(index ^ icm_salt);
	return 0;
}

void icm_id_unnumber(__be32 number)
{
	xa_erase_bh(&icm_ids, icm_index(number));
}

/* Returns a reference, or NULL. The id may have another number by the time that it is locked. */
struct icm_id *icm_id_find(__be32 number)
{
	struct icm_id *id;

	rcu_read_lock();
	id = xa_load(&icm_ids, icm_index(number));
	if (id && !refcount_inc_not_zero(&id->refs))
		id = NULL;
	rcu_read_unlock();
	return id;
}

void icm_id_put(struct icm_id *id)
{
	struct icm_id *listener;

	while (id && refcount_dec_and_test(&id->refs)) {
		listener = id->listener;
		if (id->pub.local_id)
			icm_id_unnumber(id->pub.local_id);
		icm_keys_remove(id);
		icm_way_clear(&id->way);
		icm_way_free(id->alternate);
		icm_device_put(id->dev);
		call_rcu(&id->rcu, icm_id_free);
		id = listener;
	}
}
