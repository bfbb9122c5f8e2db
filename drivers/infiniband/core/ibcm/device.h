/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_DEVICE_H
#define ICM_DEVICE_H

int icm_client_register(void);
void icm_client_unregister(void);

#endif /* ICM_DEVICE_H */
