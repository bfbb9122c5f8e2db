/* SPDX-License-Identifier: GPL-2.0 */
/* A verbs QP for a raw id: just enough to prove that data moves. */
#ifndef SELFTESTS_RDMA_CM_QP_H
#define SELFTESTS_RDMA_CM_QP_H

#include "ucma.h"

#include <infiniband/verbs.h>

/* Exported by libibverbs for librdmacm, but declared in no installed header. */
void ibv_copy_qp_attr_from_kern(struct ibv_qp_attr *dst, struct ib_uverbs_qp_attr *src);
void ibv_copy_ah_attr_from_kern(struct ibv_ah_attr *dst, struct ib_uverbs_ah_attr *src);

#define QP_MESSAGE_SIZE	200
#define QP_GRH_SIZE	40

struct qp {
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct ibv_qp *qp;
	/* Where a UD QP sends to. */
	struct ibv_ah *ah;
	__u32 remote_qpn;
	__u32 remote_qkey;
	char send_buf[QP_MESSAGE_SIZE];
	char recv_buf[QP_GRH_SIZE + QP_MESSAGE_SIZE];
};

/*
 * A QP in INIT (UD: RTS) on the device of @id, or NULL. It holds the device
 * open, which blocks the removal of rxe and siw until qp_destroy().
 */
struct qp *qp_create(struct cm_id id, enum ibv_qp_type type);
void qp_destroy(struct qp *qp);
/* Moves a connected QP to RTS with the attributes that the CM gives. */
int qp_activate(struct qp *qp, struct cm_id id);
/* Aims a UD QP at the peer or group of an ESTABLISHED or MULTICAST_JOIN event. */
int qp_set_peer(struct qp *qp, const struct rdma_ucm_ud_param *peer);

int qp_post_recv(struct qp *qp);
int qp_post_send(struct qp *qp);
/* Waits for one completion: 0, -EIO if it failed, or -ETIME. */
int qp_complete(struct qp *qp);
/* Sends one message and compares what arrives: 0 or -errno. */
int qp_transfer(struct qp *from, struct qp *to);

#endif
