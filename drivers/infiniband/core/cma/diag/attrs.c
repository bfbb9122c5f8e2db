// SPDX-License-Identifier: GPL-2.0-only
/* Ids, reports and peers as netlink attributes. A NULL reader stands for anybody at all. */
#include "base/counts.h"
#include "base/id.h"
#include "base/link.h"
#include "base/owner.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "diag/attrs.h"
#include "diag/peers.h"
#include "diag/report.h"
#include "diag/summary.h"
#include "rule/apply.h"

bool cma_may_see(const struct cma_reader *reader, kuid_t uid)
{
	return reader && (reader->privileged || uid_eq(reader->uid, uid));
}

/* These leave out what is empty. */
static int cma_put_name(struct sk_buff *skb, int type, const char *name)
{
	return name && name[0] ? nla_put_string(skb, type, name) : 0;
}

static int cma_put_number(struct sk_buff *skb, int type, u32 value)
{
	return value ? nla_put_u32(skb, type, value) : 0;
}

static int cma_put_addr(struct sk_buff *skb, int type, const union cma_addr *addr)
{
	int size = rdma_addr_size(&addr->sa);
	union cma_addr clean = *addr;

	/* Kernel clients leave these uninitialised. */
	if (addr->sa.sa_family == AF_INET)
		memset(clean.in.sin_zero, 0, sizeof(clean.in.sin_zero));
	else if (addr->sa.sa_family == AF_INET6)
		clean.in6.sin6_flowinfo = 0;
	if (addr->sa.sa_family == AF_INET6 && !cma_addr_needs_scope(addr))
		clean.in6.sin6_scope_id = 0;
	return size ? nla_put(skb, type, size, &clean) : 0;
}

int cma_put_u64(struct sk_buff *skb, int type, u64 value)
{
	return nla_put_u64_64bit(skb, type, value, RDMA_CM_A_PAD);
}

static int cma_put_owner(struct sk_buff *skb, const struct cma_owner *owner,
			 const struct cma_reader *reader)
{
	if (!owner->pid)
		return cma_put_name(skb, RDMA_CM_A_MODULE, owner->name);
	if (!reader)
		return 0;
	if (nla_put_u32(skb, RDMA_CM_A_UID, from_kuid_munged(reader->user_ns, owner->uid)))
		return -EMSGSIZE;
	return cma_may_see(reader, owner->uid) &&
	       (cma_put_number(skb, RDMA_CM_A_PID, pid_vnr(owner->pid)) ||
		cma_put_name(skb, RDMA_CM_A_COMM, owner->name));
}

static int cma_put_summary(struct sk_buff *skb, const struct cma_summary *summary,
			   const struct cma_reader *reader)
{
	if (summary->cookie &&
	    (cma_put_u64(skb, RDMA_CM_A_ID, summary->cookie) ||
	     nla_put_u32(skb, RDMA_CM_A_PS, summary->ps) ||
	     nla_put_u32(skb, RDMA_CM_A_QP_TYPE, summary->qp_type)))
		return -EMSGSIZE;
	return cma_put_addr(skb, RDMA_CM_A_SRC_ADDR, &summary->src) ||
	       cma_put_addr(skb, RDMA_CM_A_DST_ADDR, &summary->dst) ||
	       cma_put_name(skb, RDMA_CM_A_DEVICE, summary->device) ||
	       cma_put_number(skb, RDMA_CM_A_PORT, summary->port) ||
	       cma_put_name(skb, RDMA_CM_A_NETDEV, summary->netdev) ||
	       cma_put_owner(skb, &summary->owner, reader);
}

static int cma_put_facts(struct sk_buff *skb, const struct cma_facts *facts)
{
	return cma_put_number(skb, RDMA_CM_A_PATH_MTU, facts->path_mtu) ||
	       cma_put_number(skb, RDMA_CM_A_PORT_MTU, facts->port_mtu) ||
	       cma_put_number(skb, RDMA_CM_A_PEER_QPN, facts->peer_qpn) ||
	       cma_put_number(skb, RDMA_CM_A_REPEATS, facts->repeats) ||
	       cma_put_number(skb, RDMA_CM_A_RESPONSE_TIME, facts->response_us);
}

