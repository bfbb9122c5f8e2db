/* SPDX-License-Identifier: GPL-2.0-only */
/* The netlink command that ends connections. */
#ifndef CMA_RULE_KILL_H
#define CMA_RULE_KILL_H

#include <net/genetlink.h>
#include <uapi/rdma/rdma_cm_netlink.h>

extern const struct nla_policy cma_kill_policy[RDMA_CM_A_IDS + 1];

int cma_kill_ids(struct genl_info *info, const struct genl_family *family);

#endif /* CMA_RULE_KILL_H */
