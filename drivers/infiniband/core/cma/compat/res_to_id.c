// SPDX-License-Identifier: GPL-2.0-only
/* An export that newer kernels have dropped. */
#include "ib_core.h"

/**
 * rdma_res_to_id() - the id that a restrack entry stands for
 * @res: an entry of type RDMA_RESTRACK_CM_ID
 *
 * Return: the id.
 */
struct rdma_cm_id *rdma_res_to_id(struct rdma_restrack_entry *res)
{
	return &container_of(res, struct cma_view, res)->pub;
}
EXPORT_SYMBOL(rdma_res_to_id);
