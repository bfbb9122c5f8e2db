// SPDX-License-Identifier: GPL-2.0-only
/*
 * Noticing a dead link or peer. All the connections from one source to one peer share a
 * keeper, so the probes do not grow with their number. The keeper only counts how long
 * the peer has been silent, and each connection is judged by its own keepalive time.
 */
#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <net/netns/hash.h>

#include "addr/source.h"
#include "base/id.h"
#include "base/owner.h"
#include "base/port.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "base/workqueue.h"
#include "conn/keepalive.h"
#include "conn/peer.h"
#include "diag/counters.h"
#include "diag/explain.h"

#define CMA_MIN_INTERVAL_MS	20

struct cma_keeper {
	struct cma_peer peer;
	struct cma_probe_key key;
	struct hlist_node node;
	unsigned int users;		/* watches, running or not */
	struct rb_root_cached running;	/* by time_ms */
	struct delayed_work work;	/* probes while a watch runs; frees the keeper at last */
	bool loopback;
	ktime_t peer_started;		/* as peer.started, once the watches have been told */

	/* A clock that stands still while a silence may be this host's own fault. */
	u64 clock_ms;
	u64 heard_at_ms;
	ktime_t last_look;
	u32 interval_ms;		/* from that look to the next; 0 at rest */
	bool hurried;			/* the next look has been brought forward */
};

/* Protects the table, and each keeper's watches and times. */
static DEFINE_SPINLOCK(cma_keeper_lock);
static DEFINE_HASHTABLE(cma_keepers, 10);

static struct cma_watch *to_watch(const struct rb_node *node)
{
	return rb_entry_safe(node, struct cma_watch, node);
}

static u32 cma_probe_interval(u32 time_ms)
{
	return max_t(u32, time_ms / CMA_PROBES, CMA_MIN_INTERVAL_MS);
}

static void cma_keeper_kick(struct cma_keeper *keeper, u32 delay_ms)
{
	mod_delayed_work(cma_wqs[CMA_WQ_KEEPALIVE], &keeper->work, msecs_to_jiffies(delay_ms));
}

/* The clock, should the peer turn out to be silent. If a look is late, we were the slow one. */
static u64 cma_keeper_clock(const struct cma_keeper *keeper)
{
	return keeper->clock_ms + min_t(u64, ktime_ms_delta(ktime_get(), keeper->last_look),
					  2 * keeper->interval_ms);
}

static void cma_keeper_judge(struct cma_keeper *keeper, enum cma_echo echo)
{
	struct cma_watch *watch;
	u64 limit_ms;

	lockdep_assert_held(&cma_keeper_lock);

	if (echo != CMA_ECHO_UNKNOWN)
		keeper->clock_ms = cma_keeper_clock(keeper);
	keeper->last_look = ktime_get();
	if (echo == CMA_ECHO_HEARD)
		keeper->heard_at_ms = keeper->clock_ms;
	if (echo == CMA_ECHO_HEARD || echo == CMA_ECHO_UNKNOWN)
		return;

	for (watch = to_watch(rb_first_cached(&keeper->running)); watch;
	     watch = to_watch(rb_next(&watch->node))) {
		/* A peer that is back just in time needs two intervals to be asked and answer. */
		limit_ms = watch->time_ms + 2 * keeper->interval_ms;
		if (keeper->clock_ms < keeper->heard_at_ms + limit_ms)
			break;
		if (keeper->clock_ms >= watch->since_ms + limit_ms)
			cma_post(watch->id,
				 echo == CMA_ECHO_BLOCKED ? CMA_W_LINK_DOWN : CMA_W_PEER_SILENT);
	}
}

static void cma_watch_check_restart(struct cma_watch *watch)
{
	if (ktime_before(watch->established, watch->keeper->peer_started))
		cma_post(watch->id, CMA_W_PEER_RESTARTED);
}

static void cma_keeper_note_restart(struct cma_keeper *keeper)
{
	struct rb_node *node;

	lockdep_assert_held(&cma_keeper_lock);
	if (keeper->peer_started == keeper->peer.started)
		return;
	keeper->peer_started = keeper->peer.started;
	for (node = rb_first_cached(&keeper->running); node; node = rb_next(node))
		cma_watch_check_restart(to_watch(node));
}

static bool cma_peer_is_reachable(const struct cma_peer *peer)
{
	union cma_addr src;

	cma_addr_to_ip(&peer->src, &src);
	return !cma_source_fault(peer->port, peer->net, peer->ifindex, peer->by_ip ? &src : NULL);
}

static void cma_keeper_probe(struct cma_keeper *keeper)
{
	struct cma_peer *peer = &keeper->peer;
	enum cma_echo echo = CMA_ECHO_HEARD;
	struct cma_watch *first;

	if (!cma_peer_is_reachable(peer)) {
		echo = CMA_ECHO_BLOCKED;
	} else if (!keeper->loopback) {
		echo = peer->proto->probe(peer);
		cma_count(peer->net, RDMA_CM_C_KEEPALIVE_PROBES);
	}

	spin_lock(&cma_keeper_lock);
	cma_keeper_note_restart(keeper);
	cma_keeper_judge(keeper, echo);
	first = to_watch(rb_first_cached(&keeper->running));
	keeper->interval_ms = first ? cma_probe_interval(first->time_ms) : 0;
	keeper->hurried = false;
	cma_keeper_kick(keeper, keeper->interval_ms);
	spin_unlock(&cma_keeper_lock);
}

