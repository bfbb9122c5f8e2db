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

/* @key must be zeroed. */
void cma_peer_make_key(struct cma_peer *peer, struct cma_probe_key *key)
{
	struct sa_path_rec *path = &peer->path;

	/* Field by field, since the padding is hashed and compared too. */
	key->net = peer->net;
	key->port = peer->port;
	key->ifindex = peer->ifindex;
	cma_addr_to_gid(&peer->src, &key->src);
	cma_addr_to_gid(&peer->dst, &key->dst);
	key->sgid = path->sgid;
	key->dgid = path->dgid;
	key->slid = sa_path_get_slid(path);
	key->dlid = sa_path_get_dlid(path);
	key->pkey = path->pkey;
	if (sa_path_get_dmac(path))
		memcpy(key->dmac, sa_path_get_dmac(path), ETH_ALEN);
	key->gid_type = peer->gid_type;
	key->rec_type = path->rec_type;
	key->sl = path->sl;
	key->rate = path->rate;
	key->hop_limit = path->hop_limit;
	key->traffic_class = path->traffic_class;
}
