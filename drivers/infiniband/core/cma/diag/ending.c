// SPDX-License-Identifier: GPL-2.0-only
/* Recording how connections begin and end. */
#include "diag/counters.h"
#include "diag/ending.h"
#include "diag/explain.h"
#include "diag/history.h"
#include "diag/peers.h"
#include "diag/trace.h"

/* An older event on the link is unlikely to be why a connection ended. */
#define CMA_EVENT_RECENT_MS	(60 * MSEC_PER_SEC)

/* Counts a connection that has come up. The caller has filled in the id's facts. */
void cma_note_established(struct cma_id *id)
{
	const struct cma_facts *facts;
	struct net *net = cma_id_net(id);

	facts = rcu_dereference_protected(id->facts, lockdep_is_held(&id->lock));
	cma_count_port(net, id->port, RDMA_CM_C_ESTABLISHED);
	/* A UD id has only looked its peer up, and will have no ending. */
	if (id->pub.qp_type != IB_QPT_UD)
		cma_peers_note_up(cma_net_peers(net), cma_dst(id), facts->response_us);
}

/* We have had to send @more of the id's messages again. */
void cma_note_repeats(struct cma_id *id, u32 more)
{
	cma_peers_note_repeats(cma_net_peers(cma_id_net(id)), cma_dst(id), cma_id_is_passive(id),
			       more);
}

static void cma_report_end(struct cma_report *report, const struct cma_ending *ending)
{
	const struct cma_facts *facts = &report->id.facts;
	struct cma_report_end *end = &report->end;
	ktime_t now = ktime_get();

	report->ended = true;
	end->by = ending->by;
	end->how = ending->how;
	end->qp_state = ending->qp_state;
	end->unanswered = ending->unanswered;
	if (facts->established)
		end->lifetime_ms = ktime_ms_delta(now, facts->established);
	if (facts->event && ktime_ms_delta(now, facts->event_at) <= CMA_EVENT_RECENT_MS) {
		end->event = facts->event;
		end->event_age_ms = ktime_ms_delta(now, facts->event_at);
	}
	if (ending->killer) {
		end->killer = ending->killer->pid;
		end->killer_uid = ending->killer->uid;
		strscpy(end->killer_name, ending->killer->name, sizeof(end->killer_name));
	}
}

/*
 * Once for each connection that was established, before its id's teardown. @why is NULL for
 * a normal ending; any other is recorded as a failure too.
 */
void cma_record_ending(struct cma_id *id, const struct cma_ending *ending,
		       const struct cma_why *why)
{
	struct net *net = cma_id_net(id);
	struct cma_report report;
	struct cma_payer payer;

	lockdep_assert_held(&id->lock);

	cma_report_fill(&report, net, id, why);
	cma_report_end(&report, ending);
	payer = cma_payer_of(&id->owner, report.passive ? CMA_TENANT_PEERS : 0);
	cma_history_add_closed(cma_net_histories(net), &report, &payer);
	cma_peers_note_down(cma_net_peers(net), cma_dst(id));
	if (why)
		cma_record_report(net, id, why, &report);
}

static void cma_blame_ending(struct net *net, u64 id_cookie, const struct cma_why *why)
{
	struct cma_history *closed = &cma_net_histories(net)->closed;
	struct cma_report *kept, report;
	struct cma_payer payer = {};
	bool found = false;

	spin_lock_bh(&closed->lock);
	list_for_each_entry_reverse(kept, &closed->records, node) {
		if (kept->id.cookie != id_cookie || kept->reason)
			continue;
		kept->reason = why->reason;
		kept->status = why->status;
		kept->value = why->value;
		kept->end.unanswered = true;
		report = *kept;
		cma_report_hold(&report);
		/* The owner's cgroup may have gone, so this one record is charged to nobody. */
		payer.tenant = (kept->share->tenant & ~CMA_TENANT_PEERS) | CMA_TENANT_ENDINGS;
		found = true;
		break;
	}
	spin_unlock_bh(&closed->lock);
	if (!found)
		return;

	report.time = ktime_get_real_ns();
	trace_cm_failure(id_cookie, why);
	cma_keep_failure(net, &report, &payer);
	cma_report_put(&report);
}

/*
 * The peer has never answered the disconnect of an id that has gone, as its namespace may
 * have. If that ending is still listed as normal, it becomes a failure. Not for a hard irq.
 */
void cma_ending_unanswered(u64 net_cookie, u64 id_cookie, u32 waited_ms)
{
	const struct cma_why why = {
		.reason = RDMA_CM_R_DISCONNECT_TIMEOUT,
		.status = -ETIMEDOUT,
		.value = waited_ms,
	};
	struct net *net;

	/* A namespace leaves this list a grace period before its histories are freed. */
	rcu_read_lock();
	for_each_net_rcu(net) {
		if (net->net_cookie == net_cookie) {
			cma_blame_ending(net, id_cookie, &why);
			break;
		}
	}
	rcu_read_unlock();
}
