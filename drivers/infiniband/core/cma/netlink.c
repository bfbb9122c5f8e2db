// SPDX-License-Identifier: GPL-2.0-only
/* The generic netlink family behind the rdmacm tool. It only reads. */
#include <net/genetlink.h>

#include "core.h"
#include "user.h"

static struct genl_family cma_family;

/* Who is asking, and so what may be shown. */
struct cma_reader {
	struct user_namespace *user_ns;
	kuid_t uid;
	bool privileged;
};

static struct cma_reader cma_reader_of(struct netlink_callback *cb)
{
	const struct cred *cred = NETLINK_CB(cb->skb).sk->sk_socket->file->f_cred;

	return (struct cma_reader){
		.user_ns = cred->user_ns,
		.uid = cred->euid,
		.privileged = netlink_capable(cb->skb, CAP_NET_ADMIN),
	};
}

static bool cma_may_see(const struct cma_reader *reader, kuid_t uid)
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

static int cma_put_u64(struct sk_buff *skb, int type, u64 value)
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
	return cma_put_addr(skb, RDMA_CM_A_SRC_ADDR, &summary->src) ?:
	       cma_put_addr(skb, RDMA_CM_A_DST_ADDR, &summary->dst) ?:
	       cma_put_name(skb, RDMA_CM_A_DEVICE, summary->device) ?:
	       cma_put_number(skb, RDMA_CM_A_PORT, summary->port) ?:
	       cma_put_name(skb, RDMA_CM_A_NETDEV, summary->netdev) ?:
	       cma_put_owner(skb, &summary->owner, reader);
}

static int cma_put_id(struct sk_buff *skb, struct cma_id *id, const struct cma_reader *reader)
{
	struct cma_summary summary;

	cma_summarize(id, &summary);
	if (summary.device[0] &&
	    (cma_put_name(skb, RDMA_CM_A_CONN_BACKEND, id->conn->name) ||
	     cma_put_name(skb, RDMA_CM_A_LINK_BACKEND, id->port->link->name)))
		return -EMSGSIZE;
	if (cma_may_see(reader, id->owner.uid) &&
	    cma_put_number(skb, RDMA_CM_A_REASON, READ_ONCE(id->last_reason)))
		return -EMSGSIZE;
	return cma_put_summary(skb, &summary, reader) ?:
	       nla_put_u32(skb, RDMA_CM_A_STATE, cma_state(id)) ?:
	       cma_put_number(skb, RDMA_CM_A_QPN, READ_ONCE(id->view.qp_num));
}

/* ucma's counts outlive the id's place in the list, whose lock we hold. */
static int cma_put_queues(struct sk_buff *skb, struct cma_id *id)
{
	const struct cma_user_counts *counts = READ_ONCE(id->counts);

	if (counts && nla_put_u32(skb, RDMA_CM_A_UNREAD, READ_ONCE(counts->unread)))
		return -EMSGSIZE;
	if (cma_state(id) != RDMA_CM_S_LISTEN)
		return 0;
	if (!counts)
		return nla_put_u32(skb, RDMA_CM_A_BACKLOG, id->backlog);
	return nla_put_u32(skb, RDMA_CM_A_BACKLOG, READ_ONCE(counts->backlog)) ?:
	       nla_put_u32(skb, RDMA_CM_A_HELD, READ_ONCE(counts->held));
}

static void *cma_dump_start(struct sk_buff *skb, struct netlink_callback *cb, u8 cmd)
{
	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &cma_family,
			   NLM_F_MULTI, cmd);
}

/* Returns whether the message fitted; one that did not is taken back. */
static bool cma_dump_end(struct sk_buff *skb, void *header, int err)
{
	if (err)
		genlmsg_cancel(skb, header);
	else
		genlmsg_end(skb, header);
	return !err;
}