static void cma_keeper_work(struct work_struct *work)
{
	struct cma_keeper *keeper = container_of(work, struct cma_keeper, work.work);
	struct cma_peer *peer = &keeper->peer;
	struct cma_watch *first;
	bool unused;

	spin_lock(&cma_keeper_lock);
	first = to_watch(rb_first_cached(&keeper->running));
	if (first) {
		peer->shortest_ms = first->time_ms;
		peer->longest_ms = to_watch(rb_last(&keeper->running.rb_root))->time_ms;
	} else {
		keeper->interval_ms = 0;
		keeper->hurried = false;
	}
	unused = !keeper->users;
	if (unused) {
		hash_del(&keeper->node);
		/* The last watch to leave may have queued us again. */
		cancel_delayed_work(&keeper->work);
	}
	spin_unlock(&cma_keeper_lock);

	if (first)
		cma_keeper_probe(keeper);
	else if (peer->proto->probe_stop)
		peer->proto->probe_stop(peer);
	if (unused) {
		put_net(peer->net);
		cma_device_put(peer->port->owner);
		kfree(keeper);
	}
}

/* Finds or makes the keeper of the id's peer, and counts one more user of it. */
static struct cma_keeper *cma_keeper_get(struct cma_id *id)
{
	struct cma_keeper *keeper, *fresh = kzalloc(sizeof(*fresh), cma_gfp(&id->owner));
	u32 hash;

	if (!fresh)
		return NULL;
	cma_peer_describe(&fresh->peer, id);
	cma_peer_make_key(&fresh->peer, &fresh->key);
	fresh->loopback = cma_test(id, CMA_F_LOOPBACK);
	hash = jhash(&fresh->key, sizeof(fresh->key), net_hash_mix(cma_id_net(id)));

	spin_lock(&cma_keeper_lock);
	hash_for_each_possible(cma_keepers, keeper, node, hash)
		if (!memcmp(&keeper->key, &fresh->key, sizeof(keeper->key)))
			break;
	if (!keeper) {
		swap(keeper, fresh);
		get_net(keeper->peer.net);
		cma_device_get(keeper->peer.port->owner);
		INIT_DELAYED_WORK(&keeper->work, cma_keeper_work);
		hash_add(cma_keepers, &keeper->node, hash);
	}
	keeper->users++;
	spin_unlock(&cma_keeper_lock);
	kfree(fresh);
	return keeper;
}

static bool cma_watch_less(struct rb_node *a, const struct rb_node *b)
{
	return to_watch(a)->time_ms < to_watch(b)->time_ms;
}

/* Sets the connection's keepalive time, and reserves what it needs. A failure changes nothing. */
int cma_watch_prepare(struct cma_watch *watch, struct cma_id *id, u32 time_ms)
{
	lockdep_assert_held(&id->lock);

	if (!time_ms || !id->proto->probe)
		return 0;
	if (!watch->keeper)
		watch->keeper = cma_keeper_get(id);
	if (!watch->keeper)
		return cma_explain(id, RDMA_CM_R_NO_MEMORY, -ENOMEM);

	spin_lock(&cma_keeper_lock);
	if (watch->running)
		rb_erase_cached(&watch->node, &watch->keeper->running);
	watch->running = false;
	watch->id = id;
	watch->time_ms = time_ms;
	spin_unlock(&cma_keeper_lock);
	return 0;
}

/*
 * Anyone can start a connect to anywhere, so only an established connection gets probes.
 * With @heard, its handshake has just shown that the peer is alive.
 */
void cma_watch_run(struct cma_watch *watch, ktime_t established, bool heard)
{
	struct cma_keeper *keeper = watch->keeper;

	if (!keeper || watch->running)
		return;
	spin_lock(&cma_keeper_lock);
	watch->since_ms = cma_keeper_clock(keeper);
	if (heard)
		keeper->heard_at_ms = watch->since_ms;
	watch->established = established;
	cma_watch_check_restart(watch);
	watch->running = true;
	rb_add_cached(&watch->node, &keeper->running, cma_watch_less);
	if (!keeper->interval_ms) {
		keeper->last_look = ktime_get();
		keeper->interval_ms = cma_probe_interval(watch->time_ms);
		cma_keeper_kick(keeper, 0);
	} else if (cma_probe_interval(watch->time_ms) < keeper->interval_ms && !keeper->hurried) {
		keeper->hurried = true;
		cma_keeper_kick(keeper, CMA_MIN_INTERVAL_MS);
	}
	spin_unlock(&cma_keeper_lock);
}

void cma_watch_stop(struct cma_watch *watch)
{
	struct cma_keeper *keeper = watch->keeper;

	if (!keeper)
		return;
	spin_lock(&cma_keeper_lock);
	if (watch->running)
		rb_erase_cached(&watch->node, &keeper->running);
	if (!--keeper->users)
		cma_keeper_kick(keeper, 0);
	spin_unlock(&cma_keeper_lock);
	watch->running = false;
	watch->keeper = NULL;
}
