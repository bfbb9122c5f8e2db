/* SPDX-License-Identifier: GPL-2.0-only */
/* The states of an id and of its connection, and the functions that change them. */
#ifndef CMA_STATE_H
#define CMA_STATE_H

#include "base/id.h"
#include "conn/state.h"

/* What can happen to an id; state.c says when, and what follows. */
enum cma_input {
	CMA_IN_BIND,
	CMA_IN_LISTEN,
	CMA_IN_LISTEN_FAILED,
	CMA_IN_RESOLVE_ADDR,
	CMA_IN_ADDR_FOUND,
	CMA_IN_ADDR_FAILED,
	CMA_IN_RESOLVE_SERVICE,
	CMA_IN_SERVICE_FOUND,
	CMA_IN_SERVICE_FAILED,
	CMA_IN_RESOLVE_ROUTE,
	CMA_IN_ROUTE_FOUND,
	CMA_IN_ROUTE_FAILED,
	CMA_IN_SET_PATH,
	CMA_IN_COPY_ROUTE,
	CMA_IN_JOIN,
	CMA_IN_CONNECT,
	CMA_IN_REQUEST,
	CMA_IN_REMOVE,
	CMA_IN_DESTROY,
	CMA_INPUTS
};

int cma_state_next(enum cma_id_state state, enum cma_input input);
int cma_explain_state(struct cma_id *id, int err);
int cma_check(struct cma_id *id, enum cma_input input);
void cma_apply(struct cma_id *id, enum cma_input input);
void cma_conn_quiesce(struct cma_id *id);
void cma_conn_keep_alive(struct cma_id *id, bool heard);
bool cma_conn_apply(struct cma_id *id, enum cma_conn_input input);

#endif /* CMA_STATE_H */
