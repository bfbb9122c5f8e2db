/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_CLOSED_H
#define ICM_CLOSED_H

#include "id.h"

void icm_closed_sync(struct icm_id *id);
struct icm_id *icm_closed_victim(struct icm_port *port);
void icm_closed_doom(struct icm_port *port, bool all);

#endif /* ICM_CLOSED_H */
