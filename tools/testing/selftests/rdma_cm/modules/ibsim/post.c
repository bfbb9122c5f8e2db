// SPDX-License-Identifier: GPL-2.0
/* Work requests. UD and GSI QPs move data; RC and UC QPs can only be flushed. */
#include "ibsim.h"

static struct ibsim_recv *pop_recv(struct ibsim_qp *qp)
{
	struct ibsim_recv *recv = &qp->ring[qp->head];

	qp->head = (qp->head + 1) % qp->size;
	qp->count--;
	return recv;
}

void ibsim_flush_recvs(struct ibsim_qp *qp)
{
	struct ib_wc wc = { .qp = &qp->ibqp, .opcode = IB_WC_RECV, .status = IB_WC_WR_FLUSH_ERR };

	while (qp->count) {
		wc.wr_id = pop_recv(qp)->wr_id;
		ibsim_complete(qp->ibqp.recv_cq, &wc);
	}
}

static int send_one(struct ibsim_qp *qp, const struct ib_send_wr *wr)
{
	struct ib_wc wc = { .wr_id = wr->wr_id, .qp = &qp->ibqp, .opcode = IB_WC_SEND };

	if (qp->attr.qp_state == IB_QPS_ERR) {
		wc.status = IB_WC_WR_FLUSH_ERR;
		ibsim_complete(qp->ibqp.send_cq, &wc);
		return 0;
	}
	if (!ibsim_is_datagram(&qp->ibqp) || wr->opcode != IB_WR_SEND)
		return -EOPNOTSUPP;
	if (qp->attr.qp_state != IB_QPS_RTS || wr->num_sge > IBSIM_MAX_SGE)
		return -EINVAL;
	if (qp->ibqp.qp_type == IB_QPT_GSI && ud_wr(wr)->pkey_index >= IBSIM_PKEYS)
		return -EINVAL;

	/* First, so that it precedes any answer. Nobody can poll it before we unlock. */
	if (qp->signal_all || wr->send_flags & IB_SEND_SIGNALED)
		ibsim_complete(qp->ibqp.send_cq, &wc);
	ibsim_send(qp, ud_wr(wr));
	return 0;
}

static int post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr)
{
	unsigned long flags;
	int ret = 0;

	spin_lock_irqsave(&ibsim_lock, flags);
	for (; wr && !ret; wr = wr->next) {
		ret = send_one(to_ibsim_qp(ibqp), wr);
		if (ret)
			*bad_wr = wr;
	}
	spin_unlock_irqrestore(&ibsim_lock, flags);
	return ret;
}

static int push_recv(struct ibsim_qp *qp, const struct ib_recv_wr *wr)
{
	struct ibsim_recv *recv;

	if (qp->attr.qp_state == IB_QPS_RESET || wr->num_sge > IBSIM_MAX_SGE)
		return -EINVAL;
	if (qp->count == qp->size)
		return -ENOMEM;
	recv = &qp->ring[(qp->head + qp->count++) % qp->size];
	recv->wr_id = wr->wr_id;
	recv->num_sge = wr->num_sge;
	for (int i = 0; i < wr->num_sge; i++)
		recv->sge[i] = wr->sg_list[i];
	if (qp->attr.qp_state == IB_QPS_ERR)
		ibsim_flush_recvs(qp);
	return 0;
}

static int post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr)
{
	unsigned long flags;
	int ret = 0;

	spin_lock_irqsave(&ibsim_lock, flags);
	for (; wr && !ret; wr = wr->next) {
		ret = push_recv(to_ibsim_qp(ibqp), wr);
		if (ret)
			*bad_wr = wr;
	}
	spin_unlock_irqrestore(&ibsim_lock, flags);
	return ret;
}

/* Copies into the buffers of @recv from @offset on; false if they are too short. */
static bool scatter(const struct ibsim_recv *recv, u32 offset, const void *data, u32 len)
{
	for (int i = 0; i < recv->num_sge && len; i++) {
		u32 skip = min(offset, recv->sge[i].length);
		u32 n = min(len, recv->sge[i].length - skip);

		memcpy(ibsim_sge_data(&recv->sge[i]) + skip, data, n);
		offset -= skip;
		data += n;
		len -= n;
	}
	return !len;
}

void ibsim_qp_receive(struct ibsim_qp *qp, const struct ibsim_packet *pkt, u16 pkey_index)
{
	struct ib_wc wc = {
		.qp = &qp->ibqp,
		.opcode = IB_WC_RECV,
		.byte_len = sizeof(pkt->grh),
		.src_qp = pkt->src_qp,
		.slid = pkt->slid & U16_MAX,
		.sl = pkt->sl,
		.pkey_index = pkey_index,
		.port_num = qp->attr.port_num,
		.wc_flags = pkt->has_grh ? IB_WC_GRH : 0,
	};
	const struct ibsim_recv *recv;
	bool fits;

	if (!qp->count)
		return;
	recv = pop_recv(qp);
	fits = scatter(recv, 0, &pkt->grh, sizeof(pkt->grh));
	for (int i = 0; i < pkt->num_sge && fits; i++) {
		fits = scatter(recv, wc.byte_len, ibsim_sge_data(&pkt->sge[i]), pkt->sge[i].length);
		wc.byte_len += pkt->sge[i].length;
	}
	wc.wr_id = recv->wr_id;
	wc.status = fits ? IB_WC_SUCCESS : IB_WC_LOC_LEN_ERR;
	ibsim_complete(qp->ibqp.recv_cq, &wc);
}

const struct ib_device_ops ibsim_post_ops = {
	.post_send = post_send,
	.post_recv = post_recv,
};
