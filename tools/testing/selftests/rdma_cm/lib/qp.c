// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "existing.h"
#include "qp.h"

static struct ibv_context *open_device(int index)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;

	if (!list)
		return NULL;
	for (int i = 0; list[i] && !context; i++)
		if (ibv_get_device_index(list[i]) == index)
			context = ibv_open_device(list[i]);
	ibv_free_device_list(list);
	return context;
}

static int move_to(struct qp *qp, struct cm_id id, enum ibv_qp_state state)
{
	struct ib_uverbs_qp_attr from_cm;
	struct ibv_qp_attr attr = {};
	int ret = ucma_init_qp_attr(id, state, &from_cm);

	if (ret)
		return ret;
	ibv_copy_qp_attr_from_kern(&attr, &from_cm);
	attr.qp_state = state;
	return -ibv_modify_qp(qp->qp, &attr, from_cm.qp_attr_mask);
}

static int activate_ud(struct qp *qp)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_RTR };
	int ret = ibv_modify_qp(qp->qp, &attr, IBV_QP_STATE);

	attr.qp_state = IBV_QPS_RTS;
	return ret ?: ibv_modify_qp(qp->qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN);
}

struct qp *qp_create(struct cm_id id, enum ibv_qp_type type)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = type,
		.sq_sig_all = 1,
		.cap = { .max_send_wr = 2, .max_recv_wr = 2, .max_send_sge = 1, .max_recv_sge = 1 },
	};
	struct qp *qp = calloc(1, sizeof(*qp));

	if (!qp)
		return NULL;
	qp->context = open_device(ucma_device_index(id));
	if (!qp->context) {
		needs_own_machine("a libibverbs provider that can open the device");
		goto fail;
	}
	qp->pd = ibv_alloc_pd(qp->context);
	qp->cq = ibv_create_cq(qp->context, 4, NULL, NULL, 0);
	if (!qp->pd || !qp->cq)
		goto fail;
	attr.send_cq = qp->cq;
	attr.recv_cq = qp->cq;
	qp->mr = ibv_reg_mr(qp->pd, qp, sizeof(*qp), IBV_ACCESS_LOCAL_WRITE);
	qp->qp = ibv_create_qp(qp->pd, &attr);
	if (!qp->qp && type == IBV_QPT_UC)
		needs_own_machine("a device with UC QPs");
	if (!qp->mr || !qp->qp || move_to(qp, id, IBV_QPS_INIT))
		goto fail;
	if (type == IBV_QPT_UD && activate_ud(qp))
		goto fail;
	return qp;
fail:
	qp_destroy(qp);
	return NULL;
}

void qp_destroy(struct qp *qp)
{
	if (!qp)
		return;
	if (qp->qp)
		ibv_destroy_qp(qp->qp);
	if (qp->ah)
		ibv_destroy_ah(qp->ah);
	if (qp->mr)
		ibv_dereg_mr(qp->mr);
	if (qp->cq)
		ibv_destroy_cq(qp->cq);
	if (qp->pd)
		ibv_dealloc_pd(qp->pd);
	if (qp->context)
		ibv_close_device(qp->context);
	free(qp);
}

int qp_activate(struct qp *qp, struct cm_id id)
{
	return move_to(qp, id, IBV_QPS_INIT) ?: move_to(qp, id, IBV_QPS_RTR) ?:
	       move_to(qp, id, IBV_QPS_RTS);
}

int qp_set_peer(struct qp *qp, const struct rdma_ucm_ud_param *peer)
{
	struct ib_uverbs_ah_attr from_cm = peer->ah_attr;
	struct ibv_ah_attr attr = {};

	ibv_copy_ah_attr_from_kern(&attr, &from_cm);
	qp->remote_qpn = peer->qp_num;
	qp->remote_qkey = peer->qkey;
	qp->ah = ibv_create_ah(qp->pd, &attr);
	return qp->ah ? 0 : -errno;
}

int qp_post_recv(struct qp *qp)
{
	struct ibv_sge sge = { (uintptr_t)qp->recv_buf, sizeof(qp->recv_buf), qp->mr->lkey };
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;

	return -ibv_post_recv(qp->qp, &wr, &bad);
}

int qp_post_send(struct qp *qp)
{
	struct ibv_sge sge = { (uintptr_t)qp->send_buf, sizeof(qp->send_buf), qp->mr->lkey };
	struct ibv_send_wr *bad, wr = {
		.sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND,
		.wr.ud = { qp->ah, qp->remote_qpn, qp->remote_qkey },
	};

	return -ibv_post_send(qp->qp, &wr, &bad);
}

int qp_complete(struct qp *qp)
{
	struct ibv_wc wc;

	if (!WAIT_FOR(ibv_poll_cq(qp->cq, 1, &wc) == 1))
		return -ETIME;
	return wc.status == IBV_WC_SUCCESS ? 0 : -EIO;
}

int qp_transfer(struct qp *from, struct qp *to)
{
	size_t offset = to->qp->qp_type == IBV_QPT_UD ? QP_GRH_SIZE : 0;
	static unsigned int seed;
	int ret;

	fill_pattern(from->send_buf, QP_MESSAGE_SIZE, seed++);
	memset(to->recv_buf, 0, sizeof(to->recv_buf));
	ret = qp_post_recv(to) ?: qp_post_send(from) ?: qp_complete(from) ?: qp_complete(to);
	if (ret)
		return ret;
	return memcmp(from->send_buf, to->recv_buf + offset, QP_MESSAGE_SIZE) ? -EBADMSG : 0;
}
