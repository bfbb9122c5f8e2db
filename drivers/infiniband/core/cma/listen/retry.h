/* SPDX-License-Identifier: GPL-2.0-only */
/* When to look at a listener's endpoints again. */
#ifndef CMA_LISTEN_RETRY_H
#define CMA_LISTEN_RETRY_H

#include "listen/endpoint.h"
#include "listen/listener.h"

void cma_retry_watch(struct cma_listener *listener);
void cma_retry_now(struct net *net);
void cma_retry_plan(struct cma_listener *listener, const struct cma_pass *pass);
void cma_retry_stop(struct cma_listener *listener);

#endif /* CMA_LISTEN_RETRY_H */
