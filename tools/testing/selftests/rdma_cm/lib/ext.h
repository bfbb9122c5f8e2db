/* SPDX-License-Identifier: GPL-2.0 */
/* RDMA_OPTION_EXT on raw ids. */
#ifndef SELFTESTS_RDMA_CM_EXT_H
#define SELFTESTS_RDMA_CM_EXT_H

#include "transports.h"

#include <rdma/rdma_cm_ext.h>

/* On stock, asserts that @option is unknown and returns true: the test is over. */
static inline bool stock_lacks(struct __test_metadata *_metadata, __u32 option)
{
	if (!differs_on_stock("RDMA_OPTION_EXT exists"))
		return false;
	EXPECT_EQ(-ENOSYS, ucma_set_u32(ucma_new(RDMA_PS_TCP), RDMA_OPTION_EXT, option, 0));
	return true;
}

static inline int set_qp_type(struct cm_id id, __u32 type)
{
	return ucma_set_u32(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_QP_TYPE, type);
}

static inline int set_persist(struct cm_id id, __u32 on)
{
	return ucma_set_u32(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_PERSIST, on);
}

#endif
