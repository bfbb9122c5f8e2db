// SPDX-License-Identifier: GPL-2.0
/* Posting sends, and filling receive buffers. */
#include "ibsim.h"

static int send_one(struct ibsim_qp *qp, const struct ib_send_wr *wr)
{
	struct ib_wc wc = { .wr_id = wr->wr_id, .qp = &qp->ibqp, .opcode = IB_WC_SEND };
	bool signalled = qp->signal_all || wr->send_flags & IB_SEND_SIGNALED;
	int fault;

	if (qp->attr.qp_state == IB_QPS_ERR) {
		wc.status = IB_WC_WR_FLUSH_ERR;
		ibsim_complete(qp->ibqp.send_cq, &wc);
		return 0;
	}
	if (qp->attr.qp_state != IB_QPS_RTS)
		return -EINVAL;
	if (!ibsim_is_datagram(&qp->ibqp))
		return ibsim_connected_send(qp, wr, signalled);
	if (wr->opcode != IB_WR_SEND)
		return -EOPNOTSUPP;
	if (wr->num_sge > IBSIM_MAX_SGE)
		return -EINVAL;
	if (qp->ibqp.qp_type == IB_QPT_GSI && ud_wr(wr)->pkey_index >= IBSIM_PKEYS)
		return -EINVAL;

	fault = ibsim_tap_fail_send(&wc);
	if (fault)
		return min(fault, 0);

	/* First, so that it precedes any answer. Nobody can poll it before we unlock. */
	if (signalled)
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

static bool copy_in(const struct ibsim_wqe *recv, u32 offset, const void *data, u32 len)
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

/* Copies into the buffers of @recv from @offset on; false if they are too short. */
bool ibsim_scatter(const struct ibsim_wqe *recv, u32 offset, const struct ib_sge *sge, int num_sge)
{
	for (int i = 0; i < num_sge; offset += sge[i++].length)
		if (!copy_in(recv, offset, ibsim_sge_data(&sge[i]), sge[i].length))
			return false;
	return true;
}

void ibsim_qp_receive(struct ibsim_qp *qp, const struct ibsim_packet *pkt, u16 pkey_index)
{
	struct ib_wc wc = {
		.qp = &qp->ibqp,
		.opcode = IB_WC_RECV,
		.byte_len = sizeof(pkt->grh) + pkt->len,
		.src_qp = pkt->src_qp,
		.slid = pkt->slid & U16_MAX,
		.sl = pkt->sl,
		.pkey_index = pkey_index,
		.port_num = qp->attr.port_num,
		.wc_flags = pkt->has_grh ? IB_WC_GRH : 0,
	};
	struct ib_sge grh = { .addr = (uintptr_t)&pkt->grh, .length = sizeof(pkt->grh) };
	const struct ibsim_wqe *recv;

	if (!qp->recvs.count)
		return;
	recv = ibsim_pop(&qp->recvs);
	wc.wr_id = recv->wr_id;
	if (!ibsim_scatter(recv, 0, &grh, 1) ||
	    !ibsim_scatter(recv, grh.length, pkt->sge, pkt->num_sge))
		wc.status = IB_WC_LOC_LEN_ERR;
	ibsim_complete(qp->ibqp.recv_cq, &wc);
}

const struct ib_device_ops ibsim_post_ops = {
	.post_send = post_send,
};
