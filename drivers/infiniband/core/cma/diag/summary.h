/* SPDX-License-Identifier: GPL-2.0-only */
/* What netlink shows of an id, copied so that a failure can outlive the id. */
#ifndef CMA_DIAG_SUMMARY_H
#define CMA_DIAG_SUMMARY_H

#include <uapi/rdma/rdma_cm_netlink.h>

#include "base/id.h"
#include "base/owner.h"
#include "base/port.h"
#include "base/sockaddr.h"

/* Set in id->last_reason from a failure until the id's next change of state. */
#define CMA_REASON_FRESH	0x80

static_assert(__RDMA_CM_R_MAX <= CMA_REASON_FRESH);

struct cma_summary {
	u64 cookie;			/* 0 if there was no id */
	u32 ps;
	u32 qp_type;
	union cma_addr src;
	union cma_addr dst;
	char device[IB_DEVICE_NAME_MAX];
	u32 port;
	char netdev[IFNAMSIZ];
	struct cma_owner owner;		/* holds no reference */
	struct cma_facts facts;		/* zero without a connection */
};

/* A listener, or an id that one has made: such an id holds no ps port of its own. */
static inline bool cma_id_is_passive(const struct cma_id *id)
{
	return READ_ONCE(id->shown_state) == RDMA_CM_S_LISTEN ||
	       (READ_ONCE(id->conn) && !READ_ONCE(id->ps_key));
}

static inline enum rdma_cm_reason cma_last_reason(const struct cma_id *id)
{
	return READ_ONCE(id->last_reason) & ~CMA_REASON_FRESH;
}

void cma_name_netdev(struct net *net, int ifindex, char *name);
void cma_name_port(const struct cma_port *port, struct cma_summary *summary);
void cma_summarize(struct cma_id *id, struct cma_summary *summary);
void cma_summarize_caller(struct cma_summary *summary);

#endif /* CMA_DIAG_SUMMARY_H */
