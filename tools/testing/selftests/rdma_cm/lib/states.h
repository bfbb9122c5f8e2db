/* SPDX-License-Identifier: GPL-2.0 */
/* Raw ids in each state in which one can be left waiting. */
#ifndef SELFTESTS_RDMA_CM_STATES_H
#define SELFTESTS_RDMA_CM_STATES_H

#include "conn.h"

enum id_state {
	ID_IDLE,
	ID_WILDCARD,
	ID_WILDCARD_LISTEN,
	/* From here on the id has a device. */
	ID_BOUND,
	ID_LISTEN,
	ID_ADDR_QUERY,
	ID_ADDR_RESOLVED,
	ID_ROUTE_RESOLVED,
	/* From here on it has a peer, and on the IW CM a QP. */
	ID_CONNECTING,
	ID_REJECTED,
	ID_ESTABLISHED,
	ID_DISCONNECTED,
	ID_STATES
};

struct staged_id {
	struct cm_id id;
	struct cm_id listener;
	struct conn conn;
};

/*
 * Takes a new id on a file of its own to @state, with no event left to fetch.
 * It uses the veth of network @net, on which host 99 must not answer.
 */
int stage_id(struct staged_id *staged, enum id_state state, unsigned int net);
void unstage_id(struct staged_id *staged);

#endif
