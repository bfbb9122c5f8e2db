/* SPDX-License-Identifier: GPL-2.0-only */
/* The ib_cm ids of connections, and their callbacks. */
#ifndef CMA_PROTO_IB_EVENT_H
#define CMA_PROTO_IB_EVENT_H

#include <rdma/ib_cm.h>

#include "conn/conn.h"

/* A reject for the MTU names the one that it wants in the first four bits of its details. */
#define CMA_IB_ARI_MTU_SHIFT	4

void cma_ib_adopt(struct cma_conn *conn);
int cma_ib_open(struct cma_conn *conn);
int cma_ib_send_dreq(struct cma_conn *conn);
void cma_ib_release(struct cma_conn *conn);

#endif /* CMA_PROTO_IB_EVENT_H */
