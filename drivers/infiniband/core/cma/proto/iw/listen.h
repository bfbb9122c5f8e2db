/* SPDX-License-Identifier: GPL-2.0-only */
/* The passive side of the IW CM. */
#ifndef CMA_PROTO_IW_LISTEN_H
#define CMA_PROTO_IW_LISTEN_H

#include "base/proto.h"

void *cma_iw_listen(struct ib_device *device, const struct cma_listen_param *param);
void cma_iw_unlisten(void *lower);

#endif /* CMA_PROTO_IW_LISTEN_H */
