/* SPDX-License-Identifier: GPL-2.0-only */
/* Signs of life from a peer, which the IW CM has no way to ask for. */
#ifndef CMA_PROTO_IW_PEER_H
#define CMA_PROTO_IW_PEER_H

#include "base/proto.h"
#include "conn/conn.h"
#include "conn/peer.h"

enum cma_echo cma_iw_probe(struct cma_peer *peer);
void cma_iw_keep_alive(struct cma_conn *conn, struct net *net, int ifindex, u32 time_ms);
bool cma_iw_sees_peer(struct cma_conn *conn, struct net *net, int ifindex);

#endif /* CMA_PROTO_IW_PEER_H */
