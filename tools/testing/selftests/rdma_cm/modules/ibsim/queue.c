// SPDX-License-Identifier: GPL-2.0
/* Work queues: the ring behind each, posting receives, and shared receive queues. */
#include "ibsim.h"

int ibsim_queue_init(struct ibsim_queue *queue, u32 size)
{
	queue->ring = kvcalloc(size, sizeof(*queue->ring), GFP_KERNEL);
	queue->size = size;
	return queue->ring ? 0 : -ENOMEM;
}

int ibsim_push(struct ibsim_queue *queue, struct ibsim_wqe *wqe, const struct ib_sge *sge)
{
	if (wqe->num_sge > IBSIM_MAX_SGE)
		return -EINVAL;
	if (queue->count == queue->size)
		return -ENOMEM;
	for (int i = 0; i < wqe->num_sge; i++) {
		wqe->sge[i] = sge[i];
		wqe->len += sge[i].length;
	}
	queue->ring[(queue->head + queue->count++) % queue->size] = *wqe;
	return 0;
}

/* The result lasts until the next push. */
const struct ibsim_wqe *ibsim_pop(struct ibsim_queue *queue)
{
	const struct ibsim_wqe *wqe = &queue->ring[queue->head];

	queue->head = (queue->head + 1) % queue->size;
	queue->count--;
	return wqe;
}

static void flush(struct ibsim_qp *qp, struct ibsim_queue *queue, struct ib_cq *cq,
		  enum ib_wc_opcode opcode)
{
	struct ib_wc wc = { .qp = &qp->ibqp, .opcode = opcode, .status = IB_WC_WR_FLUSH_ERR };

	while (queue->count) {
		wc.wr_id = ibsim_pop(queue)->wr_id;
		ibsim_complete(cq, &wc);
	}
}

/* A shared queue's receives belong to no QP, and stay. */
void ibsim_flush(struct ibsim_qp *qp)
{
	flush(qp, &qp->sends, qp->ibqp.send_cq, IB_WC_SEND);
	flush(qp, &qp->recvs, qp->ibqp.recv_cq, IB_WC_RECV);
}

static int push_recvs(struct ibsim_queue *queue, const struct ib_recv_wr *wr,
		      const struct ib_recv_wr **bad_wr)
{
	int ret = 0;

	for (; wr && !ret; wr = wr->next) {
		struct ibsim_wqe wqe = { .wr_id = wr->wr_id, .num_sge = wr->num_sge };

		ret = ibsim_push(queue, &wqe, wr->sg_list);
		if (ret)
			*bad_wr = wr;
	}
	return ret;
}

static int post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr)
{
	struct ibsim_qp *qp = to_ibsim_qp(ibqp);
	unsigned long flags;
	int ret = -EINVAL;

	spin_lock_irqsave(&ibsim_lock, flags);
	if (qp->attr.qp_state == IB_QPS_RESET || ibqp->srq)
		*bad_wr = wr;
	else
		ret = push_recvs(&qp->recvs, wr, bad_wr);
	if (qp->attr.qp_state == IB_QPS_ERR)
		ibsim_flush(qp);
	spin_unlock_irqrestore(&ibsim_lock, flags);
	return ret;
}

static int create_srq(struct ib_srq *srq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	if (init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;
	if (init->attr.max_wr > IBSIM_MAX_WR || init->attr.max_sge > IBSIM_MAX_SGE)
		return -EINVAL;
	return ibsim_queue_init(&to_ibsim_srq(srq)->recvs, init->attr.max_wr);
}

static int destroy_srq(struct ib_srq *srq, struct ib_udata *udata)
{
	kvfree(to_ibsim_srq(srq)->recvs.ring);
	return 0;
}

static int post_srq_recv(struct ib_srq *srq, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr)
{
	unsigned long flags;
	int ret;

	spin_lock_irqsave(&ibsim_lock, flags);
	ret = push_recvs(&to_ibsim_srq(srq)->recvs, wr, bad_wr);
	spin_unlock_irqrestore(&ibsim_lock, flags);
	return ret;
}

const struct ib_device_ops ibsim_queue_ops = {
	.post_recv = post_recv,
	.create_srq = create_srq,
	.destroy_srq = destroy_srq,
	.post_srq_recv = post_srq_recv,

	INIT_RDMA_OBJ_SIZE(ib_srq, ibsim_srq, ibsrq),
};
