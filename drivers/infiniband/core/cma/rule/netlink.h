/* SPDX-License-Identifier: GPL-2.0-only */
/* The netlink commands that list and edit rules. */
#ifndef CMA_RULE_NETLINK_H
#define CMA_RULE_NETLINK_H

#include <net/genetlink.h>
#include <uapi/rdma/rdma_cm_netlink.h>

extern const struct nla_policy cma_rule_edit_policy[RDMA_CM_A_RULE + 1];

int cma_rules_dump(struct sk_buff *skb, struct netlink_callback *cb,
		   const struct genl_family *family);
int cma_rule_edit_doit(struct sk_buff *skb, struct genl_info *info);

#endif /* CMA_RULE_NETLINK_H */
