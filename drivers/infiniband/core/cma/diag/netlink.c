// SPDX-License-Identifier: GPL-2.0-only
/* The generic netlink family behind the rdmacm tool: its commands, and its dumps. */
#include "base/id.h"
#include "base/netns.h"
#include "diag/attrs.h"
#include "diag/counters.h"
#include "diag/history.h"
#include "diag/netlink.h"
#include "diag/peers.h"
#include "diag/stats.h"
#include "rule/kill.h"
#include "rule/netlink.h"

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

	return header && cma_dump_end(skb, header, cma_put_id(skb, id, reader));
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

struct cma_history_dump {
	u64 done;			/* the last seq that the reader has */
	u32 sent;
};

static int cma_dump_history_start(struct netlink_callback *cb)
{
	struct nlattr *seq = nlmsg_find_attr(cb->nlh, GENL_HDRLEN, RDMA_CM_A_SEQ);
	struct cma_history_dump *dump = (void *)cb->ctx;

	BUILD_BUG_ON(sizeof(*dump) > sizeof(cb->ctx));

	/* The policy has checked its size. */
	if (seq)
		dump->done = nla_get_u64(seq);
	return 0;
}

static int cma_dump_history(struct sk_buff *skb, struct netlink_callback *cb,
			    struct cma_history *history, u8 cmd)
{
	struct cma_history_dump *dump = (void *)cb->ctx;
	struct cma_reader reader = cma_reader_of(cb);
	struct cma_report *report;
	bool full = false;
	void *header;

	spin_lock_bh(&history->lock);
	list_for_each_entry(report, &history->records, node) {
		/* Records may come faster than they are read, and the dump must still end. */
		if (dump->sent == 2 * CMA_HISTORY_RECORDS)
			break;
		if (report->seq <= dump->done || !cma_may_see(&reader, report->id.owner.uid))
			continue;
		header = cma_dump_start(skb, cb, cmd);
		full = !header ||
		       !cma_dump_end(skb, header, cma_put_report(skb, report, &reader) ||
				     (cmd == RDMA_CM_CMD_FAILURE_GET &&
				      cma_put_repeats(skb, report)));
		if (full)
			break;
		dump->done = report->seq;
		dump->sent++;
	}
	spin_unlock_bh(&history->lock);
	return full ? skb->len : 0;
}

static int cma_dump_failures(struct sk_buff *skb, struct netlink_callback *cb)
{
	return cma_dump_history(skb, cb, &cma_net_histories(sock_net(skb->sk))->failures,
				RDMA_CM_CMD_FAILURE_GET);
}

static int cma_dump_closed(struct sk_buff *skb, struct netlink_callback *cb)
{
	return cma_dump_history(skb, cb, &cma_net_histories(sock_net(skb->sk))->closed,
				RDMA_CM_CMD_CLOSED_GET);
}

static int cma_dump_peers(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cma_peers *peers = cma_net_peers(sock_net(skb->sk));
	struct cma_peer_key *done = (void *)cb->ctx;
	bool privileged = cma_reader_of(cb).privileged;
	struct cma_peer_row *peer;
	void *header;

	BUILD_BUG_ON(sizeof(*done) > sizeof(cb->ctx));

	spin_lock_bh(&peers->lock);
	while ((peer = cma_peers_after(peers, done))) {
		if (privileged || peer->had_id) {
			header = cma_dump_start(skb, cb, RDMA_CM_CMD_PEER_GET);
			if (!header || !cma_dump_end(skb, header, cma_put_peer(skb, peer)))
				break;
		}
		*done = peer->key;
	}
	spin_unlock_bh(&peers->lock);
	return skb->len;
}

static int cma_dump_devices(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cma_device_stats *row;
	void *header;

	rcu_read_lock();
	list_for_each_entry_rcu(row, &cma_net_counters(sock_net(skb->sk))->devices, node) {
		if (row->serial <= cb->args[0])
			continue;
		header = cma_dump_start(skb, cb, RDMA_CM_CMD_STATS_GET);
		if (!header || !cma_dump_end(skb, header, cma_put_device_stats(skb, row)))
			break;
		cb->args[0] = row->serial;
	}
	rcu_read_unlock();
	return skb->len;
}

static int cma_get_stats(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *skb = genlmsg_new(SZ_4K, GFP_KERNEL);
	void *header;

	if (!skb)
		return -ENOMEM;
	header = genlmsg_put_reply(skb, info, &cma_family, 0, RDMA_CM_CMD_STATS_GET);
	if (!header || cma_put_stats(skb, cma_net_stats(genl_info_net(info)))) {
		nlmsg_free(skb);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

static const struct nla_policy cma_history_policy[] = {
	[RDMA_CM_A_SEQ] = { .type = NLA_U64 },
};

static int cma_dump_rules(struct sk_buff *skb, struct netlink_callback *cb)
{
	return cma_rules_dump(skb, cb, &cma_family);
}

static int cma_kill_doit(struct sk_buff *request, struct genl_info *info)
{
	return cma_kill_ids(info, &cma_family);
}

static const struct genl_ops cma_ops[] = {
	{ .cmd = RDMA_CM_CMD_ID_GET, .start = cma_dump_ids_start, .dumpit = cma_dump_ids,
	  .done = cma_dump_ids_done },
	{ .cmd = RDMA_CM_CMD_FAILURE_GET, .start = cma_dump_history_start,
	  .dumpit = cma_dump_failures, .policy = cma_history_policy, .maxattr = RDMA_CM_A_SEQ },
	{ .cmd = RDMA_CM_CMD_STATS_GET, .doit = cma_get_stats, .dumpit = cma_dump_devices },
	{ .cmd = RDMA_CM_CMD_CLOSED_GET, .start = cma_dump_history_start,
	  .dumpit = cma_dump_closed, .policy = cma_history_policy, .maxattr = RDMA_CM_A_SEQ },
	{ .cmd = RDMA_CM_CMD_PEER_GET, .dumpit = cma_dump_peers },
	{ .cmd = RDMA_CM_CMD_KILL, .doit = cma_kill_doit, .flags = GENL_UNS_ADMIN_PERM,
	  .policy = cma_kill_policy, .maxattr = RDMA_CM_A_IDS },
	{ .cmd = RDMA_CM_CMD_RULE_GET, .dumpit = cma_dump_rules },
	{ .cmd = RDMA_CM_CMD_RULE_EDIT, .doit = cma_rule_edit_doit, .flags = GENL_UNS_ADMIN_PERM,
	  .policy = cma_rule_edit_policy,
	  .maxattr = ARRAY_SIZE(cma_rule_edit_policy) - 1 },
};

static const struct genl_multicast_group cma_groups[] = {
	[CMA_MCGRP_MONITOR] = { .name = RDMA_CM_GENL_MCGRP_MONITOR },
	[CMA_MCGRP_HISTORY] = { .name = RDMA_CM_GENL_MCGRP_HISTORY },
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
