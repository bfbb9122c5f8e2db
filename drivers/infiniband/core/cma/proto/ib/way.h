/* SPDX-License-Identifier: GPL-2.0-only */
/* The way to a peer, for messages from our own QP. */
#ifndef CMA_PROTO_IB_WAY_H
#define CMA_PROTO_IB_WAY_H

#include "conn/peer.h"
#include "proto/ib/echo.h"

const struct ib_gid_attr *cma_peer_gid(struct cma_peer *peer);
struct ib_ah *cma_peer_ah(struct cma_peer *peer, const struct ib_gid_attr *gid,
			  struct cma_echo_target *target);

#endif /* CMA_PROTO_IB_WAY_H */
