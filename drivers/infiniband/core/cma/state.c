// SPDX-License-Identifier: GPL-2.0-only
/* The states of an id, and the one function that changes them. */
#include "core.h"
#include "trace.h"

#define S(name)		BIT(RDMA_CM_S_##name)
#define SAME		__RDMA_CM_S_MAX
#define ANY		(BIT(__RDMA_CM_S_MAX) - 1)
#define HANDSHAKE	(S(CONNECTING) | S(REQUESTED))
/* A failed id still has its lower id, which may have more to say. */
#define OPEN		(HANDSHAKE | S(ESTABLISHED) | S(FAILED))

static const struct {
	u32 from;
	u8 to;
} cma_transitions[CMA_I_MAX] = {
	[CMA_I_BIND]		= { S(IDLE), RDMA_CM_S_BOUND },
	[CMA_I_LISTEN]		= { S(BOUND), RDMA_CM_S_LISTEN },
	[CMA_I_LISTEN_FAILED]	= { S(LISTEN), RDMA_CM_S_BOUND },
	[CMA_I_RESOLVE_ADDR]	= { S(BOUND), RDMA_CM_S_ADDR_QUERY },
	[CMA_I_ADDR_FOUND]	= { S(ADDR_QUERY), RDMA_CM_S_ADDR_RESOLVED },
	[CMA_I_ADDR_FAILED]	= { S(ADDR_QUERY), RDMA_CM_S_BOUND },
	[CMA_I_RESOLVE_SERVICE]	= { S(BOUND), RDMA_CM_S_SERVICE_QUERY },
	[CMA_I_SERVICE_FOUND]	= { S(SERVICE_QUERY), RDMA_CM_S_SERVICE_RESOLVED },
	[CMA_I_SERVICE_FAILED]	= { S(SERVICE_QUERY), RDMA_CM_S_BOUND },
	[CMA_I_RESOLVE_ROUTE]	= { S(ADDR_RESOLVED) | S(SERVICE_RESOLVED),
				    RDMA_CM_S_ROUTE_QUERY },
	[CMA_I_ROUTE_FOUND]	= { S(ROUTE_QUERY), RDMA_CM_S_ROUTE_RESOLVED },
	[CMA_I_ROUTE_FAILED]	= { S(ROUTE_QUERY), RDMA_CM_S_ADDR_RESOLVED },
	[CMA_I_SET_PATH]	= { S(ADDR_RESOLVED), RDMA_CM_S_ROUTE_RESOLVED },
	[CMA_I_COPY_ROUTE]	= { S(IDLE), RDMA_CM_S_ROUTE_RESOLVED },
	[CMA_I_JOIN]		= { S(BOUND) | S(ADDR_RESOLVED), SAME },
	[CMA_I_CONNECT]		= { S(ROUTE_RESOLVED), RDMA_CM_S_CONNECTING },
	[CMA_I_REQUEST]		= { S(IDLE), RDMA_CM_S_REQUESTED },
	[CMA_I_RESPONSE]	= { S(CONNECTING), SAME },
	/* The lower layer judges a late accept; clients rely on what follows. */
	[CMA_I_ACCEPT]		= { OPEN | S(CLOSED), SAME },
	[CMA_I_ESTABLISH]	= { HANDSHAKE, RDMA_CM_S_ESTABLISHED },
	[CMA_I_FAIL]		= { OPEN, RDMA_CM_S_FAILED },
	[CMA_I_CLOSE]		= { OPEN, RDMA_CM_S_CLOSED },
	[CMA_I_ENTER_TIMEWAIT]	= { OPEN, RDMA_CM_S_TIMEWAIT },
	[CMA_I_EXIT_TIMEWAIT]	= { S(TIMEWAIT), SAME },
	[CMA_I_REMOVE]		= { ANY & ~(S(REMOVED) | S(DESTROYED)), RDMA_CM_S_REMOVED },
	[CMA_I_DESTROY]		= { ANY & ~S(DESTROYED), RDMA_CM_S_DESTROYED },
};

/* The state that @input leads to, or -EINVAL. */
int cma_state_next(enum rdma_cm_id_state state, enum cma_input input)
{
	if (!(cma_transitions[input].from & BIT(state)))
		return -EINVAL;
	return cma_transitions[input].to == SAME ? state : cma_transitions[input].to;
}

static const struct {
	const char *name;
	u8 legacy;
} cma_states[__RDMA_CM_S_MAX] = {
	[RDMA_CM_S_IDLE]			= { "IDLE", 0 },
	[RDMA_CM_S_ADDR_QUERY]			= { "ADDR_QUERY", 1 },
	[RDMA_CM_S_ADDR_RESOLVED]		= { "ADDR_RESOLVED", 2 },
	[RDMA_CM_S_ROUTE_QUERY]			= { "ROUTE_QUERY", 3 },
	[RDMA_CM_S_ROUTE_RESOLVED]		= { "ROUTE_RESOLVED", 4 },
	[RDMA_CM_S_CONNECTING]			= { "CONNECTING", 5 },
	[RDMA_CM_S_REQUESTED]			= { "REQUESTED", 5 },
	[RDMA_CM_S_ESTABLISHED]			= { "ESTABLISHED", 5 },
	[RDMA_CM_S_FAILED]			= { "FAILED", 5 },
	[RDMA_CM_S_CLOSED]			= { "CLOSED", 5 },
	[RDMA_CM_S_TIMEWAIT]			= { "TIMEWAIT", 6 },
	[RDMA_CM_S_BOUND]			= { "BOUND", 7 },
	[RDMA_CM_S_LISTEN]			= { "LISTEN", 8 },
	[RDMA_CM_S_REMOVED]			= { "REMOVED", 9 },
	[RDMA_CM_S_DESTROYED]			= { "DESTROYED", 10 },
	[RDMA_CM_S_SERVICE_QUERY]		= { "SERVICE_QUERY", 11 },
	[RDMA_CM_S_SERVICE_RESOLVED]		= { "SERVICE_RESOLVED", 12 },
};

const char *cma_state_name(enum rdma_cm_id_state state)
{
	return cma_states[state].name;
}

/* The number that "rdma resource show cm_id" knows a state by. */
u32 cma_state_legacy(enum rdma_cm_id_state state)
{
	return cma_states[state].legacy;
}

/* For a client's call: check first, prepare in locals, and cma_apply() on success. */
int cma_check(struct cma_id *id, enum cma_input input)
{
	lockdep_assert_held(&id->lock);

	if (cma_state_next(id->state, input) < 0)
		return cma_fail(id, RDMA_CM_R_BAD_STATE, -EINVAL, .value = id->state);
	return 0;
}

/* Returns false, and changes nothing, if @input means nothing in this state. */
bool cma_apply(struct cma_id *id, enum cma_input input)
{
	enum rdma_cm_id_state old = id->state;
	int next = cma_state_next(old, input);

	lockdep_assert_held(&id->lock);

	if (next < 0)
		return false;
	if (next != old) {
		WRITE_ONCE(id->state, next);
		WRITE_ONCE(id->view.state, cma_state_legacy(next));
		trace_cm_state(id, old);
		cma_netlink_notify(id, old);
	}
	return true;
}
