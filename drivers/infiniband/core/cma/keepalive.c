// SPDX-License-Identifier: GPL-2.0-only
/*
 * Noticing a dead link or peer. All the connections from one source to one peer
 * share a monitor, so the probes do not grow with their number.
 */
#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <net/netns/hash.h>
#include <rdma/ib_cache.h>

#include "core.h"

#define CMA_MIN_INTERVAL_MS	20

/*
 * All that decides whether a probe gets through. A user can choose a path, so one
 * that differs at all must not answer for the connections of others.
 */
struct cma_monitor_key {
	const struct net *net;
	const struct cma_port *port;
	const struct ib_gid_attr *sgid_attr;
	int ifindex;
	union ib_gid src, dst, dgid;
	__be32 slid, dlid;
	__be16 pkey;
	u8 dmac[ETH_ALEN];
	u8 rec_type, sl, rate, hop_limit, traffic_class;
};

struct cma_monitor {
	struct cma_peer peer;
	struct cma_monitor_key key;
	struct hlist_node node;
	struct list_head ids;
	struct delayed_work work;	/* runs while an id is established; frees us at last */
	u32 shortest_ms;		/* no id's keepalive time is less */
	bool loopback;
	bool running;
	bool silent;
	unsigned long silent_since;
};

/* Protects the table, and each monitor's list and times. */
static DEFINE_MUTEX(cma_monitor_lock);
static DEFINE_HASHTABLE(cma_monitors, 10);

static struct cma_monitor *to_monitor(struct cma_peer *peer)
{
	return container_of(peer, struct cma_monitor, peer);
}

static bool cma_link_is_up(const struct cma_peer *peer)
{
	struct net_device *ndev;
	bool up;

	if (!peer->port->link->needs_netdev)
		return cma_port_is_active(peer->port);
	rcu_read_lock();
	ndev = dev_get_by_index_rcu(peer->net, peer->ifindex);
	up = ndev && netif_running(ndev) && netif_carrier_ok(ndev) && netif_oper_up(ndev);
	rcu_read_unlock();
	return up;
}

static unsigned long cma_monitor_interval(const struct cma_monitor *mon)
{
	return msecs_to_jiffies(max_t(u32, mon->shortest_ms / CMA_PROBES, CMA_MIN_INTERVAL_MS));
}

/* A peer that came back just in time gets two intervals, to be asked and to answer. */
static bool cma_monitor_expired(const struct cma_monitor *mon, u32 time_ms)
{
	return time_after_eq(jiffies, mon->silent_since + msecs_to_jiffies(time_ms) +
					      2 * mon->peer.interval);
}

static void cma_monitor_judge(struct cma_monitor *mon, bool up, bool answered)
{
	struct cma_id *id;

	if (answered || !mon->silent)
		mon->silent_since = jiffies;
	mon->silent = !answered;
	if (answered || !cma_monitor_expired(mon, mon->shortest_ms))
		return;

	list_for_each_entry(id, &mon->ids, peer_node)
		if (cma_state(id) == RDMA_CM_S_ESTABLISHED &&
		    cma_monitor_expired(mon, id->keepalive))
			cma_post(id, up ? CMA_W_PEER_SILENT : CMA_W_LINK_DOWN);
}

static void cma_monitor_free(struct cma_monitor *mon)
{
	struct cma_peer *peer = &mon->peer;

	if (peer->sgid_attr)
		rdma_put_gid_attr(peer->sgid_attr);
	put_net(peer->net);
	cma_device_put(peer->port->owner);
	kfree(mon);
}

/* Anyone can start a connect to anywhere, so only an established one earns probes. */
static bool cma_monitor_is_needed(struct cma_monitor *mon)
{
	struct cma_id *id;

	lockdep_assert_held(&cma_monitor_lock);

	list_for_each_entry(id, &mon->ids, peer_node)
		if (cma_state(id) == RDMA_CM_S_ESTABLISHED)
			return true;
	return false;
}

