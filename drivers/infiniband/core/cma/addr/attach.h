/* SPDX-License-Identifier: GPL-2.0-only */
/* Which ports an id may use, and tying it to one. */
#ifndef CMA_ADDR_ATTACH_H
#define CMA_ADDR_ATTACH_H

#include "base/id.h"
#include "base/port.h"

bool cma_may_use(struct cma_id *id, const struct cma_port *port);
int cma_attach(struct cma_id *id, struct cma_source *source);
void cma_detach(struct cma_id *id);

#endif /* CMA_ADDR_ATTACH_H */
