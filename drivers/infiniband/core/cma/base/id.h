/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The id: its fields and its reference count.
 *
 * Locks, outermost first:
 *
 *   1. a listener's handler_lock, held while its request is delivered
 *   2. handler_lock, held across the client's handler
 *   3. lock, never held across a handler or while waiting for one; or a listener's
 *      mutex, for its endpoints
 *   4. the spinlocks of the tables, queues and connections
 *
 * A reference keeps the memory. The state decides the behaviour: once it is DESTROYED
 * no handler runs, and whoever made it so runs the only teardown.
 */
#ifndef CMA_BASE_ID_H
#define CMA_BASE_ID_H

#include <linux/rbtree.h>
#include <linux/refcount.h>
#include <rdma/rdma_cm_ext.h>
#include <rdma/rdma_cm_ib.h>

#include "base/counts.h"
#include "base/facts.h"
#include "base/owner.h"
#include "base/port.h"
#include "base/sockaddr.h"
#include "compat/ib_core.h"
#include "compat/kernel.h"

struct cma_conn;
struct cma_listener;
struct cma_lookup;

enum cma_id_state {
	CMA_ID_IDLE,
	CMA_ID_BOUND,
	CMA_ID_LISTEN,
	CMA_ID_ADDR_QUERY,
	CMA_ID_ADDR_RESOLVED,
	CMA_ID_SERVICE_QUERY,
	CMA_ID_SERVICE_RESOLVED,
	CMA_ID_ROUTE_QUERY,
	CMA_ID_ROUTE_RESOLVED,
	CMA_ID_CONNECTION,	/* its connection's state says the rest */
	CMA_ID_REMOVED,
	CMA_ID_DESTROYED,
	CMA_ID_STATES
};

enum cma_flag {
	/* Options */
	CMA_F_REUSEADDR,
	CMA_F_AFONLY,
	CMA_F_AFONLY_SET,
	CMA_F_TOS_SET,
	CMA_F_ACK_TIMEOUT_SET,
	CMA_F_RNR_TIMER_SET,
	CMA_F_TIMEOUT_SET,	/* connect_timeout is the client's, not a rule's or a sysctl's */
	CMA_F_KEEPALIVE_SET,	/* likewise for keepalive */
	CMA_F_PERSIST,
	CMA_F_PERSIST_SET,
	CMA_F_ONE_DEVICE,	/* only_device and only_port hold */

	CMA_F_INLINE,		/* the handler is ucma's, which never blocks */
	CMA_F_ANY_PS_PORT,	/* the ps port came with a route, and nobody asked for it */
	CMA_F_LOOPBACK,		/* the peer is this host, through our own port */
	CMA_F_DIALING,		/* a listener on this host may be getting our request */
};

/* The options that a rule can give an id. */
enum cma_setting {
	CMA_SET_CONNECT_TIMEOUT,
	CMA_SET_KEEPALIVE,
	CMA_SET_TOS,
	CMA_SET_ACK_TIMEOUT,
	CMA_SET_MIN_RNR,
	CMA_SET_DEVICE,
	CMA_SET_PERSIST,
	CMA_SETTINGS
};

/* What there may be to tell the client. Each is a bit, so raising one needs no memory. */
enum cma_work {
	CMA_W_LOOKUP,		/* the lookup may be over */
	CMA_W_CONN,		/* the connection, or a queued request's, has news or is late */
	CMA_W_REQUESTS,		/* the accept queue may be able to move */
	CMA_W_MULTICAST,
	CMA_W_NEIGH_CHANGED,
	CMA_W_ADDR_CHANGED,
	CMA_W_LINK_DOWN,
	CMA_W_PEER_SILENT,
	CMA_W_PEER_RESTARTED,
	CMA_W_ADDR_REMOVED,
	CMA_W_KILL,
};

/* A place in a namespace's list of ids. */
struct cma_entry {
	struct list_head node;
	u64 cookie;			/* the id's public number; 0 is a dump's bookmark */
};

/* Two blocks of fields lie in gaps of ib_core's layout if they fit, which keeps the id small. */
#define CMA_OWNER_SIZE	(sizeof(struct cma_owner) + sizeof(struct work_struct) + sizeof(u64))
#define CMA_NODES_SIZE	(sizeof(struct list_head) + 2 * sizeof(struct hlist_node))
#define CMA_OWNER_AT	CMA_SPARE_AT(CMA_OWNER_SIZE)
#define CMA_NODES_AT	CMA_SPARE2_AT(CMA_NODES_SIZE, CMA_OWNER_SIZE)

/*
 * What protects each field:
 *
 *   C  constant once the id is published
 *   L  lock
 *   A  atomic, or a lone value that is read once
 *   T  the lock of the table or list that it links into
 */
