/* SPDX-License-Identifier: GPL-2.0-only */
/* A listener's accept queue. */
#ifndef CMA_LISTEN_QUEUE_H
#define CMA_LISTEN_QUEUE_H

#include "base/port.h"
#include "base/sockaddr.h"
#include "conn/conn.h"
#include "diag/why.h"
#include "listen/listener.h"

/* A request that has no id of its own yet. */
struct cma_pending {
	struct list_head node;
	struct cma_conn *conn;
	struct cma_source source;
	union cma_addr local;
	union cma_addr remote;
	__be64 sid;
	enum ib_qp_type qp_type;
	bool loopback;
	bool peer_was_seen;		/* by the protocol's sees_peer, when it was held */
	u8 tries;
	u8 nr_paths;
	unsigned long due;		/* while parked, jiffies */
	struct sa_path_rec paths[2];
};

int cma_queue_reserve(struct cma_listener *listener, struct cma_why *why, bool *held);
void cma_queue_unreserve(struct cma_listener *listener);
void cma_queue_add(struct cma_listener *listener, struct cma_pending *request);
void cma_pending_note_held(struct cma_pending *request);
void cma_queue_sweep(struct cma_listener *listener);
void cma_queue_reconcile(struct cma_listener *listener);
void cma_queue_run(struct cma_listener *listener, bool may_block);
void cma_queue_setup(struct cma_listener *listener);

#endif /* CMA_LISTEN_QUEUE_H */
