/* SPDX-License-Identifier: GPL-2.0-only */
/* Showing state changes, and announcing new failures. */
#ifndef CMA_DIAG_MONITOR_H
#define CMA_DIAG_MONITOR_H

#include <uapi/rdma/rdma_cm_netlink.h>

#include "base/id.h"

void cma_show_state(struct cma_id *id, enum rdma_cm_id_state state);
void cma_announce_failures(struct net *net);
int cma_monitor_init(void);
void cma_monitor_exit(void);

#endif /* CMA_DIAG_MONITOR_H */
