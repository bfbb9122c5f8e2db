// SPDX-License-Identifier: GPL-2.0-only
/* The generic netlink family behind the rdmacm tool. It only reads. */
#include "base/id.h"
#include "base/netns.h"
#include "diag/attrs.h"
#include "diag/counters.h"
#include "diag/history.h"
#include "diag/netlink.h"

static struct cma_reader cma_reader_of(struct netlink_callback *cb)
{
	const struct cred *cred = NETLINK_CB(cb->skb).sk->sk_socket->file->f_cred;

	return (struct cma_reader){
		.user_ns = cred->user_ns,
		.uid = cred->euid,
		.privileged = netlink_capable(cb->skb, CAP_NET_ADMIN),
	};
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
	       cma_dump_end(skb, header, cma_put_id(skb, id, reader) || cma_put_queues(skb, id));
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

static int cma_dump_failures(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cma_history *history = cma_net_history(sock_net(skb->sk));
	struct cma_reader reader = cma_reader_of(cb);
	u64 *done = (u64 *)cb->ctx;
	struct cma_failure *failure;
	void *header;

	spin_lock_bh(&history->lock);
	list_for_each_entry(failure, &history->records, node) {
		if (failure->seq <= *done || !cma_may_see(&reader, failure->id.owner.uid))
			continue;
		header = cma_dump_start(skb, cb, RDMA_CM_CMD_FAILURE_GET);
		if (!header || !cma_dump_end(skb, header, cma_put_failure(skb, failure, &reader)))
			break;
		*done = failure->seq;
	}
	spin_unlock_bh(&history->lock);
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
	struct cma_stats __percpu *stats = cma_net_stats(genl_info_net(info));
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

static const struct genl_ops cma_ops[] = {
	{ .cmd = RDMA_CM_CMD_ID_GET, .start = cma_dump_ids_start, .dumpit = cma_dump_ids,
	  .done = cma_dump_ids_done },
	{ .cmd = RDMA_CM_CMD_FAILURE_GET, .dumpit = cma_dump_failures },
	{ .cmd = RDMA_CM_CMD_STATS_GET, .doit = cma_get_stats },
};

static const struct genl_multicast_group cma_groups[] = {
	{ .name = RDMA_CM_GENL_MCGRP_MONITOR },
};

struct genl_family cma_family __ro_after_init = {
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
