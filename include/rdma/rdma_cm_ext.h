/* SPDX-License-Identifier: GPL-2.0-only */
/* Calls that rdma-cm-ng adds to <rdma/rdma_cm.h>. */
#ifndef RDMA_CM_EXT_H
#define RDMA_CM_EXT_H

#include <rdma/rdma_cm.h>
#include <uapi/rdma/rdma_cm_ext.h>

int rdma_restrict_device(struct rdma_cm_id *cm_id, struct ib_device *device, u32 port_num);
int rdma_copy_route(struct rdma_cm_id *cm_id, struct rdma_cm_id *from);
int rdma_set_qp_type(struct rdma_cm_id *cm_id, enum ib_qp_type qp_type);
int rdma_set_connect_timeout(struct rdma_cm_id *cm_id, u32 timeout_ms);
int rdma_set_keepalive(struct rdma_cm_id *cm_id, u32 time_ms);
int rdma_set_persist(struct rdma_cm_id *cm_id, bool persist);

#endif /* RDMA_CM_EXT_H */
