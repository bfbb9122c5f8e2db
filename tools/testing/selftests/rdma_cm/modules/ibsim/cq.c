// SPDX-License-Identifier: GPL-2.0
/* Completion queues. A work item stands in for the interrupt. */
#include "ibsim.h"

static void notify(struct work_struct *work)
{
	struct ibsim_cq *cq = container_of(work, struct ibsim_cq, notify);

	/* Handlers raise softirqs, and expect them to run on return. */
	local_bh_disable();
	cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
	local_bh_enable();
}

void ibsim_complete(struct ib_cq *ibcq, const struct ib_wc *wc)
{
	struct ibsim_cq *cq = to_ibsim_cq(ibcq);

	lockdep_assert_held(&ibsim_lock);
	if (WARN_ONCE(cq->count == cq->size, "ibsim: completion queue overrun\n"))
		return;
	cq->ring[(cq->head + cq->count++) % cq->size] = *wc;
	if (cq->armed && ibcq->comp_handler) {
		cq->armed = false;
		queue_work(ibsim_wq, &cq->notify);
	}
}

/* Drops the completions of a QP that is being reset or destroyed. */
void ibsim_cq_purge(struct ib_cq *ibcq, const struct ib_qp *qp)
{
	struct ibsim_cq *cq = to_ibsim_cq(ibcq);
	u32 kept = 0;

	lockdep_assert_held(&ibsim_lock);
	for (u32 i = 0; i < cq->count; i++) {
		const struct ib_wc *wc = &cq->ring[(cq->head + i) % cq->size];

		if (wc->qp != qp)
			cq->ring[(cq->head + kept++) % cq->size] = *wc;
	}
	cq->count = kept;
}

static int create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		     struct ib_udata *udata)
{
	struct ibsim_cq *cq = to_ibsim_cq(ibcq);

	if (attr->flags)
		return -EOPNOTSUPP;
	if (!attr->cqe || attr->cqe > IBSIM_MAX_CQE)
		return -EINVAL;
	cq->ring = kvcalloc(attr->cqe, sizeof(*cq->ring), GFP_KERNEL);
	if (!cq->ring)
		return -ENOMEM;
	cq->size = attr->cqe;
	ibcq->cqe = attr->cqe;
	INIT_WORK(&cq->notify, notify);
	return 0;
}

static int create_cq_bundle(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
			    struct uverbs_attr_bundle *bundle)
{
	return create_cq(ibcq, attr, NULL);
}

static int destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct ibsim_cq *cq = to_ibsim_cq(ibcq);

	cancel_work_sync(&cq->notify);
	kvfree(cq->ring);
	return 0;
}

static int poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc)
{
	struct ibsim_cq *cq = to_ibsim_cq(ibcq);
	unsigned long flags;
	int n;

	spin_lock_irqsave(&ibsim_lock, flags);
	for (n = 0; n < max && cq->count; n++, cq->count--) {
		wc[n] = cq->ring[cq->head];
		cq->head = (cq->head + 1) % cq->size;
	}
	spin_unlock_irqrestore(&ibsim_lock, flags);
	return n;
}

static int req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags how)
{
	struct ibsim_cq *cq = to_ibsim_cq(ibcq);
	unsigned long flags;
	bool missed;

	spin_lock_irqsave(&ibsim_lock, flags);
	cq->armed = true;
	missed = cq->count && (how & IB_CQ_REPORT_MISSED_EVENTS);
	spin_unlock_irqrestore(&ibsim_lock, flags);
	return missed;
}

const struct ib_device_ops ibsim_cq_ops = {
	/* The prototype depends on the kernel. */
	.create_cq = __builtin_choose_expr(__same_type(*ibsim_cq_ops.create_cq, create_cq),
					   create_cq, create_cq_bundle),
	.destroy_cq = destroy_cq,
	.poll_cq = poll_cq,
	.req_notify_cq = req_notify_cq,

	INIT_RDMA_OBJ_SIZE(ib_cq, ibsim_cq, ibcq),
};
