// SPDX-License-Identifier: GPL-2.0-only
/* The table of peers. It is a tree, so no choice of addresses can make it slow. */
#include "diag/peers.h"

/* Each response time moves the smoothed one by this fraction of their difference. */
#define CMA_RESPONSE_WEIGHT	8

unsigned int cma_peers_id __read_mostly;

static void cma_peer_key(const union cma_addr *addr, struct cma_peer_key *key)
{
	key->family = cma_addr_is_mapped(addr) ? AF_INET : addr->sa.sa_family;
	key->scope = cma_addr_needs_scope(addr) ? addr->in6.sin6_scope_id : 0;
	cma_addr_to_gid(addr, (union ib_gid *)&key->addr);
}

void cma_peer_addr(const struct cma_peer_key *key, union cma_addr *addr)
{
	memset(addr, 0, sizeof(*addr));
	addr->sa.sa_family = key->family;
	if (key->family == AF_INET) {
		addr->in.sin_addr.s_addr = key->addr.s6_addr32[3];
	} else if (key->family == AF_INET6) {
		addr->in6.sin6_addr = key->addr;
		addr->in6.sin6_scope_id = key->scope;
	} else {
		memcpy(&addr->ib.sib_addr, &key->addr, sizeof(key->addr));
	}
}

static struct cma_peer_row *cma_peer_row(const struct rb_node *node)
{
	return rb_entry_safe(node, struct cma_peer_row, node);
}

static int cma_peer_compare(const void *key, const struct rb_node *node)
{
	return memcmp(key, &cma_peer_row(node)->key, sizeof(struct cma_peer_key));
}

static bool cma_peer_less(struct rb_node *a, const struct rb_node *b)
{
	return cma_peer_compare(&cma_peer_row(a)->key, b) < 0;
}

/* For a dump: the row that follows @key, or NULL. A zeroed key comes before every row. */
struct cma_peer_row *cma_peers_after(struct cma_peers *peers, const struct cma_peer_key *key)
{
	struct rb_node *node = peers->rows.rb_node, *next = NULL;

	lockdep_assert_held(&peers->lock);

	while (node) {
		if (cma_peer_compare(key, node) < 0) {
			next = node;
			node = node->rb_left;
		} else {
			node = node->rb_right;
		}
	}
	return cma_peer_row(next);
}

/* Makes @peer the freshest of @rank, and drops the stalest if they are then too many. */
static void cma_peer_rank(struct cma_peers *peers, struct cma_peer_row *peer,
			  enum cma_peer_rank rank)
{
	struct list_head *rows = &peers->ranks[rank].rows;

	peers->ranks[peer->rank].count--;
	peer->rank = rank;
	list_move_tail(&peer->ranked, rows);
	if (++peers->ranks[rank].count <= CMA_PEERS_IDLE_MAX || rank == CMA_PEER_CONNECTED)
		return;

	peer = list_first_entry(rows, struct cma_peer_row, ranked);
	peers->ranks[rank].count--;
	list_del(&peer->ranked);
	rb_erase(&peer->node, &peers->rows);
	kfree(peer);
}

/* The row of @addr, raised to at least @rank. NULL if there is no address, or no memory. */
static struct cma_peer_row *cma_peer_touch(struct cma_peers *peers, const union cma_addr *addr,
					   enum cma_peer_rank rank)
{
	struct cma_peer_row *peer;
	struct cma_peer_key key;

	lockdep_assert_held(&peers->lock);

	cma_peer_key(addr, &key);
	peer = cma_peer_row(rb_find(&key, &peers->rows, cma_peer_compare));
	if (!peer) {
		if (!rdma_addr_size(&addr->sa) || cma_addr_is_zero(addr))
			return NULL;
		peer = kzalloc(sizeof(*peer), GFP_ATOMIC | __GFP_NOWARN | __GFP_ACCOUNT);
		if (!peer)
			return NULL;
		peer->key = key;
		INIT_LIST_HEAD(&peer->ranked);
		peers->ranks[peer->rank].count++;
		rb_add(&peer->node, &peers->rows, cma_peer_less);
	}
	cma_peer_rank(peers, peer, max_t(u8, peer->rank, rank));
	return peer;
}

