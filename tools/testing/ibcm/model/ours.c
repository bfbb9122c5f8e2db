// SPDX-License-Identifier: GPL-2.0-only
/* Drives the protocol files as the kernel module does, without its locks, queues and addresses. */
#include "model/model.h"

static struct icm_context context(const struct conn *conn)
{
	return (struct icm_context){
		.now = now,
		.lanes = host_peer(conn->host, conn->peer)->lanes,
		.fast = conn->host->fast,
	};
}

static void follow_queue(struct conn *conn)
{
	struct peer *peer = host_peer(conn->host, conn->peer);
	bool queued = icm_machine_is_queued(&conn->m);

	if (conn->queued && (!queued || conn->queued_lane != conn->m.retry.lane)) {
		TAILQ_REMOVE(&peer->queues[conn->queued_lane], conn, queue_entry);
		conn->queued = false;
	}
	if (queued && !conn->queued) {
		conn->queued = true;
		conn->queued_lane = conn->m.retry.lane;
		conn->excuses.dreq_was_queued |= conn->queued_lane == ICM_LANE_DREQ;
		TAILQ_INSERT_TAIL(&peer->queues[conn->queued_lane], conn, queue_entry);
	}
}

static void carry_out(struct conn *conn, const struct icm_actions *act, const struct icm_msg *msg)
{
	trace("    now %s", conn_name(conn));
	follow_queue(conn);
	if (act->send)
		host_send(conn->host, conn->peer, act->send, conn);
	if (act->event != ICM_NO_EVENT)
		owner_hear(conn, act->event, msg);
	conn->freed = icm_machine_is_done(&conn->m);
	if (driver->timer_set)
		driver->timer_set(conn);
}

static void give_turns(struct peer *peer)
{
	struct icm_context ctx;
	struct icm_actions act;
	struct conn *conn;

	for (int lane = 0; lane < ICM_LANES; lane++) {
		while (icm_lane_has_turn(&peer->lanes[lane])) {
			conn = TAILQ_FIRST(&peer->queues[lane]);
			require(conn, "a lane counts a queued message that is not there");
			ctx = context(conn);
			icm_machine_turn(&conn->m, &ctx, &act);
			require(act.send, "%s does not take its turn", conn_name(conn));
			carry_out(conn, &act, NULL);
		}
	}
}

static int step(struct conn *conn, enum icm_input input, const struct icm_context *ctx)
{
	struct icm_actions act;
	int err = icm_machine_step(&conn->m, input, ctx, &act);

	if (err)
		return err;
	carry_out(conn, &act, ctx->msg);
	give_turns(host_peer(conn->host, conn->peer));
	return 0;
}

static void step_unprompted(struct conn *conn, enum icm_input input)
{
	struct icm_context ctx = context(conn);

	require(!step(conn, input, &ctx), "%s has no rule for input %d", conn_name(conn), input);
	check_conn(conn);
}

/* Returns whether a connection was using the QP. */
static bool supersede(struct host *host, u32 from, u64 guid, u32 qpn)
{
	struct conn *old = host_find_by_qp(host, from, guid, qpn);

	if (!old || !icm_uses_qp(&old->m, guid, qpn))
		return false;
	trace("    %s is stale", conn_name(old));
	owner_superseded(old);
	step_unprompted(old, ICM_SUPERSEDE);
	return true;
}

static void receive_request(struct host *host, u32 from, const struct icm_msg *msg)
{
	struct icm_opening opening = { .local_guid = host_guid(host), .hi_tid = 1 };
	bool stale = msg->type == ICM_REQ && supersede(host, from, msg->guid, msg->qpn);
	struct icm_context ctx;
	union icm_mad answer;
	struct conn *conn;

	if (stale || !host->listening) {
		icm_refuse(msg, stale ? IB_CM_REJ_STALE_CONN : IB_CM_REJ_INVALID_SERVICE_ID, NULL,
			   &answer);
		host_send(host, from, &answer, NULL);
		return;
	}
	conn = host_new_request(host, from, msg);
	ctx = context(conn);
	ctx.msg = msg;
	ctx.opening = &opening;
	step(conn, msg->type == ICM_REQ ? ICM_GOT_REQ : ICM_GOT_SIDR_REQ, &ctx);
	if (msg->type == ICM_REQ)
		host_index_qp(conn);
	check_conn(conn);
}

