/* SPDX-License-Identifier: GPL-2.0-only */
/* Service records, on the kernels whose <rdma/rdma_cm.h> has them. */
#ifndef CMA_COMPAT_SERVICE_H
#define CMA_COMPAT_SERVICE_H

#include <rdma/rdma_cm.h>

struct cma_id;
struct ucma_call;

#ifdef HAVE_IB_SERVICE
/* backends/ib_service.c */
void cma_service_progress(struct cma_id *id);
void cma_service_cancel(struct cma_id *id);
void cma_service_free(struct cma_id *id);

/* ucma's service.c */
int ucma_resolve_ib_service(struct ucma_call *call);
int ucma_write_cm_event(struct ucma_call *call);
int ucma_query_service(struct ucma_call *call);

#define UCMA_LAST_COMMAND	RDMA_USER_CM_CMD_WRITE_CM_EVENT
#else
static inline void cma_service_progress(struct cma_id *id) { }
static inline void cma_service_cancel(struct cma_id *id) { }
static inline void cma_service_free(struct cma_id *id) { }

/* The two commands keep their places in the table, beyond reach. */
#define UCMA_LAST_COMMAND			RDMA_USER_CM_CMD_JOIN_MCAST
#define RDMA_USER_CM_CMD_RESOLVE_IB_SERVICE	(UCMA_LAST_COMMAND + 1)
#define RDMA_USER_CM_CMD_WRITE_CM_EVENT		(UCMA_LAST_COMMAND + 2)
#define ucma_resolve_ib_service			NULL
#define ucma_write_cm_event			NULL

struct rdma_ucm_resolve_ib_service {
	u32 id;
};

struct rdma_ucm_write_cm_event {
	u32 id;
};

static inline int ucma_query_service(struct ucma_call *call) { return -ENOSYS; }
#endif

#endif /* CMA_COMPAT_SERVICE_H */
