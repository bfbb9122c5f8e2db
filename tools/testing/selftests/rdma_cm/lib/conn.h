/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whole steps of a connection whose two ends are raw ids in this process.
 * Each returns 0, or else the errno of a command, the status of an error event
 * (positive for an IB CM reject), -ENXIO for the device's removal, -ETIME for no
 * event or -EPROTO for a wrong one.
 */
#ifndef SELFTESTS_RDMA_CM_CONN_H
#define SELFTESTS_RDMA_CM_CONN_H

#include "qp.h"

/*
 * Zero it, then set qp_type for real QPs. Without, the IB CM gets made-up QP
 * numbers; the IW CM cannot do that, and gets RC QPs regardless.
 */
struct conn {
	enum ibv_qp_type qp_type;
	struct cm_id client;
	struct cm_id server;
	struct qp *client_qp;
	struct qp *server_qp;
	/* The CONNECT_REQUEST, and the client's event that answered it. */
	struct rdma_ucm_event_resp request;
	struct rdma_ucm_event_resp reply;
};

#define EV_ANY_ERROR (-1)

/* Fetches the next event of @fd, which should be of @type. @event may be NULL. */
int expect_event(int fd, int type, struct rdma_ucm_event_resp *event);
int resolve_addr(struct cm_id id, union addr src, union addr dst);
/* The address, then the route. */
int resolve_route(struct cm_id id, union addr src, union addr dst);
/* Binds, then listens. */
int listen_on(struct cm_id id, union addr addr, __u32 backlog);
/* A listener on a new file and a free port of @host; exits on failure. */
struct cm_id listener_new(__u16 ps, const char *host, __u32 backlog);
/* @host with the port of @listener. */
union addr addr_at(const char *host, struct cm_id listener);

/* A QP number that no connection of this boot has used. */
__u32 fake_qpn(void);
/* The QP number for either end; creates the QP if the end needs one. */
__u32 conn_client_qpn(struct conn *conn);
__u32 conn_server_qpn(struct conn *conn);

/* Resolves and connects conn->client, which is created on a new file if its fd is 0. */
int conn_start(struct conn *conn, union addr src, union addr dst);
/* Likewise with private data, and no source. */
int conn_start_with(struct conn *conn, union addr dst, const void *data, __u8 len);
/*
 * Connects @conn to a plain TCP server at @addr, whose port may be 0. Returns the
 * server's end, with the MPA request's key read from it; exits on failure.
 */
#define MPA_KEY_SIZE 16
int conn_dial_tcp(struct conn *conn, union addr addr);
/* Fetches the request into conn->request and conn->server, or the client's error. */
int conn_take(struct conn *conn, struct cm_id listener);
/* Once the server has accepted: takes both ends to ESTABLISHED. */
int conn_finish(struct conn *conn);
/* Accepts, then conn_finish(). */
int conn_accept(struct conn *conn);
/* conn_start(), conn_take() and conn_accept(). */
int conn_open(struct conn *conn, struct cm_id listener, union addr src, union addr dst);
/*
 * Accepts the next request, whose first byte of data is an index in @conns, onto
 * a file of its own. Returns that index, or a negative errno.
 */
int conn_serve(struct conn *conns, struct cm_id listener);
/* After conn_start() on a UD id: answers the request, and sends the server a message. */
int conn_datagram(struct conn *conn, struct cm_id listener);
/* Moves a message each way; needs real QPs. */
int conn_transfer(struct conn *conn);
/*
 * Listens on @host, connects to it and moves data. Returns the index of the
 * device, or -EXDEV if the ends disagree on it, or -ECONNREFUSED for a reject.
 */
int round_trip(const char *host);
/* Destroys the QPs and the server, closes the client's file and zeroes @conn. */
void conn_close(struct conn *conn);

#endif
