/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A lookup is a question that an id has asked: for an address, a path or a service.
 * Whoever learns that it may be answered raises CMA_W_LOOKUP on the id.
 */
#ifndef CMA_BASE_LOOKUP_H
#define CMA_BASE_LOOKUP_H

#include "base/deadline.h"
#include "base/id.h"

struct cma_lookup;

/**
 * struct cma_lookup_ops - one kind of lookup; the caller holds the id's lock
 * @poll: returns -EINPROGRESS; or 0, having stored the answer in the id; or an error,
 *	having recorded why. It may be called when nothing has happened.
 * @free: stop asking, and free the lookup
 */
struct cma_lookup_ops {
	int (*poll)(struct cma_lookup *lookup);
	void (*free)(struct cma_lookup *lookup);
};

struct cma_lookup {
	const struct cma_lookup_ops *ops;
	struct cma_id *id;
	struct cma_deadline deadline;
};

/* @lookup must be zeroed. */
static inline void cma_lookup_begin(struct cma_lookup *lookup, const struct cma_lookup_ops *ops,
				    struct cma_id *id)
{
	lookup->ops = ops;
	lookup->id = id;
	id->lookup = lookup;
}

/* Frees the id's lookup, if it has one, whether or not that was answered. */
static inline void cma_lookup_end(struct cma_id *id)
{
	struct cma_lookup *lookup = id->lookup;

	lockdep_assert_held(&id->lock);

	if (!lookup)
		return;
	id->lookup = NULL;
	cma_deadline_clear(&lookup->deadline);
	lookup->ops->free(lookup);
}

#endif /* CMA_BASE_LOOKUP_H */
