// SPDX-License-Identifier: GPL-2.0-only
/*
 * Speaking the IW CM. The wire belongs to the driver, so nothing here assumes iWARP:
 * only that the driver takes two IP addresses and a QP.
 */
#include <net/tcp_states.h>

#include "addr/loopback.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "conn/conn.h"
#include "proto/iw/event.h"
#include "proto/iw/listen.h"
#include "proto/iw/peer.h"
#include "proto/iw/proto.h"
#include "proto/iw/tcp.h"

/* iw_cm allocates an event, with its two addresses, for each place in a backlog. */
#define CMA_IW_BACKLOG_BYTES	512

static struct iw_cm_conn_param cma_iw_param(const struct cma_offer *offer)
{
	return (struct iw_cm_conn_param){
		.qpn = offer->qp_num,
		.ird = offer->param->responder_resources,
		.ord = offer->param->initiator_depth,
		.private_data = offer->param->private_data,
		.private_data_len = offer->param->private_data_len,
	};
}

/* The addresses that the driver is given for a connect. */
static void cma_iw_addresses(const struct cma_ends *ends, union cma_addr *local,
			     union cma_addr *remote)
{
	cma_addr_to_ip(ends->src, local);
	cma_addr_to_ip(ends->dst, remote);
	cma_addr_set_scope(remote, ends->ifindex);
	if (ends->loopback)
		cma_loopback_redirect(ends, local, remote);
}

static enum cma_room cma_iw_room(const struct cma_ends *ends, u16 ps_port)
{
	enum cma_room room = cma_tcp_port_room(ends->net, ps_port);
	union cma_addr local, remote;

	if (room != CMA_ROOM_DOUBTFUL || !cma_addr_ps_port(ends->dst))
		return room;
	cma_iw_addresses(ends, &local, &remote);
	cma_addr_set_ps_port(&local, ps_port);
	if (cma_tcp_state(ends->net, ends->ifindex, &local, &remote) == TCP_CLOSE)
		return CMA_ROOM_FREE;
	return CMA_ROOM_TAKEN;
}

static int cma_iw_connect(struct cma_conn *conn, const struct cma_offer *offer)
{
	struct iw_cm_conn_param param = cma_iw_param(offer);
	struct iw_cm_id *lower = conn->lower;

	cma_iw_set_tos(lower, offer->tos);
	cma_iw_addresses(&offer->ends, (union cma_addr *)&lower->local_addr,
			 (union cma_addr *)&lower->remote_addr);
	return iw_cm_connect(lower, &param);
}

/* Some drivers finish the TCP handshake inside their connect, and fail there. */
static enum rdma_cm_reason cma_iw_connect_reason(int err)
{
	if (err == -ECONNREFUSED)
		return RDMA_CM_R_PEER_NO_LISTENER;
	if (err == -ETIMEDOUT || err == -EHOSTUNREACH)
		return RDMA_CM_R_PEER_TIMEOUT;
	return RDMA_CM_R_TRANSPORT_ERROR;
}

static int cma_iw_accept(struct cma_conn *conn, const struct cma_offer *offer)
{
	struct iw_cm_conn_param param = cma_iw_param(offer);

	return iw_cm_accept(conn->lower, &param);
}

static int cma_iw_reject(struct cma_conn *conn, const void *data, u8 len, u8 reason)
{
	return iw_cm_reject(conn->lower, data, len);
}

static int cma_iw_disconnect(struct cma_conn *conn)
{
	return iw_cm_disconnect(conn->lower, 0);
}

static void cma_iw_abort(struct cma_conn *conn)
{
	iw_cm_disconnect(conn->lower, 1);
}

static int cma_iw_qp_attr(const struct cma_qp_facts *facts, struct ib_qp_attr *attr, int *mask)
{
	int err = 0;

	if (facts->lower) {
		err = iw_cm_init_qp_attr(facts->lower, attr, mask);
	} else {
		*mask = IB_QP_STATE | IB_QP_ACCESS_FLAGS;
		attr->qp_access_flags = 0;
	}
	if (err)
		return err;
	*mask |= IB_QP_PORT;
	attr->port_num = facts->port->num;
	return 0;
}

const struct cma_proto_ops cma_iw_proto = {
	.name = "iw_cm",
	.slot = 1,
	.driver_connects = true,
	.request_room = U8_MAX,
	.accept_room = U8_MAX,
	.reject_room = U8_MAX,
	.backlog_bytes = CMA_IW_BACKLOG_BYTES,
	.consumer_reject = -ECONNREFUSED,
	.room = cma_iw_room,
	.listen = cma_iw_listen,
	.unlisten = cma_iw_unlisten,
	.open = cma_iw_open,
	.connect = cma_iw_connect,
	.connect_reason = cma_iw_connect_reason,
	.accept = cma_iw_accept,
	.reject = cma_iw_reject,
	.disconnect = cma_iw_disconnect,
	.abort = cma_iw_abort,
	.release = cma_iw_release,
	.qp_attr = cma_iw_qp_attr,
	.reject_msg = iwcm_reject_msg,
	.sees_peer = cma_iw_sees_peer,
	.keep_alive = cma_iw_keep_alive,
	.probe = cma_iw_probe,
};
