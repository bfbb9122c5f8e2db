/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of events, states and reasons. */
#ifndef CMA_DIAG_NAMES_H
#define CMA_DIAG_NAMES_H

#include <rdma/rdma_cm.h>
#include <uapi/rdma/rdma_cm_netlink.h>

const char *cma_state_name(enum rdma_cm_id_state state);
u32 cma_state_legacy(enum rdma_cm_id_state state);
const char *cma_reason_name(enum rdma_cm_reason reason);

#endif /* CMA_DIAG_NAMES_H */