static void receive_for(struct conn *conn, enum icm_input input, const struct icm_msg *msg)
{
	struct icm_context ctx = context(conn);

	if (input == ICM_GOT_REJ_AS_STALE && owner_is(conn, IN(ACCEPTING)))
		conn->excuses.may_come_again = true;
	ctx.msg = msg;
	if (!step(conn, input, &ctx) && input == ICM_GOT_REP) {
		supersede(conn->host, conn->peer, conn->m.remote_guid, conn->m.remote_qpn);
		host_index_qp(conn);
	}
	check_conn(conn);
}

static void receive(struct host *host, u32 from, const union icm_mad *mad)
{
	enum icm_input input = ICM_STRAY;
	struct conn *conn = NULL;
	union icm_mad answer;
	struct icm_msg msg;

	if (icm_parse(mad, &msg))
		return;
	if (icm_names_senders_id(&msg))
		conn = host_find_by_sender(host, from, &msg);
	if (!conn && msg.receiver_id)
		conn = host_find(host, msg.receiver_id);
	if (conn && conn->peer != from)
		return;
	if (conn)
		input = icm_match(&conn->m, &msg);

	if (input != ICM_STRAY)
		receive_for(conn, input, &msg);
	else if (icm_is_request(msg.type))
		receive_request(host, from, &msg);
	else if (icm_answer_stray(&msg, &answer))
		host_send(host, from, &answer, NULL);
}

static int call(struct conn *conn, enum icm_input input, const struct icm_context *given)
{
	struct icm_context ctx = context(conn);

	ctx.mad = given->mad;
	ctx.opening = given->opening;
	ctx.withhold = given->withhold;
	return step(conn, input, &ctx);
}

static void tick(struct conn *conn)
{
	struct icm_context ctx = context(conn);
	struct icm_actions act;
	ktime_t due = icm_machine_due(&conn->m);

	icm_machine_tick(&conn->m, &ctx, &act);
	require(due > now || !due || icm_machine_due(&conn->m) != due || act.send ||
		act.event != ICM_NO_EVENT, "the timer of %s does nothing", conn_name(conn));
	carry_out(conn, &act, NULL);
	give_turns(host_peer(conn->host, conn->peer));
	check_conn(conn);
}

const struct engine our_engine = { .receive = receive, .call = call, .tick = tick };

/* The device could not send one of @conn's messages. */
void ours_send_failed(struct conn *conn, enum icm_type type)
{
	if (icm_machine_awaited(&conn->m) != type)
		return;
	conn->excuses.may_strand_peer |= type == ICM_DREQ;
	conn->owner.deadline = now;
	step_unprompted(conn, ICM_EXPIRE);
}

/* For a connection that is over: the port remembers too many, or its id is used again. */
void ours_evict(struct conn *conn)
{
	trace("%s is evicted", conn_name(conn));
	conn->excuses.may_come_again = true;
	conn->excuses.may_strand_peer = true;
	step_unprompted(conn, ICM_EVICT);
}

/* Other connections, which are not modelled, fill or leave the windows to @address. */
void ours_crowd(struct host *host, u32 address, bool crowded)
{
	struct peer *peer = host_peer(host, address);

	trace("the windows of host %u %s", host->address, crowded ? "fill up" : "open");
	for (int lane = 0; lane < ICM_LANES; lane++)
		peer->lanes[lane].in_window += crowded ? ICM_WINDOW : -ICM_WINDOW;
	give_turns(peer);
}
