// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each message of a port comes through here, in the MAD layer's thread. Nothing on the way
 * waits for a client, an adapter or a neighbour.
 */
#include "../cma/compat/kernel.h"
#include "keys.h"
#include "proto/match.h"
#include "receive.h"
#include "req_path.h"
#include "request.h"
#include "run.h"
#include "trace.h"
#include "waiting.h"

static struct icm_id *icm_find_addressee(const struct icm_arrival *in)
{
	struct icm_id *id = NULL;

	if (icm_names_senders_id(&in->msg))
		id = icm_find_request(in->port->dev, &in->sender, &in->msg);
	if (!id && in->msg.receiver_id)
		id = icm_id_find(in->msg.receiver_id);
	return id;
}

/* The two sides do not move to an alternate path at the same moment, so both paths count. */
static bool icm_is_from_peer(const struct icm_id *id, const struct icm_arrival *in)
{
	return id->dev == in->port->dev &&
	       (icm_arrival_is_from(in, &id->way) ||
		(id->alternate && icm_arrival_is_from(in, id->alternate)));
}

/* Returns ICM_STRAY with @dropped set if the sender is not the connection's peer. */
static enum icm_input icm_input_for(const struct icm_id *id, const struct icm_arrival *in,
				    bool *dropped)
{
	const struct icm_machine *m = &id->machine;

	lockdep_assert_held(&id->lock);

	/* The id has no connection, or has got a new one since it was looked up. */
	if (icm_machine_is(m, ICM_IN(IDLE) | ICM_IN(LISTEN)) ||
	    (!icm_names_senders_id(&in->msg) && in->msg.receiver_id != m->local_id) ||
	    (icm_is_request(in->msg.type) && m->active))
		return ICM_STRAY;
	*dropped = !icm_is_from_peer(id, in);
	if (!*dropped)
		return icm_match(m, &in->msg);
	icm_arrival_drop(in, ICM_WRONG_SENDER);
	return ICM_STRAY;
}

static void icm_note_rep(struct icm_id *id, const struct cm_rep_msg *rep)
{
	id->qp.sq_psn = IBA_GET(CM_REP_STARTING_PSN, rep);
	id->qp.responder_resources = IBA_GET(CM_REP_INITIATOR_DEPTH, rep);
	id->qp.initiator_depth = IBA_GET(CM_REP_RESPONDER_RESOURCES, rep);
	id->qp.rnr_retry_count = IBA_GET(CM_REP_RNR_RETRY_COUNT, rep);
	if (id->alternate)
		id->alternate->ack_timeout = icm_ack_timeout(IBA_GET(CM_REP_TARGET_ACK_DELAY, rep),
							     id->alternate->path.packet_life_time);
}

static void icm_claim_qp(struct icm_id *id, const struct icm_arrival *in, u32 qpn)
{
	/* The id's own entry may be left from an earlier connection, and must not be found. */
	icm_remove_qp(id);
	icm_supersede(id->dev, &in->sender, in->msg.guid, qpn);
	/* Without the entry the connection works, but would not be seen to be stale. */
	if (icm_add_qp(id, &in->sender, in->msg.guid, qpn))
		trace_icm_insert_failed_err(in->msg.sender_id);
}

/* Drops the lock for a moment. Returns the way that the LAP offers, or an error. */
static struct icm_way *icm_lap_way(struct icm_id *id, const struct icm_arrival *in)
	__must_hold(&id->lock)
{
	__be16 pkey = id->way.path.pkey;
	u8 mtu = id->way.path.mtu;
	struct icm_way *way;

	spin_unlock_irq(&id->lock);
	way = icm_lap_read_path(in, pkey, mtu);
	spin_lock_irq(&id->lock);
	return way;
}

