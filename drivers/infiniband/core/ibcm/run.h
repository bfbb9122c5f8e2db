/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_RUN_H
#define ICM_RUN_H

#include "id.h"

struct icm_step {
	struct icm_context ctx;		/* icm_run() fills in the time, lanes and @fast */
	struct ib_mad_recv_wc *wc;	/* the peer's message; NULL once an event has taken it */
	enum ib_wc_status status;	/* for an error event */
	bool mute;			/* send nothing, as if it were lost */
	struct icm_actions act;
};

/* Leaves out the actions, which are large. */
static inline struct icm_step *icm_step_init(struct icm_step *step, const union icm_mad *mad)
{
	step->ctx = (struct icm_context){ .mad = mad };
	step->wc = NULL;
	step->status = IB_WC_RESP_TIMEOUT_ERR;
	step->mute = false;
	return step;
}

int icm_run(struct icm_id *id, enum icm_input input, struct icm_step *step);
int icm_run_plain(struct icm_id *id, enum icm_input input);
void icm_run_failed_send(struct icm_id *id, enum icm_type type, enum ib_wc_status status);
void icm_run_turn(struct icm_id *id);
void icm_run_timer(struct timer_list *timer);

#endif /* ICM_RUN_H */
