/* SPDX-License-Identifier: GPL-2.0-only */
/* Calling the client's handler. */
#ifndef CMA_DELIVER_H
#define CMA_DELIVER_H

#include "base/id.h"

int cma_deliver(struct cma_id *id, struct rdma_cm_event *event);
void cma_report(struct cma_id *id, struct rdma_cm_event *event);
void cma_report_status(struct cma_id *id, enum rdma_cm_event_type type, int status);

#endif /* CMA_DELIVER_H */
