/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_KEYS_H
#define ICM_KEYS_H

#include "id.h"

int icm_keys_init(struct icm_device *dev);
struct icm_id *icm_find_request(struct icm_device *dev, const struct icm_sender *sender,
				const struct icm_msg *msg);
struct icm_id *icm_find_qp(struct icm_device *dev, const struct icm_sender *sender, u64 guid,
			   u32 qpn);
int icm_add_request(struct icm_id *id, const struct icm_sender *sender, const struct icm_msg *msg);
int icm_add_qp(struct icm_id *id, const struct icm_sender *sender, u64 guid, u32 qpn);
void icm_remove_qp(struct icm_id *id);
void icm_keys_remove(struct icm_id *id);

#endif /* ICM_KEYS_H */
