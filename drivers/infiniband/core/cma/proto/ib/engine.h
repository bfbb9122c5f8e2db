/* SPDX-License-Identifier: GPL-2.0-only */
/* What our own ib_cm knows beyond <rdma/ib_cm.h>. */
#ifndef CMA_PROTO_IB_ENGINE_H
#define CMA_PROTO_IB_ENGINE_H

#include <rdma/ib_cm_ext.h>

#include "conn/conn.h"

/* NULL on the kernel's own ib_cm. */
extern const struct ib_cm_ext *cma_engine;

void cma_ib_tally(struct cma_conn *conn, u32 *repeats, u32 *unheard);
int cma_engine_init(void);
void cma_engine_exit(void);

#endif /* CMA_PROTO_IB_ENGINE_H */
