// SPDX-License-Identifier: GPL-2.0-only
/* The active side's request. */
#include "addr/claim.h"
#include "base/deadline.h"
#include "base/id.h"
#include "base/owner.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "conn/blame.h"
#include "conn/conn.h"
#include "conn/dial.h"
#include "conn/keepalive.h"
#include "conn/state.h"
#include "connect.h"
#include "diag/counters.h"
#include "diag/explain.h"
#include "event.h"
#include "offer.h"
#include "qp.h"
#include "state.h"

/* How often a connect takes another ps port, when the host's TCP has taken the one it had. */
#define CMA_MAX_MOVES	4

/* The connection is made once, and is used again if a connect fails at once. */
static int cma_conn_reserve(struct cma_id *id)
{
	struct cma_conn *conn;

	if (id->conn)
		return 0;
	conn = kmalloc(sizeof(*conn), cma_gfp(&id->owner));
	if (!conn)
		return cma_explain(id, RDMA_CM_R_NO_MEMORY, -ENOMEM);
	cma_conn_setup(conn, id, id->port, id->proto, cma_wake_for_news);
	conn->active = true;
	/* Pairs with cma_id_lower(). */
	smp_store_release(&id->conn, conn);
	return 0;
}

static void cma_explain_dial(struct cma_id *id, int err)
{
	struct cma_why why = { .status = err, .value = cma_step_ms(id) };

	why.reason = id->proto->connect_reason ? id->proto->connect_reason(err) :
						 RDMA_CM_R_TRANSPORT_ERROR;
	cma_blame(id, &why);
	cma_record(NULL, id, &why);
}

/* One try. Returns 0 or an error, and sets @again if another try is worth it. */
static int cma_dial(struct cma_id *id, const struct cma_offer *offer, bool *again)
{
	const struct cma_proto_ops *proto = id->proto;
	struct cma_conn *conn = id->conn;
	bool may_move = *again;
	int err;

	*again = false;
	err = proto->open(conn);
	if (err)
		return cma_explain(id, RDMA_CM_R_NO_MEMORY, err);
	/* The QP's access rights come from the lower id. */
	if (proto->driver_connects)
		err = cma_qp_advance(id, IB_QPS_RTR, offer->param);
	if (!err) {
		err = proto->connect(conn, offer);
		if (!err)
			return 0;
		*again = may_move && (err == -EADDRINUSE || err == -EADDRNOTAVAIL) &&
			 cma_claim_review(id);
		if (!*again)
			cma_explain_dial(id, err);
	}
	cma_conn_undial(conn, id);
	return err;
}

static int cma_connect_check(struct cma_id *id, const struct rdma_conn_param *param)
{
	int err = cma_check(id, CMA_IN_CONNECT);

	if (err)
		return err;
	if (!cma_proto_suits(id->proto, id->pub.qp_type))
		return cma_explain(id, RDMA_CM_R_QP_TYPE_UNSUPPORTED, -EOPNOTSUPP);
	return cma_check_data(id, param->private_data_len,
			      id->proto->request_room -
			      (cma_addr_is_ib(cma_dst(id)) ? 0 : id->proto->header_len));
}

static int cma_connect_start(struct cma_id *id, const struct rdma_conn_param *param,
			     const struct rdma_ucm_ece *ece)
{
	struct cma_offer offer;
	unsigned int moves = 0;
	bool again;
	int err;

	err = cma_connect_check(id, param);
	if (!err)
		err = cma_conn_reserve(id);
	if (!err)
		err = cma_offer_prepare(id, param);
	if (err)
		return err;

	cma_offer_fill(&offer, id, param, ece);
	cma_step_begin(id);
	set_bit(CMA_F_DIALING, &id->flags);
	err = cma_dial_begin(id, param, ece);
	for (again = !err; again;) {
		again = moves++ < CMA_MAX_MOVES;
		err = cma_dial(id, &offer, &again);
	}
	if (err) {
		clear_bit(CMA_F_DIALING, &id->flags);
		cma_dial_end(id->conn);
		cma_watch_stop(&id->conn->watch);
		return err;
	}

	/* A driver can block in its connect, and that time counts too. */
	if (id->connect_timeout)
		cma_deadline_set(&id->conn->deadline, id, CMA_W_CONN,
				 id->connect_timeout - min(cma_step_ms(id), id->connect_timeout));
	id->conn->facts.path_mtu = cma_path_mtu(id->pub.route.path_rec);
	cma_count_port(cma_id_net(id), id->port, RDMA_CM_C_CONNECTS);
	cma_conn_apply(id, CMA_CONN_IN_DIAL);
	cma_apply(id, CMA_IN_CONNECT);
	return 0;
}

/* The handler lock keeps the peer's answer waiting until the state is right for it. */
int cma_connect(struct cma_id *id, const struct rdma_conn_param *param,
		const struct rdma_ucm_ece *ece)
{
	int err;

	lockdep_assert_held(&id->handler_lock);

	mutex_lock(&id->lock);
	err = cma_connect_start(id, param, ece);
	mutex_unlock(&id->lock);
	return err;
}

/**
 * rdma_connect_locked() - rdma_connect() for use in the id's handler
 * @cm_id: an id whose route is resolved
 * @conn_param: what to tell the peer
 *
 * Return: as rdma_connect().
 */
int rdma_connect_locked(struct rdma_cm_id *cm_id, struct rdma_conn_param *conn_param)
{
	return cma_connect(to_cma_id(cm_id), conn_param, NULL);
}
EXPORT_SYMBOL(rdma_connect_locked);

/**
 * rdma_connect_ece() - rdma_connect() with enhanced connection establishment
 * @cm_id: an id whose route is resolved
 * @conn_param: what to tell the peer
 * @ece: the vendor's options, passed on unread; NULL for none
 *
 * Return: as rdma_connect().
 */
int rdma_connect_ece(struct rdma_cm_id *cm_id, struct rdma_conn_param *conn_param,
		     struct rdma_ucm_ece *ece)
{
	int err;

	rdma_lock_handler(cm_id);
	err = cma_connect(to_cma_id(cm_id), conn_param, ece);
	rdma_unlock_handler(cm_id);
	return err;
}
EXPORT_SYMBOL(rdma_connect_ece);

/**
 * rdma_connect() - ask the peer for a connection, or for its UD QP
 * @cm_id: an id whose route is resolved
 * @conn_param: what to tell the peer; its QP number counts only if the id has no QP
 *
 * Takes the handler lock. The outcome is ESTABLISHED (CONNECT_RESPONSE without a
 * QP), REJECTED, UNREACHABLE or CONNECT_ERROR; for UD also ADDR_ERROR.
 *
 * Return: 0, or an error with no event, after which the call may be repeated.
 */
int rdma_connect(struct rdma_cm_id *cm_id, struct rdma_conn_param *conn_param)
{
	return rdma_connect_ece(cm_id, conn_param, NULL);
}
EXPORT_SYMBOL(rdma_connect);
