/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_PROTO_COMPOSE_H
#define ICM_PROTO_COMPOSE_H

#include "proto/machine.h"

void icm_compose(struct icm_machine *m, enum icm_send send, const struct icm_context *ctx,
		 struct icm_actions *act);

#endif /* ICM_PROTO_COMPOSE_H */
