// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ids that care about a neighbour: those that wait for it to answer, and those
 * whose path holds its link address. An update wakes the ids of that one neighbour.
 */
#include <linux/jhash.h>
#include <net/netevent.h>
#include <net/netns/hash.h>

#include "core.h"

#define CMA_NEIGH_BUCKETS	1024

static struct cma_neigh_bucket {
	spinlock_t lock;	/* protects @ids; taken in softirq context */
	struct hlist_head ids;
} cma_neigh_table[CMA_NEIGH_BUCKETS];

static struct cma_neigh_bucket *cma_neigh_bucket(const struct net *net, int ifindex,
						 const struct in6_addr *addr)
{
	u32 hash = jhash_2words(ipv6_addr_hash(addr), ifindex, net_hash_mix(net));

	return &cma_neigh_table[hash % CMA_NEIGH_BUCKETS];
}

void cma_neigh_key(const struct neighbour *neigh, struct in6_addr *key)
{
	if (neigh->tbl->family == AF_INET)
		ipv6_addr_set_v4mapped(*(const __be32 *)neigh->primary_key, key);
	else
		memcpy(key, neigh->primary_key, sizeof(*key));
}

void cma_neigh_forget(struct cma_id *id)
{
	struct cma_neigh *entry = &id->neigh;
	struct cma_neigh_bucket *bucket;

	lockdep_assert_held(&id->lock);

	if (!entry->ifindex)
		return;
	bucket = cma_neigh_bucket(cma_id_net(id), entry->ifindex, &entry->addr);
	spin_lock_bh(&bucket->lock);
	hlist_del(&entry->node);
	spin_unlock_bh(&bucket->lock);
	entry->ifindex = 0;
}

static void cma_neigh_add(struct cma_id *id, int ifindex, const struct in6_addr *addr, bool waiting)
{
	struct cma_neigh_bucket *bucket = cma_neigh_bucket(cma_id_net(id), ifindex, addr);

	cma_neigh_forget(id);
	id->neigh.addr = *addr;
	id->neigh.ifindex = ifindex;
	id->neigh.waiting = waiting;
	spin_lock_bh(&bucket->lock);
	hlist_add_head(&id->neigh.node, &bucket->ids);
	spin_unlock_bh(&bucket->lock);
}

/* Raises CMA_W_PROGRESS when the neighbour answers. */
void cma_neigh_wait(struct cma_id *id, int ifindex, const struct in6_addr *addr)
{
	cma_neigh_add(id, ifindex, addr, true);
}

/* Raises CMA_W_NEIGH_CHANGED whenever @gid is seen with another link address. */
void cma_neigh_watch(struct cma_id *id, const union ib_gid *gid)
{
	cma_neigh_add(id, cma_link_addr(id)->bound_dev_if, (const struct in6_addr *)gid, false);
}

static void cma_neigh_tell(struct cma_id *id, const struct neighbour *neigh)
{
	if (id->neigh.waiting) {
		if (READ_ONCE(neigh->nud_state) & NUD_VALID)
			cma_post(id, CMA_W_PROGRESS);
	} else if (memcmp(cma_link_addr(id)->dst_dev_addr, neigh->ha, neigh->dev->addr_len)) {
		cma_post(id, CMA_W_NEIGH_CHANGED);
	}
}

static int cma_neigh_event(struct notifier_block *nb, unsigned long event, void *info)
{
	const struct neighbour *neigh = info;
	struct cma_neigh_bucket *bucket;
	struct in6_addr addr;
	struct cma_id *id;
	struct net *net;

	if (event != NETEVENT_NEIGH_UPDATE ||
	    (neigh->tbl->family != AF_INET && neigh->tbl->family != AF_INET6))
		return NOTIFY_DONE;

	net = dev_net(neigh->dev);
	cma_neigh_key(neigh, &addr);
	bucket = cma_neigh_bucket(net, neigh->dev->ifindex, &addr);
	spin_lock_bh(&bucket->lock);
	hlist_for_each_entry(id, &bucket->ids, neigh.node)
		if (id->neigh.ifindex == neigh->dev->ifindex && net_eq(cma_id_net(id), net) &&
		    ipv6_addr_equal(&id->neigh.addr, &addr))
			cma_neigh_tell(id, neigh);
	spin_unlock_bh(&bucket->lock);
	return NOTIFY_DONE;
}

static struct notifier_block cma_neigh_notifier = { .notifier_call = cma_neigh_event };

int __init cma_neigh_init(void)
{
	unsigned int i;

	for (i = 0; i < CMA_NEIGH_BUCKETS; i++)
		spin_lock_init(&cma_neigh_table[i].lock);
	return register_netevent_notifier(&cma_neigh_notifier);
}

void cma_neigh_exit(void)
{
	unregister_netevent_notifier(&cma_neigh_notifier);
}
