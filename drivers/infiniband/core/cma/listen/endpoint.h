/* SPDX-License-Identifier: GPL-2.0-only */
/* A listener's endpoints. */
#ifndef CMA_LISTEN_ENDPOINT_H
#define CMA_LISTEN_ENDPOINT_H

#include "base/proto.h"
#include "listen/listener.h"

void *cma_endpoint_lower(struct rdma_cm_id *cm_id, const struct cma_proto_ops *proto);
int cma_endpoints_reconcile(struct cma_listener *listener, bool all_or_none);

#endif /* CMA_LISTEN_ENDPOINT_H */
