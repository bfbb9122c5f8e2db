// SPDX-License-Identifier: GPL-2.0-only
/* RULE_GET and RULE_EDIT. An error points into the RULE that caused it. */
#include "base/limits.h"
#include "base/netns.h"
#include "rule/attrs.h"
#include "rule/netlink.h"
#include "rule/table.h"

const struct nla_policy cma_rule_edit_policy[RDMA_CM_A_RULE + 1] = {
	[RDMA_CM_A_RULE] = NLA_POLICY_NESTED(cma_rule_policy),
};

static struct user_namespace *cma_sender_user_ns(struct sk_buff *request)
{
	return sk_user_ns(NETLINK_CB(request).sk);
}

/* The dump keeps its place by pref, so an edit meanwhile neither repeats nor hides a rule. */
int cma_rules_dump(struct sk_buff *skb, struct netlink_callback *cb,
		   const struct genl_family *family)
{
	u32 *done = (u32 *)cb->ctx;
	const struct cma_rules *table;
	unsigned int at;
	void *header;

	rcu_read_lock();
	table = rcu_dereference(cma_net(sock_net(skb->sk))->rules);
	for (at = 0; table && at < table->count; at++) {
		if (table->rules[at]->pref <= *done)
			continue;
		header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, family,
				     NLM_F_MULTI, RDMA_CM_CMD_RULE_GET);
		if (!header)
			break;
		if (cma_rule_write(skb, table->rules[at], cma_sender_user_ns(cb->skb))) {
			genlmsg_cancel(skb, header);
			break;
		}
		genlmsg_end(skb, header);
		*done = table->rules[at]->pref;
	}
	rcu_read_unlock();
	return skb->len;
}

static int cma_edit_add(struct cma_rules *draft, struct cma_rule *rule,
			struct netlink_ext_ack *extack)
{
	int err;

	if (!cma_rule_settings(rule)) {
		NL_SET_ERR_MSG(extack, "the rule sets nothing");
		return -EINVAL;
	}
	if (cma_rule_has(rule, PERSIST) && cma_rule_has(rule, DST)) {
		NL_SET_ERR_MSG(extack, "persist is for listeners, which have no dst");
		return -EINVAL;
	}
	err = cma_rules_add(draft, rule);
	if (err == -ENOSPC)
		NL_SET_ERR_MSG(extack,
			       "a namespace has at most " __stringify(RDMA_CM_RULES_MAX) " rules");
	else if (err == -EEXIST)
		NL_SET_ERR_MSG(extack, "another rule has this pref");
	else if (err == -ERANGE)
		NL_SET_ERR_MSG(extack, "no pref is left after the last rule; name one");
	return err;
}

static int cma_edit_run(struct cma_rules *draft, enum rdma_cm_rule_op op, struct cma_rule *rule,
			struct netlink_ext_ack *extack)
{
	bool empty = !rule->pref && !rule->has;

	if (op == RDMA_CM_RULE_ADD)
		return cma_edit_add(draft, rule, extack);
	if (op == RDMA_CM_RULE_FLUSH && !empty) {
		NL_SET_ERR_MSG(extack, "a flush takes no rule");
		return -EINVAL;
	}
	if (op == RDMA_CM_RULE_FLUSH) {
		cma_rules_flush(draft);
		return 0;
	}
	if (empty) {
		NL_SET_ERR_MSG(extack, "say which rule to delete");
		return -EINVAL;
	}
	if (cma_rules_del(draft, rule)) {
		NL_SET_ERR_MSG(extack, "there is no such rule");
		return -ENOENT;
	}
	return 0;
}

static int cma_edit_one(struct cma_rules *draft, const struct nlattr *nest,
			struct user_namespace *user_ns, struct netlink_ext_ack *extack)
{
	struct nlattr *attrs[RDMA_CM_RULE_A_MAX + 1];
	enum rdma_cm_rule_op op = RDMA_CM_RULE_ADD;
	struct cma_rule *rule;
	int err;

	err = nla_parse_nested(attrs, RDMA_CM_RULE_A_MAX, nest, cma_rule_policy, extack);
	if (err)
		return err;
	if (attrs[RDMA_CM_RULE_A_OP])
		op = nla_get_u32(attrs[RDMA_CM_RULE_A_OP]);

	rule = kzalloc(sizeof(*rule), CMA_GFP_USER);
	if (!rule)
		return -ENOMEM;
	refcount_set(&rule->refs, 1);
	err = cma_rule_read(rule, attrs, user_ns, extack);
	if (!err) {
		err = cma_edit_run(draft, op, rule, extack);
		if (err)
			NL_SET_BAD_ATTR(extack, nest);
	}
	cma_rule_put(rule);
	return err;
}

int cma_rule_edit_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct net *net = genl_info_net(info);
	struct cma_rules *draft = cma_rules_begin(net);
	const struct nlattr *nest;
	int left, err;

	if (IS_ERR(draft))
		return PTR_ERR(draft);
	/* The policy has let nothing through but RULE. */
	nlmsg_for_each_attr(nest, info->nlhdr, GENL_HDRLEN, left) {
		err = cma_edit_one(draft, nest, cma_sender_user_ns(skb), info->extack);
		if (err) {
			cma_rules_abort(net, draft);
			return err;
		}
		cond_resched();
	}
	return cma_rules_commit(net, draft);
}
