/* SPDX-License-Identifier: GPL-2.0-only */
/* What rdma_cm offers to rdma_ucm alone. The two are built together; this is no ABI. */
#ifndef CMA_USER_H
#define CMA_USER_H

#include <rdma/rdma_cm.h>
#include <uapi/rdma/rdma_cm_netlink.h>

#include "base/counts.h"
#include "base/limits.h"

struct cma_account;
struct cma_group;

struct cma_limits *cma_user_limits(void);
struct cma_account *cma_user_get_account(void);
void cma_user_put_account(struct cma_account *account);
void cma_user_adopt(struct rdma_cm_id *cm_id, struct cma_user_counts *counts);
void cma_user_end(struct rdma_cm_id *cm_id);
void cma_user_made_room(struct rdma_cm_id *cm_id);
int cma_user_explain(struct rdma_cm_id *cm_id, enum rdma_cm_reason reason, int status, u32 value);
void cma_user_excuse(struct rdma_cm_id *cm_id, enum rdma_cm_reason reason, int status);
struct cma_account *cma_user_charge_event(struct rdma_cm_id *cm_id);
void cma_user_uncharge_event(struct cma_account *account);
bool cma_user_has_too_many_events(struct rdma_cm_id *cm_id);
int cma_user_connect(struct rdma_cm_id *cm_id, const struct rdma_conn_param *param,
		     const struct rdma_ucm_ece *ece);
int cma_user_restrict(struct rdma_cm_id *cm_id, const char *name, u32 port_num);
int cma_user_set_rnr_timer(struct rdma_cm_id *cm_id, u8 timer);
u16 cma_user_pkey(struct rdma_cm_id *cm_id);
int cma_user_paths(struct rdma_cm_id *cm_id);
struct cma_group *cma_user_join(struct rdma_cm_id *cm_id, const struct sockaddr *addr,
				u8 join_state, void *context);
void cma_user_leave(struct cma_group *group);

#endif /* CMA_USER_H */
