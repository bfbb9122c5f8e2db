/* SPDX-License-Identifier: GPL-2.0-only */
/* Saying why something failed, and how long a step took. */
#ifndef CMA_DIAG_H
#define CMA_DIAG_H

#include "netns.h"

/* What netlink shows of an id, copied so that a failure can outlive it. */
struct cma_summary {
	u64 cookie;			/* 0 if there was no id */
	u32 ps;
	u32 qp_type;
	union cma_addr src;
	union cma_addr dst;
	char device[IB_DEVICE_NAME_MAX];
	u32 port;
	char netdev[IFNAMSIZ];
	struct cma_owner owner;
};

struct cma_failure {
	struct cma_summary id;		/* holds id.owner.pid */
	u64 seq;
	u64 time;
	enum rdma_cm_reason reason;
	int status;
	u32 value;
	char other[IB_DEVICE_NAME_MAX];
	struct pid *holder;		/* of a port; held */
	kuid_t holder_uid;
};

/* Why something failed. The optional facts override what the id itself says. */
struct cma_why {
	enum rdma_cm_reason reason;
	int status;
	u32 value;
	const union cma_addr *src;
	const union cma_addr *dst;
	const struct cma_port *port;
	int ifindex;
	const char *other;
	const struct cma_owner *holder;
};

/* Records a failure of @id, and evaluates to @err. Facts follow as initialisers. */
#define cma_fail(id, why, err, ...) \
	cma_record(NULL, id, &(struct cma_why){ .reason = (why), .status = (err), __VA_ARGS__ })

/* failure.c */
int cma_record(struct net *net, struct cma_id *id, const struct cma_why *why);
void cma_summarize(struct cma_id *id, struct cma_summary *summary);
void cma_failures_free(struct cma_net *cn);

/* latency.c */
void cma_count_latency(struct cma_id *id, enum rdma_cm_latency step);
u32 cma_step_ms(const struct cma_id *id);

/* trace.c */
const char *cma_reason_name(enum rdma_cm_reason reason);

/* netlink.c */
void cma_netlink_notify(struct cma_id *id, enum rdma_cm_id_state old);
int cma_netlink_init(void);
void cma_netlink_exit(void);

#endif /* CMA_DIAG_H */