/* A dump keeps its place with a bookmark in the list, so it costs what it shows. */
static int cma_dump_ids_start(struct netlink_callback *cb)
{
	struct cma_entry *mark = kzalloc(sizeof(*mark), GFP_KERNEL_ACCOUNT);
	struct cma_net *cn = cma_net(sock_net(cb->skb->sk));

	if (!mark)
		return -ENOMEM;
	spin_lock(&cn->id_lock);
	list_add(&mark->node, &cn->ids);
	spin_unlock(&cn->id_lock);
	cb->args[0] = (long)mark;
	cb->args[1] = (long)cn;
	return 0;
}

static int cma_dump_ids_done(struct netlink_callback *cb)
{
	struct cma_entry *mark = (struct cma_entry *)cb->args[0];
	struct cma_net *cn = (struct cma_net *)cb->args[1];

	spin_lock(&cn->id_lock);
	list_del(&mark->node);
	spin_unlock(&cn->id_lock);
	kfree(mark);
	return 0;
}

static bool cma_dump_id(struct sk_buff *skb, struct netlink_callback *cb, struct cma_id *id,
			const struct cma_reader *reader)
{
	void *header = cma_dump_start(skb, cb, RDMA_CM_CMD_ID_GET);

	return header &&
	       cma_dump_end(skb, header, cma_put_id(skb, id, reader) ?: cma_put_queues(skb, id));
}

static int cma_dump_ids(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cma_entry *mark = (struct cma_entry *)cb->args[0], *entry = mark;
	struct cma_net *cn = (struct cma_net *)cb->args[1];
	struct cma_reader reader = cma_reader_of(cb);

	/* Teardown unlists an id before it lets go of the device. */
	spin_lock(&cn->id_lock);
	list_for_each_entry_continue(entry, &cn->ids, node)
		if (entry->cookie &&
		    !cma_dump_id(skb, cb, container_of(entry, struct cma_id, entry), &reader))
			break;
	list_move_tail(&mark->node, &entry->node);
	spin_unlock(&cn->id_lock);
	return skb->len;
}

static int cma_put_failure(struct sk_buff *skb, const struct cma_failure *failure,
			   const struct cma_reader *reader)
{
	const char *other = failure->other;
	u32 value = failure->value;

	if (failure->holder && cma_may_see(reader, failure->holder_uid))
		value = pid_vnr(failure->holder);
	else if (failure->holder)
		other = NULL;

	return cma_put_summary(skb, &failure->id, reader) ?:
	       cma_put_u64(skb, RDMA_CM_A_SEQ, failure->seq) ?:
	       cma_put_u64(skb, RDMA_CM_A_TIME, failure->time) ?:
	       nla_put_u32(skb, RDMA_CM_A_REASON, failure->reason) ?:
	       nla_put_s32(skb, RDMA_CM_A_STATUS, failure->status) ?:
	       nla_put_u32(skb, RDMA_CM_A_VALUE, value) ?:
	       cma_put_name(skb, RDMA_CM_A_OTHER, other);
}

static int cma_dump_failures(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cma_net *cn = cma_net(sock_net(skb->sk));
	struct cma_reader reader = cma_reader_of(cb);
	u64 *done = (u64 *)cb->ctx;
	struct cma_failure *failure;
	void *header;

	spin_lock_bh(&cn->failure_lock);
	if (cn->last_seq - *done > CMA_FAILURES)
		*done = cn->last_seq - CMA_FAILURES;
	for (; *done < cn->last_seq; ++*done) {
		failure = cn->failures[(*done + 1) % CMA_FAILURES];
		if (!cma_may_see(&reader, failure->id.owner.uid))
			continue;
		header = cma_dump_start(skb, cb, RDMA_CM_CMD_FAILURE_GET);
		if (!header || !cma_dump_end(skb, header, cma_put_failure(skb, failure, &reader)))
			break;
	}
	spin_unlock_bh(&cn->failure_lock);
	return skb->len;
}

static u64 cma_sum(const unsigned long __percpu *counter)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(*per_cpu_ptr(counter, cpu));
	return sum;
}

