// SPDX-License-Identifier: GPL-2.0-only
/*
 * Asking a peer's MAD layer for a sign of life, from a QP of our own.
 *
 * The request is a Get of the CM's ClassPortInfo. Linux answers it with "unsupported", to
 * the QP that asked and without involving ib_cm, and any answer will do. Nothing here can
 * harm QP1, which a failed send would put in the error state on rxe, or take a place in
 * the MAD layer's send window. A QP of ours that breaks is simply made again.
 */
#include <linux/iopoll.h>

#include "base/port.h"
#include "proto/ib/echo.h"
#include "proto/ib/echo_qp.h"

#define CMA_ECHO_SETTLE_US	(100 * USEC_PER_MSEC)

/* By the high half of the transaction ID. The low half is random, against forged answers. */
static DEFINE_XARRAY_FLAGS(cma_echo_targets, XA_FLAGS_ALLOC | XA_FLAGS_LOCK_BH);

static void cma_echo_received(struct ib_cq *cq, struct ib_wc *wc)
{
	struct cma_echo_slot *slot = container_of(wc->wr_cqe, struct cma_echo_slot, cqe);
	struct cma_echo_target *target;
	u64 tid;

	if (wc->status != IB_WC_SUCCESS) {
		WRITE_ONCE(slot->owner->broken, true);
		return;
	}
	ib_dma_sync_single_for_cpu(cq->device, slot->dma, sizeof(*slot->packet), DMA_FROM_DEVICE);
	tid = be64_to_cpu(slot->packet->mad.mad_hdr.tid);
	xa_lock_bh(&cma_echo_targets);
	target = xa_load(&cma_echo_targets, upper_32_bits(tid));
	if (target && target->tid == tid && wc->byte_len == sizeof(*slot->packet)) {
		memcpy(&target->answer, slot->packet->mad.data, sizeof(target->answer));
		target->answered = true;
	}
	xa_unlock_bh(&cma_echo_targets);
	cma_echo_post_recv(slot);
}

static void cma_echo_sent(struct ib_cq *cq, struct ib_wc *wc)
{
	struct cma_echo_target *target = container_of(wc->wr_cqe, struct cma_echo_target, cqe);
	u8 outcome = CMA_SEND_DONE;

	/* The first to fail has broken the QP, though rxe reports even that one as flushed. */
	if (wc->status != IB_WC_SUCCESS) {
		outcome = target->qp->send_failed ? CMA_SEND_NONE : CMA_SEND_FAILED;
		target->qp->send_failed = true;
		WRITE_ONCE(target->qp->broken, true);
	}
	/* Pairs with cma_echo_outcome(), after which the target may be freed. */
	smp_store_release(&target->send, outcome);
}

/* @target must be zeroed. The caller keeps @port until cma_echo_target_free(). */
int cma_echo_target_init(struct cma_echo_target *target, struct cma_port *port, u16 pkey)
{
	u32 index;

	target->cqe.done = cma_echo_sent;
	target->qp = cma_echo_qp_get(port, pkey, cma_echo_received);
	if (!target->qp)
		return -ENOMEM;
	target->mad = cma_echo_buffer(port->device, sizeof(*target->mad), DMA_TO_DEVICE,
				      &target->dma);
	if (!target->mad)
		goto put;
	if (xa_alloc_bh(&cma_echo_targets, &index, target, xa_limit_32b, GFP_KERNEL))
		goto unmap;
	target->tid = (u64)index << 32 | get_random_u32();

	return 0;
unmap:
	ib_dma_unmap_single(port->device, target->dma, sizeof(*target->mad), DMA_TO_DEVICE);
	kfree(target->mad);
put:
	cma_echo_qp_put(target->qp);
	return -ENOMEM;
}

/* Under the QP's lock. If the QP has broken since, an answer may have been lost with it. */
static enum cma_echo_send cma_echo_outcome(struct cma_echo_target *target)
{
	/* Pairs with cma_echo_sent(). */
	enum cma_echo_send send = smp_load_acquire(&target->send);

	if (send == CMA_SEND_FAILED || target->generation == target->qp->generation)
		return send;
	return CMA_SEND_NONE;
}

