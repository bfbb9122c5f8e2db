/* SPDX-License-Identifier: GPL-2.0-only */
/* Giving an id its local address, and the device and the ps port that go with it. */
#ifndef CMA_ADDR_CLAIM_H
#define CMA_ADDR_CLAIM_H

#include "base/id.h"
#include "base/port.h"
#include "base/sockaddr.h"

/* Whether a bound id has an address of its own and yet no device, as a persistent one does. */
static inline bool cma_is_floating(struct cma_id *id)
{
	return !id->port && !cma_addr_is_deviceless(cma_src(id));
}

int cma_claim_source(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst,
		     struct cma_source *source);
int cma_claim_addr(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst);
int cma_claim_device(struct cma_id *id);
void cma_claim_settle(struct cma_id *id);
bool cma_claim_review(struct cma_id *id);

#endif /* CMA_ADDR_CLAIM_H */
