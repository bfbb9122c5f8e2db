/* SPDX-License-Identifier: GPL-2.0-only */
/* Keepalive over the IB CM. */
#ifndef CMA_PROTO_IB_PROBE_H
#define CMA_PROTO_IB_PROBE_H

#include "base/proto.h"
#include "conn/peer.h"

enum cma_echo cma_ib_probe(struct cma_peer *peer);
void cma_ib_probe_stop(struct cma_peer *peer);

#endif /* CMA_PROTO_IB_PROBE_H */
