/* SPDX-License-Identifier: GPL-2.0-only */
/* Making ids. */
#ifndef CMA_CREATE_H
#define CMA_CREATE_H

#include "base/id.h"

struct cma_id *cma_id_create_child(struct cma_id *listener, enum ib_qp_type qp_type, gfp_t gfp);

#endif /* CMA_CREATE_H */
