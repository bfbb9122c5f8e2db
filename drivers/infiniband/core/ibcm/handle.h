/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_HANDLE_H
#define ICM_HANDLE_H

#include "peer.h"

/* An address handle. One reference is the port's list's, and each posted message has one. */
struct icm_handle {
	struct ib_ah *ah;
	struct icm_peer *peer;
	enum icm_track track;
	refcount_t refs;
	bool used;			/* since the reaper last came */
	struct llist_head spares;	/* buffers of past sends; taken under the peer's lock */
	struct list_head node;
	struct work_struct release;
};

/* A spare buffer is listed by its first bytes, which the next message overwrites. */
struct icm_spare {
	struct llist_node node;
	struct ib_mad_send_buf *buf;
};

void icm_handles_init(struct icm_port *port);
int icm_handle_make(struct icm_peer *peer, enum icm_track track);
void icm_handle_put(struct icm_handle *handle);
void icm_handles_drop(struct icm_port *port);
void icm_handles_exit(struct icm_port *port);

#endif /* ICM_HANDLE_H */
