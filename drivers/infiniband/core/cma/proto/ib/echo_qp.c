// SPDX-License-Identifier: GPL-2.0-only
/* Making, sharing and destroying the UD QPs from which echo requests are sent. */
#include <rdma/ib_cache.h>

#include "proto/ib/echo_qp.h"

static DEFINE_SPINLOCK(cma_echo_qps_lock);
static LIST_HEAD(cma_echo_qps);

void cma_echo_post_recv(struct cma_echo_slot *slot)
{
	struct cma_echo_qp *eq = slot->owner;
	struct ib_sge sge = { slot->dma, sizeof(*slot->packet), eq->pd->local_dma_lkey };
	struct ib_recv_wr wr = { .wr_cqe = &slot->cqe, .sg_list = &sge, .num_sge = 1 };

	ib_dma_sync_single_for_device(eq->port->device, slot->dma, sge.length, DMA_FROM_DEVICE);
	spin_lock_bh(&eq->recv_lock);
	if (eq->receiving && ib_post_recv(eq->qp, &wr, NULL))
		WRITE_ONCE(eq->broken, true);
	spin_unlock_bh(&eq->recv_lock);
}

/* Afterwards no completion runs, and no request is in flight. */
void cma_echo_qp_close(struct cma_echo_qp *eq)
{
	struct cma_echo_slot *slot;

	spin_lock_bh(&eq->recv_lock);
	eq->receiving = false;
	spin_unlock_bh(&eq->recv_lock);
	if (!IS_ERR_OR_NULL(eq->qp))
		ib_destroy_qp(eq->qp);
	if (!IS_ERR_OR_NULL(eq->cq))
		ib_free_cq(eq->cq);
	for (slot = eq->slots; slot < eq->slots + CMA_ECHO_RECVS && slot->packet; slot++) {
		ib_dma_unmap_single(eq->port->device, slot->dma, sizeof(*slot->packet),
				    DMA_FROM_DEVICE);
		kfree(slot->packet);
		slot->packet = NULL;
	}
	eq->qp = NULL;
	eq->cq = NULL;
	eq->generation++;
	eq->send_failed = false;
	WRITE_ONCE(eq->broken, false);
}

/* A buffer of @size zeroes that the device can use, or NULL. */
void *cma_echo_buffer(struct ib_device *device, size_t size, enum dma_data_direction dir, u64 *dma)
{
	void *buffer = kzalloc(size, GFP_KERNEL);

	if (!buffer)
		return NULL;
	*dma = ib_dma_map_single(device, buffer, size, dir);
	if (!ib_dma_mapping_error(device, *dma))
		return buffer;
	kfree(buffer);
	return NULL;
}

static int cma_echo_qp_start(struct cma_echo_qp *eq)
{
	struct ib_qp_attr attr = { .port_num = eq->port->num, .qkey = IB_QP1_QKEY };
	static const int masks[] = {
		[IB_QPS_INIT] = IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY,
		[IB_QPS_RTR] = IB_QP_STATE,
		[IB_QPS_RTS] = IB_QP_STATE | IB_QP_SQ_PSN,
	};
	struct ib_device *device = eq->port->device;
	struct cma_echo_slot *slot;
	int err;

	err = ib_find_cached_pkey(device, eq->port->num, eq->pkey, &attr.pkey_index);
	for (attr.qp_state = IB_QPS_INIT; attr.qp_state <= IB_QPS_RTS && !err; attr.qp_state++)
		err = ib_modify_qp(eq->qp, &attr, masks[attr.qp_state]);
	if (err)
		return err;

	eq->receiving = true;
	for (slot = eq->slots; slot < eq->slots + CMA_ECHO_RECVS; slot++) {
		slot->cqe.done = eq->received;
		slot->owner = eq;
		slot->packet = cma_echo_buffer(device, sizeof(*slot->packet), DMA_FROM_DEVICE,
					       &slot->dma);
		if (!slot->packet)
			return -ENOMEM;
		cma_echo_post_recv(slot);
	}
	return 0;
}

int cma_echo_qp_open(struct cma_echo_qp *eq)
{
	struct ib_device *device = eq->port->device;
	struct ib_qp_init_attr init = {
		.cap = { CMA_ECHO_SENDS, CMA_ECHO_RECVS, 1, 1 },
		.sq_sig_type = IB_SIGNAL_ALL_WR,
		.qp_type = IB_QPT_UD,
		.port_num = eq->port->num,
	};

	/* The PD lasts through repairs, since the targets' address handles are on it. */
	if (IS_ERR_OR_NULL(eq->pd))
		eq->pd = ib_alloc_pd(device, 0);
	if (IS_ERR(eq->pd))
		return PTR_ERR(eq->pd);
	eq->cq = ib_alloc_cq_any(device, eq, CMA_ECHO_SENDS + CMA_ECHO_RECVS, IB_POLL_SOFTIRQ);
	if (IS_ERR(eq->cq))
		return PTR_ERR(eq->cq);
	init.send_cq = eq->cq;
	init.recv_cq = eq->cq;
	eq->qp = ib_create_qp(eq->pd, &init);
	return IS_ERR(eq->qp) ? PTR_ERR(eq->qp) : cma_echo_qp_start(eq);
}

struct cma_echo_qp *cma_echo_qp_get(struct cma_port *port, u16 pkey, cma_echo_handler received)
{
	struct cma_echo_qp *eq, *fresh = kzalloc(sizeof(*fresh), GFP_KERNEL);

	if (!fresh)
		return NULL;
	spin_lock(&cma_echo_qps_lock);
	list_for_each_entry(eq, &cma_echo_qps, node)
		if (eq->port == port && eq->pkey == pkey)
			break;
	if (list_entry_is_head(eq, &cma_echo_qps, node)) {
		eq = fresh;
		fresh = NULL;
		eq->port = port;
		eq->pkey = pkey;
		eq->received = received;
		mutex_init(&eq->lock);
		spin_lock_init(&eq->recv_lock);
		list_add(&eq->node, &cma_echo_qps);
	}
	eq->targets++;
	spin_unlock(&cma_echo_qps_lock);
	kfree(fresh);
	return eq;
}

void cma_echo_qp_put(struct cma_echo_qp *eq)
{
	bool last;

	spin_lock(&cma_echo_qps_lock);
	last = !--eq->targets;
	if (last)
		list_del(&eq->node);
	spin_unlock(&cma_echo_qps_lock);
	if (!last)
		return;
	cma_echo_qp_close(eq);
	if (!IS_ERR_OR_NULL(eq->pd))
		ib_dealloc_pd(eq->pd);
	kfree(eq);
}
