/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * ib_core's view of an id. For "rdma resource show cm_id" it steps back from the
 * restrack entry to fields of a structure that it was compiled with, so each id opens
 * with those fields at those offsets. layout.sh reads them off the target kernel.
 */
#ifndef CMA_COMPAT_IB_CORE_H
#define CMA_COMPAT_IB_CORE_H

#include <linux/sched/task.h>
#include <rdma/rdma_cm.h>

#include "cma_layout.h"
#include "private.h"

#ifdef CMA_LAYOUT_KNOWN
/* The offsets belong to the kernel whose headers these are. */
static_assert(sizeof(struct rdma_cm_id) == CMA_ID_SIZE);
static_assert(sizeof(struct rdma_restrack_entry) == CMA_RES_SIZE);
#else
#define CMA_LAYOUT_KNOWN	0
#define CMA_STATE_AT		sizeof(struct rdma_cm_id)
#define CMA_QP_NUM_AT		(CMA_STATE_AT + sizeof(u32))
#define CMA_RES_AT		(CMA_QP_NUM_AT + sizeof(u32))
#endif

/* The gap after the state is not read. The path fills it, or else goes last. */
#define CMA_GAP_AT		ALIGN(CMA_STATE_AT + sizeof(u32), sizeof(u64))
#define CMA_PATH_AT		(CMA_GAP_AT + sizeof(struct sa_path_rec) <= CMA_QP_NUM_AT ? \
				 CMA_GAP_AT : CMA_RES_AT + sizeof(struct rdma_restrack_entry))

static_assert(CMA_STATE_AT < CMA_QP_NUM_AT && CMA_QP_NUM_AT < CMA_RES_AT);

struct cma_view {
	union {
		struct rdma_cm_id pub;
		struct {
			u8 before_state[CMA_STATE_AT];
			u32 state;
		};
		struct {
			u8 before_qp_num[CMA_QP_NUM_AT];
			u32 qp_num;
		};
		struct {
			u8 before_res[CMA_RES_AT];
			struct rdma_restrack_entry res;
		};
		struct {
			u8 before_path[CMA_PATH_AT];
			struct sa_path_rec path;
		};
	};
};

static_assert(offsetof(struct cma_view, res) == CMA_RES_AT);

/* Where @size more bytes can go: in the gap before the state, or else after the view. */
#define CMA_SPARE_AT(size)	(sizeof(struct rdma_cm_id) + (size) <= CMA_STATE_AT ? \
				 sizeof(struct rdma_cm_id) : sizeof(struct cma_view))

/* The same for a second block: in the gap behind the path, or else after the view and @first. */
#define CMA_PATH_END		(CMA_PATH_AT + sizeof(struct sa_path_rec))
#define CMA_SPARE2_AT(size, first) \
	(CMA_PATH_END + (size) <= CMA_QP_NUM_AT ? CMA_PATH_END : sizeof(struct cma_view) + (first))

/* With no @name, the owner is the calling process. */
static inline void cma_view_init(struct cma_view *view, const char *name)
{
	rdma_restrack_new(&view->res, RDMA_RESTRACK_CM_ID);
	rdma_restrack_set_name(&view->res, name);
}

/* A kernel client's @name must last as long as @view, which may outlive @parent. */
static inline void cma_view_init_child(struct cma_view *view, const struct cma_view *parent,
				       const char *name)
{
	rdma_restrack_new(&view->res, RDMA_RESTRACK_CM_ID);
	if (rdma_is_kernel_res(&parent->res))
		rdma_restrack_set_name(&view->res, name);
	else
		rdma_restrack_parent_name(&view->res, &parent->res);
}

/* Once the view has its device. */
static inline void cma_view_add(struct cma_view *view)
{
	if (CMA_LAYOUT_KNOWN)
		rdma_restrack_add(&view->res);
}

/* Also if it was never added, since it holds its owner. Waits for readers. */
static inline void cma_view_del(struct cma_view *view)
{
	rdma_restrack_del(&view->res);
}

/* Waits for drivers that are describing the lower id. That takes listing the view anew. */
static inline void cma_view_flush(struct cma_view *view)
{
	struct task_struct *task = view->res.task;

	if (!view->res.valid || !view->pub.device->ops.fill_res_cm_id_entry)
		return;
	if (task)
		get_task_struct(task);
	rdma_restrack_del(&view->res);
	rdma_restrack_new(&view->res, RDMA_RESTRACK_CM_ID);
	view->res.task = task;
	rdma_restrack_add(&view->res);
}

#endif /* CMA_COMPAT_IB_CORE_H */
