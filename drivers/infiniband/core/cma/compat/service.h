/* SPDX-License-Identifier: GPL-2.0-only */
/* Service records, on the kernels whose <rdma/rdma_cm.h> has them. */
#ifndef CMA_COMPAT_SERVICE_H
#define CMA_COMPAT_SERVICE_H

#include <rdma/rdma_cm.h>

struct ucma_call;

#ifdef HAVE_IB_SERVICE
#define CMA_IB_RESOLVE_SERVICE		cma_ib_resolve_service
#define CMA_EVENT_SERVICE_RESOLVED	RDMA_CM_EVENT_ADDRINFO_RESOLVED
#define CMA_EVENT_SERVICE_ERROR		RDMA_CM_EVENT_ADDRINFO_ERROR

static inline void cma_free_service_recs(struct rdma_route *route)
{
	kfree(route->service_recs);
}

/* ucma's service.c */
int ucma_resolve_ib_service(struct ucma_call *call);
int ucma_write_cm_event(struct ucma_call *call);
int ucma_query_service(struct ucma_call *call);

#define UCMA_LAST_COMMAND	RDMA_USER_CM_CMD_WRITE_CM_EVENT
#else
/* No id can begin such a lookup, so the events are never used. */
#define CMA_IB_RESOLVE_SERVICE		NULL
#define CMA_EVENT_SERVICE_RESOLVED	RDMA_CM_EVENT_ADDR_RESOLVED
#define CMA_EVENT_SERVICE_ERROR		RDMA_CM_EVENT_ADDR_ERROR

static inline void cma_free_service_recs(struct rdma_route *route) { }

/* The two commands keep their rows in the table, but their numbers are refused. */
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
