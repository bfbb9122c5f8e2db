// SPDX-License-Identifier: GPL-2.0-only
/*
 * Connections over the IW CM. The wire belongs to the driver, so nothing here
 * assumes iWARP: only that the driver takes two IP addresses and a QP.
 */
#include <net/tcp_states.h>

#include "backends.h"

#define CMA_IW_MOVED		1
#define CMA_IW_MAX_MOVES	4

void cma_iw_set_options(struct iw_cm_id *lower, struct cma_id *id)
{
	lower->tos_set = cma_test(id, CMA_F_TOS_SET);
	lower->tos = id->tos;
}

void cma_iw_read_param(struct rdma_conn_param *param, const struct iw_cm_event *event)
{
	param->responder_resources = event->ord;
	param->initiator_depth = event->ird;
	param->private_data_len = event->private_data_len;
	param->private_data = event->private_data;
}

static struct iw_cm_conn_param cma_iw_param(struct cma_id *id, const struct rdma_conn_param *param)
{
	return (struct iw_cm_conn_param){
		.qpn = id->view.qp_num,
		.ird = param->responder_resources,
		.ord = param->initiator_depth,
		.private_data = param->private_data,
		.private_data_len = param->private_data_len,
	};
}

static bool cma_is_listening(struct cma_id *id, const void *unused)
{
	return cma_state(id) == RDMA_CM_S_LISTEN && cma_addr_is_zero(cma_src(id));
}

/*
 * A driver's wildcard listen hears its own netdev only, and never the loopback
 * interface. To reach one, dial an address of that netdev instead.
 */
static void cma_iw_dial_loopback(struct cma_id *id, union cma_addr *local, union cma_addr *remote)
{
	u16 local_port = cma_addr_port(local), remote_port = cma_addr_port(remote);
	struct cma_id *listener;
	struct net_device *ndev;
	union cma_addr own;

	listener = cma_ps_find(cma_id_net(id), id->pub.ps, remote_port, cma_is_listening, NULL);
	if (!listener)
		return;
	cma_id_put(listener);

	rcu_read_lock();
	ndev = dev_get_by_index_rcu(cma_id_net(id), cma_link_addr(id)->bound_dev_if);
	if (ndev && cma_netdev_addr(ndev, remote->sa.sa_family, &own)) {
		*local = own;
		*remote = own;
		cma_addr_set_port(local, local_port);
		cma_addr_set_port(remote, remote_port);
	}
	rcu_read_unlock();
}

/* The addresses that the driver is given for a connect. */
static void cma_iw_ends(struct cma_id *id, union cma_addr *local, union cma_addr *remote)
{
	cma_addr_to_ip(cma_src(id), local);
	cma_addr_to_ip(cma_dst(id), remote);
	cma_addr_set_scope(remote, cma_link_addr(id)->bound_dev_if);
	if (cma_test(id, CMA_F_LOOPBACK))
		cma_iw_dial_loopback(id, local, remote);
}

static enum cma_room cma_iw_room(struct cma_id *id, u16 port)
{
	enum cma_room room = cma_tcp_port_room(cma_id_net(id), port);
	union cma_addr local, remote;

