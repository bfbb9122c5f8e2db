// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs one step of the protocol for an id, and carries out what it asks for. Nothing here
 * sleeps. Locks nest in this order: id, port, peer, and then the MAD layer's.
 */
#include "../cma/compat/kernel.h"
#include "closed.h"
#include "observer.h"
#include "quota.h"
#include "route.h"
#include "run.h"
#include "send.h"
#include "settings.h"
#include "trace.h"
#include "window.h"

/* Two ways to move a machine that are not inputs of its table. */
#define ICM_TICK	(ICM_INPUTS + 1)
#define ICM_TURN	(ICM_INPUTS + 2)

static int icm_advance(struct icm_id *id, unsigned int input, struct icm_step *step)
{
	struct icm_machine *m = &id->machine;
	int err = 0;

	if (input == ICM_TICK)
		icm_machine_tick(m, &step->ctx, &step->act);
	else if (input == ICM_TURN)
		icm_machine_turn(m, &step->ctx, &step->act);
	else
		err = icm_machine_step(m, input, &step->ctx, &step->act);
	id->pub.state = icm_machine_public_state(m);
	id->pub.lap_state = m->lap_state;
	id->pub.remote_id = m->remote_id;
	return err;
}

static int icm_transmit(struct icm_id *id, struct icm_peer *peer, const struct icm_step *step)
{
	const struct icm_actions *act = &step->act;
	struct icm_envelope to = {
		.qpn = id->pub.remote_cm_qpn,
		.pkey_index = id->way.pkey_index,
		.is_repeat = act->is_repeat,
	};

	/* Without a number of the peer's, it is a request or the REJ that withdraws one. */
	if (icm_sends_exceed(peer->port,
			     id->machine.remote_id ? ICM_LIMIT_CONNECTIONS : ICM_LIMIT_REQUESTS)) {
		icm_stat(peer->port, ICM_OVERFLOW);
		return 0;
	}
	id->repeats = act->is_repeat ? id->repeats + 1 : 0;
	if (act->is_repeat)
		WRITE_ONCE(id->tally.repeats, id->tally.repeats + 1);
	if (id->repeats && id->repeats % 2 == 0 &&
	    id->way.path.rec_type == SA_PATH_REC_TYPE_ROCE_V2)
		to.track = ICM_TRACK_DETOUR;
	icm_trace_send(&id->pub, act->send, act->duplicate ? step->ctx.msg : NULL);
	return icm_send(peer, act->send, &to);
}

static void icm_timer_sync(struct icm_id *id, ktime_t now)
{
	ktime_t due = icm_machine_due(&id->machine);

	if (due == id->armed)
		return;
	id->armed = due;
	if (!due) {
		if (timer_delete(&id->timer))
			icm_id_put_spare(id);
	} else if (!mod_timer(&id->timer, jiffies + nsecs_to_jiffies(max(due - now, 0LL)) + 1)) {
		icm_id_get(id);
	}
}

static void icm_raise(struct icm_id *id, struct icm_step *step)
{
	if (WARN_ON_ONCE(id->nr_events == ICM_EVENTS_MAX))
		return;
	id->events[(id->first_event + id->nr_events++) % ICM_EVENTS_MAX] = (struct icm_event){
		.wc = step->wc,
		.type = step->act.event,
		.status = step->status,
	};
	step->wc = NULL;
	if (!id->is_scheduled) {
		id->is_scheduled = true;
		queue_work(icm_event_wq, &icm_id_get(id)->work);
	}
}

/* @refused is set to the type of a message that the MAD layer would not take. */
static int icm_run_once(struct icm_id *id, unsigned int input, struct icm_step *step,
			enum icm_type *refused)
{
	struct icm_peer *peer = id->way.peer;
	struct icm_machine *m = &id->machine;
	u8 old_lane = m->retry.lane;
	int err;

	lockdep_assert_held(&id->lock);

	step->ctx.now = ktime_get();
	step->ctx.fast = READ_ONCE(icm_fast_repeats);
	if (peer) {
		step->ctx.lanes = peer->lanes;
		spin_lock(&peer->lock);
		err = icm_advance(id, input, step);
		if (step->act.send && !step->mute && icm_transmit(id, peer, step))
			*refused = icm_mad_type(step->act.send);
		icm_window_sync(id, peer, old_lane);
		spin_unlock(&peer->lock);
	} else {
		err = icm_advance(id, input, step);
	}
	if (err)
		return err;

	icm_timer_sync(id, step->ctx.now);
	if (step->act.event != ICM_NO_EVENT)
		icm_raise(id, step);
	icm_quota_sync(id);
	if (!m->owned)
		icm_closed_sync(id);
	return 0;
}

/* If our message of @type awaits an answer, it waits no more: it cannot be sent. */
void icm_run_failed_send(struct icm_id *id, enum icm_type type, enum ib_wc_status status)
{
	struct icm_step step __uninitialized;

	icm_step_init(&step, NULL)->status = status;
	while (type != ICM_TYPES && icm_machine_awaited(&id->machine) == type) {
		trace_icm_mad_send_err(id->pub.state, status);
		type = ICM_TYPES;
		icm_run_once(id, ICM_EXPIRE, &step, &type);
	}
}

static int icm_run_any(struct icm_id *id, unsigned int input, struct icm_step *step)
{
	enum icm_type refused = ICM_TYPES;
	int err = icm_run_once(id, input, step, &refused);

	if (refused != ICM_TYPES)
		icm_run_failed_send(id, refused, IB_WC_GENERAL_ERR);
	return err;
}

/*
 * The caller holds @id's lock, and a reference. Returns -EINVAL if the state does not allow
 * @input. An event is only queued, so the caller can still add to what its callback will see.
 */
int icm_run(struct icm_id *id, enum icm_input input, struct icm_step *step)
{
	int err = icm_run_any(id, input, step);

	if (err)
		icm_trace_out_of_turn(&id->pub, input);
	return err;
}

/* For an input that comes with nothing. */
int icm_run_plain(struct icm_id *id, enum icm_input input)
{
	struct icm_step step __uninitialized;

	return icm_run(id, input, icm_step_init(&step, NULL));
}

void icm_run_turn(struct icm_id *id)
{
	struct icm_step step __uninitialized;

	spin_lock_irq(&id->lock);
	icm_run_any(id, ICM_TURN, icm_step_init(&step, NULL));
	spin_unlock_irq(&id->lock);
}

void icm_run_timer(struct timer_list *timer)
{
	struct icm_id *id = container_of(timer, struct icm_id, timer);
	struct icm_peer *peer = NULL;
	struct icm_step step __uninitialized;

	icm_step_init(&step, NULL);
	spin_lock_irq(&id->lock);
	/* In these states the timer may send. The route lookup needs interrupts enabled. */
	if (icm_machine_awaited(&id->machine) != ICM_TYPES ||
	    icm_machine_is(&id->machine, ICM_IN(RETRACTED) | ICM_IN(ABANDONED))) {
		peer = icm_peer_get(id->way.peer);
		spin_unlock_irq(&id->lock);
		step.mute = !icm_route_exists(&peer->attr);
		icm_peer_put(peer);
		spin_lock_irq(&id->lock);
	}
	/* If another CPU has set the timer meanwhile, @armed is still right. */
	if (!timer_pending(timer))
		id->armed = 0;
	icm_run_any(id, ICM_TICK, &step);
	spin_unlock_irq(&id->lock);
	icm_tell_if_unanswered(id);
	icm_id_put(id);
}
