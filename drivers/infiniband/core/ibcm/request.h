/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_REQUEST_H
#define ICM_REQUEST_H

#include "arrival.h"

void icm_request(struct icm_arrival *in, const struct rdma_ah_attr *reply);
bool icm_supersede(struct icm_device *dev, const struct icm_sender *sender, u64 guid, u32 qpn);

#endif /* ICM_REQUEST_H */
