// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rules of the game. At each instant, packets arrive, timers fire and owners call, in any
 * order. Then time moves on to the next timer or the end of a packet's life, and each packet
 * that has not arrived is either lost or delayed.
 */
#include "explore/world.h"

#define CLIENT_QPN	0x11
#define SERVER_QPN	0x21
#define TRIES		2
/* Timers fire on the clock's next tick, as in the kernel. Jitter would else multiply the states. */
#define CLOCK_TICK	(16 * MS)
/* The last tick inside TIMEWAIT. The first repeat is due before that. */
#define PACKET_LIFE	(48 * MS)

struct world world;

static const struct scenario *scenario;
static u8 max_mishaps;

/* A try takes the client 128 ms and the server 64. TIMEWAIT is 64 ms, and an MRA asks for 512. */
static struct terms terms = {
	.response_time = 14, .packet_life = 13, .retries = TRIES - 1, .mra_time = 17,
};

/* A lane would go on learning the peer's speed, and no two states would be the same. */
static void reset_idle_lanes(struct host *host)
{
	u32 busy = 0;
	struct conn *conn;

	for_each_conn(conn, host)
		if (conn->m.retry.phase != ICM_RETRY_OFF)
			busy |= BIT(conn->m.retry.lane);
	for (int i = 0; i < ICM_LANES; i++) {
		struct icm_lane *lane = &host->peers->lanes[i];
		u32 in_window = lane->in_window;

		if (busy & BIT(i))
			continue;
		memset(lane, 0, sizeof(*lane));
		lane->in_window = in_window;
		lane->response_us = 100;
	}
}

void world_start(const struct scenario *chosen, bool fast, bool deep)
{
	scenario = chosen;
	max_mishaps = scenario->bound[deep];
	terms.service = scenario->service;
	now = 1024 * MS;
	memset(&world, 0, sizeof(world));
	for (int side = 0; side < SIDES; side++) {
		struct host *host = &world.hosts[side];

		host_init(host, side, MAX_CONNS, 1);
		host->fast = fast;
		if (scenario->stock & BIT(side))
			host->engine = &stock_engine;
		reset_idle_lanes(host);
	}
	/* Stock does not answer every repeat, so timeouts need no excuse. */
	if (scenario->stock)
		world.setbacks = TRIES;
}

void world_end(void)
{
	for (int side = 0; side < SIDES; side++)
		host_free(&world.hosts[side]);
}

void world_send(struct host *from, u32 to, const union icm_mad *mad, struct conn *conn)
{
	bool matters = icm_mad_type(mad) == ICM_DREQ || (scenario->mishaps & SEND_ERROR);

	require(world.n_packets < MAX_PACKETS, "the network is flooded");
	world.packets[world.n_packets++] = (struct packet){
		.deadline = now + PACKET_LIFE,
		.mad = mad_intern(mad),
		.to = to,
		.sender = conn && matters ? (u8)be32_to_cpu(conn->m.local_id) : NO_SENDER,
	};
}

void world_event(struct conn *conn, enum ib_cm_event_type event)
{
	world.asleep[conn->host->address] = false;
	if (event == IB_CM_REQ_ERROR || event == IB_CM_REP_ERROR || event == IB_CM_DREQ_ERROR ||
	    event == IB_CM_SIDR_REQ_ERROR)
		require(world.setbacks == TRIES, "%s times out, though its tries were enough",
			conn_name(conn));
}

static void add_setbacks(int count)
{
	world.setbacks = min(world.setbacks + count, TRIES);
}

static bool may_have(enum mishap mishap)
{
	return (scenario->mishaps & mishap) && world.mishaps < max_mishaps;
}

static bool any_owner_is(const struct host *host, u32 phases, u32 qpn)
{
	struct conn *conn;

	for_each_conn(conn, host)
		if (owner_is(conn, phases) && (!qpn || conn->owner.qpn == qpn))
			return true;
	return false;
}

#define USING_QP	(~(u32)(IN(DRAINING) | IN(DONE) | IN(GONE)))

static u32 first_free_qpn(const struct host *host)
{
	u32 qpn = host->address == CLIENT ? CLIENT_QPN : SERVER_QPN;

	while (any_owner_is(host, USING_QP, qpn))
		qpn++;
	return qpn;
}

/* The next instant at which something is due, or 0. */
static ktime_t next_instant(u32 lost)
{
	ktime_t next = 0, due;
	struct conn *conn;

	for (int side = 0; side < SIDES; side++) {
		for_each_conn(conn, &world.hosts[side]) {
			due = icm_machine_due(&conn->m);
			if (due && (!next || due < next))
				next = due;
		}
	}
	for (int i = 0; i < world.n_packets; i++)
		if (!(lost & BIT(i)) && (!next || world.packets[i].deadline < next))
			next = world.packets[i].deadline;
	return (next + CLOCK_TICK - 1) / CLOCK_TICK * CLOCK_TICK;
}

