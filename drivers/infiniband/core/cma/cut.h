/* SPDX-License-Identifier: GPL-2.0-only */
/* Ending a connection from our side, without its client's asking. */
#ifndef CMA_CUT_H
#define CMA_CUT_H

#include <uapi/rdma/rdma_cm_netlink.h>

#include "base/id.h"

void cma_check_deadline(struct cma_id *id);
void cma_peer_lost(struct cma_id *id, enum rdma_cm_reason reason);
void cma_addr_removed(struct cma_id *id);
void cma_neigh_changed(struct cma_id *id);
void cma_kill(struct cma_id *id);

#endif /* CMA_CUT_H */
