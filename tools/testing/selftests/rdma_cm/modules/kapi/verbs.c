// SPDX-License-Identifier: GPL-2.0
/* A QP for an id, and one message over it. */
#include "kapi.h"

#define MESSAGE_SIZE	64
#define SEND_OFFSET	(KT_BUF_SIZE - MESSAGE_SIZE)

/* Makes all that a QP needs, and fills in @init. */
int kt_prepare_qp(struct kt_id *k, struct ib_qp_init_attr *init)
{
	struct ib_cq_init_attr cq_attr = { .cqe = 8 };
	struct ib_device *device = k->id->device;

	if (!k->pd) {
		struct ib_pd *pd = ib_alloc_pd(device, 0);
		struct ib_cq *cq;

		if (IS_ERR(pd))
			return PTR_ERR(pd);
		cq = ib_create_cq(device, NULL, NULL, NULL, &cq_attr);
		if (IS_ERR(cq)) {
			ib_dealloc_pd(pd);
			return PTR_ERR(cq);
		}
		k->pd = pd;
		k->cq = cq;
		k->buf = kzalloc(KT_BUF_SIZE, GFP_KERNEL | __GFP_NOFAIL);
		k->dma = ib_dma_map_single(device, k->buf, KT_BUF_SIZE, DMA_BIDIRECTIONAL);
	}
	*init = (struct ib_qp_init_attr) {
		.send_cq = k->cq,
		.recv_cq = k->cq,
		.cap = { .max_send_wr = 2, .max_recv_wr = 2, .max_send_sge = 1, .max_recv_sge = 1 },
		.sq_sig_type = IB_SIGNAL_ALL_WR,
		.qp_type = k->id->qp_type,
	};
	return 0;
}

int kt_create_qp(struct kt_id *k)
{
	struct ib_qp_init_attr init;
	int ret;

	ret = kt_prepare_qp(k, &init) ?: rdma_create_qp(k->id, k->pd, &init);
	if (!ret)
		k->qp = k->id->qp;
	return ret;
}
EXPORT_SYMBOL_GPL(kt_create_qp);

/* Does not use the id, which may be gone. */
void kt_free_verbs(struct kt_id *k)
{
	if (k->qp)
		ib_destroy_qp(k->qp);
	k->qp = NULL;
	if (!k->pd)
		return;
	ib_dma_unmap_single(k->pd->device, k->dma, KT_BUF_SIZE, DMA_BIDIRECTIONAL);
	kfree(k->buf);
	ib_destroy_cq(k->cq);
	ib_dealloc_pd(k->pd);
	k->pd = NULL;
}

/* The result lasts until the next call. */
struct ib_qp_attr *kt_query_qp(struct kt_id *k)
{
	static struct ib_qp_attr attr;
	struct ib_qp_init_attr init;

	memset(&attr, 0, sizeof(attr));
	ASSERT_EQ(ib_query_qp(k->qp, &attr, ~0, &init), 0);
	return &attr;
}

/* Older versions of siw leave the state out of their answer. */
bool kt_qp_may_be(struct kt_id *k, enum ib_qp_state state)
{
	enum ib_qp_state got = kt_query_qp(k)->qp_state;

	return got == state || (kt_on(KT_IW) && got == IB_QPS_RESET);
}

/* As a client that keeps its QP to itself does. */
int kt_move_qp(struct kt_id *k, enum ib_qp_state state)
{
	struct ib_qp_attr attr = { .qp_state = state };
	int mask = IB_QP_STATE, ret = 0;

	if (state != IB_QPS_ERR)
		ret = rdma_init_qp_attr(k->id, &attr, &mask);
	return ret ?: ib_modify_qp(k->qp, &attr, mask);
}

static void wait_completion(struct kt_id *k, struct ib_wc *wc)
{
	unsigned long end = jiffies + msecs_to_jiffies(KT_DEADLINE_MS);

	while (ib_poll_cq(k->cq, 1, wc) < 1) {
		ASSERT(time_before(jiffies, end));
		usleep_range(1000, 2000);
	}
	ASSERT_EQ(wc->status, IB_WC_SUCCESS);
}

static void post_pair(struct kt_id *from, struct kt_id *to, struct ib_send_wr *wr)
{
	struct ib_sge in = { to->dma, SEND_OFFSET, to->pd->local_dma_lkey };
	struct ib_sge out = { from->dma + SEND_OFFSET, MESSAGE_SIZE, from->pd->local_dma_lkey };
	struct ib_recv_wr recv = { .sg_list = &in, .num_sge = 1 };

	get_random_bytes(from->buf + SEND_OFFSET, MESSAGE_SIZE);
	wr->opcode = IB_WR_SEND;
	wr->sg_list = &out;
	wr->num_sge = 1;
	EXPECT_EQ(ib_post_recv(to->qp, &recv, NULL), 0);
	EXPECT_EQ(ib_post_send(from->qp, wr, NULL), 0);
	wr->sg_list = NULL;
}

static void check_arrival(struct kt_id *from, struct kt_id *to, unsigned int header)
{
	struct ib_wc wc;

	wait_completion(to, &wc);
	EXPECT_EQ(wc.byte_len, header + MESSAGE_SIZE);
	EXPECT(!memcmp(to->buf + header, from->buf + SEND_OFFSET, MESSAGE_SIZE));
}

void kt_send(struct kt_id *from, struct kt_id *to)
{
	struct ib_send_wr wr = {};
	struct ib_wc wc;

	post_pair(from, to, &wr);
	wait_completion(from, &wc);
	check_arrival(from, to, 0);
}
EXPORT_SYMBOL_GPL(kt_send);

/* The GID in @dest stays valid because the id holds a reference to it too. */
void kt_send_ud(struct kt_id *from, struct kt_id *to, struct rdma_ud_param *dest)
{
	struct ib_ud_wr wr = { .remote_qpn = dest->qp_num, .remote_qkey = dest->qkey };
	struct ib_wc wc;

	wr.ah = rdma_create_ah(from->pd, &dest->ah_attr, RDMA_CREATE_AH_SLEEPABLE);
	ASSERT_EQ(PTR_ERR_OR_ZERO(wr.ah), 0);
	post_pair(from, to, &wr.wr);
	wait_completion(from, &wc);
	rdma_destroy_ah(wr.ah, RDMA_DESTROY_AH_SLEEPABLE);
	check_arrival(from, to, sizeof(struct ib_grh));
}
