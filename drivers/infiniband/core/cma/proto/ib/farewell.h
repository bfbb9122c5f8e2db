/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling a peer of our close after our address has gone and come back. */
#ifndef CMA_PROTO_IB_FAREWELL_H
#define CMA_PROTO_IB_FAREWELL_H

#include "conn/conn.h"
#include "conn/peer.h"

void cma_ib_farewell(struct cma_conn *conn, const struct cma_peer *peer);

#endif /* CMA_PROTO_IB_FAREWELL_H */
