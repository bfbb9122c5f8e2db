/* SPDX-License-Identifier: GPL-2.0 */
/* One end of a connection whose other end is in the other guest. Results as in conn.h. */
#ifndef SELFTESTS_RDMA_CM_END_H
#define SELFTESTS_RDMA_CM_END_H

#include "../lib/conn.h"
#include "pair.h"

/* Zero it, then set what differs from a client with an RC QP in the TCP port space. */
struct end {
	enum transport transport;
	bool server;
	__u16 ps;
	enum ibv_qp_type qp_type;
	/* The client's id; for a server, the child of the last request. */
	struct cm_id id;
	struct cm_id listener;
	struct qp *qp;
	/* The last event. */
	struct rdma_ucm_event_resp event;
};

/* The client's id or the listener, made on first use so that options can be set. */
struct cm_id end_first_id(struct end *end);
int end_expect(struct end *end, int type);
/* Whether the next event is @type with @status. Logs it if not. */
bool end_gets(struct end *end, int type, int status);

/* Private data is the first @len bytes of a pattern that end_has_data() knows. */
int end_connect(struct end *end, __u8 len);
int end_take(struct end *end);
int end_accept(struct end *end, __u8 len);
int end_reject(struct end *end, __u8 len);
/* Whether the last event carried @len bytes, padded with zeros to @padded. */
bool end_has_data(const struct end *end, unsigned int len, unsigned int padded);
/* Takes either end to ESTABLISHED. A client's event remains the reply. */
int end_established(struct end *end);

/* Both guests call these together. */

/* The server listens on its address, and the client resolves the route to it. */
int ends_prepare(struct end *end, enum family family);
/* Likewise, with chosen addresses. The listener's port replaces that of @dst. */
int ends_prepare_at(struct end *end, union addr listen, union addr dst);
/* Connects, accepts and establishes. */
int ends_handshake(struct end *end);
/* ends_prepare() over IPv4, then ends_handshake(). */
int ends_open(struct end *end);
/* Sends a message each way, or for UD to the server, and compares it. */
int ends_transfer(struct end *end);

/* What the death of the process does. */
void end_close(struct end *end);

#endif
