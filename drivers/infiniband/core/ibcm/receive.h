/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_RECEIVE_H
#define ICM_RECEIVE_H

#include "arrival.h"

void icm_dispatch(struct icm_arrival *in);
void icm_on_received(struct ib_mad_agent *agent, struct ib_mad_send_buf *unused,
		     struct ib_mad_recv_wc *wc);

#endif /* ICM_RECEIVE_H */
