/* SPDX-License-Identifier: GPL-2.0-only */
/* An id's two ends, in the form in which protocols see them. */
#ifndef CMA_BASE_ENDS_H
#define CMA_BASE_ENDS_H

#include "base/id.h"
#include "base/proto.h"

static inline struct cma_ends cma_id_ends(struct cma_id *id)
{
	return (struct cma_ends){
		.net = cma_id_net(id),
		.src = cma_src(id),
		.dst = cma_dst(id),
		.ifindex = cma_link_addr(id)->bound_dev_if,
		.ps = id->pub.ps,
		.loopback = cma_test(id, CMA_F_LOOPBACK),
	};
}

#endif /* CMA_BASE_ENDS_H */
