/* SPDX-License-Identifier: GPL-2.0-only */
/* The far end of all the connections that one keepalive probe answers for. */
#ifndef CMA_CONN_PEER_H
#define CMA_CONN_PEER_H

#include "base/id.h"
#include "base/port.h"
#include "base/proto.h"
#include "base/sockaddr.h"

/* Probes in one keepalive time. A loss is reported up to four intervals late. */
#define CMA_PROBES	16

struct cma_peer {
	struct net *net;
	struct cma_port *port;
	const struct cma_proto_ops *proto;
	int ifindex;
	enum ib_gid_type gid_type;	/* of the source GID that the connections began with */
	union cma_addr src;
	union cma_addr dst;
	struct sa_path_rec path;
	bool by_ip;			/* @src is an address of the netdev @ifindex */

	/* Set by a probe: the peer has lost all that was established before this, or 0. */
	ktime_t started;

	/* The keepalive times of its established connections, as of this probe */
	u32 shortest_ms;
	u32 longest_ms;

	/* The protocol's own */
	void *prober;
	unsigned long probe_time;
};

/*
 * All that decides whether a probe gets through. A user can choose a path, so one
 * that differs at all must not answer for the connections of others.
 */
struct cma_probe_key {
	const struct net *net;
	const struct cma_port *port;
	int ifindex;
	union ib_gid src, dst, sgid, dgid;
	__be32 slid, dlid;
	__be16 pkey;
	u8 dmac[ETH_ALEN];
	u8 gid_type, rec_type, sl, rate, hop_limit, traffic_class;
};

void cma_peer_describe(struct cma_peer *peer, struct cma_id *id);
void cma_peer_make_key(struct cma_peer *peer, struct cma_probe_key *key);

#endif /* CMA_CONN_PEER_H */
