// SPDX-License-Identifier: GPL-2.0
/*
 * The transport of RC and UC QPs. A request and its acknowledgment are one step,
 * which happens only if the two QPs agree on everything that the CM has told them.
 * Otherwise the request waits at the head of its queue, and is tried again.
 */
#include "ibsim.h"

#define PSN_MASK	0xffffff
#define RNR_FOR_EVER	7
#define RNR_WAIT_MS	10
#define ACK_UNIT_NS	4096ULL

static bool is_reliable(const struct ibsim_qp *qp)
{
	return qp->ibqp.qp_type == IB_QPT_RC;
}

static bool hears(const struct ibsim_qp *peer, const struct ibsim_qp *qp)
{
	if (peer->attr.qp_state != IB_QPS_RTR && peer->attr.qp_state != IB_QPS_RTS)
		return false;
	if (peer->ibqp.qp_type != qp->ibqp.qp_type || peer->attr.path_mtu != qp->attr.path_mtu)
		return false;
	/* A UC QP takes up the sequence at the start of any message. */
	return ibsim_destination(peer) == qp &&
	       (!is_reliable(qp) || peer->attr.rq_psn == qp->attr.sq_psn);
}

static enum ib_wc_status deliver(struct ibsim_qp *peer, const struct ibsim_wqe *wqe)
{
	struct ib_srq *srq = peer->ibqp.srq;
	struct ibsim_queue *recvs = srq ? &to_ibsim_srq(srq)->recvs : &peer->recvs;
	struct ib_wc wc = { .qp = &peer->ibqp, .opcode = IB_WC_RECV, .byte_len = wqe->len };
	const struct ibsim_wqe *recv;

	if (!recvs->count)
		return IB_WC_RNR_RETRY_EXC_ERR;
	recv = ibsim_pop(recvs);
	wc.wr_id = recv->wr_id;
	if (!ibsim_scatter(recv, 0, wqe->sge, wqe->num_sge))
		wc.status = IB_WC_LOC_LEN_ERR;
	ibsim_complete(peer->ibqp.recv_cq, &wc);
	return wc.status ? IB_WC_REM_INV_REQ_ERR : IB_WC_SUCCESS;
}

static enum ib_wc_status respond(struct ibsim_qp *peer, const struct ibsim_wqe *wqe)
{
	if (wqe->opcode == IB_WR_SEND)
		return deliver(peer, wqe);
	if (!(peer->attr.qp_access_flags & wqe->access) ||
	    (wqe->opcode == IB_WR_RDMA_READ && !peer->attr.max_dest_rd_atomic))
		return IB_WC_REM_INV_REQ_ERR;
	/* A request for no bytes needs no key. */
	return !wqe->len || ibsim_mr_copy(peer->ibqp.pd, wqe) ? IB_WC_SUCCESS :
								IB_WC_REM_ACCESS_ERR;
}

/* Returns the status that the request gets if this try is its last. */
static enum ib_wc_status transmit(struct ibsim_qp *qp, const struct ibsim_wqe *wqe)
{
	u32 packets = DIV_ROUND_UP(wqe->len, ib_mtu_enum_to_int(qp->attr.path_mtu)) ?: 1;
	struct ibsim_qp *peer = ibsim_destination(qp);
	enum ib_wc_status status;

	if (!peer || !hears(peer, qp))
		return IB_WC_RETRY_EXC_ERR;
	if (peer->attr.qp_state == IB_QPS_RTR && !peer->has_heard)
		ibsim_qp_event(peer, IB_EVENT_COMM_EST);
	peer->has_heard = true;

	status = respond(peer, wqe);
	if (status == IB_WC_SUCCESS) {
		qp->attr.sq_psn = (qp->attr.sq_psn + packets) & PSN_MASK;
		peer->attr.rq_psn = qp->attr.sq_psn;
	} else if (status != IB_WC_RNR_RETRY_EXC_ERR && peer != qp) {
		ibsim_qp_fail(peer);
	}
	return status;
}

static enum ib_wc_status execute(struct ibsim_qp *qp, const struct ibsim_wqe *wqe)
{
	enum ib_wc_status status;

	if (wqe->opcode == IB_WR_REG_MR || wqe->opcode == IB_WR_LOCAL_INV)
		return ibsim_mr_update(qp->ibqp.pd, wqe) ? IB_WC_SUCCESS : IB_WC_LOC_PROT_ERR;
	if (wqe->opcode == IB_WR_RDMA_READ && !qp->attr.max_rd_atomic)
		return IB_WC_LOC_QP_OP_ERR;
	status = transmit(qp, wqe);
	return is_reliable(qp) ? status : IB_WC_SUCCESS;
}

