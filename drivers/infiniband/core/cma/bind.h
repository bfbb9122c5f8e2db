/* SPDX-License-Identifier: GPL-2.0-only */
/* Binding an id. */
#ifndef CMA_BIND_H
#define CMA_BIND_H

#include "base/id.h"
#include "base/sockaddr.h"

int cma_bind(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst);
int cma_bind_explicit(struct cma_id *id, const union cma_addr *src);

#endif /* CMA_BIND_H */
