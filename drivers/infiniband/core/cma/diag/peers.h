/* SPDX-License-Identifier: GPL-2.0-only */
/* Each namespace's figures for the addresses that it talks to. Nothing here sleeps. */
#ifndef CMA_DIAG_PEERS_H
#define CMA_DIAG_PEERS_H

#include <linux/rbtree.h>
#include <net/netns/generic.h>

#include "base/sockaddr.h"
#include "diag/report.h"

/* Of each rank but the last, a namespace keeps this many: those last heard of. */
#define CMA_PEERS_IDLE_MAX	512

/* A peer displaces only others of its own rank, so forged sources displace no real one. */
enum cma_peer_rank {
	CMA_PEER_STRANGER,		/* it has sent requests that made no connection */
	CMA_PEER_DIALLED,		/* we have tried to reach it */
	CMA_PEER_FORMER,		/* it has had a connection */
	CMA_PEER_CONNECTED,		/* these are as few as the ids, which have caps */
	CMA_PEER_RANKS
};

struct cma_peer_key {
	u32 family;			/* IPv4 is one peer, whether mapped or not */
	u32 scope;
	struct in6_addr addr;
};

struct cma_peer_row {
	struct rb_node node;
	struct cma_peer_key key;
	struct list_head ranked;
	u8 rank;
	bool had_id;			/* so any user could see its address */
	u32 connections;
	u32 repeats;
	u32 response_us;
	u64 established;
	u64 failures;
};

struct cma_peers {
	spinlock_t lock;		/* protects the rest, and the rows */
	struct rb_root rows;
	struct {
		struct list_head rows;	/* the one heard of longest ago is first */
		u32 count;
	} ranks[CMA_PEER_RANKS];
};

extern unsigned int cma_peers_id;

static inline struct cma_peers *cma_net_peers(const struct net *net)
{
	return net_generic(net, cma_peers_id);
}

void cma_peers_note_up(struct cma_peers *peers, const union cma_addr *addr, u32 response_us);
void cma_peers_note_down(struct cma_peers *peers, const union cma_addr *addr);
void cma_peers_note_repeats(struct cma_peers *peers, const union cma_addr *addr, bool passive,
			    u32 more);
void cma_peers_note_failure(struct cma_peers *peers, const struct cma_report *report);
struct cma_peer_row *cma_peers_after(struct cma_peers *peers, const struct cma_peer_key *key);
void cma_peer_addr(const struct cma_peer_key *key, union cma_addr *addr);
void cma_peers_setup(struct cma_peers *peers);
void cma_peers_free(struct cma_peers *peers);
int cma_peers_init(void);
void cma_peers_exit(void);

#endif /* CMA_DIAG_PEERS_H */