/* Returns false if the request is not to be tried again. */
static bool wait_to_retry(struct ibsim_qp *qp, enum ib_wc_status status)
{
	const struct ib_qp_attr *attr = &qp->attr;

	if (status == IB_WC_RNR_RETRY_EXC_ERR &&
	    (attr->rnr_retry == RNR_FOR_EVER || qp->refusals++ < attr->rnr_retry)) {
		mod_delayed_work(ibsim_wq, &qp->retry, msecs_to_jiffies(RNR_WAIT_MS));
		return true;
	}
	if (status != IB_WC_RETRY_EXC_ERR)
		return false;
	/* Each try, the last one too, waits for its acknowledgment; timeout 0 for ever. */
	qp->timeouts++;
	if (attr->timeout)
		mod_delayed_work(ibsim_wq, &qp->retry,
				 nsecs_to_jiffies(ACK_UNIT_NS << attr->timeout) + 1);
	return true;
}

static void finish(struct ibsim_qp *qp, enum ib_wc_status status)
{
	const struct ibsim_wqe *wqe = ibsim_pop(&qp->sends);
	struct ib_wc wc = {
		.wr_id = wqe->wr_id,
		.qp = &qp->ibqp,
		.status = status,
		.opcode = wqe->wc_opcode,
		.byte_len = wqe->len,
	};

	qp->timeouts = 0;
	qp->refusals = 0;
	if (status || wqe->signalled)
		ibsim_complete(qp->ibqp.send_cq, &wc);
	if (status)
		ibsim_qp_fail(qp);
}

static void run(struct ibsim_qp *qp)
{
	while (qp->sends.count) {
		enum ib_wc_status status = IB_WC_RETRY_EXC_ERR;

		if (qp->timeouts <= qp->attr.retry_cnt) {
			status = execute(qp, &qp->sends.ring[qp->sends.head]);
			if (wait_to_retry(qp, status))
				return;
		}
		finish(qp, status);
	}
}

void ibsim_connected_retry(struct work_struct *work)
{
	spin_lock_irq(&ibsim_lock);
	run(container_of(work, struct ibsim_qp, retry.work));
	spin_unlock_irq(&ibsim_lock);
}

static int describe(struct ibsim_wqe *wqe, const struct ib_send_wr *wr)
{
	bool read = wr->opcode == IB_WR_RDMA_READ;

	switch (wr->opcode) {
	case IB_WR_SEND:
		wqe->wc_opcode = IB_WC_SEND;
		wqe->num_sge = wr->num_sge;
		return 0;
	case IB_WR_RDMA_READ:
	case IB_WR_RDMA_WRITE:
		wqe->wc_opcode = read ? IB_WC_RDMA_READ : IB_WC_RDMA_WRITE;
		wqe->access = read ? IB_ACCESS_REMOTE_READ : IB_ACCESS_REMOTE_WRITE;
		wqe->num_sge = wr->num_sge;
		wqe->remote_addr = rdma_wr(wr)->remote_addr;
		wqe->key = rdma_wr(wr)->rkey;
		return 0;
	case IB_WR_REG_MR:
		wqe->wc_opcode = IB_WC_REG_MR;
		wqe->access = reg_wr(wr)->access;
		wqe->key = reg_wr(wr)->key;
		return 0;
	case IB_WR_LOCAL_INV:
		wqe->wc_opcode = IB_WC_LOCAL_INV;
		wqe->key = wr->ex.invalidate_rkey;
		return 0;
	default:
		return -EOPNOTSUPP;
	}
}

int ibsim_connected_send(struct ibsim_qp *qp, const struct ib_send_wr *wr, bool signalled)
{
	struct ibsim_wqe wqe = { .wr_id = wr->wr_id, .opcode = wr->opcode, .signalled = signalled };
	int ret;

	if (wr->send_flags & IB_SEND_INLINE)
		return -EOPNOTSUPP;
	ret = describe(&wqe, wr);
	if (ret)
		return ret;
	for (int i = 0; i < wqe.num_sge; i++)
		if (wr->sg_list[i].lkey != qp->ibqp.pd->local_dma_lkey)
			return -EINVAL;
	ret = ibsim_push(&qp->sends, &wqe, wr->sg_list);
	/* Behind a request that waits, it waits too. */
	if (!ret && qp->sends.count == 1)
		run(qp);
	return ret;
}
