/* SPDX-License-Identifier: GPL-2.0-only */
/* Asking a peer's MAD layer for a sign of life, from a QP of our own. */
#ifndef CMA_PROTO_IB_ECHO_H
#define CMA_PROTO_IB_ECHO_H

#include <rdma/ib_mad.h>

#include "base/port.h"
#include "proto/ib/agent.h"

struct cma_echo_qp;

/* What has become of the last request. */
enum cma_echo_send {
	CMA_SEND_NONE,		/* there was none, or it or its answer may have been lost here */
	CMA_SEND_POSTED,
	CMA_SEND_DONE,
	CMA_SEND_FAILED,
};

/* One peer's requests. */
struct cma_echo_target {
	struct cma_echo_qp *qp;
	struct ib_cqe cqe;
	struct ib_mad *mad;
	u64 dma;
	u64 tid;
	u32 generation;		/* of the QP, at the last request */
	u8 send;		/* enum cma_echo_send */
	bool answered;		/* set by the answer to any request, however late */
	struct cma_echo_data answer;	/* the last; under the lock of the targets' table */
};

int cma_echo_target_init(struct cma_echo_target *target, struct cma_port *port, u16 pkey);
void cma_echo_target_free(struct cma_echo_target *target, struct ib_ah *ah);
enum cma_echo_send cma_echo_begin(struct cma_echo_target *target);
struct ib_ah *cma_echo_create_ah(struct cma_echo_target *target, struct rdma_ah_attr *attr);
void cma_echo_send(struct cma_echo_target *target, struct ib_ah *ah, const struct ib_mad *mad);
bool cma_echo_take_answer(struct cma_echo_target *target, struct cma_echo_data *answer);
void cma_echo_end(struct cma_echo_target *target);

#endif /* CMA_PROTO_IB_ECHO_H */
