/* SPDX-License-Identifier: GPL-2.0-only */
/* Why something failed. */
#ifndef CMA_DIAG_WHY_H
#define CMA_DIAG_WHY_H

#include <uapi/rdma/rdma_cm_netlink.h>

#include "base/owner.h"
#include "base/port.h"
#include "base/sockaddr.h"

/* The optional facts override what the id itself says. */
struct cma_why {
	enum rdma_cm_reason reason;
	int status;
	u32 value;
	u32 limit;
	const union cma_addr *src;
	const union cma_addr *dst;
	const struct cma_port *port;
	int ifindex;
	const char *other;
	const struct cma_owner *holder;
};

/* Whether it tells of a process's own calls, and not of the network or of a peer. */
static inline bool cma_reason_is_private(enum rdma_cm_reason reason)
{
	return reason < RDMA_CM_R_NO_ROUTE || reason == RDMA_CM_R_CREDENTIALS_CHANGED;
}

#endif /* CMA_DIAG_WHY_H */
