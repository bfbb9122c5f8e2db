// SPDX-License-Identifier: GPL-2.0-only
/* The state table of an id, and the two functions that change a state. */
#include "addr/neigh.h"
#include "base/deadline.h"
#include "base/id.h"
#include "base/link.h"
#include "conn/blame.h"
#include "conn/conn.h"
#include "conn/dial.h"
#include "conn/keepalive.h"
#include "conn/state.h"
#include "diag/counters.h"
#include "diag/ending.h"
#include "diag/explain.h"
#include "diag/monitor.h"
#include "state.h"

#define S(name)		BIT(CMA_ID_##name)
#define SAME		CMA_ID_STATES
#define ANY		(BIT(CMA_ID_STATES) - 1)

static const struct {
	u32 from;
	u8 to;
} cma_transitions[CMA_INPUTS] = {
	[CMA_IN_BIND]			= { S(IDLE), CMA_ID_BOUND },
	[CMA_IN_LISTEN]			= { S(BOUND), CMA_ID_LISTEN },
	[CMA_IN_LISTEN_FAILED]		= { S(LISTEN), CMA_ID_BOUND },
	[CMA_IN_RESOLVE_ADDR]		= { S(BOUND), CMA_ID_ADDR_QUERY },
	[CMA_IN_ADDR_FOUND]		= { S(ADDR_QUERY), CMA_ID_ADDR_RESOLVED },
	[CMA_IN_ADDR_FAILED]		= { S(ADDR_QUERY), CMA_ID_BOUND },
	[CMA_IN_RESOLVE_SERVICE]	= { S(BOUND), CMA_ID_SERVICE_QUERY },
	[CMA_IN_SERVICE_FOUND]		= { S(SERVICE_QUERY), CMA_ID_SERVICE_RESOLVED },
	[CMA_IN_SERVICE_FAILED]		= { S(SERVICE_QUERY), CMA_ID_BOUND },
	[CMA_IN_RESOLVE_ROUTE]		= { S(ADDR_RESOLVED) | S(SERVICE_RESOLVED),
					    CMA_ID_ROUTE_QUERY },
	[CMA_IN_ROUTE_FOUND]		= { S(ROUTE_QUERY), CMA_ID_ROUTE_RESOLVED },
	[CMA_IN_ROUTE_FAILED]		= { S(ROUTE_QUERY), CMA_ID_ADDR_RESOLVED },
	[CMA_IN_SET_PATH]		= { S(ADDR_RESOLVED), CMA_ID_ROUTE_RESOLVED },
	[CMA_IN_COPY_ROUTE]		= { S(IDLE), CMA_ID_ROUTE_RESOLVED },
	[CMA_IN_JOIN]			= { S(BOUND) | S(ADDR_RESOLVED), SAME },
	[CMA_IN_CONNECT]		= { S(ROUTE_RESOLVED), CMA_ID_CONNECTION },
	[CMA_IN_REQUEST]		= { S(IDLE), CMA_ID_CONNECTION },
	[CMA_IN_REMOVE]			= { ANY & ~(S(REMOVED) | S(DESTROYED)), CMA_ID_REMOVED },
	[CMA_IN_DESTROY]		= { ANY & ~S(DESTROYED), CMA_ID_DESTROYED },
};

/* The state that @input leads to, or -EINVAL. */
int cma_state_next(enum cma_id_state state, enum cma_input input)
{
	if (!(cma_transitions[input].from & BIT(state)))
		return -EINVAL;
	return cma_transitions[input].to == SAME ? state : cma_transitions[input].to;
}

static enum rdma_cm_id_state cma_public_state(const struct cma_id *id)
{
	static const u8 shown[CMA_ID_STATES] = {
		[CMA_ID_IDLE]			= RDMA_CM_S_IDLE,
		[CMA_ID_BOUND]			= RDMA_CM_S_BOUND,
		[CMA_ID_LISTEN]			= RDMA_CM_S_LISTEN,
		[CMA_ID_ADDR_QUERY]		= RDMA_CM_S_ADDR_QUERY,
		[CMA_ID_ADDR_RESOLVED]		= RDMA_CM_S_ADDR_RESOLVED,
		[CMA_ID_SERVICE_QUERY]		= RDMA_CM_S_SERVICE_QUERY,
		[CMA_ID_SERVICE_RESOLVED]	= RDMA_CM_S_SERVICE_RESOLVED,
		[CMA_ID_ROUTE_QUERY]		= RDMA_CM_S_ROUTE_QUERY,
		[CMA_ID_ROUTE_RESOLVED]		= RDMA_CM_S_ROUTE_RESOLVED,
		[CMA_ID_REMOVED]		= RDMA_CM_S_REMOVED,
		[CMA_ID_DESTROYED]		= RDMA_CM_S_DESTROYED,
	};

