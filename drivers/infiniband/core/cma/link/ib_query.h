/* SPDX-License-Identifier: GPL-2.0-only */
/* Path queries to the subnet administrator, which ids can share. */
#ifndef CMA_LINK_IB_QUERY_H
#define CMA_LINK_IB_QUERY_H

#include "base/id.h"
#include "base/port.h"

#define CMA_PATH_RECORDS	3

/* Compared as bytes, so always zeroed first. */
struct cma_path_key {
	struct cma_port *port;
	ib_sa_comp_mask mask;
	struct sa_path_rec rec;
};

struct cma_path_query {
	struct cma_path_key key;
	struct hlist_node node;		/* while others may join */
	struct list_head waiters;
	refcount_t refs;		/* each waiter's, and the callback's */
	ktime_t sent;
	struct ib_sa_query *sa;
	int sa_id;
	int status;			/* -EINPROGRESS until answered */
	unsigned int count;
	struct sa_path_rec recs[CMA_PATH_RECORDS];
};

/* An id's interest in one query. Starts out zeroed. */
struct cma_path_waiter {
	struct cma_id *id;
	struct cma_path_query *query;
	struct list_head node;
	bool shares;			/* another id has sent the query, with its own timeout */
};

void cma_path_leave(struct cma_path_waiter *waiter);
int cma_path_ask(struct cma_path_waiter *waiter, struct cma_id *id, unsigned long timeout_ms,
		 ktime_t not_before);
int cma_path_status(const struct cma_path_waiter *waiter);

#endif /* CMA_LINK_IB_QUERY_H */
