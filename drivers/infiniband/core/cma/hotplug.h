/* SPDX-License-Identifier: GPL-2.0-only */
/* Devices coming and going. */
#ifndef CMA_HOTPLUG_H
#define CMA_HOTPLUG_H

int cma_device_init(void);
void cma_device_exit(void);

#endif /* CMA_HOTPLUG_H */
