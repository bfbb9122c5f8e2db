// SPDX-License-Identifier: GPL-2.0-only
/* Describing a connection's far end, for messages that do not go through its lower id. */
#include "addr/ip.h"
#include "conn/peer.h"

/* @peer must be zeroed. It holds no references. */
void cma_peer_describe(struct cma_peer *peer, struct cma_id *id)
{
	const struct ib_gid_attr *sgid_attr = cma_link_addr(id)->sgid_attr;
	union cma_addr ip;

	peer->net = cma_id_net(id);
	peer->port = id->port;
	peer->proto = id->proto;
	peer->ifindex = cma_link_addr(id)->bound_dev_if;
	peer->gid_type = sgid_attr ? sgid_attr->gid_type : 0;
	peer->src = *cma_src(id);
	peer->dst = *cma_dst(id);
	peer->by_ip = cma_id_local_ip(id, &ip);
	if (id->pub.route.path_rec)
		peer->path = *id->pub.route.path_rec;
	if (sgid_attr)
		peer->path.sgid = sgid_attr->gid;
}
