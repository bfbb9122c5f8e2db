/* SPDX-License-Identifier: GPL-2.0-only */
/* What the active side keeps until it is answered, so that it can ask again. */
#ifndef CMA_CONN_DIAL_H
#define CMA_CONN_DIAL_H

#include "addr/doubt.h"
#include "base/deadline.h"
#include "conn/conn.h"

/* Under the id's lock. It passes from each connection to the one that replaces it. */
struct cma_dial {
	struct rdma_conn_param param;	/* without its data, if that is too long */
	struct rdma_ucm_ece ece;
	struct cma_doubt doubt;
	struct cma_deadline pause;	/* before the next try */
	u8 redials;
	u8 data[IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE];
};

int cma_dial_begin(struct cma_id *id, const struct rdma_conn_param *param,
		   const struct rdma_ucm_ece *ece);
void cma_dial_end(struct cma_conn *conn);

#endif /* CMA_CONN_DIAL_H */
