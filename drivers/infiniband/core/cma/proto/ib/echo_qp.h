/* SPDX-License-Identifier: GPL-2.0-only */
/* The UD QP from which echo requests are sent. */
#ifndef CMA_PROTO_IB_ECHO_QP_H
#define CMA_PROTO_IB_ECHO_QP_H

#include <rdma/ib_mad.h>

#include "base/port.h"

#define CMA_ECHO_SENDS		256
#define CMA_ECHO_RECVS		64

struct cma_echo_packet {
	struct ib_grh grh;
	struct ib_mad mad;
};

struct cma_echo_slot {
	struct ib_cqe cqe;
	struct cma_echo_qp *owner;
	struct cma_echo_packet *packet;
	u64 dma;
};

typedef void (*cma_echo_handler)(struct ib_cq *cq, struct ib_wc *wc);

/* One for each port and partition that has targets. */
struct cma_echo_qp {
	struct list_head node;
	struct cma_port *port;
	u16 pkey;
	unsigned int targets;
	cma_echo_handler received;

	struct mutex lock;		/* protects the next four, and sending */
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
	u32 generation;
	bool broken;
	bool send_failed;		/* the completion handler's own */
	spinlock_t recv_lock;		/* protects @receiving, and posting receives */
	bool receiving;
	struct cma_echo_slot slots[CMA_ECHO_RECVS];
};

void cma_echo_post_recv(struct cma_echo_slot *slot);
void cma_echo_qp_close(struct cma_echo_qp *eq);
void *cma_echo_buffer(struct ib_device *device, size_t size, enum dma_data_direction dir, u64 *dma);
int cma_echo_qp_open(struct cma_echo_qp *eq);
struct cma_echo_qp *cma_echo_qp_get(struct cma_port *port, u16 pkey, cma_echo_handler received);
void cma_echo_qp_put(struct cma_echo_qp *eq);

#endif /* CMA_PROTO_IB_ECHO_QP_H */
