/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_ID_H
#define ICM_ID_H

#include <linux/rhashtable-types.h>
#include <rdma/ib_cm_ext.h>

#include "proto/machine.h"
#include "way.h"

/* The table lets a connection raise at most seven events, so none ever needs memory. */
#define ICM_EVENTS_MAX	8

struct icm_event {
	struct ib_mad_recv_wc *wc;	/* the message behind it, if there is one */
	u8 type;			/* enum ib_cm_event_type */
	u8 status;			/* enum ib_wc_status, of an error */
};

/* One of the peer's numbers, under which a connection is indexed; see keys.c. */
struct icm_key {
	struct {
		struct icm_sender sender;
		u64 guid;
		u32 number;
		u32 is_datagram;
	} value;
	struct rhash_head node;
	bool was_added;
};

/* What the two sides have agreed on for their QPs, as far as that is known. */
struct icm_qp_terms {
	enum ib_qp_type type;
	u32 rq_psn;
	u32 sq_psn;
	u8 responder_resources;
	u8 initiator_depth;
	u8 retry_count;
	u8 rnr_retry_count;
};

/*
 * References are held by the owner, a pending timer, queued work, a port's shelf, and a
 * listener's children. The last must be dropped with interrupts enabled.
 */
struct icm_id {
	struct ib_cm_id pub;
	struct icm_device *dev;
	refcount_t refs;

	spinlock_t lock;		/* protects all down to @flow_node; taken in interrupts */
	struct icm_machine machine;
	struct icm_qp_terms qp;
	struct icm_way way;
	struct icm_way *alternate;	/* after a migration, the former path */
	bool has_migrated;		/* since @alternate was loaded */
	u8 repeats;			/* of the last message */
	bool is_watched;		/* the observer wants to know if its DREQ goes unanswered */
	struct ib_cm_tag tag;
	struct ib_cm_tally tally;
	ktime_t armed;			/* what @timer is set to, or 0 */
	struct timer_list timer;

	struct icm_event events[ICM_EVENTS_MAX];
	u8 first_event;
	u8 nr_events;
	bool is_scheduled;		/* @work is queued or running */
	bool in_callback;
	struct work_struct work;

	struct icm_id *listener;	/* that a request came to */
	atomic_t *share;		/* that the request is charged to; see quota.c */
	struct icm_port *request_port;
	bool is_offered;		/* the request's callback has not returned yet */
	bool is_kept;			/* the callback has left the request unanswered */

	u8 shelf;			/* see closed.c; ICM_SHELVES if on none */
	u8 queue;			/* the lane in which it is queued; ICM_LANES if in none */
	u64 flow;			/* see window.c */
	struct list_head shelf_node;	/* also under the port's lock */
	struct list_head queue_node;	/* these two also under the peer's lock */
	struct list_head flow_node;

	struct icm_key key_request;	/* both under the device's rx_lock */
	struct icm_key key_qp;

	/* For a listener. The first two are under the device's listen_lock. */
	struct rb_node listen_node;
	unsigned int listen_shares;
	atomic_t offers;		/* children whose request callback has not returned */
	atomic_t requests;		/* children that are charged */
	atomic_t kept;			/* those of them that the client keeps unanswered */

	struct rcu_head rcu;
};

struct icm_id *icm_id_alloc(void);
int icm_id_number(struct icm_id *id, __be32 *number);
void icm_id_unnumber(__be32 number);
struct icm_id *icm_id_find(__be32 number);
void icm_id_put(struct icm_id *id);
int icm_ids_init(void);
void icm_ids_exit(void);

static inline struct icm_id *to_icm_id(struct ib_cm_id *cm_id)
{
	return container_of(cm_id, struct icm_id, pub);
}

static inline struct icm_id *icm_id_get(struct icm_id *id)
{
	refcount_inc(&id->refs);
	return id;
}

/* For callers that have another reference. Works in any context. */
static inline void icm_id_put_spare(struct icm_id *id)
{
	refcount_dec(&id->refs);
}

#endif /* ICM_ID_H */
