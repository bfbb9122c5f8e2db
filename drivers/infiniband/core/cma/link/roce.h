/* SPDX-License-Identifier: GPL-2.0-only */
/* RoCE links. */
#ifndef CMA_LINK_ROCE_H
#define CMA_LINK_ROCE_H

#include "base/link.h"

extern const struct cma_link_ops cma_roce_link;

#endif /* CMA_LINK_ROCE_H */
