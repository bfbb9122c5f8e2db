/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_EVENT_H
#define ICM_EVENT_H

#include "id.h"

/* An event as a client sees it, with what it points to. */
struct icm_report {
	struct ib_cm_event event;
	struct sa_path_rec paths[2];
};

void icm_report(struct icm_id *id, const struct icm_event *queued, struct icm_report *report);

#endif /* ICM_EVENT_H */
