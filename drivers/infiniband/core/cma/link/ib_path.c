// SPDX-License-Identifier: GPL-2.0-only
/*
 * The path lookup on InfiniBand.
 *
 * An id may join a query that was sent before it asked. That query's packet may be lost
 * already, and its sender in no hurry to repeat it. So after a part of its time the id also
 * gets a newer query, and takes whichever answer comes first.
 */
#include "addr/doubt.h"
#include "base/deadline.h"
#include "base/id.h"
#include "base/lookup.h"
#include "base/owner.h"
#include "base/path.h"
#include "diag/counters.h"
#include "diag/explain.h"
#include "link/ib_path.h"
#include "link/ib_query.h"

/* The part of its timeout for which an id relies on an older query alone. */
#define CMA_PATH_PATIENCE	4

struct cma_path_lookup {
	struct cma_lookup base;
	struct cma_path_waiter older;
	struct cma_path_waiter newer;
	ktime_t begun;
	ktime_t end;
};

static struct cma_path_lookup *to_path_lookup(struct cma_lookup *lookup)
{
	return container_of(lookup, struct cma_path_lookup, base);
}

static int cma_path_explain(struct cma_id *id, int err)
{
	if (!err || err == -EINPROGRESS)
		return err;
	cma_doubt_once(id);
	return cma_explain(id, err == -ENOMEM ? RDMA_CM_R_NO_MEMORY : RDMA_CM_R_PATH_QUERY, err);
}

/* A path for the handshake, and perhaps one for the data of each direction. */
static int cma_path_take(struct cma_id *id, const struct cma_path_query *query)
{
	const struct sa_path_rec *rec, *primary = NULL, *inbound = NULL, *outbound = NULL;

	for (rec = query->recs; rec < query->recs + query->count; rec++) {
		if (!rec->flags || (rec->flags & IB_PATH_GMP))
			primary = rec;
		else if (rec->flags & IB_PATH_INBOUND)
			inbound = rec;
		else if (rec->flags & IB_PATH_OUTBOUND)
			outbound = rec;
		else
			return -EINVAL;
	}
	if (!primary)
		return -EINVAL;
	if (cma_path_store_directed(id, inbound, outbound))
		return -ENOMEM;
	return cma_path_store(id, primary, NULL);
}

/* The timeout of a query that another id has sent is no result for this one. */
static int cma_path_result(struct cma_path_waiter *waiter)
{
	int err = waiter->query ? cma_path_status(waiter) : -EINPROGRESS;

	if (err == -ETIMEDOUT && waiter->shares) {
		cma_path_leave(waiter);
		return -EINPROGRESS;
	}
	return err ? err : cma_path_take(waiter->id, waiter->query);
}

static int cma_path_advance(struct cma_path_lookup *op)
{
	struct cma_id *id = op->base.id;
	bool late;
	u32 left;
	int err;

	err = cma_path_result(&op->older);
	if (err == -EINPROGRESS)
		err = cma_path_result(&op->newer);
	if (err != -EINPROGRESS)
		return err;

	late = cma_deadline_passed(&op->base.deadline);
	if (!late && (op->older.query || op->newer.query))
		return -EINPROGRESS;
	left = cma_ms_until(op->end);
	if (!left)
		return -ETIMEDOUT;
	if (!op->newer.query) {
		err = cma_path_ask(&op->newer, id, left, op->begun);
		if (err)
			return err;
	}
	cma_deadline_set(&op->base.deadline, id, CMA_W_LOOKUP, left);
	return -EINPROGRESS;
}

static int cma_path_lookup_poll(struct cma_lookup *lookup)
{
	return cma_path_explain(lookup->id, cma_path_advance(to_path_lookup(lookup)));
}

static void cma_path_lookup_free(struct cma_lookup *lookup)
{
	struct cma_path_lookup *op = to_path_lookup(lookup);

	cma_path_leave(&op->older);
	cma_path_leave(&op->newer);
	kfree(op);
}

static const struct cma_lookup_ops cma_path_lookup_ops = {
	.poll = cma_path_lookup_poll,
	.free = cma_path_lookup_free,
};

int cma_ib_resolve_route(struct cma_id *id, unsigned long timeout_ms)
{
	struct cma_path_lookup *op = kzalloc(sizeof(*op), cma_gfp(&id->owner));
	int err;

	if (!op)
		return cma_path_explain(id, -ENOMEM);
	cma_lookup_begin(&op->base, &cma_path_lookup_ops, id);
	op->begun = ktime_get();
	op->end = ktime_add_ms(op->begun, min_t(unsigned long, timeout_ms, INT_MAX));
	err = cma_path_ask(&op->older, id, timeout_ms, 0);
	if (err) {
		cma_lookup_end(id);
		return cma_path_explain(id, err);
	}
	/* A query of the id's own needs no deadline: the SA layer times it out. */
	if (op->older.shares) {
		cma_count(cma_id_net(id), RDMA_CM_C_PATHS_SHARED);
		cma_deadline_set(&op->base.deadline, id, CMA_W_LOOKUP,
				 timeout_ms / CMA_PATH_PATIENCE);
	}
	return -EINPROGRESS;
}
