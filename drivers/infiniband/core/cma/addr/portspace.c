// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who holds which ps port, for each namespace and port space. Ids link straight into
 * one hash table, so a claim takes one bucket's lock and no memory. The addresses of
 * an id that holds a ps port change only under that lock.
 */
#include <net/netns/hash.h>

#include "addr/portspace.h"
#include "base/ends.h"
#include "base/id.h"
#include "base/netns.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "diag/explain.h"

#define CMA_PS_BUCKETS		16384
/* Random picks do not cluster as the range fills up; a scan then makes sure. */
#define CMA_PS_RANDOM_PICKS	64

/* Holders with REUSEADDR are listed apart: any number can share a ps port, unexamined. */
enum cma_ps_list {
	CMA_PS_EXCLUSIVE,
	CMA_PS_REUSING,
	CMA_PS_LISTS
};

static struct cma_ps_bucket {
	spinlock_t lock;	/* protects @ids, and their addresses */
	struct hlist_head ids[CMA_PS_LISTS];
} *cma_ps_table;

/* The holders in @bucket's first @lists lists. Leave the loop by return or goto. */
#define cma_for_each_holder(id, bucket, lists) \
	for (unsigned int list_ = 0; list_ < (lists); list_++) \
		hlist_for_each_entry(id, &(bucket)->ids[list_], ps_node)

struct cma_claim {
	struct cma_id *id;
	union cma_addr src;
	const union cma_addr *dst;
	u32 ps;
	/* If set, the id has a ps port, and wants one with at least @room. */
	const struct cma_proto_ops *proto;
	enum cma_room room;
};

/* The key is the low half of the service ID. */
static u32 cma_ps_key(u32 ps, u16 ps_port)
{
	return ps << CMA_SID_PORT_BITS | ps_port;
}

static struct cma_ps_bucket *cma_ps_bucket(const struct net *net, u32 key)
{
	return &cma_ps_table[(key + (key >> CMA_SID_PORT_BITS) + net_hash_mix(net)) %
			     CMA_PS_BUCKETS];
}

static bool cma_ps_holds(struct cma_id *id, const struct net *net, u32 key)
{
	return id->ps_key == key && net_eq(cma_id_net(id), net);
}

/* An AF_IB address names the space in its service ID, as far as the mask says. */
static u32 cma_ps_select(u32 ps, const union cma_addr *addr)
{
	static const u32 spaces[] = { RDMA_PS_IB, RDMA_PS_TCP, RDMA_PS_UDP };
	u64 mask, sid;
	unsigned int i;

	if (!cma_addr_is_ib(addr))
		return ps == RDMA_PS_IPOIB || ps == RDMA_PS_TCP || ps == RDMA_PS_UDP ||
		       ps == RDMA_PS_IB ? ps : 0;

	mask = be64_to_cpu(addr->ib.sib_sid_mask) & RDMA_IB_IP_PS_MASK;
	sid = be64_to_cpu(addr->ib.sib_sid);
	for (i = 0; i < ARRAY_SIZE(spaces); i++)
		if ((ps == RDMA_PS_IB || ps == spaces[i]) &&
		    !((sid ^ cma_ps_key(spaces[i], 0)) & mask))
			return spaces[i];
	return 0;
}

/* As on stock, a conflict through a wildcard is -EADDRNOTAVAIL. Programs rely on that. */
static int cma_ps_conflict(struct cma_id *id, const union cma_addr *addr, bool reuse,
			   struct cma_id *holder)
{
	if (reuse && cma_test(holder, CMA_F_REUSEADDR))
		return 0;
	if (cma_test(id, CMA_F_AFONLY) && cma_test(holder, CMA_F_AFONLY) &&
	    addr->sa.sa_family != cma_src(holder)->sa.sa_family)
		return 0;
	if (cma_addr_is_deviceless(addr) || cma_addr_is_deviceless(cma_src(holder)))
		return -EADDRNOTAVAIL;
	return cma_addr_identical(addr, cma_src(holder)) ? -EADDRINUSE : 0;
}

static int cma_ps_check(struct cma_ps_bucket *bucket, u32 key, struct cma_id *id,
			const union cma_addr *addr, bool reuse)
{
	struct cma_id *holder;
	int err;

	lockdep_assert_held(&bucket->lock);

	cma_for_each_holder(holder, bucket, reuse ? CMA_PS_REUSING : CMA_PS_LISTS) {
		if (holder == id || !cma_ps_holds(holder, cma_id_net(id), key))
			continue;
		err = cma_ps_conflict(id, addr, reuse, holder);
		if (err)
			return cma_explain(id, RDMA_CM_R_PORT_IN_USE, err, .src = addr,
					.holder = &holder->owner);
	}
	return 0;
}