static u32 cma_smooth(u32 average, u32 sample)
{
	if (!average || !sample)
		return average ?: sample;
	return div_u64((u64)average * (CMA_RESPONSE_WEIGHT - 1) + sample, CMA_RESPONSE_WEIGHT);
}

/* @response_us is 0 if it is not known. */
void cma_peers_note_up(struct cma_peers *peers, const union cma_addr *addr, u32 response_us)
{
	struct cma_peer_row *peer;

	spin_lock_bh(&peers->lock);
	peer = cma_peer_touch(peers, addr, CMA_PEER_CONNECTED);
	if (peer) {
		peer->had_id = true;
		peer->connections++;
		peer->established++;
		peer->response_us = cma_smooth(peer->response_us, response_us);
	}
	spin_unlock_bh(&peers->lock);
}

void cma_peers_note_down(struct cma_peers *peers, const union cma_addr *addr)
{
	struct cma_peer_row *peer;
	struct cma_peer_key key;

	cma_peer_key(addr, &key);
	spin_lock_bh(&peers->lock);
	peer = cma_peer_row(rb_find(&key, &peers->rows, cma_peer_compare));
	/* A connection that came up when there was no memory was never counted. */
	if (peer && peer->connections && !--peer->connections)
		cma_peer_rank(peers, peer, CMA_PEER_FORMER);
	spin_unlock_bh(&peers->lock);
}

void cma_peers_note_repeats(struct cma_peers *peers, const union cma_addr *addr, bool passive,
			    u32 more)
{
	struct cma_peer_row *peer;

	spin_lock_bh(&peers->lock);
	peer = cma_peer_touch(peers, addr, passive ? CMA_PEER_STRANGER : CMA_PEER_DIALLED);
	if (peer) {
		peer->had_id = true;
		peer->repeats += min(more, U32_MAX - peer->repeats);
	}
	spin_unlock_bh(&peers->lock);
}

/* A program's own mistakes do not count against its peer. */
void cma_peers_note_failure(struct cma_peers *peers, const struct cma_report *report)
{
	struct cma_peer_row *peer;

	if (cma_reason_is_private(report->reason))
		return;
	spin_lock_bh(&peers->lock);
	peer = cma_peer_touch(peers, &report->id.dst,
			      report->passive ? CMA_PEER_STRANGER : CMA_PEER_DIALLED);
	if (peer) {
		peer->had_id |= !report->refused;
		peer->failures++;
	}
	spin_unlock_bh(&peers->lock);
}

/* @peers is zeroed. */
void cma_peers_setup(struct cma_peers *peers)
{
	unsigned int rank;

	spin_lock_init(&peers->lock);
	for (rank = 0; rank < CMA_PEER_RANKS; rank++)
		INIT_LIST_HEAD(&peers->ranks[rank].rows);
}

void cma_peers_free(struct cma_peers *peers)
{
	struct cma_peer_row *peer, *next;

	rbtree_postorder_for_each_entry_safe(peer, next, &peers->rows, node)
		kfree(peer);
}

static int __net_init cma_peers_net_init(struct net *net)
{
	cma_peers_setup(cma_net_peers(net));
	return 0;
}

static void __net_exit cma_peers_net_exit(struct net *net)
{
	cma_peers_free(cma_net_peers(net));
}

static struct pernet_operations cma_peers_pernet = {
	.init = cma_peers_net_init,
	.exit = cma_peers_net_exit,
	.id = &cma_peers_id,
	.size = sizeof(struct cma_peers),
};

int __init cma_peers_init(void)
{
	return register_pernet_subsys(&cma_peers_pernet);
}

void cma_peers_exit(void)
{
	unregister_pernet_subsys(&cma_peers_pernet);
}
