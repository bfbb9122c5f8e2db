// SPDX-License-Identifier: GPL-2.0-only
/* The state table of a connection. */
#include <linux/bits.h>
#include <linux/errno.h>
#include <linux/types.h>

#include "conn/state.h"

#define S(name)		BIT(CMA_CONN_##name)
#define HANDSHAKE	(S(DIALING) | S(REPLIED) | S(REQUESTED) | S(ACCEPTED))
#define UP		(S(ESTABLISHED) | S(CLOSING))
/* Our client's reject raises no event, so the transport may still report the end. */
#define OPEN		(HANDSHAKE | UP | S(REFUSED))

static const struct {
	u32 from;
	u8 to;
} cma_conn_transitions[CMA_CONN_INPUTS] = {
	[CMA_CONN_IN_DIAL]		= { S(NEW), CMA_CONN_DIALING },
	[CMA_CONN_IN_REQUEST]		= { S(NEW), CMA_CONN_REQUESTED },
	[CMA_CONN_IN_REPLY]		= { S(DIALING), CMA_CONN_REPLIED },
	[CMA_CONN_IN_ACCEPT]		= { S(REQUESTED), CMA_CONN_ACCEPTED },
	[CMA_CONN_IN_ESTABLISH]		= { HANDSHAKE, CMA_CONN_ESTABLISHED },
	[CMA_CONN_IN_DISCONNECT]	= { UP, CMA_CONN_CLOSING },
	[CMA_CONN_IN_REFUSE]		= { OPEN, CMA_CONN_REFUSED },
	[CMA_CONN_IN_FAIL]		= { OPEN, CMA_CONN_FAILED },
	[CMA_CONN_IN_CLOSE]		= { OPEN, CMA_CONN_CLOSED },
	[CMA_CONN_IN_ENTER_TIMEWAIT]	= { OPEN, CMA_CONN_TIMEWAIT },
	[CMA_CONN_IN_EXIT_TIMEWAIT]	= { S(TIMEWAIT), CMA_CONN_TIMEWAIT },
	[CMA_CONN_IN_EXPIRE]		= { S(DIALING) | S(ACCEPTED), CMA_CONN_EXPIRED },
	[CMA_CONN_IN_CUT]		= { UP, CMA_CONN_CUT },
};

/* The state that @input leads to, or -EINVAL. */
int cma_conn_next_state(enum cma_conn_state state, enum cma_conn_input input)
{
	if (!(cma_conn_transitions[input].from & BIT(state)))
		return -EINVAL;
	return cma_conn_transitions[input].to;
}

bool cma_conn_state_is_up(enum cma_conn_state state)
{
	return BIT(state) & UP;
}

/* Whether the client has had the connection's last word, or has spoken it itself. */
bool cma_conn_state_is_over(enum cma_conn_state state)
{
	return !(BIT(state) & (S(NEW) | HANDSHAKE | UP));
}

/* The coarser state that netlink and the tracepoints show. */
enum rdma_cm_id_state cma_conn_public_state(enum cma_conn_state state)
{
	static const u8 shown[CMA_CONN_STATES] = {
		[CMA_CONN_NEW]		= RDMA_CM_S_ROUTE_RESOLVED,
		[CMA_CONN_DIALING]	= RDMA_CM_S_CONNECTING,
		[CMA_CONN_REPLIED]	= RDMA_CM_S_CONNECTING,
		[CMA_CONN_REQUESTED]	= RDMA_CM_S_REQUESTED,
		[CMA_CONN_ACCEPTED]	= RDMA_CM_S_REQUESTED,
		[CMA_CONN_ESTABLISHED]	= RDMA_CM_S_ESTABLISHED,
		[CMA_CONN_CLOSING]	= RDMA_CM_S_ESTABLISHED,
		[CMA_CONN_REFUSED]	= RDMA_CM_S_FAILED,
		[CMA_CONN_FAILED]	= RDMA_CM_S_FAILED,
		[CMA_CONN_CLOSED]	= RDMA_CM_S_CLOSED,
		[CMA_CONN_TIMEWAIT]	= RDMA_CM_S_TIMEWAIT,
		[CMA_CONN_EXPIRED]	= RDMA_CM_S_FAILED,
		[CMA_CONN_CUT]		= RDMA_CM_S_CLOSED,
	};

	return shown[state];
}
