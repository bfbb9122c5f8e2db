// SPDX-License-Identifier: GPL-2.0-only
/*
 * Asking again, out of the client's sight, when a request has failed for a passing cause:
 * the peer had an old connection with our QP number, it wants a smaller MTU, or its address
 * has moved. A lower id serves one request only, so each try is a new connection.
 */
#include "base/link.h"
#include "conn/blame.h"
#include "conn/dial.h"
#include "conn/state.h"
#include "diag/counters.h"
#include "offer.h"
#include "redial.h"

/*
 * A peer forgets the old connection when we have answered its DREQ. The pauses double, and
 * add up to five seconds, by when a stock peer has repeated a DREQ that was lost.
 */
#define CMA_REDIAL_FIRST_MS	10
#define CMA_REDIALS_MAX		9

/* Replaces the id's connection by one that has sent the same request. A failure keeps the old. */
static int cma_redial(struct cma_id *id)
{
	struct cma_conn *old = id->conn, *conn = cma_alloc_for(&id->owner, sizeof(*conn));
	struct cma_dial *dial = old->dial;
	struct cma_offer offer;
	int err;

	lockdep_assert_held(&id->handler_lock);
	lockdep_assert_held(&id->lock);
	if (!conn)
		return -ENOMEM;
	cma_conn_setup(conn, id, id->port, id->proto, old->notify);
	conn->active = true;
	cma_offer_fill(&offer, id, &dial->param, &dial->ece);
	err = id->proto->open(conn);
	if (!err)
		err = id->proto->connect(conn, &offer);
	if (err) {
		cma_conn_drop(conn, id);
		return err;
	}

	cma_conn_tally(id);
	conn->state = CMA_CONN_DIALING;
	conn->followed = old->followed;
	conn->addr_removed = old->addr_removed;
	cma_facts_note(&conn->facts, READ_ONCE(old->facts.event), READ_ONCE(old->facts.event_at));
	strscpy(conn->facts.gone_netdev, old->facts.gone_netdev, sizeof(conn->facts.gone_netdev));
	conn->facts.path_mtu = cma_path_mtu(id->pub.route.path_rec);
	swap(conn->dial, old->dial);
	/* It is not running yet, so nothing points at it. */
	swap(conn->watch, old->watch);
	if (old->deadline.when)
		cma_deadline_set(&conn->deadline, id, CMA_W_CONN, cma_ms_until(old->deadline.when));
	cma_deadline_clear(&old->deadline);
	/* Pairs with cma_id_lower(). The old one is freed after a grace period. */
	smp_store_release(&id->conn, conn);
	rcu_assign_pointer(id->facts, &conn->facts);
	cma_view_flush(&id->view);
	cma_conn_drop(old, id);

	dial->redials++;
	cma_count_port(cma_id_net(id), id->port, RDMA_CM_C_REDIALS);
	return 0;
}

static bool cma_wants_smaller_mtu(struct cma_id *id, const struct cma_news *news)
{
	return news->reason == RDMA_CM_R_MTU_MISMATCH && news->mtu &&
	       news->mtu < id->pub.route.path_rec->mtu;
}

/* Returns true if @news is a refusal that the client need not hear, as another try will follow. */
bool cma_redial_later(struct cma_id *id, const struct cma_news *news)
{
	struct cma_conn *conn = id->conn;
	struct cma_dial *dial = conn->dial;
	u32 pause_ms;

	if (!dial || news->type != RDMA_CM_EVENT_REJECTED || dial->redials >= CMA_REDIALS_MAX)
		return false;
	if (news->reason == RDMA_CM_R_STALE_CONNECTION)
		pause_ms = CMA_REDIAL_FIRST_MS << dial->redials;
	else if (cma_wants_smaller_mtu(id, news))
		pause_ms = 0;
	else
		return false;
	/* The refusal says more than a timeout would. */
	if (conn->deadline.when && cma_ms_until(conn->deadline.when) <= 2 * pause_ms)
		return false;
	cma_deadline_set(&dial->pause, id, CMA_W_CONN, pause_ms);
	return true;
}

/* Returns the refusal if the client must hear it after all, else NULL. */
const struct cma_news *cma_redial_if_due(struct cma_id *id)
{
	const struct cma_news *refusal = NULL;
	struct cma_conn *conn = id->conn;

	mutex_lock(&id->lock);
	if (conn->dial && cma_deadline_passed(&conn->dial->pause)) {
		refusal = &conn->news[CMA_NEWS_END];
		if (cma_wants_smaller_mtu(id, refusal))
			id->pub.route.path_rec->mtu = refusal->mtu;
		if (!cma_redial(id))
			refusal = NULL;
	}
	mutex_unlock(&id->lock);
	return refusal;
}

/* The next hop has moved to @lladdr. Returns whether the request has followed it there. */
bool cma_redial_to(struct cma_id *id, const u8 *lladdr)
{
	struct cma_dial *dial = id->conn->dial;

	if (!id->port->link->follow || dial->redials >= CMA_REDIALS_MAX)
		return false;
	cma_doubt_stop(&dial->doubt);
	id->port->link->follow(id, lladdr);
	if (cma_redial(id))
		return false;
	id->conn->followed = true;
	cma_deadline_clear(&dial->pause);
	cma_doubt_start(&dial->doubt);
	return true;
}
