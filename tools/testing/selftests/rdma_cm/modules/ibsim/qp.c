// SPDX-License-Identifier: GPL-2.0
/* Queue pairs: their states and multicast attachments. */
#include "ibsim.h"

#define FIRST_QPN	0x10
#define QPNS		0xffff00

struct attachment {
	struct list_head on_qp;
	union ib_gid mgid;
};

static int create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	static atomic_t created;
	struct ibsim_qp *qp = to_ibsim_qp(ibqp);
	const struct ib_qp_cap *cap = &init->cap;

	if (!ibsim_is_datagram(ibqp) && ibqp->qp_type != IB_QPT_RC && ibqp->qp_type != IB_QPT_UC)
		return -EOPNOTSUPP;
	if (init->create_flags || init->srq)
		return -EOPNOTSUPP;
	if (cap->max_send_wr > IBSIM_MAX_WR || cap->max_recv_wr > IBSIM_MAX_WR ||
	    cap->max_send_sge > IBSIM_MAX_SGE || cap->max_recv_sge > IBSIM_MAX_SGE)
		return -EINVAL;

	qp->ring = kvcalloc(cap->max_recv_wr, sizeof(*qp->ring), GFP_KERNEL);
	if (!qp->ring)
		return -ENOMEM;
	qp->size = cap->max_recv_wr;
	qp->attr.cap = *cap;
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	INIT_LIST_HEAD(&qp->on_port);
	INIT_LIST_HEAD(&qp->groups);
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
	qp->count = 0;
	ibsim_cq_purge(qp->ibqp.send_cq, &qp->ibqp);
	ibsim_cq_purge(qp->ibqp.recv_cq, &qp->ibqp);
}

static int destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct ibsim_qp *qp = to_ibsim_qp(ibqp);

	spin_lock_irq(&ibsim_lock);
	reset(qp);
	spin_unlock_irq(&ibsim_lock);
	kvfree(qp->ring);
	return 0;
}

/* query_qp gives these back, so that a test can check what the CM has set. */
static void copy_attrs(struct ib_qp_attr *to, const struct ib_qp_attr *from, int mask)
{
	if (mask & IB_QP_STATE)
		to->qp_state = from->qp_state;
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

static int change_state(struct ibsim_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	enum ib_qp_state to = mask & IB_QP_STATE ? attr->qp_state : qp->attr.qp_state;
	struct ib_qp *ibqp = &qp->ibqp;

	if (to > IB_QPS_ERR || !ib_modify_qp_is_ok(qp->attr.qp_state, to, ibqp->qp_type, mask))
		return -EINVAL;
	copy_attrs(&qp->attr, attr, mask);

	if (to == IB_QPS_RESET)
		reset(qp);
	else if (to == IB_QPS_ERR)
		ibsim_flush_recvs(qp);
	else if (to == IB_QPS_RTR && ibsim_is_datagram(ibqp))
		list_add(&qp->on_port, &ibsim_port(ibqp->device, qp->attr.port_num)->datagram_qps);
	return 0;
}

static int modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	int ret;

	if (mask & IB_QP_PORT && !rdma_is_port_valid(ibqp->device, attr->port_num))
		return -EINVAL;
	if (mask & IB_QP_PKEY_INDEX && attr->pkey_index >= IBSIM_PKEYS)
		return -EINVAL;
	if (mask & IB_QP_ALT_PATH && (!rdma_is_port_valid(ibqp->device, attr->alt_port_num) ||
				      attr->alt_pkey_index >= IBSIM_PKEYS))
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
