// SPDX-License-Identifier: GPL-2.0-only
/* What must hold after each step, and once nothing moves any more. */
#include "model/model.h"

static const u32 shown_states[PHASES] = {
	[NEW]		= ICM_IN(IDLE),
	[REQUESTING]	= ICM_AWAITING_REP,
	[ASKED]		= ICM_HOLDING_REQ,
	[ACCEPTING]	= ICM_AWAITING_RTU,
	[ACCEPTED]	= ICM_HOLDING_REP,
	[CONNECTED]	= ICM_IN(ESTABLISHED),
	[LEAVING]	= ICM_IN(DREQ_SENT),
	[TOLD_TO_LEAVE]	= ICM_IN(DREQ_RCVD),
	[QUERYING]	= ICM_IN(SIDR_REQ_SENT),
	[QUERIED]	= ICM_IN(SIDR_REQ_RCVD),
	[DRAINING]	= ICM_IN(TIMEWAIT),
	[DONE]		= ICM_IN(IDLE),
	[GONE]		= ICM_IN(IDLE) | ICM_IN(TIMEWAIT),
};

void check_conn(const struct conn *conn)
{
	const struct owner *owner = &conn->owner;
	ktime_t due = icm_machine_due(&conn->m);

	require(BIT(icm_machine_public_state(&conn->m)) & shown_states[owner->phase],
		"the owner of %s is %s", conn_name(conn), phase_names[owner->phase]);
	if (owner_is(conn, WAITING | IN(DRAINING)) || icm_machine_is(&conn->m, ICM_OVER))
		require(due, "%s waits without a timer", conn_name(conn));
	else
		require(!due, "%s has a timer, but nothing to wait for", conn_name(conn));
	if (owner_is(conn, WAITING) && !owner->got_mra)
		require(due <= owner->deadline, "%s will give up late", conn_name(conn));
	if (owner_is(conn, IN(DONE) | IN(GONE)))
		require(due <= ktime_add_ms(now, ICM_LINGER_MAX_MS), "%s lingers too long",
			conn_name(conn));
}

/* For a host with one peer. @crowd is what ours_crowd() has put in each window. */
void check_lanes(const struct host *host, u32 crowd)
{
	u32 queued[ICM_LANES] = {}, in_window[ICM_LANES] = {};
	const struct icm_lane *lanes = host->peers->lanes;
	struct conn *conn;

	for_each_conn(conn, host) {
		queued[conn->m.retry.lane] += conn->m.retry.phase == ICM_RETRY_QUEUED;
		in_window[conn->m.retry.lane] += conn->m.retry.phase == ICM_RETRY_IN_WINDOW;
	}
	for (int i = 0; i < ICM_LANES; i++)
		require(lanes[i].queued == queued[i] && lanes[i].in_window == in_window[i] + crowd,
			"lane %d of host %u has lost count", i, host->address);
}

/* A peer's QP serves one connection. */
void check_no_stale(const struct host *host)
{
	const u32 paired = IN(ASKED) | IN(ACCEPTING) | IN(ACCEPTED) | IN(CONNECTED);
	struct conn *a, *b;

	for_each_conn(a, host) {
		if (!owner_is(a, paired))
			continue;
		for_each_conn(b, host)
			require(a == b || !owner_is(b, paired) || a->peer != b->peer ||
				a->m.remote_guid != b->m.remote_guid ||
				a->m.remote_qpn != b->m.remote_qpn,
				"%s and %s have the same QP", conn_name(a), conn_name(b));
	}
}

/* The network has lost a message. A DREQ need not outlast more losses than it has tries. */
void excuse_loss(struct conn *sender, enum icm_type type)
{
	struct excuses *excuses = &sender->excuses;

	if (type != ICM_DREQ || excuses->may_strand_peer)
		return;
	/* The time that it spent waiting for the window counts as tries. */
	if (++excuses->dreqs_lost >= sender->owner.patience.tries || excuses->dreq_was_queued)
		excuses->may_strand_peer = true;
}

/* With no packet and no timer left, nobody may be connected to an end that has gone. */
void check_agreement(const struct conn *conn, const struct host *other)
{
	const struct conn *partner = host_recall(other, conn->m.remote_id);

	/* Without a partner, the other host has restarted. */
	if (!owner_is(conn, IN(CONNECTED)) || !partner || partner->excuses.may_strand_peer)
		return;
	require(owner_is(partner, IN(CONNECTED)), "%s stays connected to %s, whose owner is %s",
		conn_name(conn), conn_name(partner), phase_names[partner->owner.phase]);
	require(partner->m.remote_id == conn->m.local_id &&
		conn->m.remote_qpn == partner->owner.qpn, "%s is connected to the wrong id or QP",
		conn_name(conn));
}

/* With no timer left, a host keeps only what has an owner, and its lanes are empty. */
void check_at_rest(const struct host *host)
{
	struct conn *conn;

	for_each_conn(conn, host)
		require(conn->freed == owner_is(conn, IN(GONE)) && !icm_machine_due(&conn->m),
			"%s is left over", conn_name(conn));
	for (u32 i = 0; i < host->n_peers; i++)
		for (int lane = 0; lane < ICM_LANES; lane++)
			require(!host->peers[i].lanes[lane].queued &&
				!host->peers[i].lanes[lane].in_window,
				"lane %d of host %u is not empty", lane, host->address);
}
