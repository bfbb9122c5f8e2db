/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of a listener that outlives its address and its device. */
#ifndef CMA_PERSIST_H
#define CMA_PERSIST_H

#include "base/id.h"

int cma_restrict_to_absent(struct cma_id *id, const char *name, u32 port_num);

#endif /* CMA_PERSIST_H */
