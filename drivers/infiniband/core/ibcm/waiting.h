/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_WAITING_H
#define ICM_WAITING_H

#include "arrival.h"

void icm_wait_for_neighbour(struct icm_arrival *in, struct neighbour *neigh);
bool icm_anybody_waits(void);
void icm_waiting_purge(struct icm_port *port);
int icm_waiting_init(void (*resume)(struct icm_arrival *in));
void icm_waiting_exit(void);

#endif /* ICM_WAITING_H */
