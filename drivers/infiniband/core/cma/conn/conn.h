/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A connection: one lower id, and the news that its callbacks have left for our client.
 *
 * It belongs to one id at a time: that of its client, or the listener in whose accept
 * queue it waits. It can outlive that id, so no destroy has to wait for a peer.
 */
#ifndef CMA_CONN_CONN_H
#define CMA_CONN_CONN_H

#include <rdma/ib_cm_ext.h>

#include "base/account.h"
#include "base/deadline.h"
#include "base/facts.h"
#include "base/id.h"
#include "base/port.h"
#include "base/proto.h"
#include "conn/keepalive.h"

struct cma_dial;

/* One thing that the peer or the transport has told us. */
struct cma_news {
	enum rdma_cm_event_type type;
	int status;
	enum rdma_cm_reason reason;	/* to be recorded, if it is a failure */
	u8 by;				/* enum rdma_cm_side, if it ends a connection */
	u8 how;				/* enum rdma_cm_ending, likewise */
	u8 mtu;				/* enum ib_mtu, that a peer's reject asks for */
	struct rdma_ucm_ece ece;
	struct rdma_conn_param param;	/* for UD: its data, qp_num and qkey */
};

/* A connection hears at most one piece of news of each kind, and in this order. */
enum cma_news_kind {
	CMA_NEWS_OPENING,		/* a request, or a response */
	CMA_NEWS_ESTABLISHED,
	CMA_NEWS_END,
	CMA_NEWS_TIMEWAIT_EXIT,
	CMA_NEWS_KINDS
};

/* The most private data that one connection can hear: a REP, and then a REJ. */
#define CMA_NEWS_DATA	(IB_CM_REP_PRIVATE_DATA_SIZE + IB_CM_REJ_PRIVATE_DATA_SIZE)

/*
 * What protects each field:
 *
 *   C  constant, once a callback can run
 *   S  lock
 *   L  the lock of its client's id
 *   P  the protocol's own
 */
struct cma_conn {
	refcount_t refs;
	spinlock_t lock;			/* never held across a call out */
	const struct cma_proto_ops *proto;	/* C */
	struct cma_port *port;			/* C; held until @lower is released */
	struct cma_account *account;		/* C; held */
	void (*notify)(struct cma_id *id);	/* C; there is news for @id */
	void *lower;				/* C; see cma_conn_lower() */
	struct hlist_node lower_node;		/* P */
	struct cma_id *id;			/* S; NULL once nobody wants the news */

	u8 state;				/* L, enum cma_conn_state */
	bool active;				/* C; we dialled */
	bool close_when_up;			/* L; disconnected during a driver's handshake */
	bool release_when_done;			/* S; dropped during a driver's handshake */
	u8 heard;				/* S, bits of enum cma_news_kind */
	u8 told;				/* S; the kinds below this are done with */
	u16 data_used;				/* S */
	bool shares_qp;				/* C; an XRC target's, which outlives the id */
	bool followed;				/* L; it replaces one to an old next hop */
	bool addr_removed;			/* L; our address has gone, at some time */
	u8 how;					/* L; enum rdma_cm_ending, if we began the end */
	u8 qp_state;				/* L; of the client's QP, just before that */
	u32 request_repeat_ms;			/* C; 0 if the peer asks only once */
	u32 accept_repeat_ms;			/* C; when the transport repeats our accept */
	struct cma_dial *dial;			/* L; until our request is answered */
	struct ib_cm_tag unanswered;		/* L; names an ending that awaits the peer's word */
	struct cma_facts facts;			/* L */
	struct cma_watch watch;			/* L */
	struct cma_deadline deadline;		/* L */

	/* These need no clearing. */
	struct rcu_work release;
	struct cma_news news[CMA_NEWS_KINDS];	/* written once, under S */
	u8 data[CMA_NEWS_DATA];
};

/* 0 for a code that is not valid. */
static inline u16 cma_mtu_bytes(enum ib_mtu mtu)
{
	return max(ib_mtu_enum_to_int(mtu), 0);
}

static inline u16 cma_path_mtu(const struct sa_path_rec *path)
{
	return path ? cma_mtu_bytes(path->mtu) : 0;
}

static inline bool cma_conn_has_heard(const struct cma_conn *conn, enum cma_news_kind kind)
{
	return READ_ONCE(conn->heard) & BIT(kind);
}

/* The lower id, while it is @id's to use. Under the lock of @id, or for a look under RCU. */
static inline void *cma_conn_lower(const struct cma_conn *conn, const struct cma_id *id)
{
	return conn && READ_ONCE(conn->id) == id ? READ_ONCE(conn->lower) : NULL;
}

void cma_conn_setup(struct cma_conn *conn, struct cma_id *id, struct cma_port *port,
		    const struct cma_proto_ops *proto, void (*notify)(struct cma_id *id));
void cma_conn_get(struct cma_conn *conn);
void cma_conn_put(struct cma_conn *conn);
bool cma_conn_is_with_driver(const struct cma_conn *conn);
void cma_conn_abandon(struct cma_conn *conn, struct cma_id *id);
void cma_conn_drop(struct cma_conn *conn, struct cma_id *listener);
void cma_conn_close(struct cma_conn *conn, struct cma_id *id);
void cma_conn_undial(struct cma_conn *conn, struct cma_id *id);
void cma_conn_hand_over(struct cma_conn *conn, struct cma_id *id);
void cma_conn_store(struct cma_conn *conn, const struct cma_news *news);
void cma_conn_hear(struct cma_conn *conn, const struct cma_news *news);
const struct cma_news *cma_conn_untold_end(struct cma_conn *conn);
const struct cma_news *cma_conn_next_news(struct cma_conn *conn, const struct cma_id *id);

#endif /* CMA_CONN_CONN_H */