static bool may_wait(u32 lost, u32 delayed)
{
	int cost = __builtin_popcount(delayed | (scenario->mishaps & LOSS ? lost : 0));

	return world.mishaps + cost <= max_mishaps && (!delayed || (scenario->mishaps & DELAY));
}

static struct move *list_waits(struct move *move)
{
	ktime_t next = next_instant(0);
	u32 fresh = 0, lost;

	if (next <= now)
		return move;
	for (int i = 0; i < world.n_packets; i++)
		fresh |= world.packets[i].delayed ? 0 : BIT(i);
	/* Each subset of the fresh packets. */
	lost = fresh;
	do {
		if (may_wait(lost, fresh & ~lost))
			*move++ = (struct move){ MOVE_WAIT, .detail = lost };
		lost = (lost - 1) & fresh;
	} while (lost != fresh);
	return move;
}

static bool may_call(enum side side)
{
	return !world.asleep[side] || may_have(LATE_CALL);
}

static bool makes_sense(const struct conn *conn, enum icm_input call)
{
	const struct conn *client;

	if (call == ICM_DO_DECLINE)
		return owner_is(conn, IN(ASKED));
	if (call != ICM_DO_ESTABLISH)
		return true;
	/* Data comes only from a client that is connected to this very id. */
	client = host_find(&world.hosts[CLIENT], conn->m.remote_id);
	return client && owner_is(client, IN(CONNECTED)) && client->m.remote_id == conn->m.local_id;
}

static struct move *list_conn_moves(struct move *move, u8 side, u8 index)
{
	const struct conn *conn = world.hosts[side].conns[index];
	ktime_t due = icm_machine_due(&conn->m);

	for (u32 call = ICM_DO_REP; call <= ICM_DO_DECLINE && may_call(side); call++) {
		if (!(scenario->calls[side] & BIT(call)) || !owner_may(conn, call) ||
		    !makes_sense(conn, call))
			continue;
		*move++ = (struct move){ MOVE_CALL, side, index, call };
		if (call == ICM_DO_MRA)
			*move++ = (struct move){ MOVE_CALL_WITHHELD, side, index, call };
	}
	if (due && due <= now)
		*move++ = (struct move){ MOVE_TICK, side, index };
	if (may_have(EVICT) && owner_is(conn, IN(DONE) | IN(GONE)) &&
	    icm_machine_is(&conn->m, ICM_OVER))
		*move++ = (struct move){ MOVE_EVICT, side, index };
	return move;
}

static struct move *list_host_moves(struct move *move, u8 side)
{
	const struct host *host = &world.hosts[side];

	for (u8 i = 0; i < host->n_conns; i++)
		move = list_conn_moves(move, side, i);
	if (side == CLIENT && world.connects < scenario->connects && may_call(side) &&
	    first_free_qpn(host) < CLIENT_QPN + scenario->qps)
		*move++ = (struct move){ MOVE_CONNECT, side };
	if (side == SERVER && !host->listening)
		*move++ = (struct move){ MOVE_LISTEN, side };
	if (may_have(RESTART) && host->n_conns && !world.crowded[side])
		*move++ = (struct move){ MOVE_RESTART, side };
	if (world.crowded[side] || (may_have(CROWD) && host->fast))
		*move++ = (struct move){ MOVE_CROWD, side };
	return move;
}

int world_moves(struct move *moves)
{
	struct move *move = moves;

	for (u8 i = 0; i < world.n_packets; i++) {
		const struct packet *packet = &world.packets[i];

		*move++ = (struct move){ MOVE_DELIVER, .index = i };
		if (may_have(DUPLICATE))
			*move++ = (struct move){ MOVE_DUPLICATE, .index = i };
		if (may_have(SEND_ERROR) && !packet->delayed && packet->sender != NO_SENDER)
			*move++ = (struct move){ MOVE_SEND_ERROR, .index = i };
	}
	for (int side = 0; side < SIDES; side++)
		move = list_host_moves(move, side);
	return list_waits(move) - moves;
}

static struct packet take_packet(int index)
{
	struct packet packet = world.packets[index];

	world.packets[index] = world.packets[--world.n_packets];
	return packet;
}

static struct conn *sender_of(const struct packet *packet)
{
	return packet->sender == NO_SENDER ? NULL : world.hosts[!packet->to].conns[packet->sender];
}

static void deliver(struct packet packet)
{
	const union icm_mad *mad = mad_interned(packet.mad);
	struct host *host = &world.hosts[packet.to];
	struct conn *conn = host_find(host, mad->receiver_id);

	trace("host %u receives %s", packet.to, mad_name(mad));
	/* Stock drops a DREQ while its owner has not answered the REP. */
	if (host->engine == &stock_engine && conn && owner_is(conn, IN(ACCEPTED)) &&
	    sender_of(&packet))
		excuse_loss(sender_of(&packet), icm_mad_type(mad));
	host->engine->receive(host, !packet.to, mad);
}