static bool cma_ps_differ(const union cma_addr *a, const union cma_addr *b)
{
	return !cma_addr_is_deviceless(a) && !cma_addr_is_deviceless(b) &&
	       !cma_addr_identical(a, b);
}

/* Two connections can share an ephemeral port if their tuples cannot be equal. */
static bool cma_ps_can_share(const struct cma_claim *claim, struct cma_id *holder)
{
	u16 ps_port = cma_addr_ps_port(claim->dst), other = cma_addr_ps_port(cma_dst(holder));

	return (ps_port && other && ps_port != other) ||
	       cma_ps_differ(claim->dst, cma_dst(holder)) ||
	       cma_ps_differ(&claim->src, cma_src(holder));
}

static void cma_ps_insert(struct cma_ps_bucket *bucket, u32 key, struct cma_claim *claim)
{
	struct cma_id *id = claim->id;
	bool reusing = cma_test(id, CMA_F_REUSEADDR);

	if (cma_addr_is_ib(&claim->src))
		claim->src.ib.sib_sid = cpu_to_be64(key);
	cma_addr_set_ps_port(&claim->src, (u16)key);
	*cma_src(id) = claim->src;
	*cma_dst(id) = *claim->dst;
	id->ps_key = key;
	hlist_add_head(&id->ps_node, &bucket->ids[reusing ? CMA_PS_REUSING : CMA_PS_EXCLUSIVE]);
}

static int cma_ps_claim_port(struct cma_claim *claim, u16 ps_port)
{
	u32 key = cma_ps_key(claim->ps, ps_port);
	struct cma_id *id = claim->id;
	struct cma_ps_bucket *bucket;
	int err;

	if (ps_port < PROT_SOCK && !capable(CAP_NET_BIND_SERVICE))
		return cma_explain(id, RDMA_CM_R_PORT_PRIVILEGED, -EACCES, .src = &claim->src);

	bucket = cma_ps_bucket(cma_id_net(id), key);
	spin_lock(&bucket->lock);
	err = cma_ps_check(bucket, key, id, &claim->src, cma_test(id, CMA_F_REUSEADDR));
	if (!err)
		cma_ps_insert(bucket, key, claim);
	spin_unlock(&bucket->lock);
	return err;
}

static bool cma_ps_is_open(struct cma_ps_bucket *bucket, u32 key, const struct cma_claim *claim)
{
	struct cma_id *holder;

	cma_for_each_holder(holder, bucket, CMA_PS_LISTS)
		if (cma_ps_holds(holder, cma_id_net(claim->id), key) &&
		    !cma_ps_can_share(claim, holder))
			return false;
	return true;
}

/* Under the locks of both ports, so that the id is never without one. */
static bool cma_ps_move(struct cma_ps_bucket *to, u32 key, struct cma_claim *claim)
{
	struct cma_id *id = claim->id;
	struct cma_ps_bucket *from = cma_ps_bucket(cma_id_net(id), id->ps_key);
	struct cma_ps_bucket *first = min(from, to), *second = max(from, to);
	bool open;

	/* The id's own port, or one of the few that hash alike. */
	if (from == to)
		return false;
	spin_lock(&first->lock);
	spin_lock_nested(&second->lock, SINGLE_DEPTH_NESTING);
	open = cma_ps_is_open(to, key, claim);
	if (open) {
		hlist_del(&id->ps_node);
		cma_ps_insert(to, key, claim);
	}
	spin_unlock(&second->lock);
	spin_unlock(&first->lock);
	return open;
}

static enum cma_room cma_ps_room(const struct cma_claim *claim, u16 ps_port)
{
	struct cma_ends ends = cma_id_ends(claim->id);

	return claim->proto->room(&ends, ps_port);
}

static bool cma_ps_try(struct cma_claim *claim, u16 ps_port)
{
	struct net *net = cma_id_net(claim->id);
	u32 key = cma_ps_key(claim->ps, ps_port);
	struct cma_ps_bucket *bucket = cma_ps_bucket(net, key);
	bool won;

	if (claim->proto) {
		won = cma_ps_room(claim, ps_port) <= claim->room && cma_ps_move(bucket, key, claim);
	} else {
		spin_lock(&bucket->lock);
		won = cma_ps_is_open(bucket, key, claim);
		if (won)
			cma_ps_insert(bucket, key, claim);
		spin_unlock(&bucket->lock);
	}
	if (won)
		WRITE_ONCE(cma_net(net)->last_ps_port, ps_port);
	return won;
}

/* Returns 0, or the number of ephemeral ports if none will do. */
static u32 cma_ps_search(struct cma_claim *claim)
{
	struct net *net = cma_id_net(claim->id);
	u32 i, range, ps_port, last = READ_ONCE(cma_net(net)->last_ps_port);
	int low, high;

	inet_get_local_port_range(net, &low, &high);
	range = high - low + 1;
	/* The peer may still remember the last port's connection, so it comes last. */
	for (i = 0; i < CMA_PS_RANDOM_PICKS; i++) {
		ps_port = low + reciprocal_scale(get_random_u32(), range);
		if (ps_port != last && cma_ps_try(claim, ps_port))
			return 0;
	}
	for (i = 1; i <= range; i++) {
		if (cma_ps_try(claim, low + (last + range - low % range + i) % range))
			return 0;
		cond_resched();
	}
	return range;
}

