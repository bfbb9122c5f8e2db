/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The id: its fields, its states and its events.
 *
 * Locks, outermost first:
 *
 *   1. a wildcard listener's gate, or a bound listener's handler_lock
 *   2. handler_lock, held across the client's handler
 *   3. cma_topology_lock, for hotplug and wildcard listeners
 *   4. lock, never held across a handler or while waiting for one
 *   5. the keepalive mutex, then the spinlocks of the tables
 *
 * References protect the memory, and the state protects the behaviour: once it
 * is DESTROYED no handler runs, and whoever made it so runs the only teardown.
 */
#ifndef CMA_ID_H
#define CMA_ID_H

#include <linux/refcount.h>
#include <linux/sched/clock.h>
#include <linux/timer.h>
#include <rdma/rdma_cm_ext.h>
#include <rdma/rdma_cm_ib.h>
#include <uapi/rdma/rdma_cm_netlink.h>

#include "addr.h"
#include "compat/ib_core.h"
#include "compat/kernel.h"

enum cma_flag {
	/* Options */
	CMA_F_REUSEADDR,
	CMA_F_AFONLY,
	CMA_F_AFONLY_SET,
	CMA_F_TOS_SET,
	CMA_F_ACK_TIMEOUT_SET,
	CMA_F_RNR_TIMER_SET,
	CMA_F_ONE_DEVICE,	/* only_device and only_port hold */

	CMA_F_ANY_PORT,		/* the port came with a route, and nobody asked for it */
	CMA_F_LOOPBACK,		/* the peer is this host, through our own port */
	CMA_F_ACTIVE,		/* has sent a request */
	CMA_F_UNANSWERED,	/* a child that was neither accepted nor rejected */
	CMA_F_PEER_GONE,	/* the transport has reported the end */
	CMA_F_GAVE_UP,		/* we reported the end; the transport is not heard */
	CMA_F_DECIDED,		/* the answer or the deadline has claimed the handshake */
	CMA_F_DEADLINE,		/* @timer runs towards @deadline */
	CMA_F_HOST_SOCKET,	/* a child whose request came by the host's own TCP */
};

/* What the id's work item is asked to do. */
enum cma_work {
	CMA_W_PROGRESS,		/* see if the query or wait of this state is over */
	CMA_W_MULTICAST,
	CMA_W_NEIGH_CHANGED,
	CMA_W_ADDR_CHANGED,
	CMA_W_LINK_DOWN,
	CMA_W_PEER_SILENT,
};

/* What can happen to an id; state.c says when, and what follows. */
enum cma_input {
	CMA_I_BIND,
	CMA_I_LISTEN,
	CMA_I_LISTEN_FAILED,
	CMA_I_RESOLVE_ADDR,
	CMA_I_ADDR_FOUND,
	CMA_I_ADDR_FAILED,
	CMA_I_RESOLVE_SERVICE,
	CMA_I_SERVICE_FOUND,
	CMA_I_SERVICE_FAILED,
	CMA_I_RESOLVE_ROUTE,
	CMA_I_ROUTE_FOUND,
	CMA_I_ROUTE_FAILED,
	CMA_I_SET_PATH,
	CMA_I_COPY_ROUTE,
	CMA_I_JOIN,
	CMA_I_CONNECT,
	CMA_I_REQUEST,
	CMA_I_RESPONSE,
	CMA_I_ACCEPT,
	CMA_I_ESTABLISH,
	CMA_I_FAIL,
	CMA_I_CLOSE,
	CMA_I_ENTER_TIMEWAIT,
	CMA_I_EXIT_TIMEWAIT,
	CMA_I_REMOVE,
	CMA_I_DESTROY,
	CMA_I_MAX
};

struct cma_owner {
	struct pid *pid;		/* NULL for a kernel client */
	struct mem_cgroup *memcg;	/* pays for what peers make us hold */
	kuid_t uid;
	char name[28];			/* of the process or the module */
};

/* A place in a namespace's list of ids. */
struct cma_entry {
	struct list_head node;
	u64 cookie;			/* the id's public number; 0 is a dump's bookmark */
};

/* The id's entry in the neighbour table. */
struct cma_neigh {
	struct hlist_node node;
	struct in6_addr addr;		/* IPv4 is mapped */
	int ifindex;
	bool waiting;			/* for an answer; else for a change */
};