/* What a listing and a monitor both show. */
static int cma_put_live(struct sk_buff *skb, struct cma_id *id, const struct cma_summary *summary,
			const struct cma_reader *reader)
{
	if (summary->device[0] &&
	    (cma_put_name(skb, RDMA_CM_A_CONN_BACKEND, id->proto->name) ||
	     cma_put_name(skb, RDMA_CM_A_LINK_BACKEND, id->port->link->name)))
		return -EMSGSIZE;
	return cma_put_summary(skb, summary, reader) ||
	       nla_put_u32(skb, RDMA_CM_A_STATE, READ_ONCE(id->shown_state)) ||
	       cma_put_number(skb, RDMA_CM_A_QPN, READ_ONCE(id->view.qp_num));
}

int cma_put_change(struct sk_buff *skb, struct cma_id *id, enum rdma_cm_id_state old,
		   enum rdma_cm_reason reason)
{
	struct cma_summary summary;

	cma_summarize(id, &summary);
	return cma_put_live(skb, id, &summary, NULL) ||
	       cma_put_number(skb, RDMA_CM_A_REASON, reason) ||
	       nla_put_u32(skb, RDMA_CM_A_OLD_STATE, old) ||
	       cma_put_u64(skb, RDMA_CM_A_TIME, ktime_get_real_ns());
}

/* Without a TOS of its own, an id that dials has its port's; a passive one follows the peer. */
static int cma_put_tos(struct sk_buff *skb, struct cma_id *id)
{
	/* Pairs with cma_attach(). */
	const struct cma_port *port = smp_load_acquire(&id->port);

	if (cma_test(id, CMA_F_TOS_SET))
		return nla_put_u32(skb, RDMA_CM_A_TOS, READ_ONCE(id->tos));
	if (port && !cma_id_is_passive(id))
		return nla_put_u32(skb, RDMA_CM_A_TOS, READ_ONCE(port->tos));
	return 0;
}

static int cma_put_settings(struct sk_buff *skb, struct cma_id *id)
{
	u32 prefs[CMA_SETTINGS];
	unsigned int rules = cma_rules_of(id, prefs);

	return cma_put_tos(skb, id) ||
	       (rules && nla_put(skb, RDMA_CM_A_RULES, rules * sizeof(*prefs), prefs)) ||
	       cma_put_number(skb, RDMA_CM_A_CONNECT_TIMEOUT, READ_ONCE(id->connect_timeout)) ||
	       cma_put_number(skb, RDMA_CM_A_KEEPALIVE, READ_ONCE(id->keepalive)) ||
	       (cma_test(id, CMA_F_PERSIST) && nla_put_flag(skb, RDMA_CM_A_PERSIST));
}

static int cma_put_queues(struct sk_buff *skb, struct cma_id *id)
{
	const struct cma_user_counts *counts = READ_ONCE(id->counts);

	if (counts && nla_put_u32(skb, RDMA_CM_A_UNREAD, READ_ONCE(counts->unread)))
		return -EMSGSIZE;
	if (cma_state(id) != CMA_ID_LISTEN)
		return 0;
	if (!counts)
		return nla_put_u32(skb, RDMA_CM_A_BACKLOG, id->backlog);
	return nla_put_u32(skb, RDMA_CM_A_BACKLOG, READ_ONCE(counts->backlog)) ||
	       nla_put_u32(skb, RDMA_CM_A_HELD, READ_ONCE(counts->held));
}

/* The caller holds the lock of the namespace's list of ids, which keeps ucma's counts. */
int cma_put_id(struct sk_buff *skb, struct cma_id *id, const struct cma_reader *reader)
{
	struct cma_summary summary;

	cma_summarize(id, &summary);
	if (cma_may_see(reader, id->owner.uid) &&
	    cma_put_number(skb, RDMA_CM_A_REASON, cma_last_reason(id)))
		return -EMSGSIZE;
	return cma_put_live(skb, id, &summary, reader) || cma_put_queues(skb, id) ||
	       cma_put_u64(skb, RDMA_CM_A_AGE, jiffies64_to_msecs(jiffies - id->born)) ||
	       cma_put_facts(skb, &summary.facts) || cma_put_settings(skb, id);
}