/* Also destroys @ah, the address handle of the target's last request, if there is one. */
void cma_echo_target_free(struct cma_echo_target *target, struct ib_ah *ah)
{
	struct cma_echo_qp *eq = target->qp;
	u8 send;

	/* Closing the QP ends a request that is stuck, but also costs the others their answers. */
	read_poll_timeout(READ_ONCE, send, send != CMA_SEND_POSTED, USEC_PER_MSEC,
			  CMA_ECHO_SETTLE_US, false, target->send);
	mutex_lock(&eq->lock);
	if (cma_echo_outcome(target) == CMA_SEND_POSTED)
		cma_echo_qp_close(eq);
	mutex_unlock(&eq->lock);
	if (ah)
		rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
	xa_erase_bh(&cma_echo_targets, upper_32_bits(target->tid));
	ib_dma_unmap_single(eq->port->device, target->dma, sizeof(*target->mad), DMA_TO_DEVICE);
	kfree(target->mad);
	cma_echo_qp_put(eq);
}

/*
 * Locks the target's QP, repairs it, and says what became of the last request. Unless that
 * is still POSTED, the caller may call cma_echo_send(). Then it calls cma_echo_end().
 */
enum cma_echo_send cma_echo_begin(struct cma_echo_target *target)
{
	struct cma_echo_qp *eq = target->qp;
	enum cma_echo_send last;

	mutex_lock(&eq->lock);
	if (READ_ONCE(eq->broken))
		cma_echo_qp_close(eq);
	if (!eq->qp && cma_echo_qp_open(eq))
		cma_echo_qp_close(eq);
	last = cma_echo_outcome(target);
	if (last != CMA_SEND_POSTED)
		target->send = CMA_SEND_NONE;
	return last;
}

/* Between begin and end. Returns NULL if it fails. */
struct ib_ah *cma_echo_create_ah(struct cma_echo_target *target, struct rdma_ah_attr *attr)
{
	struct ib_ah *ah = NULL;

	if (target->qp->qp)
		ah = rdma_create_ah(target->qp->pd, attr, RDMA_CREATE_AH_SLEEPABLE);
	return IS_ERR(ah) ? NULL : ah;
}

/* Sends @mad, with the target's transaction ID. @ah must last until it is no longer POSTED. */
void cma_echo_send(struct cma_echo_target *target, struct ib_ah *ah, const struct ib_mad *mad)
{
	struct cma_echo_qp *eq = target->qp;
	struct ib_device *device = eq->port->device;
	struct ib_sge sge = { .addr = target->dma, .length = sizeof(*target->mad) };
	struct ib_ud_wr wr = {
		.wr = { .wr_cqe = &target->cqe,
			.sg_list = &sge,
			.num_sge = 1,
			.opcode = IB_WR_SEND },
		.ah = ah,
		.remote_qpn = 1,
		.remote_qkey = IB_QP1_QKEY,
	};

	lockdep_assert_held(&eq->lock);

	if (!eq->qp)
		return;
	ib_dma_sync_single_for_cpu(device, target->dma, sizeof(*mad), DMA_TO_DEVICE);
	*target->mad = *mad;
	target->mad->mad_hdr.tid = cpu_to_be64(target->tid);
	ib_dma_sync_single_for_device(device, target->dma, sizeof(*mad), DMA_TO_DEVICE);
	sge.lkey = eq->pd->local_dma_lkey;
	target->generation = eq->generation;
	target->send = CMA_SEND_POSTED;
	if (ib_post_send(eq->qp, &wr.wr, NULL))
		target->send = CMA_SEND_NONE;
}

void cma_echo_end(struct cma_echo_target *target)
{
	mutex_unlock(&target->qp->lock);
}

/* Whether an answer has come since the last call. Its data is then in @answer. */
bool cma_echo_take_answer(struct cma_echo_target *target, struct cma_echo_data *answer)
{
	bool answered;

	xa_lock_bh(&cma_echo_targets);
	answered = target->answered;
	target->answered = false;
	*answer = target->answer;
	xa_unlock_bh(&cma_echo_targets);
	return answered;
}