/*
 * What protects each field:
 *
 *   C  constant once the id is published
 *   L  lock
 *   H  handler_lock
 *   A  atomic, or a lone value that is read once
 *   T  the lock of the table or list that it links into
 */
struct cma_id {
	union {
		struct rdma_cm_id pub;		/* L; its net_work is the work item */
		struct cma_view view;
		struct {
			u8 before_owner[CMA_SPARE_AT(sizeof(struct cma_owner))];
			struct cma_owner owner;	/* C */
		};
	};
	struct mutex handler_lock;		/* one event at a time */
	struct mutex lock;			/* one call at a time */
	refcount_t refs;
	u8 state;				/* L, and read without it */
	u8 last_reason;				/* A */
	u8 tos;					/* L */
	u8 ack_timeout;				/* L */
	unsigned long flags;			/* A, enum cma_flag */
	unsigned long pending;			/* A, enum cma_work */

	struct cma_port *port;			/* L, set once */
	const struct cma_conn_ops *conn;	/* L, set with @port */
	void *lower;				/* L, or RCU for a look */
	void *query;				/* L, the resolve in flight */
	struct cma_listener __rcu *listener;	/* cma_topology_lock; wildcards only */
	struct cma_peer *peer;			/* L, with keepalive on */
	const struct cma_user_counts *counts;	/* A, set if ucma owns the id */

	struct list_head port_node;		/* T */
	struct list_head peer_node;		/* T */
	struct list_head groups;		/* L, multicast memberships */
	struct list_head groups_ready;		/* T, those with an event due */
	struct hlist_node ps_node;		/* T */
	struct cma_neigh neigh;			/* T */
	struct cma_entry entry;			/* T */
	union {
		struct timer_list timer;	/* L; raises CMA_W_PROGRESS */
		struct work_struct reap;	/* once a handler has destroyed the id */
	};

	u64 started;				/* L, when the current step began */
	ktime_t deadline;			/* L */
	struct rdma_ucm_ece ece;		/* H */
	atomic_t calls;				/* A, see cma_call_begin() */
	u32 ps_key;				/* T, port space and port held */
	u32 psn;				/* C */
	u32 qkey;				/* A */
	u32 backlog;				/* L */
	u32 connect_timeout;			/* L, ms */
	u32 keepalive;				/* L, ms */
	u32 only_device;			/* L, an ib_device index */
	u32 only_port;				/* L, 0 for any */
	u8 only_node_type;			/* L */
	u8 rnr_timer;				/* L */
	bool srq;				/* L */
};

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

static inline enum rdma_cm_id_state cma_state(const struct cma_id *id)
{
	return READ_ONCE(id->state);
}

/* Whether the client still gets events. Stable under either lock. */
static inline bool cma_is_live(const struct cma_id *id)
{
	return cma_state(id) != RDMA_CM_S_REMOVED && cma_state(id) != RDMA_CM_S_DESTROYED;
}

static inline void cma_id_get(struct cma_id *id)
{
	refcount_inc(&id->refs);
}

/* id.c */
struct cma_id *cma_id_create_child(struct cma_id *listener, enum ib_qp_type qp_type);
void cma_id_put(struct cma_id *id);
void cma_call_begin(struct cma_id *id);
void cma_call_end(struct cma_id *id);
void cma_id_disown_lower(struct cma_id *id);
void cma_id_cancel(struct cma_id *id);
void cma_id_condemn(struct cma_id *id);
int cma_id_init(void);
void cma_id_exit(void);

/* state.c */
int cma_state_next(enum rdma_cm_id_state state, enum cma_input input);
const char *cma_state_name(enum rdma_cm_id_state state);
u32 cma_state_legacy(enum rdma_cm_id_state state);
int cma_check(struct cma_id *id, enum cma_input input);
bool cma_apply(struct cma_id *id, enum cma_input input);

/* event.c */
extern struct workqueue_struct *cma_slow_wq;
int cma_deliver(struct cma_id *id, struct rdma_cm_event *event);
void cma_report(struct cma_id *id, struct rdma_cm_event *event);
void cma_report_status(struct cma_id *id, enum rdma_cm_event_type type, int status);
void cma_post(struct cma_id *id, enum cma_work work);
void cma_post_answer(struct cma_id *id);
void cma_run_pending(struct cma_id *id);
void cma_event_setup(struct cma_id *id);
int cma_event_init(void);
void cma_event_exit(void);

#endif /* CMA_ID_H */
