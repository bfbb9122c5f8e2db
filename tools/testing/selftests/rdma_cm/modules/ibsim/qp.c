// SPDX-License-Identifier: GPL-2.0
/* Queue pairs: their states, events and multicast attachments. */
#include "ibsim.h"

#define FIRST_QPN	0x10
#define QPNS		0xffff00
#define MAX_TIMEOUT	31
#define MAX_RETRIES	7

struct attachment {
	struct list_head on_qp;
	union ib_gid mgid;
};

static void raise_events(struct work_struct *work)
{
	struct ibsim_qp *qp = container_of(work, struct ibsim_qp, raise);
	struct ib_event event = { .device = qp->ibqp.device, .element.qp = &qp->ibqp };
	unsigned long events = xchg(&qp->events, 0);
	unsigned int type;

	/* Adapters raise them from an interrupt. */
	local_irq_disable();
	for_each_set_bit(type, &events, BITS_PER_LONG) {
		event.event = type;
		qp->ibqp.event_handler(&event, qp->ibqp.qp_context);
	}
	local_irq_enable();
}

void ibsim_qp_event(struct ibsim_qp *qp, enum ib_event_type type)
{
	if (!qp->ibqp.event_handler)
		return;
	set_bit(type, &qp->events);
	queue_work(ibsim_wq, &qp->raise);
}

void ibsim_qp_fail(struct ibsim_qp *qp)
{
	lockdep_assert_held(&ibsim_lock);
	if (qp->ibqp.srq && qp->attr.qp_state != IB_QPS_ERR)
		ibsim_qp_event(qp, IB_EVENT_QP_LAST_WQE_REACHED);
	qp->attr.qp_state = IB_QPS_ERR;
	ibsim_flush(qp);
}

static int create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	static atomic_t created;
	struct ibsim_qp *qp = to_ibsim_qp(ibqp);
	const struct ib_qp_cap *cap = &init->cap;

	if (!ibsim_is_datagram(ibqp) && ibqp->qp_type != IB_QPT_RC && ibqp->qp_type != IB_QPT_UC)
		return -EOPNOTSUPP;
	if (init->create_flags || (init->srq && ibsim_is_datagram(ibqp)))
		return -EOPNOTSUPP;
	if (cap->max_send_wr > IBSIM_MAX_WR || cap->max_recv_wr > IBSIM_MAX_WR ||
	    cap->max_send_sge > IBSIM_MAX_SGE || cap->max_recv_sge > IBSIM_MAX_SGE)
		return -EINVAL;

	if (ibsim_queue_init(&qp->recvs, init->srq ? 0 : cap->max_recv_wr) ||
	    ibsim_queue_init(&qp->sends, ibsim_is_datagram(ibqp) ? 0 : cap->max_send_wr)) {
		kvfree(qp->recvs.ring);
		return -ENOMEM;
	}
	qp->attr.cap = *cap;
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	INIT_LIST_HEAD(&qp->on_port);
	INIT_LIST_HEAD(&qp->groups);
	INIT_DELAYED_WORK(&qp->retry, ibsim_connected_retry);
	INIT_WORK(&qp->raise, raise_events);
	if (ibqp->qp_type == IB_QPT_GSI) {
		ibqp->qp_num = 1;
		qp->attr.port_num = init->port_num;
	} else {
		ibqp->qp_num = FIRST_QPN + (u32)atomic_inc_return(&created) % QPNS;
	}
	return 0;
}

static void reset(struct ibsim_qp *qp)
{
	list_del_init(&qp->on_port);
	qp->recvs.count = 0;
	qp->sends.count = 0;
	qp->timeouts = 0;
	qp->refusals = 0;
	qp->has_heard = false;
	ibsim_cq_purge(qp->ibqp.send_cq, &qp->ibqp);
	ibsim_cq_purge(qp->ibqp.recv_cq, &qp->ibqp);
}

static int destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct ibsim_qp *qp = to_ibsim_qp(ibqp);

	spin_lock_irq(&ibsim_lock);
	reset(qp);
	spin_unlock_irq(&ibsim_lock);
	cancel_delayed_work_sync(&qp->retry);
	cancel_work_sync(&qp->raise);
	kvfree(qp->sends.ring);
	kvfree(qp->recvs.ring);
	return 0;
}

/* query_qp gives these back, so that a test can check what the CM has set. */
static void copy_attrs(struct ib_qp_attr *to, const struct ib_qp_attr *from, int mask)
{
	if (mask & IB_QP_ACCESS_FLAGS)
		to->qp_access_flags = from->qp_access_flags;
	if (mask & IB_QP_PKEY_INDEX)
		to->pkey_index = from->pkey_index;
	if (mask & IB_QP_PORT)
		to->port_num = from->port_num;
	if (mask & IB_QP_QKEY)
		to->qkey = from->qkey;
	if (mask & IB_QP_AV)
		to->ah_attr = from->ah_attr;
	if (mask & IB_QP_PATH_MTU)
		to->path_mtu = from->path_mtu;
	if (mask & IB_QP_TIMEOUT)
		to->timeout = from->timeout;
	if (mask & IB_QP_RETRY_CNT)
		to->retry_cnt = from->retry_cnt;
	if (mask & IB_QP_RNR_RETRY)
		to->rnr_retry = from->rnr_retry;
	if (mask & IB_QP_RQ_PSN)
		to->rq_psn = from->rq_psn;
	if (mask & IB_QP_SQ_PSN)
		to->sq_psn = from->sq_psn;
	if (mask & IB_QP_MAX_QP_RD_ATOMIC)
		to->max_rd_atomic = from->max_rd_atomic;
	if (mask & IB_QP_MAX_DEST_RD_ATOMIC)
		to->max_dest_rd_atomic = from->max_dest_rd_atomic;
	if (mask & IB_QP_MIN_RNR_TIMER)
		to->min_rnr_timer = from->min_rnr_timer;
	if (mask & IB_QP_DEST_QPN)
		to->dest_qp_num = from->dest_qp_num;
	if (mask & IB_QP_PATH_MIG_STATE)
		to->path_mig_state = from->path_mig_state;
	if (mask & IB_QP_ALT_PATH) {
		to->alt_ah_attr = from->alt_ah_attr;
		to->alt_port_num = from->alt_port_num;
		to->alt_pkey_index = from->alt_pkey_index;
		to->alt_timeout = from->alt_timeout;
	}
	to->ah_attr.grh.sgid_attr = NULL;
	to->alt_ah_attr.grh.sgid_attr = NULL;
}

