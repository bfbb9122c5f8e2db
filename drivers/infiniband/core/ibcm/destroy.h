/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_DESTROY_H
#define ICM_DESTROY_H

#include "id.h"

void icm_disown(struct icm_id *id, enum icm_input input);
void icm_evict(struct icm_port *port);

#endif /* ICM_DESTROY_H */