	if (room != CMA_ROOM_DOUBTFUL || !cma_addr_port(cma_dst(id)))
		return room;
	cma_iw_ends(id, &local, &remote);
	cma_addr_set_port(&local, port);
	return cma_tcp_state(id, &local, &remote) == TCP_CLOSE ? CMA_ROOM_FREE : CMA_ROOM_TAKEN;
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

/* Returns 0, an error, or CMA_IW_MOVED if TCP took the port and the id has another now. */
static int cma_iw_dial(struct cma_id *id, const struct rdma_conn_param *param, bool may_move)
{
	struct iw_cm_id *lower = iw_create_cm_id(id->pub.device, cma_iw_callback, id);
	struct iw_cm_conn_param iw_param = cma_iw_param(id, param);
	int err;

	if (IS_ERR(lower))
		return cma_fail(id, RDMA_CM_R_NO_MEMORY, PTR_ERR(lower));
	cma_iw_set_options(lower, id);
	cma_iw_ends(id, (union cma_addr *)&lower->local_addr,
		    (union cma_addr *)&lower->remote_addr);

	/* The QP's access rights come from the lower id. */
	WRITE_ONCE(id->lower, lower);
	err = cma_qp_advance(id, IB_QPS_RTR, param);
	if (!err) {
		err = iw_cm_connect(lower, &iw_param);
		if (!err)
			return 0;
		if ((err == -EADDRINUSE || err == -EADDRNOTAVAIL) && may_move &&
		    cma_bind_review(id))
			err = CMA_IW_MOVED;
		else
			cma_fail(id, cma_iw_connect_reason(err), err, .value = cma_step_ms(id));
	}
	/* No event can come now, so this waits for nothing that needs our locks. */
	cma_id_disown_lower(id);
	iw_destroy_cm_id(lower);
	return err;
}

static int cma_iw_connect(struct cma_id *id, const struct rdma_conn_param *param)
{
	int moves = 0, ret;

	do {
		ret = cma_iw_dial(id, param, moves++ < CMA_IW_MAX_MOVES);
	} while (ret == CMA_IW_MOVED);
	return ret;
}

/*
 * iw_cm takes an answer out of turn as the end of the handshake in progress, and
 * later hits a BUG() for it. So a request is answered once, and nothing else is.
 */
static int cma_iw_accept(struct cma_id *id, const struct rdma_conn_param *param)
{
	struct iw_cm_conn_param iw_param;
	int err;

	if (!param || !cma_test(id, CMA_F_UNANSWERED))
		return -EINVAL;
	err = cma_qp_advance(id, IB_QPS_RTR, param);
	if (err)
		return err;
	iw_param = cma_iw_param(id, param);
	err = iw_cm_accept(id->lower, &iw_param);
	if (err && err != -ECONNRESET)
		cma_fail(id, RDMA_CM_R_TRANSPORT_ERROR, err);
	return err;
}

static int cma_iw_reject(struct cma_id *id, const void *data, u8 len, u8 reason)
{
	return cma_test(id, CMA_F_UNANSWERED) ? iw_cm_reject(id->lower, data, len) : -EINVAL;
}

/*
 * This waits for a handshake in progress, whose event needs the id's locks. After a
 * timeout a handler may be the caller, and the connection is being ended anyway.
 */
static int cma_iw_disconnect(struct cma_id *id)
{
	return cma_test(id, CMA_F_GAVE_UP) ? 0 : iw_cm_disconnect(id->lower, 0);
}

/* A handshake cannot be called off; if it succeeds after all, the callback ends it. */
static bool cma_iw_abort(struct cma_id *id)
{
	if (id->state == RDMA_CM_S_ESTABLISHED)
		iw_cm_disconnect(id->lower, 1);
	return false;
}

static void cma_iw_release(void *lower)
{
	iw_destroy_cm_id(lower);
}

static int cma_iw_qp_attr(struct cma_id *id, void *lower, struct ib_qp_attr *attr, int *mask)
{
	int err = 0;

	if (lower) {
		err = iw_cm_init_qp_attr(lower, attr, mask);
	} else {
		*mask = IB_QP_STATE | IB_QP_ACCESS_FLAGS;
		attr->qp_access_flags = 0;
	}
	if (err)
		return err;
	*mask |= IB_QP_PORT;
	attr->port_num = id->pub.port_num;
	return 0;
}

static enum rdma_cm_reason cma_iw_read_reply(struct rdma_cm_event *event)
{
	if (event->status == -ECONNREFUSED || event->status == -ECONNRESET) {
		event->event = RDMA_CM_EVENT_REJECTED;
		return RDMA_CM_R_PEER_REJECTED;
	}
	if (event->status == -ETIMEDOUT) {
		event->event = RDMA_CM_EVENT_UNREACHABLE;
		return RDMA_CM_R_PEER_TIMEOUT;
	}
	event->event = RDMA_CM_EVENT_CONNECT_ERROR;
	return RDMA_CM_R_TRANSPORT_ERROR;
}

/*
 * The deadline came first. Its handler may be destroying the QP, which waits for
 * iw_cm's next event, so we must not wait for that handler.
 */
static void cma_iw_too_late(struct cma_id *id, enum rdma_cm_event_type type)
{
	mutex_lock(&id->lock);
	if (type == RDMA_CM_EVENT_ESTABLISHED && cma_state(id) != RDMA_CM_S_DESTROYED)
		iw_cm_disconnect(id->lower, 1);
	mutex_unlock(&id->lock);
}

/* Always returns 0: the lower id is ours until teardown, which waits for this call. */
int cma_iw_callback(struct iw_cm_id *lower, struct iw_cm_event *from)
{
	struct rdma_cm_event event = { .event = RDMA_CM_EVENT_ESTABLISHED, .status = from->status };
	enum rdma_cm_reason reason = RDMA_CM_R_NONE;
	struct cma_id *id = lower->context;

	cma_iw_read_param(&event.param.conn, from);
	if (from->event == IW_CM_EVENT_CLOSE)
		event.event = RDMA_CM_EVENT_DISCONNECTED;
	else if (from->event == IW_CM_EVENT_CONNECT_REPLY && from->status)
		reason = cma_iw_read_reply(&event);
	if (event.event != RDMA_CM_EVENT_ESTABLISHED) {
		event.param.conn.responder_resources = 0;
		event.param.conn.initiator_depth = 0;
	}

	if (from->event != IW_CM_EVENT_CLOSE && test_and_set_bit(CMA_F_DECIDED, &id->flags)) {
		cma_iw_too_late(id, event.event);
		return 0;
	}

	mutex_lock(&id->handler_lock);
	cma_conn_report(id, &event, reason);
	mutex_unlock(&id->handler_lock);
	return 0;
}

static bool cma_iw_abandoned(struct cma_id *id)
{
	return cma_test(id, CMA_F_HOST_SOCKET) && !cma_iw_socket_is_open(id);
}

/**
 * rdma_iw_cm_id() - the IW CM id beneath an id
 * @cm_id: the id
 *
 * Return: that id, or NULL if there is none.
 */
struct iw_cm_id *rdma_iw_cm_id(struct rdma_cm_id *cm_id)
{
	return cma_lower_id(cm_id, &cma_iw_conn);
}
EXPORT_SYMBOL(rdma_iw_cm_id);

const struct cma_conn_ops cma_iw_conn = {
	.name = "iw_cm",
	.disconnected = CMA_I_CLOSE,
	.room = cma_iw_room,
	.listen = cma_iw_listen,
	.connect = cma_iw_connect,
	.accept = cma_iw_accept,
	.reject = cma_iw_reject,
	.disconnect = cma_iw_disconnect,
	.abort = cma_iw_abort,
	.release = cma_iw_release,
	.qp_attr = cma_iw_qp_attr,
	.reject_msg = iwcm_reject_msg,
	.consumer_reject = -ECONNREFUSED,
	.abandoned = cma_iw_abandoned,
	.probe = cma_iw_probe,
};
