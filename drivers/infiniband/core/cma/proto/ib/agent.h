/* SPDX-License-Identifier: GPL-2.0-only */
/* Our own MAD agent on each port. */
#ifndef CMA_PROTO_IB_AGENT_H
#define CMA_PROTO_IB_AGENT_H

#include <rdma/ib_mad.h>

#include "base/port.h"
#include "proto/ib/note.h"

#define CMA_CM_CLASS_VERSION	2

/* The data of an echo request, and of its answer. A stock peer returns it unchanged. */
struct cma_echo_data {
	char magic[sizeof(CMA_IB_MAGIC)];
	u8 reserved[5];
	__be64 asked_at;	/* by the asker's clock */
	__be64 life;		/* random, and new when the port's connections are all lost; or 0 */
	__be64 life_ms;		/* how long ago that was */
};

static_assert(sizeof(struct cma_echo_data) == 40);

void cma_agent_start(struct cma_port *port);
void cma_agent_stop(struct cma_port *port);
enum rdma_cm_reason cma_agent_fault(const struct cma_port *port);

#endif /* CMA_PROTO_IB_AGENT_H */
