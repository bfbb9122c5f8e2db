/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_WINDOW_H
#define ICM_WINDOW_H

#include "id.h"

void icm_window_choose_flow(struct icm_id *id, __be64 service_id);
void icm_window_sync(struct icm_id *id, struct icm_peer *peer, enum icm_lane_kind old_lane);
struct icm_id *icm_window_next(struct icm_peer *peer);

#endif /* ICM_WINDOW_H */