struct cma_id {
	union {
		struct rdma_cm_id pub;		/* L; its net_work is the work item */
		struct cma_view view;
		struct {
			u8 before_owner[CMA_OWNER_AT];
			struct cma_owner owner;		/* C */
			struct work_struct teardown;	/* once a handler has destroyed the id */
			u64 started;			/* L, when the current step began */
		};
		struct {
			u8 before_nodes[CMA_NODES_AT];
			struct list_head groups_ready;	/* T, memberships with an event due */
			struct hlist_node ps_node;	/* T */
			struct hlist_node neigh_node;	/* T, while the path holds the peer's MAC */
		};
	};
	struct mutex handler_lock;		/* one event at a time */
	struct mutex lock;			/* one call at a time */
	refcount_t refs;
	u8 state;				/* L, and read without it */
	u8 shown_state;				/* L, enum rdma_cm_id_state; only diag/ reads it */
	u8 last_reason;				/* A; only diag/ reads it */
	u8 tos;					/* L */
	unsigned long flags;			/* A, enum cma_flag */
	unsigned long pending;			/* A, enum cma_work */

	struct cma_port *port;			/* L, set once */
	const struct cma_proto_ops *proto;	/* L, set with @port */
	struct cma_lookup *lookup;		/* L, the one in flight */
	struct cma_conn *conn;			/* L; a redial replaces it, under RCU */
	struct cma_facts __rcu *facts;		/* L, those of @conn */
	struct cma_listener __rcu *listener;	/* L */
	struct cma_user_counts *counts;		/* A, set if ucma owns the id */
	const char *only_name;			/* L */

	struct list_head port_node;		/* T */
	struct rb_root groups;			/* L, multicast memberships by address */
	struct cma_entry entry;			/* T */

	unsigned long born;			/* C, jiffies */
	u32 ps_key;				/* T, port space and ps port held */
	u32 psn;				/* C */
	u32 qkey;				/* A */
	u32 backlog;				/* L */
	u32 connect_timeout;			/* L, ms */
	u32 keepalive;				/* L, ms */
	u32 rules[CMA_SETTINGS];		/* L, the pref of the rule that gave each, or 0 */
	u32 only_device;			/* L, an ib_device index; see base/restrict.h */
	u32 only_port;				/* L, 0 for any */
	u8 only_kind;				/* L, of port; 0 for any */
	u8 ack_timeout;				/* L */
	u8 rnr_timer;				/* L */
	bool srq;				/* L */
};

static_assert(offsetofend(struct cma_id, started) == CMA_OWNER_AT + CMA_OWNER_SIZE);
static_assert(offsetofend(struct cma_id, neigh_node) == CMA_NODES_AT + CMA_NODES_SIZE);

static inline struct cma_id *to_cma_id(struct rdma_cm_id *cm_id)
{
	return container_of(cm_id, struct cma_id, pub);
}

static inline struct rdma_dev_addr *cma_link_addr(struct cma_id *id)
{
	return &id->pub.route.addr.dev_addr;
}

static inline struct net *cma_id_net(struct cma_id *id)
{
	return cma_link_addr(id)->net;
}

static inline union cma_addr *cma_src(struct cma_id *id)
{
	return (union cma_addr *)&id->pub.route.addr.src_addr;
}

static inline union cma_addr *cma_dst(struct cma_id *id)
{
	return (union cma_addr *)&id->pub.route.addr.dst_addr;
}

static inline bool cma_test(const struct cma_id *id, enum cma_flag flag)
{
	return test_bit(flag, &id->flags);
}

static inline enum cma_id_state cma_state(const struct cma_id *id)
{
	return READ_ONCE(id->state);
}

/* Whether the client still gets events. Stable under either lock. */
static inline bool cma_is_live(const struct cma_id *id)
{
	return cma_state(id) < CMA_ID_REMOVED;
}

static inline bool cma_rule_gave(const struct cma_id *id, enum cma_setting setting)
{
	return READ_ONCE(id->rules[setting]);
}

static inline void cma_rule_overridden(struct cma_id *id, enum cma_setting setting)
{
	WRITE_ONCE(id->rules[setting], 0);
}

static inline void cma_id_get(struct cma_id *id)
{
	refcount_inc(&id->refs);
}

struct cma_id *cma_id_alloc(struct net *net, const struct cma_owner *owner, gfp_t gfp);
void cma_id_put(struct cma_id *id);
void cma_id_publish(struct cma_id *id);
void cma_id_unpublish(struct cma_id *id);
void cma_id_schedule(struct cma_id *id);
void cma_post(struct cma_id *id, enum cma_work work);
void cma_post_from_call(struct cma_id *id, enum cma_work work);
int cma_id_init(void);
void cma_id_exit(void);

#endif /* CMA_BASE_ID_H */
