// SPDX-License-Identifier: GPL-2.0-only
/* Looking at this host before a silence is blamed on the peer. */
#include "addr/ip.h"
#include "addr/source.h"
#include "base/link.h"
#include "conn/blame.h"
#include "conn/conn.h"
#include "conn/state.h"
#include "diag/counters.h"
#include "diag/ending.h"

/* A peer that still waits for our accept this long after we sent it has not got it. */
#define CMA_REPLY_LOST_MS	1000
/* So has one that has asked again this often. Once, the two may just have crossed. */
#define CMA_REPLY_LOST_ASKS	2

/* The values of RDMA_CM_R_ADDR_REMOVED, which <rdma/rdma_cm_netlink.h> fixes. */
enum {
	CMA_LOST_ADDR_ALONE	= 0,
	CMA_LOST_WITH_NETDEV	= 1,
	CMA_LOST_BY_NEW_MAC	= 2,
};

/* Brings the count of repeats up to date. Returns how many of our accepts the peer has missed. */
u32 cma_conn_tally(struct cma_id *id)
{
	struct cma_conn *conn = id->conn;
	u32 repeats = conn->facts.repeats, missed = 0;

	lockdep_assert_held(&id->lock);
	if (conn->proto->tally && cma_conn_lower(conn, id))
		conn->proto->tally(conn, &repeats, &missed);
	if (repeats > conn->facts.repeats) {
		cma_note_repeats(id, repeats - conn->facts.repeats);
		WRITE_ONCE(conn->facts.repeats, repeats);
	}
	return missed;
}

/* How the connection has lost its address, as the value to record with that reason. */
u32 cma_addr_loss(const struct cma_facts *facts)
{
	u8 event = READ_ONCE(facts->event);

	if (event == RDMA_CM_N_MAC_CHANGED)
		return CMA_LOST_BY_NEW_MAC;
	return event == RDMA_CM_N_NETDEV_REMOVED ? CMA_LOST_WITH_NETDEV : CMA_LOST_ADDR_ALONE;
}

static bool cma_netdev_is_gone(struct cma_id *id)
{
	bool gone;

	rcu_read_lock();
	gone = !dev_get_by_index_rcu(cma_id_net(id), cma_link_addr(id)->bound_dev_if);
	rcu_read_unlock();
	return gone;
}

/* Whether the connection has died with its address, although that is back by now. */
static bool cma_source_was_lost(struct cma_id *id)
{
	const struct cma_link_ops *link = id->port->link;
	const struct cma_conn *conn = id->conn;

	/* A bond's failover renews the source too, but keepalive follows that. */
	return (conn->addr_removed || !conn->facts.established) && link->lost_source &&
	       link->lost_source(id);
}

static bool cma_has_route(struct cma_id *id, const union cma_addr *src)
{
	struct cma_ip_route route = { .src = *src, .link.net = cma_id_net(id) };
	bool routed;
	int err;

	cma_addr_to_ip(cma_dst(id), &route.dst);
	route.oif = cma_link_addr(id)->bound_dev_if;
	err = cma_ip_lookup(&route);
	if (err != -ENODATA)
		return !err || err == -EREMOTE;
	/* With no route at all, IPv4 takes the peer to be on the link that we name. */
	rcu_read_lock();
	routed = cma_ip_out_netdev(route.link.net, src, &route.dst, route.oif);
	rcu_read_unlock();
	return routed;
}

/* What is wrong with the id's netdev, link, address or route, if anything. May set @why's value. */
static enum rdma_cm_reason cma_way_fault(struct cma_id *id, struct cma_why *why)
{
	enum rdma_cm_reason reason;
	union cma_addr src;
	bool by_ip;

	if (cma_test(id, CMA_F_LOOPBACK))
		return RDMA_CM_R_NONE;
	by_ip = cma_id_local_ip(id, &src);
	if (by_ip && cma_netdev_is_gone(id)) {
		why->value = CMA_LOST_WITH_NETDEV;
		return RDMA_CM_R_ADDR_REMOVED;
	}
	reason = cma_source_fault(id->port, cma_id_net(id), cma_link_addr(id)->bound_dev_if,
				  by_ip ? &src : NULL);
	if (!by_ip || reason == RDMA_CM_R_LINK_DOWN)
		return reason;
	if (reason == RDMA_CM_R_ADDR_REMOVED || cma_source_was_lost(id)) {
		why->value = cma_addr_loss(&id->conn->facts);
		return RDMA_CM_R_ADDR_REMOVED;
	}
	if (id->port->link->needs_netdev && !cma_has_route(id, &src))
		return RDMA_CM_R_NO_ROUTE;
	return RDMA_CM_R_NONE;
}

/* Sets @why's reason if something on this host keeps the id's messages from leaving. */
static bool cma_own_fault(struct cma_id *id, struct cma_why *why)
{
	enum rdma_cm_reason reason = cma_way_fault(id, why);
	const struct cma_port *port = id->port;

	/* These three are about other QPs than the port's own. */
	if (!reason && port->proto->port_fault && why->reason != RDMA_CM_R_PEER_SILENT &&
	    why->reason != RDMA_CM_R_LINK_DOWN && why->reason != RDMA_CM_R_QP_ERROR)
		reason = port->proto->port_fault(port);
	if (reason)
		why->reason = reason;
	return reason;
}

static bool cma_replies_are_lost(struct cma_id *id, const struct cma_why *why)
{
	if (id->conn->state != CMA_CONN_ACCEPTED)
		return false;
	/* A peer withdraws with this code only while it waits for our accept. */
	return cma_conn_tally(id) >= CMA_REPLY_LOST_ASKS ||
	       (why->status == IB_CM_REJ_TIMEOUT && cma_step_ms(id) >= CMA_REPLY_LOST_MS);
}

/* Corrects @why, a failure of the id's connection, where the cause is not what it seems. */
void cma_blame(struct cma_id *id, struct cma_why *why)
{
	lockdep_assert_held(&id->lock);

	switch (why->reason) {
	case RDMA_CM_R_PEER_TIMEOUT:
	case RDMA_CM_R_DISCONNECT_TIMEOUT:
	case RDMA_CM_R_PEER_SILENT:
	case RDMA_CM_R_LINK_DOWN:
	case RDMA_CM_R_TRANSPORT_ERROR:
	case RDMA_CM_R_QP_ERROR:
		if (cma_own_fault(id, why) || why->reason != RDMA_CM_R_PEER_TIMEOUT)
			return;
		fallthrough;
	case RDMA_CM_R_PEER_LEFT:
		if (!cma_replies_are_lost(id, why))
			return;
		why->reason = RDMA_CM_R_REPLIES_LOST;
		why->value = cma_step_ms(id);
		cma_own_fault(id, why);
		return;
	default:
		return;
	}
}
