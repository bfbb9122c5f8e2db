/* SPDX-License-Identifier: GPL-2.0-only */
/* What each network namespace keeps: its ids, defaults, counters and failures. */
#ifndef CMA_DIAG_H
#define CMA_DIAG_H

#include <net/netns/generic.h>

#include "id.h"

#define CMA_FAILURES		256
#define CMA_LATENCY_BUCKETS	28

struct cma_stats {
	unsigned long counters[__RDMA_CM_C_MAX];
	unsigned long reasons[__RDMA_CM_R_MAX];
	unsigned long latency[__RDMA_CM_L_MAX][CMA_LATENCY_BUCKETS];
};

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

struct cma_net {
	spinlock_t id_lock;		/* protects the next two */
	struct list_head ids;		/* of struct cma_entry, oldest first */
	u64 last_cookie;
	u32 last_port;			/* the last ephemeral port; a hint */
	struct cma_stats __percpu *stats;

	u32 connect_timeout;
	u32 keepalive;
	struct ctl_table sysctls[CMA_SYSCTL_SLOTS(2)];
	struct ctl_table_header *sysctl_header;

	spinlock_t failure_lock;	/* protects the next two */
	u64 last_seq;
	struct cma_failure *failures[CMA_FAILURES];
};

extern unsigned int cma_net_id;

static inline struct cma_net *cma_net(const struct net *net)
{
	return net_generic(net, cma_net_id);
}

static inline void cma_count(struct net *net, enum rdma_cm_counter counter)
{
	this_cpu_inc(cma_net(net)->stats->counters[counter]);
}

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

/* netns.c */
int cma_netns_init(void);
void cma_netns_exit(void);

#endif /* CMA_DIAG_H */
