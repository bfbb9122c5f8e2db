/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_ANSWER_H
#define ICM_ANSWER_H

#include <rdma/ib_cm.h>

int icm_send_mra(struct ib_cm_id *cm_id, u8 service_time, bool withhold, const void *data, u8 len);

#endif /* ICM_ANSWER_H */
