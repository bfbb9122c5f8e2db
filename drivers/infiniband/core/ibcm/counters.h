/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_COUNTERS_H
#define ICM_COUNTERS_H

#include "port.h"

int icm_counters_show(struct icm_port *port);
void icm_counters_hide(struct icm_port *port);

#endif /* ICM_COUNTERS_H */
