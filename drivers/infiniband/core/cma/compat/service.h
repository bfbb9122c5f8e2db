/* SPDX-License-Identifier: GPL-2.0-only */
/* Service records, on the kernels whose <rdma/rdma_cm.h> has them. */
#ifndef CMA_COMPAT_SERVICE_H
#define CMA_COMPAT_SERVICE_H

#include <linux/errno.h>

struct cma_id;
struct ucma_call;

#ifdef HAVE_IB_SERVICE
/* backends/ib_service.c */
void cma_service_progress(struct cma_id *id);
void cma_service_cancel(struct cma_id *id);
void cma_service_free(struct cma_id *id);

/* ucma's service.c */
int ucma_query_service(struct ucma_call *call);
#define UCMA_SERVICE_ARGUMENTS \
	struct rdma_ucm_resolve_ib_service resolve_ib_service; \
	struct rdma_ucm_write_cm_event write_cm_event;
#define UCMA_SERVICE_COMMANDS \
	UCMA_COMMAND(RESOLVE_IB_SERVICE, resolve_ib_service, 0, UCMA_ID), \
	UCMA_COMMAND(WRITE_CM_EVENT, write_cm_event, 0, UCMA_ID),
#else
static inline void cma_service_progress(struct cma_id *id) { }
static inline void cma_service_cancel(struct cma_id *id) { }
static inline void cma_service_free(struct cma_id *id) { }

static inline int ucma_query_service(struct ucma_call *call) { return -ENOSYS; }
#define UCMA_SERVICE_ARGUMENTS
#define UCMA_SERVICE_COMMANDS
#endif

#endif /* CMA_COMPAT_SERVICE_H */
