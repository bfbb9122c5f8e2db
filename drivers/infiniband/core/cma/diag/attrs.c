// SPDX-License-Identifier: GPL-2.0-only
/* Ids and failures as netlink attributes. A NULL reader stands for anybody at all. */
#include "base/counts.h"
#include "base/id.h"
#include "base/link.h"
#include "base/owner.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "diag/attrs.h"
#include "diag/history.h"
#include "diag/summary.h"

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

int cma_put_id(struct sk_buff *skb, struct cma_id *id, const struct cma_reader *reader)
{
	struct cma_summary summary;

	cma_summarize(id, &summary);
	if (summary.device[0] &&
	    (cma_put_name(skb, RDMA_CM_A_CONN_BACKEND, id->proto->name) ||
	     cma_put_name(skb, RDMA_CM_A_LINK_BACKEND, id->port->link->name)))
		return -EMSGSIZE;
	if (cma_may_see(reader, id->owner.uid) &&
	    cma_put_number(skb, RDMA_CM_A_REASON, READ_ONCE(id->last_reason)))
		return -EMSGSIZE;
	return cma_put_summary(skb, &summary, reader) ||
	       nla_put_u32(skb, RDMA_CM_A_STATE, READ_ONCE(id->shown_state)) ||
	       cma_put_number(skb, RDMA_CM_A_QPN, READ_ONCE(id->view.qp_num));
}

/* The caller holds the lock of the namespace's list of ids, which keeps ucma's counts. */
int cma_put_queues(struct sk_buff *skb, struct cma_id *id)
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

int cma_put_failure(struct sk_buff *skb, const struct cma_failure *failure,
		    const struct cma_reader *reader)
{
	const char *other = failure->other;
	u32 value = failure->value;

	if (failure->holder && cma_may_see(reader, failure->holder_uid))
		value = pid_vnr(failure->holder);
	else if (failure->holder)
		other = NULL;

	return cma_put_summary(skb, &failure->id, reader) ||
	       cma_put_u64(skb, RDMA_CM_A_SEQ, failure->seq) ||
	       cma_put_u64(skb, RDMA_CM_A_TIME, failure->time) ||
	       nla_put_u32(skb, RDMA_CM_A_REASON, failure->reason) ||
	       nla_put_s32(skb, RDMA_CM_A_STATUS, failure->status) ||
	       nla_put_u32(skb, RDMA_CM_A_VALUE, value) ||
	       cma_put_name(skb, RDMA_CM_A_OTHER, other);
}
