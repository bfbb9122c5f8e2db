/* SPDX-License-Identifier: GPL-2.0-only */
/* The Q_Key of a UD id. */
#ifndef CMA_ADDR_QKEY_H
#define CMA_ADDR_QKEY_H

#include "base/id.h"

int cma_qkey_default(struct cma_id *id);
int cma_qkey_set(struct cma_id *id, u32 qkey);

#endif /* CMA_ADDR_QKEY_H */
