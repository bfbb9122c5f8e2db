/* SPDX-License-Identifier: GPL-2.0-only */
/* The iw_cm ids of connections, and their callbacks. */
#ifndef CMA_PROTO_IW_EVENT_H
#define CMA_PROTO_IW_EVENT_H

#include <rdma/iw_cm.h>

#include "conn/conn.h"

void cma_iw_read_param(struct rdma_conn_param *param, const struct iw_cm_event *event);
void cma_iw_adopt(struct cma_conn *conn);
int cma_iw_open(struct cma_conn *conn);
void cma_iw_release(struct cma_conn *conn);
void cma_iw_set_tos(struct iw_cm_id *lower, int tos);

#endif /* CMA_PROTO_IW_EVENT_H */
