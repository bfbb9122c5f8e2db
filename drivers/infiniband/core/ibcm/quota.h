/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_QUOTA_H
#define ICM_QUOTA_H

#include "id.h"

atomic_t *icm_quota_charge(struct icm_port *port, const struct icm_sender *sender, u64 service_id,
			   struct icm_id *listener);
void icm_quota_uncharge(struct icm_port *port, atomic_t *share, struct icm_id *listener);
void icm_quota_sync(struct icm_id *id);

#endif /* ICM_QUOTA_H */
