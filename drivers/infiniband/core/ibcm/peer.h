/* SPDX-License-Identifier: GPL-2.0-only */
/* A peer is one destination of messages, as an address handle describes it. */
#ifndef ICM_PEER_H
#define ICM_PEER_H

#include "port.h"
#include "proto/timing.h"

/* On RoCE v2 every second repeat takes another flow label, in case an ECMP path is dead. */
enum icm_track { ICM_TRACK_USUAL, ICM_TRACK_DETOUR, ICM_TRACKS };

struct icm_peer {
	/* The key. It has no flow label, since rdma_cm gives each connection its own. */
	struct rdma_ah_attr attr;
	struct rhash_head node;
	struct icm_port *port;
	refcount_t refs;		/* from ids, handles and @work */
	u32 flow_label;			/* that of the first connection */

	spinlock_t lock;		/* protects all down to @wants_detour */
	struct icm_lane lanes[ICM_LANES];
	struct list_head queues[ICM_LANES];	/* see window.c */
	struct icm_handle *handles[ICM_TRACKS];
	struct list_head backlog;	/* messages that wait for a handle */
	bool wants_detour;

	struct mutex handle_lock;	/* held while a handle is being made */
	struct work_struct work;
	struct rcu_head rcu;
};

int icm_peers_init(struct icm_device *dev);
struct icm_peer *icm_peer_find(struct icm_port *port, const struct rdma_ah_attr *attr);
void icm_peer_put(struct icm_peer *peer);
void icm_peer_wake(struct icm_peer *peer);

static inline struct icm_peer *icm_peer_get(struct icm_peer *peer)
{
	refcount_inc(&peer->refs);
	return peer;
}

#endif /* ICM_PEER_H */
