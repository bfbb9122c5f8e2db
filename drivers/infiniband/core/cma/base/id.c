// SPDX-License-Identifier: GPL-2.0-only
/* An id's memory, its place in the namespace's list, and asking for its work item. */
#include "base/id.h"
#include "base/netns.h"
#include "base/owner.h"
#include "base/proto.h"
#include "base/workqueue.h"

static struct kmem_cache *cma_id_cache;

/* Takes its own references on @net and on what @owner holds. */
struct cma_id *cma_id_alloc(struct net *net, const struct cma_owner *owner, gfp_t gfp)
{
	struct mem_cgroup *old_memcg = set_active_memcg(owner->memcg);
	struct cma_id *id = kmem_cache_zalloc(cma_id_cache, gfp);

	set_active_memcg(old_memcg);
	if (!id)
		return NULL;

	mutex_init(&id->handler_lock);
	mutex_init(&id->lock);
	refcount_set(&id->refs, 1);
	INIT_LIST_HEAD(&id->port_node);
	INIT_LIST_HEAD(&id->groups_ready);
	id->born = jiffies;
	id->psn = get_random_u32() & GENMASK(23, 0);
	cma_owner_copy(&id->owner, owner);
	cma_link_addr(id)->net = get_net(net);
	return id;
}

/*
 * An event can have the id destroyed before the call that caused it has returned, so
 * such a call holds a reference: mutex_unlock() still uses the mutex after it lets go.
 */
void cma_id_put(struct cma_id *id)
{
	if (!refcount_dec_and_test(&id->refs))
		return;
	kfree(id->only_name);
	cma_owner_put(&id->owner);
	put_net(cma_id_net(id));
	kmem_cache_free(cma_id_cache, id);
}

void cma_id_publish(struct cma_id *id)
{
	struct cma_net *cn = cma_net(cma_id_net(id));

	spin_lock(&cn->id_lock);
	id->entry.cookie = ++cn->last_cookie;
	list_add_tail(&id->entry.node, &cn->ids);
	spin_unlock(&cn->id_lock);
}

void cma_id_unpublish(struct cma_id *id)
{
	struct cma_net *cn = cma_net(cma_id_net(id));

	spin_lock(&cn->id_lock);
	list_del(&id->entry.node);
	spin_unlock(&cn->id_lock);
}

static struct workqueue_struct *cma_id_queue(const struct cma_id *id)
{
	bool listens = rcu_access_pointer(id->listener);

	if (cma_test(id, CMA_F_INLINE))
		return cma_wqs[listens ? CMA_WQ_RECLAIM : CMA_WQ_EVENTS];
	if (listens)
		return cma_wqs[CMA_WQ_HANDLERS];
	/* Pairs with whoever gave the id its connection, after its protocol. */
	if (!smp_load_acquire(&id->conn))
		return cma_wqs[CMA_WQ_EVENTS];
	return cma_wqs[id->proto->driver_connects ? CMA_WQ_DRIVER_NEWS : CMA_WQ_HANDLERS];
}

/* Has the id's work item look at its pending bits. */
void cma_id_schedule(struct cma_id *id)
{
	cma_id_get(id);
	if (!queue_work(cma_id_queue(id), &id->pub.net_work))
		cma_id_put(id);
}

/* For any context. The caller has a reference, or something that teardown waits for. */
void cma_post(struct cma_id *id, enum cma_work work)
{
	set_bit(work, &id->pending);
	cma_id_schedule(id);
}

/* Within a client's call. ucma collects such work itself, before its command returns. */
void cma_post_from_call(struct cma_id *id, enum cma_work work)
{
	set_bit(work, &id->pending);
	if (!cma_test(id, CMA_F_INLINE))
		cma_id_schedule(id);
}

int __init cma_id_init(void)
{
	cma_id_cache = KMEM_CACHE(cma_id, 0);
	return cma_id_cache ? 0 : -ENOMEM;
}

void cma_id_exit(void)
{
	kmem_cache_destroy(cma_id_cache);
}
