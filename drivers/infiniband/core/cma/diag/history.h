/* SPDX-License-Identifier: GPL-2.0-only */
/* Each namespace's recent failures, and its recently ended connections. */
#ifndef CMA_DIAG_HISTORY_H
#define CMA_DIAG_HISTORY_H

#include <linux/hashtable.h>
#include <net/netns/generic.h>

#include "diag/report.h"

#define CMA_HISTORY_RECORDS	256
#define CMA_HISTORY_SHARES	32

/* Peers can fill a server's history at will, so their doings count apart from its owner's. */
#define CMA_TENANT_PEERS	BIT_ULL(60)
/* Nor may a flood of refused requests push out the loss of a connection. */
#define CMA_TENANT_ENDINGS	BIT_ULL(59)

/* The records that are one tenant's. */
struct cma_share {
	u64 tenant;
	struct list_head records;	/* by ascending seq */
	u32 count;
};

struct cma_history {
	spinlock_t lock;		/* protects the rest */
	struct list_head records;	/* of struct cma_report, by ascending seq */
	u32 count;
	u32 nr_shares;			/* that have ever been used */
	u64 last_seq;
	struct cma_share shares[CMA_HISTORY_SHARES];
};

struct cma_histories {
	struct cma_history closed;
	struct cma_history failures;
	DECLARE_HASHTABLE(alike, 6);	/* the failures again, under their lock */
};

/* Whose share a report counts against, and whose cgroup pays for it. */
struct cma_payer {
	u64 tenant;
	struct mem_cgroup *memcg;	/* NULL for the caller's */
	bool charged;
};

extern unsigned int cma_history_id;

static inline struct cma_histories *cma_net_histories(const struct net *net)
{
	return net_generic(net, cma_history_id);
}

static inline struct cma_payer cma_payer_of(const struct cma_owner *owner, u64 kind)
{
	return (struct cma_payer){
		.tenant = cma_account_tenant(owner->account) | kind,
		.memcg = owner->memcg,
		.charged = owner->pid,
	};
}

void cma_history_add_failure(struct cma_histories *all, const struct cma_report *report,
			     const struct cma_payer *payer);
void cma_history_add_closed(struct cma_histories *all, const struct cma_report *report,
			    const struct cma_payer *payer);
void cma_histories_setup(struct cma_histories *all);
void cma_histories_free(struct cma_histories *all);
int cma_history_init(void);
void cma_history_exit(void);

#endif /* CMA_DIAG_HISTORY_H */
