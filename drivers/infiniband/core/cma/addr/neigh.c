// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ids that care about a neighbour: those that wait for it to answer, and those whose
 * path holds its link address. An update wakes the ids of that one neighbour.
 *
 * The neighbour code gives up after three seconds, so somebody must ask again. All of a
 * user's ids that wait for one next hop share a timer, which wakes them one at a time.
 */
#include <linux/jhash.h>
#include <net/netevent.h>
#include <net/netns/hash.h>

#include "addr/neigh.h"
#include "base/account.h"
#include "base/id.h"
#include "base/owner.h"

#define CMA_NEIGH_BUCKETS	1024
#define CMA_ASK_INTERVAL_MS	500
/* A user who waits for very many next hops asks one of them again this often. */
#define CMA_ASK_SPACING_MS	4

static struct cma_neigh_bucket {
	spinlock_t lock;	/* protects the lists, and their hops' waiters; taken in softirqs */
	struct hlist_head hops;
	struct hlist_head watchers;
	unsigned long asked;	/* see cma_neigh_may_ask() */
} cma_neigh_table[CMA_NEIGH_BUCKETS];

/* It lives as long as it has waiters, whose ids keep @net and @account. */
struct cma_next_hop {
	struct hlist_node node;
	struct cma_neigh_bucket *bucket;
	struct net *net;
	struct cma_account *account;
	struct in6_addr addr;		/* IPv4 is mapped */
	int ifindex;
	struct list_head waiters;
	struct timer_list timer;
};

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

static bool cma_hop_is(const struct cma_next_hop *hop, const struct net *net, int ifindex,
		       const struct in6_addr *addr)
{
	return hop->ifindex == ifindex && net_eq(hop->net, net) &&
	       ipv6_addr_equal(&hop->addr, addr);
}

static void cma_hop_arm(struct cma_next_hop *hop)
{
	unsigned int hops = hop->account ? atomic_read(&hop->account->next_hops) : 0;

	mod_timer(&hop->timer,
		  jiffies + msecs_to_jiffies(max_t(u32, CMA_ASK_INTERVAL_MS,
						   hops * CMA_ASK_SPACING_MS)));
}

/* The waiter's new lookup makes the neighbour code ask again. */
static bool cma_hop_wake_one(struct cma_next_hop *hop)
{
	struct cma_neigh_waiter *waiter;

	lockdep_assert_held(&hop->bucket->lock);

	waiter = list_first_entry_or_null(&hop->waiters, struct cma_neigh_waiter, node);
	if (waiter) {
		list_move_tail(&waiter->node, &hop->waiters);
		cma_post(waiter->id, CMA_W_LOOKUP);
	}
	return waiter;
}

static void cma_hop_timer(struct timer_list *timer)
{
	struct cma_next_hop *hop = container_of(timer, struct cma_next_hop, timer);

	spin_lock_bh(&hop->bucket->lock);
	if (cma_hop_wake_one(hop))
		cma_hop_arm(hop);
	spin_unlock_bh(&hop->bucket->lock);
}

/* With @route_changed, the next waiter looks up its route too, which may be the same one. */
void cma_neigh_stop_waiting(struct cma_neigh_waiter *waiter, bool route_changed)
{
	struct cma_next_hop *hop = waiter->hop;
	bool last;

	if (!hop)
		return;
	waiter->hop = NULL;
	spin_lock_bh(&hop->bucket->lock);
	list_del(&waiter->node);
	last = list_empty(&hop->waiters);
	if (last)
		hlist_del(&hop->node);
	else if (route_changed)
		cma_hop_wake_one(hop);
	spin_unlock_bh(&hop->bucket->lock);
	if (!last)
		return;

	timer_delete_sync(&hop->timer);
	if (hop->account)
		atomic_dec(&hop->account->next_hops);
	kfree(hop);
}

bool cma_neigh_waits_for(const struct cma_neigh_waiter *waiter, int ifindex,
			 const struct in6_addr *addr)
{
	return waiter->hop && cma_hop_is(waiter->hop, waiter->hop->net, ifindex, addr);
}

