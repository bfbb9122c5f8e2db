/* SPDX-License-Identifier: GPL-2.0-only */
/* A listener's endpoints. */
#ifndef CMA_LISTEN_ENDPOINT_H
#define CMA_LISTEN_ENDPOINT_H

#include "base/proto.h"
#include "listen/listener.h"

/* One look at a listener's endpoints. */
struct cma_pass {
	bool starting;		/* within the listen, which any error fails */
	bool background;	/* in a work item */

	int err;		/* the first */
	bool failed;		/* some endpoint is worth another try */
	bool tentative;		/* the address is about to become usable, with no event */
};

void *cma_endpoint_lower(struct rdma_cm_id *cm_id, const struct cma_proto_ops *proto);
void cma_endpoints_reconcile(struct cma_listener *listener, struct cma_pass *pass);

#endif /* CMA_LISTEN_ENDPOINT_H */