static int cma_put_reason(struct sk_buff *skb, const struct cma_report *report,
			  const struct cma_reader *reader)
{
	const char *other = report->other;
	u32 value = report->value;

	if (report->holder && cma_may_see(reader, report->holder_uid))
		value = pid_vnr(report->holder);
	else if (report->holder)
		other = NULL;

	return nla_put_u32(skb, RDMA_CM_A_REASON, report->reason) ||
	       nla_put_s32(skb, RDMA_CM_A_STATUS, report->status) ||
	       nla_put_u32(skb, RDMA_CM_A_VALUE, value) ||
	       cma_put_number(skb, RDMA_CM_A_LIMIT, report->limit) ||
	       cma_put_name(skb, RDMA_CM_A_OTHER, other);
}

static int cma_put_killer(struct sk_buff *skb, const struct cma_report_end *end,
			  const struct cma_reader *reader)
{
	struct cma_owner killer = { .pid = end->killer, .uid = end->killer_uid };
	struct nlattr *nest;

	if (!killer.pid || !cma_may_see(reader, killer.uid))
		return 0;
	memcpy(killer.name, end->killer_name, sizeof(end->killer_name));
	nest = nla_nest_start(skb, RDMA_CM_A_KILLER);
	if (!nest || cma_put_owner(skb, &killer, reader))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int cma_put_end(struct sk_buff *skb, const struct cma_report_end *end,
		       const struct cma_reader *reader)
{
	if (end->qp_state != CMA_QP_UNSEEN && nla_put_u32(skb, RDMA_CM_A_QP_STATE, end->qp_state))
		return -EMSGSIZE;
	if (end->unanswered && nla_put_flag(skb, RDMA_CM_A_UNANSWERED))
		return -EMSGSIZE;
	if (end->event && (nla_put_u32(skb, RDMA_CM_A_EVENT, end->event) ||
			   nla_put_u32(skb, RDMA_CM_A_EVENT_AGE, end->event_age_ms)))
		return -EMSGSIZE;
	return cma_put_u64(skb, RDMA_CM_A_LIFETIME, end->lifetime_ms) ||
	       nla_put_u32(skb, RDMA_CM_A_ENDED_BY, end->by) ||
	       nla_put_u32(skb, RDMA_CM_A_HOW, end->how) || cma_put_killer(skb, end, reader);
}

int cma_put_report(struct sk_buff *skb, const struct cma_report *report,
		   const struct cma_reader *reader)
{
	return cma_put_summary(skb, &report->id, reader) ||
	       cma_put_facts(skb, &report->id.facts) ||
	       cma_put_u64(skb, RDMA_CM_A_SEQ, report->seq) ||
	       cma_put_u64(skb, RDMA_CM_A_TIME, report->time) ||
	       (report->reason && cma_put_reason(skb, report, reader)) ||
	       (report->ended && cma_put_end(skb, &report->end, reader));
}

/* For a failure; endings are not folded. */
int cma_put_repeats(struct sk_buff *skb, const struct cma_report *report)
{
	return cma_put_u64(skb, RDMA_CM_A_COUNT, report->count) ||
	       cma_put_u64(skb, RDMA_CM_A_FIRST_TIME, report->first_time);
}

int cma_put_peer(struct sk_buff *skb, const struct cma_peer_row *peer)
{
	union cma_addr addr;

	cma_peer_addr(&peer->key, &addr);
	return cma_put_addr(skb, RDMA_CM_A_DST_ADDR, &addr) ||
	       nla_put_u32(skb, RDMA_CM_A_CONNECTIONS, peer->connections) ||
	       cma_put_u64(skb, RDMA_CM_A_ESTABLISHED, peer->established) ||
	       cma_put_u64(skb, RDMA_CM_A_FAILURES, peer->failures) ||
	       nla_put_u32(skb, RDMA_CM_A_REPEATS, peer->repeats) ||
	       cma_put_number(skb, RDMA_CM_A_RESPONSE_TIME, peer->response_us);
}