/* Raises CMA_W_LOOKUP when the neighbour answers, and now and then before. */
int cma_neigh_wait(struct cma_neigh_waiter *waiter, struct cma_id *id, int ifindex,
		   const struct in6_addr *addr)
{
	struct cma_neigh_bucket *bucket = cma_neigh_bucket(cma_id_net(id), ifindex, addr);
	struct cma_next_hop *hop, *fresh = cma_alloc_for(&id->owner, sizeof(*fresh));

	if (!fresh)
		return -ENOMEM;
	cma_neigh_stop_waiting(waiter, true);

	spin_lock_bh(&bucket->lock);
	hlist_for_each_entry(hop, &bucket->hops, node)
		if (hop->account == id->owner.account &&
		    cma_hop_is(hop, cma_id_net(id), ifindex, addr))
			break;
	if (!hop) {
		swap(hop, fresh);
		hop->bucket = bucket;
		hop->net = cma_id_net(id);
		hop->account = id->owner.account;
		hop->addr = *addr;
		hop->ifindex = ifindex;
		INIT_LIST_HEAD(&hop->waiters);
		timer_setup(&hop->timer, cma_hop_timer, 0);
		hlist_add_head(&hop->node, &bucket->hops);
		if (hop->account)
			atomic_inc(&hop->account->next_hops);
		cma_hop_arm(hop);
	}
	waiter->hop = hop;
	waiter->id = id;
	list_add_tail(&waiter->node, &hop->waiters);
	spin_unlock_bh(&bucket->lock);
	kfree(fresh);
	return 0;
}

/*
 * Limits our questions to one neighbour to two a second, however many ids have them. Sets
 * @last to the jiffies of the one before.
 */
bool cma_neigh_may_ask(const struct neighbour *neigh, unsigned long *last)
{
	struct cma_neigh_bucket *bucket;
	struct in6_addr addr;
	bool may;

	cma_neigh_key(neigh, &addr);
	bucket = cma_neigh_bucket(dev_net(neigh->dev), neigh->dev->ifindex, &addr);
	spin_lock_bh(&bucket->lock);
	*last = bucket->asked;
	may = jiffies - bucket->asked >= msecs_to_jiffies(CMA_ASK_INTERVAL_MS);
	if (may)
		bucket->asked = jiffies;
	spin_unlock_bh(&bucket->lock);
	return may;
}

static const struct in6_addr *cma_watched_addr(struct cma_id *id)
{
	return (const struct in6_addr *)&id->pub.route.path_rec->dgid;
}

static struct cma_neigh_bucket *cma_watch_bucket(struct cma_id *id)
{
	return cma_neigh_bucket(cma_id_net(id), cma_link_addr(id)->bound_dev_if,
				cma_watched_addr(id));
}

/* Raises CMA_W_NEIGH_CHANGED whenever the far end of the id's path has another link address. */
void cma_neigh_watch(struct cma_id *id)
{
	struct cma_neigh_bucket *bucket = cma_watch_bucket(id);

	lockdep_assert_held(&id->lock);

	spin_lock_bh(&bucket->lock);
	hlist_add_head(&id->neigh_node, &bucket->watchers);
	spin_unlock_bh(&bucket->lock);
}

bool cma_neigh_is_watched(struct cma_id *id)
{
	lockdep_assert_held(&id->lock);

	return !hlist_unhashed_lockless(&id->neigh_node);
}

void cma_neigh_unwatch(struct cma_id *id)
{
	struct cma_neigh_bucket *bucket;

	if (!cma_neigh_is_watched(id))
		return;
	bucket = cma_watch_bucket(id);
	spin_lock_bh(&bucket->lock);
	hlist_del_init(&id->neigh_node);
	spin_unlock_bh(&bucket->lock);
}

static int cma_neigh_event(struct notifier_block *nb, unsigned long event, void *info)
{
	const struct neighbour *neigh = info;
	struct cma_neigh_bucket *bucket;
	struct cma_neigh_waiter *waiter;
	struct cma_next_hop *hop;
	struct in6_addr addr;
	struct cma_id *id;
	struct net *net;
	int ifindex;

	if (event != NETEVENT_NEIGH_UPDATE ||
	    (neigh->tbl->family != AF_INET && neigh->tbl->family != AF_INET6))
		return NOTIFY_DONE;

	net = dev_net(neigh->dev);
	ifindex = neigh->dev->ifindex;
	cma_neigh_key(neigh, &addr);
	bucket = cma_neigh_bucket(net, ifindex, &addr);
	spin_lock_bh(&bucket->lock);
	hlist_for_each_entry(hop, &bucket->hops, node)
		if ((READ_ONCE(neigh->nud_state) & NUD_VALID) &&
		    cma_hop_is(hop, net, ifindex, &addr))
			list_for_each_entry(waiter, &hop->waiters, node)
				cma_post(waiter->id, CMA_W_LOOKUP);
	hlist_for_each_entry(id, &bucket->watchers, neigh_node)
		if (cma_link_addr(id)->bound_dev_if == ifindex && net_eq(cma_id_net(id), net) &&
		    ipv6_addr_equal(cma_watched_addr(id), &addr) &&
		    memcmp(cma_link_addr(id)->dst_dev_addr, neigh->ha, neigh->dev->addr_len))
			cma_post(id, CMA_W_NEIGH_CHANGED);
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