/* Returns false if the message is not @id's after all. */
static bool icm_receive_on(struct icm_id *id, struct icm_arrival *in)
{
	struct icm_way *alternate = NULL;
	bool dropped = false, got_rep;
	enum icm_input input;
	struct icm_step step __uninitialized;
	u32 qpn;

	icm_step_init(&step, NULL)->wc = in->wc;
	step.ctx.msg = &in->msg;

	spin_lock_irq(&id->lock);
	input = icm_input_for(id, in, &dropped);
	if (input == ICM_GOT_LAP) {
		alternate = icm_lap_way(id, in);
		input = IS_ERR(alternate) ? ICM_GOT_NONSENSE : icm_input_for(id, in, &dropped);
	}
	if (input == ICM_STRAY && !dropped && in->msg.type == ICM_REP)
		trace_icm_rep_unknown_err(&id->pub);
	if (input == ICM_STRAY || icm_run(id, input, &step)) {
		step.act.duplicate = false;
		step.act.event = ICM_NO_EVENT;
	}
	if (input == ICM_GOT_REQUEST_AGAIN && step.act.send &&
	    icm_machine_is(&id->machine, ICM_AWAITING_RTU))
		WRITE_ONCE(id->tally.unheard, id->tally.unheard + 1);
	got_rep = step.act.event == IB_CM_REP_RECEIVED;
	if (got_rep)
		icm_note_rep(id, &in->mad->rep);
	if (step.act.event == IB_CM_LAP_RECEIVED) {
		swap(alternate, id->alternate);
		id->has_migrated = false;
	}
	qpn = id->machine.remote_qpn;
	spin_unlock_irq(&id->lock);

	in->wc = step.wc;
	if (step.act.duplicate)
		icm_count(in->port, ICM_RX_DUPLICATES, in->msg.type);
	if (got_rep)
		icm_claim_qp(id, in, qpn);
	if (!IS_ERR(alternate))
		icm_way_free(alternate);
	return input != ICM_STRAY || dropped;
}

static void icm_answer_stranger(const struct icm_arrival *in, const struct rdma_ah_attr *reply)
{
	const struct icm_msg *msg = &in->msg;
	union icm_mad answer;

	if (!icm_answer_stray(msg, &answer)) {
		icm_arrival_drop(in, ICM_UNMATCHED);
		return;
	}
	if (msg->type == ICM_DREQ) {
		icm_count(in->port, ICM_RX_DUPLICATES, ICM_DREQ);
		trace_icm_no_priv_err(msg->receiver_id, msg->sender_id);
		trace_icm_issue_drep(msg->receiver_id, msg->sender_id);
	} else {
		trace_icm_remote_no_priv_err(msg->sender_id);
		trace_icm_issue_rej(msg->receiver_id, msg->sender_id);
	}
	icm_arrival_answer(in, reply, &answer);
}

/* A message that belongs to no connection. */
static void icm_receive_stray(struct icm_arrival *in)
{
	enum icm_type type = in->msg.type;
	struct neighbour *awaited;
	struct rdma_ah_attr reply;
	int err;

	/* A REJ gets no answer, but it must not overtake the waiting request that it withdraws. */
	if (!icm_is_request(type) && type != ICM_REP && type != ICM_DREQ &&
	    !(icm_names_senders_id(&in->msg) && icm_anybody_waits())) {
		icm_arrival_drop(in, ICM_UNMATCHED);
		return;
	}

	err = icm_arrival_reply_address(in, &reply, &awaited);
	if (err == -EAGAIN && !in->has_waited)
		icm_wait_for_neighbour(in, awaited);
	else if (err)
		icm_arrival_turn_away(in, IB_CM_REFUSED_NO_WAY_BACK);
	else if (icm_is_request(type))
		icm_request(in, &reply);
	else
		icm_answer_stranger(in, &reply);

	if (err == -EAGAIN)
		neigh_release(awaited);
	if (!err)
		rdma_destroy_ah_attr(&reply);
}

/* Acts on a message, and frees it unless something has kept it. */
void icm_dispatch(struct icm_arrival *in)
{
	struct icm_device *dev = in->port->dev;
	struct icm_id *id;

	mutex_lock(&dev->rx_lock);
	if (!icm_is_gone(dev)) {
		id = icm_find_addressee(in);
		if (!id || !icm_receive_on(id, in))
			icm_receive_stray(in);
		icm_id_put(id);
	}
	mutex_unlock(&dev->rx_lock);
	if (in->wc)
		ib_free_recv_mad(in->wc);
}

void icm_on_received(struct ib_mad_agent *agent, struct ib_mad_send_buf *unused,
		     struct ib_mad_recv_wc *wc)
{
	struct icm_arrival in __uninitialized;
	int err = icm_arrival_read(&in, agent->context, wc);

	if (in.msg.type != ICM_TYPES)
		icm_count(in.port, ICM_RX_MSGS, in.msg.type);
	if (err) {
		icm_arrival_drop(&in, ICM_MALFORMED);
		ib_free_recv_mad(wc);
	} else {
		icm_dispatch(&in);
	}
}
