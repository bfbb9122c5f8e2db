/* SPDX-License-Identifier: GPL-2.0-only */
/* Each namespace's recent failures. */
#ifndef CMA_DIAG_HISTORY_H
#define CMA_DIAG_HISTORY_H

#include <net/netns/generic.h>
#include <uapi/rdma/rdma_cm_netlink.h>

#include "diag/summary.h"

#define CMA_HISTORY_RECORDS	256
#define CMA_HISTORY_SHARES	32

/* How many of the records are one tenant's. */
struct cma_share {
	u64 tenant;
	u32 count;
};

struct cma_failure {
	struct list_head node;
	struct cma_share *share;
	struct cma_summary id;		/* holds id.owner.pid */
	u64 seq;
	u64 time;
	enum rdma_cm_reason reason;
	int status;
	u32 value;
	char other[IB_DEVICE_NAME_MAX];
	struct pid *holder;		/* of a ps port; held */
	kuid_t holder_uid;
};

struct cma_history {
	spinlock_t lock;		/* protects the rest */
	struct list_head records;	/* oldest first */
	u32 count;
	u64 last_seq;
	struct cma_share shares[CMA_HISTORY_SHARES];
};

extern unsigned int cma_history_id;

static inline struct cma_history *cma_net_history(const struct net *net)
{
	return net_generic(net, cma_history_id);
}

void cma_history_add(struct net *net, struct cma_failure *failure, u64 tenant);
void cma_history_setup(struct cma_history *history);
void cma_history_free(struct cma_history *history);
int cma_history_init(void);
void cma_history_exit(void);

#endif /* CMA_DIAG_HISTORY_H */
