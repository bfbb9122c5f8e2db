// SPDX-License-Identifier: GPL-2.0-only
/* Signs of life from a peer, which the IW CM has no way to ask for. The IP stack has two. */
#include <net/tcp.h>
#include <rdma/iw_cm.h>

#include "addr/ip.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "conn/conn.h"
#include "conn/peer.h"
#include "proto/iw/peer.h"
#include "proto/iw/tcp.h"

/* Keepalive: ask the next hop for its link address, however fresh our copy is. */
enum cma_echo cma_iw_probe(struct cma_peer *peer)
{
	struct neighbour *neigh;
	union cma_addr src, dst;
	bool answered;
	u8 state;

	cma_addr_to_ip(&peer->src, &src);
	cma_addr_to_ip(&peer->dst, &dst);
	neigh = cma_ip_next_hop(peer->net, &src, &dst, peer->ifindex);
	if (!neigh)
		return CMA_ECHO_HEARD;
	if (IS_ERR(neigh))
		return PTR_ERR(neigh) == -ENOBUFS ? CMA_ECHO_UNKNOWN : CMA_ECHO_SILENCE;

	/* A static entry ignores answers, so there is nothing to learn from it. */
	state = READ_ONCE(neigh->nud_state);
	answered = (state & (NUD_PERMANENT | NUD_NOARP)) || !peer->probe_time ||
		   ((state & NUD_VALID) &&
		    time_after_eq(READ_ONCE(neigh->confirmed), peer->probe_time));
	if (answered)
		peer->probe_time = jiffies;

	if (!(state & (NUD_PERMANENT | NUD_NOARP)) && neigh->ops->solicit) {
		if (!(state & NUD_VALID))
			neigh_event_send(neigh, NULL);
		local_bh_disable();
		neigh->ops->solicit(neigh, NULL);
		local_bh_enable();
	}
	neigh_release(neigh);
	return answered ? CMA_ECHO_HEARD : CMA_ECHO_SILENCE;
}

static void cma_iw_tcp_ends(const struct cma_conn *conn, union cma_addr *local,
			    union cma_addr *remote)
{
	const struct iw_cm_id *lower = conn->lower;

	cma_addr_to_ip((const union cma_addr *)&lower->m_local_addr, local);
	cma_addr_to_ip((const union cma_addr *)&lower->m_remote_addr, remote);
}

/*
 * A peer that has restarted answers for its link address as before. Only TCP can find that it
 * has forgotten the connection, and only a software driver's TCP is ours to ask.
 */
void cma_iw_keep_alive(struct cma_conn *conn, struct net *net, int ifindex, u32 time_ms)
{
	union cma_addr local, remote;

	cma_iw_tcp_ends(conn, &local, &remote);
	cma_tcp_keep_alive(net, ifindex, &local, &remote,
			   min_t(u32, DIV_ROUND_UP(time_ms, 2 * MSEC_PER_SEC), MAX_TCP_KEEPIDLE));
}

/*
 * Whether the host's TCP has this request's connection, and both ends are open. A
 * software driver says nothing if the peer leaves before we answer, but this shows
 * it. With hardware it is never true.
 */
bool cma_iw_sees_peer(struct cma_conn *conn, struct net *net, int ifindex)
{
	union cma_addr local, remote;

	cma_iw_tcp_ends(conn, &local, &remote);
	return cma_tcp_state(net, ifindex, &local, &remote) == TCP_ESTABLISHED;
}
