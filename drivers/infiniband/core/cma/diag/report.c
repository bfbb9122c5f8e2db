// SPDX-License-Identifier: GPL-2.0-only
/* Making reports, and telling which failures are repeats of each other. */
#include <linux/jhash.h>

#include "diag/report.h"

static void cma_report_explain(struct cma_report *report, struct net *net,
			       const struct cma_why *why)
{
	if (why->src)
		report->id.src = *why->src;
	if (why->dst)
		report->id.dst = *why->dst;
	if (why->port)
		cma_name_port(why->port, &report->id);
	if (why->ifindex)
		cma_name_netdev(net, why->ifindex, report->id.netdev);
	if (why->other)
		strscpy(report->other, why->other, sizeof(report->other));
	if (why->holder) {
		strscpy(report->other, why->holder->name, sizeof(report->other));
		report->holder = why->holder->pid;
		report->holder_uid = why->holder->uid;
	}
	report->refused = report->passive && why->dst;
	report->reason = why->reason;
	report->status = why->status;
	report->value = why->value;
	report->limit = why->limit;
}

/* With no @id, it is about the caller or about a request. With no @why, nothing went wrong. */
void cma_report_fill(struct cma_report *report, struct net *net, struct cma_id *id,
		     const struct cma_why *why)
{
	memset_after(report, 0, id);
	if (id)
		cma_summarize(id, &report->id);
	else
		cma_summarize_caller(&report->id);
	report->passive = !id || cma_id_is_passive(id);
	report->time = ktime_get_real_ns();
	if (why)
		cma_report_explain(report, net, why);
}

/* The port that was asked for, as opposed to a client's ephemeral one. */
static u16 cma_report_service(const struct cma_report *report)
{
	bool ours = report->passive || !report->id.dst.sa.sa_family ||
		    report->reason == RDMA_CM_R_PORT_IN_USE ||
		    report->reason == RDMA_CM_R_PORT_PRIVILEGED;

	return cma_addr_ps_port(ours ? &report->id.src : &report->id.dst);
}

/* The value, if it tells kinds of failure apart. The others are limits, or times waited. */
static u32 cma_report_steady_value(const struct cma_report *report)
{
	switch (report->reason) {
	case RDMA_CM_R_BAD_STATE:
	case RDMA_CM_R_MTU_TOO_SMALL:
	case RDMA_CM_R_QP_TYPE_MISMATCH:
	case RDMA_CM_R_QP_SETUP:
	case RDMA_CM_R_ADDR_REMOVED:
	case RDMA_CM_R_MTU_MISMATCH:
	case RDMA_CM_R_PEER_ABORTED:
		return report->value;
	default:
		return 0;
	}
}

/* It needs no secret: the longest chain that anyone can make is one history. */
u32 cma_report_hash(const struct cma_report *report)
{
	struct in6_addr dst;

	cma_addr_to_gid(&report->id.dst, (union ib_gid *)&dst);
	return jhash_3words(ipv6_addr_hash(&dst), cma_report_service(report),
			    hash32_ptr(report->id.owner.pid), report->reason);
}

static bool cma_summaries_alike(const struct cma_summary *a, const struct cma_summary *b)
{
	return a->owner.pid == b->owner.pid && uid_eq(a->owner.uid, b->owner.uid) &&
	       a->ps == b->ps && a->qp_type == b->qp_type && a->port == b->port &&
	       cma_addr_identical(&a->dst, &b->dst) && cma_addr_identical(&a->src, &b->src) &&
	       !strcmp(a->device, b->device) && !strcmp(a->netdev, b->netdev) &&
	       !strncmp(a->owner.name, b->owner.name, sizeof(a->owner.name));
}

bool cma_reports_alike(const struct cma_report *a, const struct cma_report *b)
{
	return a->reason == b->reason && a->status == b->status && a->limit == b->limit &&
	       cma_report_steady_value(a) == cma_report_steady_value(b) &&
	       a->passive == b->passive && cma_report_service(a) == cma_report_service(b) &&
	       a->holder == b->holder && uid_eq(a->holder_uid, b->holder_uid) &&
	       a->ended == b->ended && a->end.by == b->end.by && a->end.how == b->end.how &&
	       a->end.killer == b->end.killer && cma_summaries_alike(&a->id, &b->id) &&
	       !strcmp(a->other, b->other);
}

/* @kept takes the details of the latest failure. Like reports name the same pids. */
void cma_report_fold(struct cma_report *kept, const struct cma_report *repeat)
{
	kept->id = repeat->id;
	kept->time = repeat->time;
	kept->value = repeat->value;
	kept->end = repeat->end;
	kept->count++;
}

void cma_report_hold(const struct cma_report *report)
{
	get_pid(report->id.owner.pid);
	get_pid(report->holder);
	get_pid(report->end.killer);
}

void cma_report_put(const struct cma_report *report)
{
	put_pid(report->id.owner.pid);
	put_pid(report->holder);
	put_pid(report->end.killer);
}
