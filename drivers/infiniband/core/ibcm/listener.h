/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_LISTENER_H
#define ICM_LISTENER_H

#include "id.h"

struct icm_id *icm_listener_add(struct icm_id *id, __be64 service_id, bool may_share);
bool icm_listener_remove(struct icm_id *id);
struct icm_id *icm_listener_offer(struct icm_device *dev, u64 service_id);
void icm_listener_offer_done(struct icm_id *listener);

#endif /* ICM_LISTENER_H */
