/* SPDX-License-Identifier: GPL-2.0-only */
/* Connections to this host by the loopback or the zero address. */
#ifndef CMA_ADDR_LOOPBACK_H
#define CMA_ADDR_LOOPBACK_H

#include "base/id.h"
#include "base/proto.h"
#include "base/sockaddr.h"

int cma_loopback_resolve(struct cma_id *id);
void cma_loopback_redirect(const struct cma_ends *ends, union cma_addr *local,
			   union cma_addr *remote);
void cma_loopback_restore(struct net *net, u32 ps, union cma_addr *local, union cma_addr *remote);
bool cma_loopback_is_genuine(const struct cma_ends *request, const struct sa_path_rec *path);

#endif /* CMA_ADDR_LOOPBACK_H */
