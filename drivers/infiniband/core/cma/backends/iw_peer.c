// SPDX-License-Identifier: GPL-2.0-only
/* Signs of life from a peer, which the IW CM has no way to ask for. The IP stack has two. */
#include <net/tcp.h>

#include "backends.h"

/* Keepalive: ask the next hop for its link address, however fresh our copy is. */
bool cma_iw_probe(struct cma_peer *peer)
{
	struct neighbour *neigh;
	union cma_addr src, dst;
	bool answered;
	u8 state;

	cma_addr_to_ip(&peer->src, &src);
	cma_addr_to_ip(&peer->dst, &dst);
	neigh = cma_route_neighbour(peer->net, &src, &dst, peer->ifindex);
	if (IS_ERR_OR_NULL(neigh))
		return !neigh || PTR_ERR(neigh) == -ENOBUFS;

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
	return answered;
}

/*
 * Whether the host's TCP has this child's connection, and both ends are open. A
 * software driver says nothing if the peer leaves before we answer, but this shows
 * it. With hardware it is never true.
 */
bool cma_iw_socket_is_open(struct cma_id *id)
{
	const struct iw_cm_id *lower = id->lower;
	union cma_addr local, remote;

	cma_addr_to_ip((const union cma_addr *)&lower->m_local_addr, &local);
	cma_addr_to_ip((const union cma_addr *)&lower->m_remote_addr, &remote);
	return cma_tcp_state(id, &local, &remote) == TCP_ESTABLISHED;
}