static void duplicate(struct packet *packet)
{
	trace("%s is duplicated", mad_name(mad_interned(packet->mad)));
	packet->delayed = true;
	deliver(*packet);
}

static void fail_to_send(struct packet packet)
{
	const union icm_mad *mad = mad_interned(packet.mad);

	trace("%s cannot be sent", mad_name(mad));
	excuse_loss(sender_of(&packet), icm_mad_type(mad));
	ours_send_failed(sender_of(&packet), icm_mad_type(mad));
}

static void wait(u32 lost)
{
	ktime_t next = next_instant(lost);

	for (int i = world.n_packets - 1; i >= 0; i--) {
		struct packet *packet = &world.packets[i];
		const union icm_mad *mad = mad_interned(packet->mad);

		if (packet->delayed)
			continue;
		trace("%s is %s", mad_name(mad), lost & BIT(i) ? "lost" : "delayed");
		add_setbacks(1);
		if (lost & BIT(i)) {
			world.mishaps += !!(scenario->mishaps & LOSS);
			if (sender_of(packet))
				excuse_loss(sender_of(packet), icm_mad_type(mad));
			take_packet(i);
		} else {
			world.mishaps++;
			packet->delayed = true;
		}
	}
	for (int side = 0; side < SIDES; side++) {
		if (any_owner_is(&world.hosts[side], OWING_ANSWER, 0))
			add_setbacks(TRIES);
		world.asleep[side] = scenario->mishaps & LATE_CALL;
	}
	now = max(now, next);
}

static void wake(enum side side)
{
	world.mishaps += world.asleep[side];
	world.asleep[side] = false;
}

static void call(struct conn *conn, enum icm_input input, bool withhold)
{
	if (input == ICM_DO_REP)
		conn->owner.qpn = first_free_qpn(conn->host);
	if (input == ICM_DO_DECLINE)
		add_setbacks(1);
	owner_call(conn, input, &terms, withhold);
}

static void restart(struct host *host)
{
	host_restart(host);
	world.asleep[host->address] = false;
	for (int i = 0; i < world.n_packets; i++)
		if (world.packets[i].to != host->address)
			world.packets[i].sender = NO_SENDER;
}

static void make_mishap(const struct move *move, struct host *host)
{
	world.mishaps += move->kind != MOVE_CROWD || !world.crowded[move->side];
	if (move->kind != MOVE_DUPLICATE)
		add_setbacks(TRIES);

	if (move->kind == MOVE_DUPLICATE) {
		duplicate(&world.packets[move->index]);
	} else if (move->kind == MOVE_SEND_ERROR) {
		fail_to_send(take_packet(move->index));
	} else if (move->kind == MOVE_RESTART) {
		restart(host);
	} else if (move->kind == MOVE_EVICT) {
		ours_evict(host->conns[move->index]);
	} else {
		world.crowded[move->side] ^= true;
		ours_crowd(host, !move->side, world.crowded[move->side]);
	}
}

/* Where calls are counted, owners do not put off destroying an id that is done. */
static void tidy_up(void)
{
	struct conn *conn;

	for (int side = 0; side < SIDES; side++)
		for_each_conn(conn, &world.hosts[side])
			if (owner_is(conn, IN(DONE)))
				owner_call(conn, ICM_DO_DESTROY, &terms, false);
}

static void check_world(void)
{
	bool at_rest = !next_instant(0) && !world.crowded[CLIENT] && !world.crowded[SERVER];
	struct conn *conn;

	for (int side = 0; side < SIDES; side++) {
		struct host *host = &world.hosts[side];

		check_lanes(host, world.crowded[side] ? ICM_WINDOW : 0);
		check_no_stale(host);
		reset_idle_lanes(host);
		if (!at_rest)
			continue;
		world.asleep[side] = false;
		check_at_rest(host);
		for_each_conn(conn, host)
			check_agreement(conn, &world.hosts[!side]);
	}
}

void world_make(const struct move *move)
{
	struct host *host = &world.hosts[move->side];

	switch (move->kind) {
	case MOVE_CONNECT:
		wake(move->side);
		world.connects++;
		owner_connect(host, SERVER, first_free_qpn(host), &terms);
		break;
	case MOVE_CALL:
	case MOVE_CALL_WITHHELD:
		wake(move->side);
		call(host->conns[move->index], move->detail, move->kind == MOVE_CALL_WITHHELD);
		break;
	case MOVE_DELIVER:
		deliver(take_packet(move->index));
		break;
	case MOVE_TICK:
		trace("%s: the timer fires", conn_name(host->conns[move->index]));
		host->engine->tick(host->conns[move->index]);
		break;
	case MOVE_WAIT:
		wait(move->detail);
		break;
	case MOVE_LISTEN:
		trace("host %u listens", host->address);
		host->listening = true;
		break;
	default:
		make_mishap(move, host);
	}
	if (scenario->mishaps & LATE_CALL)
		tidy_up();
	check_world();
}
