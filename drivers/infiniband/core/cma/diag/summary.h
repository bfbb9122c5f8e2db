/* SPDX-License-Identifier: GPL-2.0-only */
/* What netlink shows of an id, copied so that a failure can outlive the id. */
#ifndef CMA_DIAG_SUMMARY_H
#define CMA_DIAG_SUMMARY_H

#include "base/id.h"
#include "base/owner.h"
#include "base/port.h"
#include "base/sockaddr.h"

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
};

void cma_name_netdev(struct net *net, int ifindex, char *name);
void cma_name_port(const struct cma_port *port, struct cma_summary *summary);
void cma_summarize(struct cma_id *id, struct cma_summary *summary);
void cma_summarize_caller(struct cma_summary *summary);

#endif /* CMA_DIAG_SUMMARY_H */
