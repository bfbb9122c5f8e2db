/* SPDX-License-Identifier: GPL-2.0-only */
/* A rule as netlink attributes. */
#ifndef CMA_RULE_ATTRS_H
#define CMA_RULE_ATTRS_H

#include <net/netlink.h>

#include "rule/rule.h"

extern const struct nla_policy cma_rule_policy[RDMA_CM_RULE_A_MAX + 1];

int cma_rule_read(struct cma_rule *rule, struct nlattr **attrs, struct user_namespace *user_ns,
		  struct netlink_ext_ack *extack);
int cma_rule_write(struct sk_buff *skb, const struct cma_rule *rule,
		   struct user_namespace *user_ns);

#endif /* CMA_RULE_ATTRS_H */
