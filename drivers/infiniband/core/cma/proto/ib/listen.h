/* SPDX-License-Identifier: GPL-2.0-only */
/* The passive side of the IB CM. */
#ifndef CMA_PROTO_IB_LISTEN_H
#define CMA_PROTO_IB_LISTEN_H

#include "base/proto.h"

void *cma_ib_listen(struct ib_device *device, const struct cma_listen_param *param);
void cma_ib_unlisten(void *lower);

#endif /* CMA_PROTO_IB_LISTEN_H */
