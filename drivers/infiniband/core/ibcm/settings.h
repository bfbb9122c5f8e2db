/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's parameters, which can change at any time. */
#ifndef ICM_SETTINGS_H
#define ICM_SETTINGS_H

#include <linux/types.h>

extern bool icm_fast_repeats;
extern unsigned int icm_max_requests;
extern unsigned int icm_max_closed;

#endif /* ICM_SETTINGS_H */
