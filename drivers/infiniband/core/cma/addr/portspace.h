/* SPDX-License-Identifier: GPL-2.0-only */
/* Who holds which ps port. */
#ifndef CMA_ADDR_PORTSPACE_H
#define CMA_ADDR_PORTSPACE_H

#include "base/id.h"
#include "base/proto.h"
#include "base/sockaddr.h"

typedef bool (*cma_ps_match)(struct cma_id *id, const void *arg);

bool cma_ps_avoid_host(struct cma_id *id, const struct cma_proto_ops *proto);
int cma_ps_claim(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst);
int cma_ps_make_exclusive(struct cma_id *id);
void cma_ps_set_addr(struct cma_id *id, union cma_addr *field, const union cma_addr *addr);
void cma_ps_release(struct cma_id *id);
struct cma_id *cma_ps_find(struct net *net, u32 ps, u16 ps_port, cma_ps_match match,
			   const void *arg);
int cma_ps_init(void);
void cma_ps_exit(void);

#endif /* CMA_ADDR_PORTSPACE_H */
