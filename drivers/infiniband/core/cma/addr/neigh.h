/* SPDX-License-Identifier: GPL-2.0-only */
/* Ids that wait for a neighbour to answer, or depend on its link address. */
#ifndef CMA_ADDR_NEIGH_H
#define CMA_ADDR_NEIGH_H

#include <net/neighbour.h>

#include "base/id.h"

struct cma_next_hop;

/* Starts out zeroed. */
struct cma_neigh_waiter {
	struct cma_next_hop *hop;
	struct list_head node;
	struct cma_id *id;
};

void cma_neigh_key(const struct neighbour *neigh, struct in6_addr *key);
void cma_neigh_stop_waiting(struct cma_neigh_waiter *waiter, bool route_changed);
bool cma_neigh_waits_for(const struct cma_neigh_waiter *waiter, int ifindex,
			 const struct in6_addr *addr);
int cma_neigh_wait(struct cma_neigh_waiter *waiter, struct cma_id *id, int ifindex,
		   const struct in6_addr *addr);
bool cma_neigh_may_ask(const struct neighbour *neigh, unsigned long *last);
void cma_neigh_watch(struct cma_id *id);
bool cma_neigh_is_watched(struct cma_id *id);
void cma_neigh_unwatch(struct cma_id *id);
int cma_neigh_init(void);
void cma_neigh_exit(void);

#endif /* CMA_ADDR_NEIGH_H */