static void cma_monitor_probe(struct cma_monitor *mon)
{
	struct cma_peer *peer = &mon->peer;
	bool up = cma_link_is_up(peer), answered = up;

	if (up && !mon->loopback) {
		answered = peer->conn->probe(peer);
		cma_count(peer->net, RDMA_CM_C_KEEPALIVE_PROBES);
	}

	mutex_lock(&cma_monitor_lock);
	cma_monitor_judge(mon, up, answered);
	peer->interval = cma_monitor_interval(mon);
	queue_delayed_work(cma_slow_wq, &mon->work, peer->interval);
	mutex_unlock(&cma_monitor_lock);
}

static void cma_monitor_work(struct work_struct *work)
{
	struct cma_monitor *mon = container_of(work, struct cma_monitor, work.work);
	struct cma_peer *peer = &mon->peer;
	bool needed, unused;

	mutex_lock(&cma_monitor_lock);
	needed = cma_monitor_is_needed(mon);
	mon->running = needed;
	unused = list_empty(&mon->ids);
	if (unused) {
		hash_del(&mon->node);
		/* The last id to leave may have queued us again. */
		cancel_delayed_work(&mon->work);
	}
	mutex_unlock(&cma_monitor_lock);

	if (needed)
		cma_monitor_probe(mon);
	else if (peer->conn->probe_stop)
		peer->conn->probe_stop(peer);
	if (unused)
		cma_monitor_free(mon);
}

static void cma_monitor_key(struct cma_id *id, struct cma_monitor_key *key)
{
	struct sa_path_rec *path = id->pub.route.path_rec;

	/* The padding is hashed and compared too. */
	memset(key, 0, sizeof(*key));
	key->net = cma_id_net(id);
	key->port = id->port;
	key->sgid_attr = cma_link_addr(id)->sgid_attr;
	key->ifindex = cma_link_addr(id)->bound_dev_if;
	cma_addr_to_gid(cma_src(id), &key->src);
	cma_addr_to_gid(cma_dst(id), &key->dst);
	if (!path)
		return;
	key->dgid = path->dgid;
	key->slid = sa_path_get_slid(path);
	key->dlid = sa_path_get_dlid(path);
	key->pkey = path->pkey;
	if (sa_path_get_dmac(path))
		ether_addr_copy(key->dmac, sa_path_get_dmac(path));
	key->rec_type = path->rec_type;
	key->sl = path->sl;
	key->rate = path->rate;
	key->hop_limit = path->hop_limit;
	key->traffic_class = path->traffic_class;
}

static struct cma_monitor *cma_monitor_create(struct cma_id *id, u32 time_ms)
{
	struct cma_monitor *mon = kzalloc(sizeof(*mon), GFP_KERNEL_ACCOUNT);
	struct cma_peer *peer;

	if (!mon)
		return NULL;
	peer = &mon->peer;
	peer->net = get_net(cma_id_net(id));
	peer->port = id->port;
	cma_device_get(peer->port->owner);
	peer->conn = id->conn;
	peer->sgid_attr = cma_link_addr(id)->sgid_attr;
	if (peer->sgid_attr)
		rdma_hold_gid_attr(peer->sgid_attr);
	peer->ifindex = cma_link_addr(id)->bound_dev_if;
	peer->src = *cma_src(id);
	peer->dst = *cma_dst(id);
	if (id->pub.route.path_rec)
		peer->path = *id->pub.route.path_rec;

	mon->loopback = cma_test(id, CMA_F_LOOPBACK);
	peer->answered = true;
	mon->shortest_ms = time_ms;
	peer->interval = cma_monitor_interval(mon);
	INIT_LIST_HEAD(&mon->ids);
	INIT_DELAYED_WORK(&mon->work, cma_monitor_work);
	return mon;
}

static struct cma_monitor *cma_monitor_get(struct cma_id *id, u32 time_ms)
{
	struct cma_monitor_key key;
	struct cma_monitor *mon;
	u32 hash;

