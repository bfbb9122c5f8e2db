// SPDX-License-Identifier: GPL-2.0-only
/* What follows a send later: the work of a peer, and the MAD layer's completion. */
#include "courier.h"
#include "run.h"
#include "send.h"
#include "window.h"

/* Sends what has waited for a handle or for the window. It sleeps for this peer alone. */
void icm_serve_peer(struct work_struct *work)
{
	struct icm_peer *peer = container_of(work, struct icm_peer, work);
	struct icm_id *id;

	icm_send_backlog(peer);
	while ((id = icm_window_next(peer))) {
		icm_run_turn(id);
		icm_id_put(id);
		cond_resched();
	}
	icm_peer_put(peer);
}

void icm_on_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	const union icm_mad *mad = wc->send_buf->mad;
	struct icm_port *port = agent->context;
	struct icm_id *id = NULL;

	WRITE_ONCE(port->sends_fail, wc->status != IB_WC_SUCCESS);
	/* A flush is another message's fault, so the timer repeats this one as if it were lost. */
	if (wc->status != IB_WC_SUCCESS && wc->status != IB_WC_WR_FLUSH_ERR)
		id = icm_id_find(mad->sender_id);
	if (id) {
		spin_lock_irq(&id->lock);
		if (id->machine.local_id == mad->sender_id)
			icm_run_failed_send(id, icm_mad_type(mad), wc->status);
		spin_unlock_irq(&id->lock);
		icm_id_put(id);
	}
	icm_send_release(wc->send_buf);
}
