/* SPDX-License-Identifier: GPL-2.0-only */
/* Starting and stopping listeners, and keeping them all in step with the devices. */
#ifndef CMA_LISTEN_TABLE_H
#define CMA_LISTEN_TABLE_H

#include "base/id.h"
#include "listen/listener.h"

void cma_listeners_reconcile(void);
struct cma_listener *cma_listener_create(struct cma_id *id, const struct cma_listener_ops *ops);
int cma_listener_start(struct cma_listener *listener);
void cma_listener_stop(struct cma_id *id);

#endif /* CMA_LISTEN_TABLE_H */
