/* SPDX-License-Identifier: GPL-2.0 */
/* Ids on the brink of an event, and the commands that raise it. */
#ifndef SELFTESTS_RDMA_CM_SCENE_H
#define SELFTESTS_RDMA_CM_SCENE_H

#include "stress.h"

struct scene {
	const char *ip, *silent;
	struct cm_id listener;
	struct conn conn;
	union addr server;
	struct rdma_ucm_conn_param param;
	struct cm_id *victim;
	int fetched;		/* of the victim's events */
};

/* Each starts from a zeroed scene with its two addresses set, and names the victim. */
void set_bound(struct scene *s);
void set_bound_ud(struct scene *s);
void set_resolved(struct scene *s);
void set_routed_ud(struct scene *s);
void set_listening(struct scene *s);
void set_requested(struct scene *s);
void set_replied(struct scene *s);
void set_established(struct scene *s);
void set_disconnected(struct scene *s);

int do_resolve(struct scene *s);
int do_resolve_silent(struct scene *s);
int do_route(struct scene *s);
int do_connect(struct scene *s);
int do_accept(struct scene *s);
int do_reject(struct scene *s);
int do_establish(struct scene *s);
int do_hang_up(struct scene *s);
int do_answer_hang_up(struct scene *s);
int do_join(struct scene *s);
int do_resolve_slowly(struct scene *s);
int do_listen(struct scene *s);

#endif
