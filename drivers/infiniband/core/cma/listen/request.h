/* SPDX-License-Identifier: GPL-2.0-only */
/* How a protocol hands an incoming request to the core. */
#ifndef CMA_LISTEN_REQUEST_H
#define CMA_LISTEN_REQUEST_H

#include "listen/vet.h"

int cma_request(struct cma_request *req);
void cma_request_missed(struct cma_request *req, enum rdma_cm_reason reason, int status);

#endif /* CMA_LISTEN_REQUEST_H */
