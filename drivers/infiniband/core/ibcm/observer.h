/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_OBSERVER_H
#define ICM_OBSERVER_H

#include <rdma/ib_cm_ext.h>

#include "id.h"

void icm_tell_refusal(const struct ib_cm_refusal *refusal);
void icm_tell_if_unanswered(struct icm_id *id);

#endif /* ICM_OBSERVER_H */