	cma_monitor_key(id, &key);
	hash = jhash(&key, sizeof(key), net_hash_mix(key.net));
	hash_for_each_possible(cma_monitors, mon, node, hash)
		if (!memcmp(&mon->key, &key, sizeof(key)))
			return mon;

	mon = cma_monitor_create(id, time_ms);
	if (mon) {
		memcpy(&mon->key, &key, sizeof(key));
		hash_add(cma_monitors, &mon->node, hash);
	}
	return mon;
}

/* If the monitor was at rest, what it knew of the peer is out of date. */
static void cma_monitor_start(struct cma_monitor *mon)
{
	if (mon->running)
		return;
	mon->running = true;
	mon->silent = false;
	queue_delayed_work(cma_slow_wq, &mon->work, cma_monitor_interval(mon));
}

/* Sets the id's keepalive time, and has its peer watched. A failure changes nothing. */
int cma_keepalive_join(struct cma_id *id, u32 time_ms)
{
	struct cma_monitor *mon;

	lockdep_assert_held(&id->lock);

	if (!time_ms || !id->conn->probe)
		return 0;

	mutex_lock(&cma_monitor_lock);
	mon = id->peer ? to_monitor(id->peer) : cma_monitor_get(id, time_ms);
	if (mon) {
		if (!id->peer)
			list_add_tail(&id->peer_node, &mon->ids);
		id->peer = &mon->peer;
		WRITE_ONCE(id->keepalive, time_ms);
		if (time_ms < mon->shortest_ms) {
			mon->shortest_ms = time_ms;
			mod_delayed_work(cma_slow_wq, &mon->work, 0);
		}
		if (id->state == RDMA_CM_S_ESTABLISHED)
			cma_monitor_start(mon);
	}
	mutex_unlock(&cma_monitor_lock);
	return mon ? 0 : cma_fail(id, RDMA_CM_R_NO_MEMORY, -ENOMEM);
}

/* A handshake has just completed, so the silence before it no longer counts. */
void cma_keepalive_heard(struct cma_id *id)
{
	if (!id->peer)
		return;
	mutex_lock(&cma_monitor_lock);
	to_monitor(id->peer)->silent = false;
	cma_monitor_start(to_monitor(id->peer));
	mutex_unlock(&cma_monitor_lock);
}

void cma_keepalive_leave(struct cma_id *id)
{
	struct cma_monitor *mon;

	lockdep_assert_held(&id->lock);

	if (!id->peer)
		return;
	mon = to_monitor(id->peer);
	id->peer = NULL;
	mutex_lock(&cma_monitor_lock);
	list_del(&id->peer_node);
	if (list_empty(&mon->ids))
		mod_delayed_work(cma_slow_wq, &mon->work, 0);
	mutex_unlock(&cma_monitor_lock);
}

/**
 * rdma_set_keepalive() - have a dead link or peer reported
 * @cm_id: the id, connected or not; a listener passes the value on to its children
 * @time_ms: RDMA_EXT_KEEPALIVE_MIN_MS to RDMA_EXT_WAIT_MAX_MS; 0 is off
 *
 * An established connection whose link has been down, or whose peer's host has been
 * silent, for this long gets DISCONNECTED with -ETIMEDOUT. The peer needs no support
 * for it. UD ids have no connection to lose.
 *
 * Return: 0, -EINVAL or -ENOMEM.
 */
int rdma_set_keepalive(struct rdma_cm_id *cm_id, u32 time_ms)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err = 0;

	if (!cma_keepalive_is_valid(time_ms))
		return -EINVAL;

	cma_call_begin(id);
	mutex_lock(&id->lock);
	if (!time_ms)
		cma_keepalive_leave(id);
	else if (cma_state_next(id->state, CMA_I_ESTABLISH) >= 0 ||
		 id->state == RDMA_CM_S_ESTABLISHED)
		err = cma_keepalive_join(id, time_ms);
	if (!err)
		WRITE_ONCE(id->keepalive, time_ms);
	mutex_unlock(&id->lock);
	cma_call_end(id);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_set_keepalive);