/* One nest: a counter, or with @count above 1 a histogram. */
static int cma_put_stat(struct sk_buff *skb, int type, u32 key,
			const unsigned long __percpu *counters, unsigned int count)
{
	struct nlattr *nest = nla_nest_start(skb, type);
	u64 sums[CMA_LATENCY_BUCKETS];
	unsigned int i;

	for (i = 0; i < count; i++)
		sums[i] = cma_sum(counters + i);
	if (!nest || nla_put_u32(skb, RDMA_CM_A_KEY, key) ||
	    nla_put_64bit(skb, count > 1 ? RDMA_CM_A_BUCKETS : RDMA_CM_A_COUNT,
			  count * sizeof(*sums), sums, RDMA_CM_A_PAD))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int cma_get_stats(struct sk_buff *request, struct genl_info *info)
{
	struct cma_stats __percpu *stats = cma_net(genl_info_net(info))->stats;
	struct sk_buff *skb = genlmsg_new(SZ_4K, GFP_KERNEL);
	void *header;
	int i, err;

	if (!skb)
		return -ENOMEM;
	header = genlmsg_put_reply(skb, info, &cma_family, 0, RDMA_CM_CMD_STATS_GET);
	err = header ? 0 : -EMSGSIZE;
	for (i = 0; i < __RDMA_CM_C_MAX && !err; i++)
		err = cma_put_stat(skb, RDMA_CM_A_COUNTER, i, &stats->counters[i], 1);
	for (i = RDMA_CM_R_NONE + 1; i < __RDMA_CM_R_MAX && !err; i++)
		err = cma_put_stat(skb, RDMA_CM_A_REASON_COUNT, i, &stats->reasons[i], 1);
	for (i = 0; i < __RDMA_CM_L_MAX && !err; i++)
		err = cma_put_stat(skb, RDMA_CM_A_HISTOGRAM, i, &stats->latency[i][0],
				   CMA_LATENCY_BUCKETS);
	if (err) {
		nlmsg_free(skb);
		return err;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

/* Anyone may listen, so this says no more than a stranger's dump would. */
void cma_netlink_notify(struct cma_id *id, enum rdma_cm_id_state old)
{
	struct net *net = cma_id_net(id);
	struct sk_buff *skb;
	void *header;

	if (likely(!genl_has_listeners(&cma_family, net, 0)))
		return;

	skb = genlmsg_new(SZ_512, GFP_KERNEL);
	header = skb ? genlmsg_put(skb, 0, 0, &cma_family, 0, RDMA_CM_CMD_STATE_NTF) : NULL;
	if (!header || cma_put_id(skb, id, NULL) || nla_put_u32(skb, RDMA_CM_A_OLD_STATE, old) ||
	    cma_put_u64(skb, RDMA_CM_A_TIME, ktime_get_real_ns())) {
		nlmsg_free(skb);
		genl_set_err(&cma_family, net, 0, 0, -ENOBUFS);
		return;
	}
	genlmsg_end(skb, header);
	genlmsg_multicast_netns(&cma_family, net, skb, 0, 0, GFP_KERNEL);
}

static const struct genl_ops cma_ops[] = {
	{ .cmd = RDMA_CM_CMD_ID_GET, .start = cma_dump_ids_start, .dumpit = cma_dump_ids,
	  .done = cma_dump_ids_done },
	{ .cmd = RDMA_CM_CMD_FAILURE_GET, .dumpit = cma_dump_failures },
	{ .cmd = RDMA_CM_CMD_STATS_GET, .doit = cma_get_stats },
};

static const struct genl_multicast_group cma_groups[] = {
	{ .name = RDMA_CM_GENL_MCGRP_MONITOR },
};

static struct genl_family cma_family __ro_after_init = {
	.name = RDMA_CM_GENL_NAME,
	.version = RDMA_CM_GENL_VERSION,
	.netnsok = true,
	.parallel_ops = true,
	.module = THIS_MODULE,
	.ops = cma_ops,
	.n_ops = ARRAY_SIZE(cma_ops),
	.mcgrps = cma_groups,
	.n_mcgrps = ARRAY_SIZE(cma_groups),
};

int __init cma_netlink_init(void)
{
	return genl_register_family(&cma_family);
}

void cma_netlink_exit(void)
{
	genl_unregister_family(&cma_family);
}
