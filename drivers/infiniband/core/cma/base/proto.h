/* SPDX-License-Identifier: GPL-2.0-only */
/* What the core asks of a connection protocol, and what it tells one. */
#ifndef CMA_BASE_PROTO_H
#define CMA_BASE_PROTO_H

#include <uapi/rdma/rdma_cm_netlink.h>

#include "base/port.h"
#include "base/sockaddr.h"

struct cma_conn;
struct cma_listener;
struct cma_peer;

/* What the host's own sockets leave of a port number; best first. */
enum cma_room {
	CMA_ROOM_FREE,
	CMA_ROOM_DOUBTFUL,
	CMA_ROOM_TAKEN,
};

/* The two ends of a connection, which may not exist yet. */
struct cma_ends {
	struct net *net;
	const union cma_addr *src;
	const union cma_addr *dst;
	int ifindex;
	u32 ps;
	bool loopback;
};

/* Our side of a handshake: all that goes into a request, or into the answer to one. */
struct cma_offer {
	const struct rdma_conn_param *param;
	struct cma_ends ends;
	const struct rdma_route *route;
	struct rdma_ucm_ece ece;
	enum ib_qp_type qp_type;
	u32 qp_num;
	u32 qkey;
	u32 psn;
	u32 timeout_ms;			/* the client's bound, or 0 */
	int tos;			/* -1 if the client has set none */
	bool srq;
};

struct cma_listen_param {
	struct cma_listener *listener;
	const union cma_addr *addr;
	u32 ps;
	u32 backlog;
	int tos;			/* -1 if the client has set none */
	bool afonly;
};

/* What a QP's attributes follow from. */
struct cma_qp_facts {
	const struct cma_port *port;
	void *lower;			/* NULL until there is a peer */
	u32 qkey;
	u32 psn;
	u16 pkey;
};

/* What a peer's last keepalive probe has shown. */
enum cma_echo {
	CMA_ECHO_HEARD,
	CMA_ECHO_SILENCE,
	CMA_ECHO_BLOCKED,		/* this host could not send it */
	CMA_ECHO_UNKNOWN,		/* this host may have missed the answer */
};

/**
 * struct cma_proto_ops - a connection protocol
 * @name: shown by the rdmacm tool
 * @datagram: the table to use instead for UD ids, if any
 * @slot: 0 or 1; protocols that can share a device differ in it
 * @is_datagram: one question and one answer exchange a QP number and a Q_Key
 * @driver_connects: the driver runs the handshake. It moves the QP on from RTR, takes
 *	one answer to a request, and cannot be interrupted until it has reported the outcome.
 * @has_uc: the protocol can connect UC QPs
 * @has_timewait: TIMEWAIT_EXIT follows DISCONNECTED
 * @header_len: how much of a request's private data the IP addresses take
 * @request_room: how much private data fits in a request
 * @accept_room: in its acceptance
 * @reject_room: in its refusal
 * @backlog_bytes: what the lower layer sets aside for each place in a listen's backlog
 * @consumer_reject: the status of a reject that carries the client's data
 * @room: optional, for a protocol that shares port numbers with the host's sockets;
 *	whether an id with these ends could use @ps_port as its own
 * @port_start: optional; set port->proto_data up, before the port is used
 * @port_stop: undo that, once nothing uses the port
 * @port_fault: optional; why the port can carry none of our messages, or RDMA_CM_R_NONE
 * @listen: start taking requests on @device; returns the lower id
 * @unlisten: destroy that lower id
 * @open: make conn->lower, for a connection that we will dial
 * @connect: send a request
 * @connect_reason: optional; why @connect has failed with @err
 * @accept: answer a request
 * @confirm: answer a response, and so complete the connection
 * @reject: refuse a request or a response
 * @delay: optional; tell a peer that repeats itself to wait for our client
 * @disconnect: start to close, or answer the peer's close
 * @abort: optional; drop an established connection without waiting for the peer
 * @farewell: optional; tell @peer of our close, once our address is back
 * @tally: optional; how many messages we have repeated, and how many of our accepts the
 *	peer has missed
 * @release: destroy conn->lower; no call into the connection follows
 * @notify: optional; pass on a QP event, in any context
 * @qp_attr: the attributes for a QP transition, in any context
 * @reject_msg: a reject status in words, in any context
 * @sees_peer: optional, for a protocol that does not report a peer that leaves before
 *	our answer: whether it can see that the peer is still there; does not sleep
 * @keep_alive: optional; have the transport itself ask the peer for this connection, within
 *	a keepalive time; 0 stops that
 * @probe: optional; what became of the last keepalive probe of @peer; sends the next
 * @probe_stop: optional; free what @probe holds
 *
 * Unless noted, the caller may sleep. Calls for one connection or peer do not overlap.
 */
struct cma_proto_ops {
	const char *name;
	const struct cma_proto_ops *datagram;
	u8 slot;
	bool is_datagram;
	bool driver_connects;
	bool has_uc;
	bool has_timewait;
	u8 header_len;
	u8 request_room;
	u8 accept_room;
	u8 reject_room;
	u16 backlog_bytes;
	int consumer_reject;

	enum cma_room (*room)(const struct cma_ends *ends, u16 ps_port);
	void (*port_start)(struct cma_port *port);
	void (*port_stop)(struct cma_port *port);
	enum rdma_cm_reason (*port_fault)(const struct cma_port *port);
	void *(*listen)(struct ib_device *device, const struct cma_listen_param *param);
	void (*unlisten)(void *lower);
	int (*open)(struct cma_conn *conn);
	int (*connect)(struct cma_conn *conn, const struct cma_offer *offer);
	enum rdma_cm_reason (*connect_reason)(int err);
	int (*accept)(struct cma_conn *conn, const struct cma_offer *offer);
	int (*confirm)(struct cma_conn *conn);
	int (*reject)(struct cma_conn *conn, const void *data, u8 len, u8 reason);
	void (*delay)(struct cma_conn *conn);
	int (*disconnect)(struct cma_conn *conn);
	void (*abort)(struct cma_conn *conn);
	void (*farewell)(struct cma_conn *conn, const struct cma_peer *peer);
	void (*tally)(struct cma_conn *conn, u32 *repeats, u32 *unheard);
	void (*release)(struct cma_conn *conn);
	int (*notify)(void *lower, enum ib_event_type event);
	int (*qp_attr)(const struct cma_qp_facts *facts, struct ib_qp_attr *attr, int *mask);
	const char *(*reject_msg)(int status);
	bool (*sees_peer)(struct cma_conn *conn, struct net *net, int ifindex);
	void (*keep_alive)(struct cma_conn *conn, struct net *net, int ifindex, u32 time_ms);
	enum cma_echo (*probe)(struct cma_peer *peer);
	void (*probe_stop)(struct cma_peer *peer);
};

static inline bool cma_proto_suits(const struct cma_proto_ops *proto, enum ib_qp_type qp_type)
{
	return qp_type != IB_QPT_UC || proto->has_uc;
}

static inline const struct cma_proto_ops *cma_port_proto(const struct cma_port *port,
							 enum ib_qp_type qp_type)
{
	return qp_type == IB_QPT_UD && port->proto->datagram ? port->proto->datagram : port->proto;
}

#endif /* CMA_BASE_PROTO_H */