static int cma_ps_claim_any(struct cma_claim *claim)
{
	u32 tried = cma_ps_search(claim);

	if (!tried)
		return 0;
	return cma_explain(claim->id, RDMA_CM_R_PORTS_EXHAUSTED, -EADDRNOTAVAIL, .value = tried,
			.src = &claim->src, .dst = claim->dst);
}

/*
 * Exchanges an ephemeral port for a better one if the host's sockets are in the way of
 * @proto. Returns whether it did. If there is none, the driver's bind may still fail.
 */
bool cma_ps_avoid_host(struct cma_id *id, const struct cma_proto_ops *proto)
{
	struct cma_claim claim = {
		id, *cma_src(id), cma_dst(id), id->ps_key >> CMA_SID_PORT_BITS, proto
	};
	enum cma_room now = cma_ps_room(&claim, cma_addr_ps_port(cma_src(id)));

	for (claim.room = CMA_ROOM_FREE; claim.room < now; claim.room++)
		if (!cma_ps_search(&claim))
			return true;
	return false;
}

/* Takes the port of @src, or any if it is 0. Only success sets the id's addresses. */
int cma_ps_claim(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst)
{
	struct cma_claim claim = { id, *src, dst, cma_ps_select(id->pub.ps, src) };
	u16 ps_port = cma_addr_ps_port(src);

	if (!claim.ps)
		return cma_explain(id, RDMA_CM_R_BAD_ADDRESS, -EPROTONOSUPPORT, .src = src);
	return ps_port ? cma_ps_claim_port(&claim, ps_port) : cma_ps_claim_any(&claim);
}

static struct cma_ps_bucket *cma_ps_lock(struct cma_id *id) __acquires(bucket)
{
	struct cma_ps_bucket *bucket = cma_ps_bucket(cma_id_net(id), id->ps_key);

	spin_lock(&bucket->lock);
	return bucket;
}

/* REUSEADDR lets ids share a ps port only until one of them wants to listen. */
int cma_ps_make_exclusive(struct cma_id *id)
{
	struct cma_ps_bucket *bucket;
	int err;

	if (!cma_test(id, CMA_F_REUSEADDR))
		return 0;
	bucket = cma_ps_lock(id);
	err = cma_ps_check(bucket, id->ps_key, id, cma_src(id), false);
	if (!err) {
		clear_bit(CMA_F_REUSEADDR, &id->flags);
		hlist_del(&id->ps_node);
		hlist_add_head(&id->ps_node, &bucket->ids[CMA_PS_EXCLUSIVE]);
	}
	spin_unlock(&bucket->lock);
	return err;
}

/* @field is cma_src() or cma_dst() of an id that holds a port. */
void cma_ps_set_addr(struct cma_id *id, union cma_addr *field, const union cma_addr *addr)
{
	struct cma_ps_bucket *bucket = cma_ps_lock(id);

	*field = *addr;
	spin_unlock(&bucket->lock);
}

void cma_ps_release(struct cma_id *id)
{
	struct cma_ps_bucket *bucket;

	if (!id->ps_key)
		return;
	bucket = cma_ps_lock(id);
	hlist_del(&id->ps_node);
	id->ps_key = 0;
	spin_unlock(&bucket->lock);
}

/* The first holder of a port that @match, which must not sleep, accepts; held. */
struct cma_id *cma_ps_find(struct net *net, u32 ps, u16 ps_port, cma_ps_match match,
			   const void *arg)
{
	u32 key = cma_ps_key(ps, ps_port);
	struct cma_ps_bucket *bucket = cma_ps_bucket(net, key);
	struct cma_id *id = NULL;

	spin_lock(&bucket->lock);
	cma_for_each_holder(id, bucket, CMA_PS_LISTS) {
		if (cma_ps_holds(id, net, key) && match(id, arg)) {
			cma_id_get(id);
			goto unlock;
		}
	}
unlock:
	spin_unlock(&bucket->lock);
	return id;
}

int __init cma_ps_init(void)
{
	unsigned int i;

	cma_ps_table = kvcalloc(CMA_PS_BUCKETS, sizeof(*cma_ps_table), GFP_KERNEL);
	if (!cma_ps_table)
		return -ENOMEM;
	for (i = 0; i < CMA_PS_BUCKETS; i++)
		spin_lock_init(&cma_ps_table[i].lock);
	return 0;
}

void cma_ps_exit(void)
{
	kvfree(cma_ps_table);
}
