/* SPDX-License-Identifier: GPL-2.0-only */
/* The states of a connection, and what moves it between them. */
#ifndef CMA_CONN_STATE_H
#define CMA_CONN_STATE_H

#include <uapi/rdma/rdma_cm_netlink.h>

enum cma_conn_state {
	CMA_CONN_NEW,		/* nothing has been sent */
	CMA_CONN_DIALING,	/* our request is out */
	CMA_CONN_REPLIED,	/* the peer has accepted, and our client must confirm */
	CMA_CONN_REQUESTED,	/* our client must accept or reject */
	CMA_CONN_ACCEPTED,	/* the peer must confirm */
	CMA_CONN_ESTABLISHED,
	CMA_CONN_CLOSING,	/* our client has disconnected, and the peer must answer */
	CMA_CONN_REFUSED,	/* our client has rejected */
	CMA_CONN_FAILED,	/* the peer has rejected, or the transport has given up */
	CMA_CONN_CLOSED,
	CMA_CONN_TIMEWAIT,	/* closed, and TIMEWAIT_EXIT may follow */
	CMA_CONN_EXPIRED,	/* we gave the handshake up, and ignore the transport */
	CMA_CONN_CUT,		/* we gave the connection up, likewise */
	CMA_CONN_STATES
};

enum cma_conn_input {
	CMA_CONN_IN_DIAL,
	CMA_CONN_IN_REQUEST,
	CMA_CONN_IN_REPLY,
	CMA_CONN_IN_ACCEPT,
	CMA_CONN_IN_ESTABLISH,
	CMA_CONN_IN_DISCONNECT,
	CMA_CONN_IN_REFUSE,
	CMA_CONN_IN_FAIL,
	CMA_CONN_IN_CLOSE,
	CMA_CONN_IN_ENTER_TIMEWAIT,
	CMA_CONN_IN_EXIT_TIMEWAIT,
	CMA_CONN_IN_EXPIRE,
	CMA_CONN_IN_CUT,
	CMA_CONN_INPUTS
};

int cma_conn_next_state(enum cma_conn_state state, enum cma_conn_input input);
bool cma_conn_state_is_up(enum cma_conn_state state);
bool cma_conn_state_is_over(enum cma_conn_state state);
enum rdma_cm_id_state cma_conn_public_state(enum cma_conn_state state);

#endif /* CMA_CONN_STATE_H */
