/* SPDX-License-Identifier: GPL-2.0-only */
/* What ib_core exports or passes to us, but declares in no installed header. */
#ifndef CMA_COMPAT_PRIVATE_H
#define CMA_COMPAT_PRIVATE_H

#include <rdma/ib_addr.h>

#ifdef CMA_OUT_OF_TREE
void rdma_restrack_new(struct rdma_restrack_entry *res, enum rdma_restrack_type type);
void rdma_restrack_set_name(struct rdma_restrack_entry *res, const char *caller);
void rdma_restrack_parent_name(struct rdma_restrack_entry *child,
			       const struct rdma_restrack_entry *parent);
void rdma_restrack_add(struct rdma_restrack_entry *res);
void rdma_restrack_del(struct rdma_restrack_entry *res);

void rdma_copy_src_l2_addr(struct rdma_dev_addr *addr, const struct net_device *ndev);
unsigned long roce_gid_type_mask_support(struct ib_device *device, u32 port);
const char *ib_cache_gid_type_str(enum ib_gid_type type);
int ib_cache_gid_parse_type_str(const char *text);
int ib_port_register_client_groups(struct ib_device *device, u32 port,
				   const struct attribute_group **groups);
void ib_port_unregister_client_groups(struct ib_device *device, u32 port,
				      const struct attribute_group **groups);

struct ib_client_nl_info {
	struct sk_buff *nl_msg;
	struct device *cdev;
	u32 port;
	u64 abi;
};
#else
#include "../../core_priv.h"
#endif

#endif /* CMA_COMPAT_PRIVATE_H */
