/* SPDX-License-Identifier: GPL-2.0-only */
/* What a client can ask about an id and its events. */
#ifndef CMA_INFO_H
#define CMA_INFO_H

#include "base/id.h"

void *cma_id_lower(struct cma_id *id);

#endif /* CMA_INFO_H */
