/* SPDX-License-Identifier: GPL-2.0-only */
/* The end of an id. */
#ifndef CMA_DESTROY_H
#define CMA_DESTROY_H

#include "base/id.h"

void cma_id_cancel(struct cma_id *id);
void cma_id_condemn(struct cma_id *id);

#endif /* CMA_DESTROY_H */
