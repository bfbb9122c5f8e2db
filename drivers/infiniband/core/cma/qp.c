// SPDX-License-Identifier: GPL-2.0-only
/* The id's QP: making it, and moving it through its states. */
#include "addr/qkey.h"
#include "base/id.h"
#include "base/link.h"
#include "base/proto.h"
#include "diag/explain.h"
#include "diag/report.h"
#include "diag/trace.h"
#include "info.h"
#include "qp.h"

/**
 * rdma_init_qp_attr() - the attributes for moving a QP of the client's own
 * @cm_id: an id that has a device
 * @qp_attr: its qp_state names the state to reach; the rest is filled in
 * @qp_attr_mask: set to the attributes that count
 *
 * Does not sleep.
 *
 * Return: 0, or -EINVAL if the connection has not come that far.
 */
int rdma_init_qp_attr(struct rdma_cm_id *cm_id, struct ib_qp_attr *qp_attr, int *qp_attr_mask)
{
	struct cma_id *id = to_cma_id(cm_id);
	/* Pairs with cma_attach(). */
	struct cma_qp_facts facts = { .port = smp_load_acquire(&id->port), .psn = id->psn };
	int err;

	if (!facts.port)
		return -EINVAL;
	err = id->proto->is_datagram ? cma_qkey_default(id) : 0;
	if (err)
		return err;
	facts.qkey = READ_ONCE(id->qkey);
	facts.pkey = facts.port->link->pkey(id);

	rcu_read_lock();
	facts.lower = cma_id_lower(id);
	err = id->proto->qp_attr(&facts, qp_attr, qp_attr_mask);
	rcu_read_unlock();
	if (err)
		return err;

	if ((*qp_attr_mask & IB_QP_TIMEOUT) && cma_test(id, CMA_F_ACK_TIMEOUT_SET))
		qp_attr->timeout = id->ack_timeout;
	if ((*qp_attr_mask & IB_QP_MIN_RNR_TIMER) && cma_test(id, CMA_F_RNR_TIMER_SET))
		qp_attr->min_rnr_timer = id->rnr_timer;
	/* A child, which holds no ps port, has the request's class unless a rule gives one. */
	if ((*qp_attr_mask & IB_QP_AV) && cma_rule_gave(id, CMA_SET_TOS) && !id->ps_key)
		rdma_ah_retrieve_grh(&qp_attr->ah_attr)->traffic_class = id->tos;
	return 0;
}
EXPORT_SYMBOL(rdma_init_qp_attr);

static int cma_qp_step(struct cma_id *id, struct ib_qp *qp, enum ib_qp_state state,
		       const struct rdma_conn_param *param)
{
	struct ib_qp_attr attr = { .qp_state = state };
	int err = 0, mask = IB_QP_STATE;

	/* A UD QP needs nothing from a peer. Its first PSN is 0. */
	if (state == IB_QPS_INIT || id->pub.qp_type != IB_QPT_UD)
		err = rdma_init_qp_attr(&id->pub, &attr, &mask);
	else if (state == IB_QPS_RTS)
		mask |= IB_QP_SQ_PSN;

	if (param) {
		attr.max_dest_rd_atomic = param->responder_resources;
		attr.max_rd_atomic = param->initiator_depth;
	}
	if (!err)
		err = ib_modify_qp(qp, &attr, mask);
	return err ? cma_explain(id, RDMA_CM_R_QP_SETUP, err, .value = state) : 0;
}

static int cma_qp_walk(struct cma_id *id, struct ib_qp *qp, enum ib_qp_state last,
		       const struct rdma_conn_param *param)
{
	enum ib_qp_state state;
	int err = 0;

	lockdep_assert_held(&id->lock);

	for (state = IB_QPS_INIT; state <= last && !err; state++)
		err = cma_qp_step(id, qp, state, param);
	return err;
}

/*
 * Takes the id's QP, if it has one, as far as @last. It goes through INIT again,
 * since only now are the remote access rights known. @param overrides the depths.
 */
int cma_qp_advance(struct cma_id *id, enum ib_qp_state last, const struct rdma_conn_param *param)
{
	return id->pub.qp ? cma_qp_walk(id, id->pub.qp, last, param) : 0;
}

/* An enum ib_qp_state, or CMA_QP_UNSEEN. A driver that connects also owns the QP's state. */
u8 cma_qp_state(struct cma_id *id)
{
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	lockdep_assert_held(&id->lock);
	if (!id->pub.qp || id->proto->driver_connects ||
	    ib_query_qp(id->pub.qp, &attr, IB_QP_STATE, &init))
		return CMA_QP_UNSEEN;
	return attr.qp_state;
}

int cma_qp_error(struct cma_id *id)
{
	struct ib_qp_attr attr;

	lockdep_assert_held(&id->lock);

	if (!id->pub.qp)
		return 0;
	attr = (struct ib_qp_attr){ .qp_state = IB_QPS_ERR };
	return ib_modify_qp(id->pub.qp, &attr, IB_QP_STATE);
}

/**
 * rdma_create_qp() - make a QP that the id will manage
 * @cm_id: an id that has a device
 * @pd: on that device
 * @qp_init_attr: as for ib_create_qp(); the port is set here
 *
 * The QP is left in INIT, where receives can be posted; a UD QP is ready to send.
 *
 * Return: 0 with cm_id->qp set, or an error with no QP.
 */
int rdma_create_qp(struct rdma_cm_id *cm_id, struct ib_pd *pd, struct ib_qp_init_attr *qp_init_attr)
{
	struct cma_id *id = to_cma_id(cm_id);
	struct ib_qp *qp = ERR_PTR(-EINVAL);
	int err;

	if (cm_id->device == pd->device) {
		qp_init_attr->port_num = cm_id->port_num;
		qp = ib_create_qp(pd, qp_init_attr);
	}
	if (IS_ERR(qp)) {
		trace_cm_qp_create(id, qp_init_attr, PTR_ERR(qp));
		return cma_explain(id, RDMA_CM_R_QP_SETUP, PTR_ERR(qp), .value = IB_QPS_RESET);
	}

	mutex_lock(&id->lock);
	err = cma_qp_walk(id, qp, cm_id->qp_type == IB_QPT_UD ? IB_QPS_RTS : IB_QPS_INIT, NULL);
	if (!err) {
		cm_id->qp = qp;
		WRITE_ONCE(id->view.qp_num, qp->qp_num);
		id->srq = qp->srq;
	}
	mutex_unlock(&id->lock);
	if (err)
		ib_destroy_qp(qp);
	trace_cm_qp_create(id, qp_init_attr, err);
	return err;
}
EXPORT_SYMBOL(rdma_create_qp);

/**
 * rdma_destroy_qp() - destroy the QP from rdma_create_qp()
 * @cm_id: its id
 */
void rdma_destroy_qp(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma_id(cm_id);
	struct ib_qp *qp;

	trace_cm_qp_destroy(id);
	mutex_lock(&id->lock);
	qp = cm_id->qp;
	cm_id->qp = NULL;
	mutex_unlock(&id->lock);
	/* A provider may wait here for a connection event, which takes the lock. */
	if (qp)
		ib_destroy_qp(qp);
}
EXPORT_SYMBOL(rdma_destroy_qp);
