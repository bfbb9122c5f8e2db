/* SPDX-License-Identifier: GPL-2.0-only */
/* InfiniBand and OPA links. */
#ifndef CMA_LINK_IB_H
#define CMA_LINK_IB_H

#include "base/link.h"

extern const struct cma_link_ops cma_ib_link;

#endif /* CMA_LINK_IB_H */
