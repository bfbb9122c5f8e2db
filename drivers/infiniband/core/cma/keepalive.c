// SPDX-License-Identifier: GPL-2.0-only
/*
 * Noticing a dead link or peer. All the connections from one source to one peer
 * share a monitor, so the probes do not grow with their number.
 */
#include <linux/hashtable.h>
#include <rdma/ib_cache.h>

#include "core.h"

#define CMA_MIN_INTERVAL_MS	20

struct cma_monitor {
	struct cma_peer peer;
	struct hlist_node node;
	struct list_head ids;
	struct delayed_work work;	/* frees the monitor once @ids is empty */
	u32 shortest_ms;		/* no id's keepalive time is less */
	bool loopback;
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

	if (peer->conn->probe_stop)
		peer->conn->probe_stop(peer);
	if (peer->sgid_attr)
		rdma_put_gid_attr(peer->sgid_attr);
	put_net(peer->net);
	cma_device_put(peer->port->owner);
	kfree(mon);
}

static void cma_monitor_work(struct work_struct *work)
{
	struct cma_monitor *mon = container_of(work, struct cma_monitor, work.work);
	struct cma_peer *peer = &mon->peer;
	bool up = cma_link_is_up(peer), answered = up, unused;

	if (up && !mon->loopback && !list_empty_careful(&mon->ids)) {
		answered = peer->conn->probe(peer);
		cma_count(peer->net, RDMA_CM_C_KEEPALIVE_PROBES);
	}

	mutex_lock(&cma_monitor_lock);
	unused = list_empty(&mon->ids);
	if (unused) {
		hash_del(&mon->node);
		/* The last id to leave may have queued us again. */
		cancel_delayed_work(&mon->work);
	} else {
		cma_monitor_judge(mon, up, answered);
		peer->interval = cma_monitor_interval(mon);
		queue_delayed_work(cma_slow_wq, &mon->work, peer->interval);
	}
	mutex_unlock(&cma_monitor_lock);
	if (unused)
		cma_monitor_free(mon);
}

/* An address can move to another port, whose life the old one's says nothing about. */
static bool cma_same_target(struct sa_path_rec *a, struct sa_path_rec *b)
{
	return a->pkey == b->pkey && a->rec_type == b->rec_type &&
	       !memcmp(&a->dgid, &b->dgid, sizeof(a->dgid)) &&
	       sa_path_get_dlid(a) == sa_path_get_dlid(b) &&
	       (!sa_path_get_dmac(a) || !memcmp(a->roce.dmac, b->roce.dmac, ETH_ALEN));
}

static bool cma_monitor_covers(struct cma_monitor *mon, struct cma_id *id)
{
	struct sa_path_rec *path = id->pub.route.path_rec;
	struct cma_peer *peer = &mon->peer;

	return peer->port == id->port && net_eq(peer->net, cma_id_net(id)) &&
	       peer->ifindex == cma_link_addr(id)->bound_dev_if &&
	       peer->sgid_attr == cma_link_addr(id)->sgid_attr &&
	       cma_addr_equal(&peer->dst, cma_dst(id)) &&
	       (!path || cma_same_target(&peer->path, path));
}

static struct cma_monitor *cma_monitor_create(struct cma_id *id, u32 key, u32 time_ms)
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
	hash_add(cma_monitors, &mon->node, key);
	queue_delayed_work(cma_slow_wq, &mon->work, peer->interval);
	return mon;
}

static struct cma_monitor *cma_monitor_get(struct cma_id *id, u32 time_ms)
{
	struct cma_monitor *mon;
	union ib_gid gid;
	u32 key;

	cma_addr_to_gid(cma_dst(id), &gid);
	key = ipv6_addr_hash((struct in6_addr *)&gid);
	hash_for_each_possible(cma_monitors, mon, node, key)
		if (cma_monitor_covers(mon, id))
			return mon;
	return cma_monitor_create(id, key, time_ms);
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

	mutex_lock(&id->lock);
	if (!time_ms)
		cma_keepalive_leave(id);
	else if (cma_state_next(id->state, CMA_I_ESTABLISH) >= 0 ||
		 id->state == RDMA_CM_S_ESTABLISHED)
		err = cma_keepalive_join(id, time_ms);
	if (!err)
		WRITE_ONCE(id->keepalive, time_ms);
	mutex_unlock(&id->lock);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_set_keepalive);