static void start_receiving(struct ibsim_qp *qp)
{
	struct ibsim_port *port = ibsim_port(qp->ibqp.device, qp->attr.port_num);

	list_add(&qp->on_port,
		 ibsim_is_datagram(&qp->ibqp) ? &port->datagram_qps : &port->connected_qps);
}

static int change_state(struct ibsim_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	enum ib_qp_state to = mask & IB_QP_STATE ? attr->qp_state : qp->attr.qp_state;

	if (to > IB_QPS_ERR || !ib_modify_qp_is_ok(qp->attr.qp_state, to, qp->ibqp.qp_type, mask))
		return -EINVAL;
	copy_attrs(&qp->attr, attr, mask);

	if (to == IB_QPS_RESET)
		reset(qp);
	else if (to == IB_QPS_ERR)
		ibsim_qp_fail(qp);
	else if (to == IB_QPS_RTR)
		start_receiving(qp);
	qp->attr.qp_state = to;
	return 0;
}

static bool are_valid(struct ib_device *ibdev, const struct ib_qp_attr *attr, int mask)
{
	if (mask & IB_QP_PORT && !rdma_is_port_valid(ibdev, attr->port_num))
		return false;
	if (mask & IB_QP_PKEY_INDEX && attr->pkey_index >= IBSIM_PKEYS)
		return false;
	if (mask & IB_QP_PATH_MTU && (attr->path_mtu < IB_MTU_256 || attr->path_mtu > IBSIM_MTU))
		return false;
	if (mask & IB_QP_TIMEOUT && attr->timeout > MAX_TIMEOUT)
		return false;
	if (mask & IB_QP_RETRY_CNT && attr->retry_cnt > MAX_RETRIES)
		return false;
	if (!(mask & IB_QP_ALT_PATH))
		return true;
	return rdma_is_port_valid(ibdev, attr->alt_port_num) && attr->alt_pkey_index < IBSIM_PKEYS;
}

static int modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	int ret;

	if (!are_valid(ibqp->device, attr, mask))
		return -EINVAL;
	spin_lock_irq(&ibsim_lock);
	ret = change_state(to_ibsim_qp(ibqp), attr, mask);
	spin_unlock_irq(&ibsim_lock);
	return ret;
}

static int query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init)
{
	spin_lock_irq(&ibsim_lock);
	*attr = to_ibsim_qp(ibqp)->attr;
	spin_unlock_irq(&ibsim_lock);
	attr->cur_qp_state = attr->qp_state;
	*init = (struct ib_qp_init_attr) { .cap = attr->cap, .qp_type = ibqp->qp_type };
	return 0;
}

static struct attachment *find_attachment(const struct ibsim_qp *qp, const union ib_gid *mgid)
{
	struct attachment *at;

	list_for_each_entry(at, &qp->groups, on_qp)
		if (!memcmp(&at->mgid, mgid, sizeof(*mgid)))
			return at;
	return NULL;
}

bool ibsim_qp_attached(const struct ibsim_qp *qp, const union ib_gid *mgid)
{
	return find_attachment(qp, mgid);
}

static int attach_mcast(struct ib_qp *ibqp, union ib_gid *mgid, u16 mlid)
{
	struct attachment *at = kmalloc(sizeof(*at), GFP_KERNEL);

	if (!at)
		return -ENOMEM;
	at->mgid = *mgid;
	spin_lock_irq(&ibsim_lock);
	list_add(&at->on_qp, &to_ibsim_qp(ibqp)->groups);
	spin_unlock_irq(&ibsim_lock);
	return 0;
}

static int detach_mcast(struct ib_qp *ibqp, union ib_gid *mgid, u16 mlid)
{
	struct attachment *at;

	spin_lock_irq(&ibsim_lock);
	at = find_attachment(to_ibsim_qp(ibqp), mgid);
	if (at)
		list_del(&at->on_qp);
	spin_unlock_irq(&ibsim_lock);
	if (!at)
		return -EINVAL;
	kfree(at);
	return 0;
}

const struct ib_device_ops ibsim_qp_ops = {
	.create_qp = create_qp,
	.modify_qp = modify_qp,
	.query_qp = query_qp,
	.destroy_qp = destroy_qp,
	.attach_mcast = attach_mcast,
	.detach_mcast = detach_mcast,

	INIT_RDMA_OBJ_SIZE(ib_qp, ibsim_qp, ibqp),
};