	if (id->state == CMA_ID_CONNECTION)
		return cma_conn_public_state(id->conn->state);
	return shown[id->state];
}

/* Records that a call does not fit the id's state, and returns @err. */
int cma_explain_state(struct cma_id *id, int err)
{
	lockdep_assert_held(&id->lock);

	return cma_explain(id, RDMA_CM_R_BAD_STATE, err, .value = cma_public_state(id));
}

/* For a client's call: check first, prepare in locals, and cma_apply() on success. */
int cma_check(struct cma_id *id, enum cma_input input)
{
	return cma_state_next(id->state, input) < 0 ? cma_explain_state(id, -EINVAL) : 0;
}

/* Changes nothing if @input means nothing in this state. */
void cma_apply(struct cma_id *id, enum cma_input input)
{
	int next = cma_state_next(id->state, input);

	lockdep_assert_held(&id->lock);

	if (next < 0)
		return;
	WRITE_ONCE(id->state, next);
	cma_show_state(id, cma_public_state(id));
}

/* Ends the timers and watches of a connection that is over, or whose id is. */
void cma_conn_quiesce(struct cma_id *id)
{
	clear_bit(CMA_F_DIALING, &id->flags);
	cma_conn_tally(id);
	cma_dial_end(id->conn);
	cma_neigh_unwatch(id);
	cma_deadline_clear(&id->conn->deadline);
	cma_watch_stop(&id->conn->watch);
}

/* Starts or stops the keepalive of an established connection, as its watch was prepared. */
void cma_conn_keep_alive(struct cma_id *id, bool heard)
{
	struct cma_conn *conn = id->conn;
	bool on = conn->watch.keeper;

	lockdep_assert_held(&id->lock);
	cma_watch_run(&conn->watch, conn->facts.established, heard);
	if (conn->proto->keep_alive && cma_conn_lower(conn, id))
		conn->proto->keep_alive(conn, cma_id_net(id), cma_link_addr(id)->bound_dev_if,
					on ? conn->watch.time_ms : 0);
	if (on && conn->addr_removed && id->port->link->lost_source)
		cma_post(id, CMA_W_ADDR_REMOVED);
}

/* The peer has answered our request, or our accept. */
static void cma_conn_answered(struct cma_id *id)
{
	struct cma_conn *conn = id->conn;
	s64 ns = local_clock() - id->started;

	WRITE_ONCE(conn->facts.response_us, clamp_t(s64, div_s64(ns, NSEC_PER_USEC), 1, U32_MAX));
	cma_deadline_clear(&conn->deadline);
	cma_dial_end(conn);
}

static void cma_conn_established(struct cma_id *id)
{
	struct cma_conn *conn = id->conn;

	WRITE_ONCE(conn->facts.established, ktime_get());
	if (conn->watch.keeper)
		cma_conn_keep_alive(id, true);
	if (conn->addr_removed)
		cma_post(id, CMA_W_ADDR_REMOVED);
	cma_note_established(id);
	cma_conn_tally(id);
	if (conn->active) {
		clear_bit(CMA_F_DIALING, &id->flags);
		cma_count_latency(id, RDMA_CM_L_CONNECT);
	}
}

/* cma_apply() for the id's connection, with what its state entails. Returns whether it moved. */
bool cma_conn_apply(struct cma_id *id, enum cma_conn_input input)
{
	struct cma_conn *conn = id->conn;
	int next = cma_conn_next_state(conn->state, input);

	lockdep_assert_held(&id->lock);

	if (next < 0 || next == conn->state)
		return false;
	if (conn->state == CMA_CONN_NEW)
		rcu_assign_pointer(id->facts, &conn->facts);
	if ((conn->state == CMA_CONN_DIALING || conn->state == CMA_CONN_ACCEPTED) &&
	    !cma_conn_state_is_over(next))
		cma_conn_answered(id);
	conn->state = next;
	if (next == CMA_CONN_ESTABLISHED)
		cma_conn_established(id);
	else if (cma_conn_state_is_over(next))
		cma_conn_quiesce(id);
	if (next == CMA_CONN_CLOSED || next == CMA_CONN_TIMEWAIT || next == CMA_CONN_CUT)
		cma_count_port(cma_id_net(id), id->port, RDMA_CM_C_DISCONNECTED);
	cma_show_state(id, cma_public_state(id));
	return true;
}
