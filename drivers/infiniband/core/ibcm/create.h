/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_CREATE_H
#define ICM_CREATE_H

#include "id.h"

struct icm_id *icm_id_create(struct icm_device *dev, struct ib_device *ibdev,
			     ib_cm_handler handler, void *context);

#endif /* ICM_CREATE_H */
