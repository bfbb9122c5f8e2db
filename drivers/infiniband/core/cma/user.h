/* SPDX-License-Identifier: GPL-2.0-only */
/* What rdma_cm offers to rdma_ucm alone. The two are built together; this is no ABI. */
#ifndef CMA_USER_H
#define CMA_USER_H

#include <rdma/rdma_cm.h>
#include <uapi/rdma/rdma_cm_netlink.h>

/* Kept by ucma and shown through netlink. It must outlive the id. */
struct cma_user_counts {
	u32 backlog;
	u32 unread;
	u32 held;
};

/* Memory that a user or a peer asks for: at a cgroup's limit, fail rather than kill. */
#define CMA_GFP_USER	(GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

void cma_user_adopt(struct rdma_cm_id *cm_id, const struct cma_user_counts *counts);
void cma_user_flush(struct rdma_cm_id *cm_id);
int cma_user_fail(struct rdma_cm_id *cm_id, enum rdma_cm_reason reason, int status, u32 value);
void cma_user_count_held(struct rdma_cm_id *cm_id);
bool cma_user_abandoned(struct rdma_cm_id *cm_id);
int cma_user_restrict(struct rdma_cm_id *cm_id, const char *name, u32 port_num);
int cma_user_set_rnr_timer(struct rdma_cm_id *cm_id, u8 timer);
u16 cma_user_pkey(struct rdma_cm_id *cm_id);
int cma_user_paths(struct rdma_cm_id *cm_id);
void cma_user_leave(struct rdma_cm_id *cm_id, void *context);

#endif /* CMA_USER_H */
