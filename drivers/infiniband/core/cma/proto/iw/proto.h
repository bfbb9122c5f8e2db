/* SPDX-License-Identifier: GPL-2.0-only */
/* The IW CM as a protocol. */
#ifndef CMA_PROTO_IW_PROTO_H
#define CMA_PROTO_IW_PROTO_H

#include "base/proto.h"

extern const struct cma_proto_ops cma_iw_proto;

#endif /* CMA_PROTO_IW_PROTO_H */
