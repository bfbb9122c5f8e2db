/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_COURIER_H
#define ICM_COURIER_H

#include <rdma/ib_mad.h>

void icm_serve_peer(struct work_struct *work);
void icm_on_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc);

#endif /* ICM_COURIER_H */
