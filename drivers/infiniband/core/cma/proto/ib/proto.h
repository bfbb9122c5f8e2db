/* SPDX-License-Identifier: GPL-2.0-only */
/* The IB CM's two protocols. */
#ifndef CMA_PROTO_IB_PROTO_H
#define CMA_PROTO_IB_PROTO_H

#include "base/proto.h"

extern const struct cma_proto_ops cma_ib_proto;

#endif /* CMA_PROTO_IB_PROTO_H */
