/* SPDX-License-Identifier: GPL-2.0-only */
/* A report: what a history keeps of one failure, or of one connection's end. */
#ifndef CMA_DIAG_REPORT_H
#define CMA_DIAG_REPORT_H

#include "diag/summary.h"
#include "diag/why.h"

#define CMA_QP_UNSEEN	U8_MAX

/* How a connection that was established ended. */
struct cma_report_end {
	u64 lifetime_ms;
	struct pid *killer;
	kuid_t killer_uid;
	char killer_name[TASK_COMM_LEN];
	u32 event_age_ms;
	u8 event;			/* enum rdma_cm_net_event */
	u8 by;				/* enum rdma_cm_side */
	u8 how;				/* enum rdma_cm_ending */
	u8 qp_state;			/* enum ib_qp_state, or CMA_QP_UNSEEN */
	bool unanswered;
};

/* One in a history holds its three pids; one on the stack only borrows them. */
struct cma_report {
	struct cma_summary id;
	u64 time;
	u8 reason;			/* enum rdma_cm_reason; none for a normal ending */
	bool passive;			/* the source's port is the one listened on */
	bool refused;			/* a request that got no id of its own */
	bool ended;			/* @end is filled */
	int status;
	u32 value;
	u32 limit;
	char other[IB_DEVICE_NAME_MAX];
	struct pid *holder;		/* of a ps port */
	kuid_t holder_uid;
	struct cma_report_end end;

	/* The history's own */
	struct list_head node;
	struct hlist_node alike;
	struct cma_share *share;
	struct list_head share_node;
	u64 seq;
	u64 first_time;
	u64 count;
};

void cma_report_fill(struct cma_report *report, struct net *net, struct cma_id *id,
		     const struct cma_why *why);
u32 cma_report_hash(const struct cma_report *report);
bool cma_reports_alike(const struct cma_report *a, const struct cma_report *b);
void cma_report_fold(struct cma_report *kept, const struct cma_report *repeat);
void cma_report_hold(const struct cma_report *report);
void cma_report_put(const struct cma_report *report);

#endif /* CMA_DIAG_REPORT_H */
