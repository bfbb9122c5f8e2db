/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_DELIVER_H
#define ICM_DELIVER_H

#include <linux/workqueue.h>

void icm_deliver(struct work_struct *work);

#endif /* ICM_DELIVER_H */
