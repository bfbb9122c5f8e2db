// SPDX-License-Identifier: GPL-2.0-only
/* A host's connections, and the three indexes that proto/match.h asks for. */
#include <stdlib.h>
#include <linux/hash.h>

#include "model/model.h"

/* An id is its connection's place, below a number that changes with the host and the boot. */
#define PLACE_BITS	16

static void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		abort();
	return memory;
}

static void host_clear(struct host *host)
{
	host->n_conns = 0;
	memset(host->buckets, 0, host->n_buckets * sizeof(*host->buckets));
	memset(host->peers, 0, host->n_peers * sizeof(*host->peers));
	for (u32 i = 0; i < host->n_peers; i++)
		for (int lane = 0; lane < ICM_LANES; lane++)
			TAILQ_INIT(&host->peers[i].queues[lane]);
}

/* The peers' addresses must differ modulo @n_peers. */
void host_init(struct host *host, u32 address, u32 max_conns, u32 n_peers)
{
	*host = (struct host){
		.engine = &our_engine,
		.address = address,
		.fast = true,
		.listening = true,
		.max_conns = max_conns,
		.n_peers = n_peers,
		.n_buckets = max_conns / 16 + 1,
	};
	host->conns = allocate(max_conns, sizeof(*host->conns));
	host->peers = allocate(n_peers, sizeof(*host->peers));
	host->buckets = allocate(host->n_buckets, sizeof(*host->buckets));
	host_clear(host);
}

void host_restart(struct host *host)
{
	trace("host %u restarts", host->address);
	host->boots++;
	host->listening = false;
	host_clear(host);
}

void host_free(struct host *host)
{
	for (u32 i = 0; i < host->max_conns; i++)
		free(host->conns[i]);
	free(host->conns);
	free(host->peers);
	free(host->buckets);
}

u64 host_guid(const struct host *host)
{
	return 0x0200000000000000 + host->address;
}

struct peer *host_peer(const struct host *host, u32 address)
{
	return &host->peers[address % host->n_peers];
}

static u32 first_id(const struct host *host)
{
	return ((host->address % 4095 + 1) << 4 | host->boots) << PLACE_BITS;
}

struct conn *host_new_conn(struct host *host, u32 peer)
{
	u32 place = host->n_conns++;
	struct conn *conn;

	require(place < host->max_conns, "host %u needs more than %u ids", host->address, place);
	if (!host->conns[place])
		host->conns[place] = allocate(1, sizeof(*conn));
	conn = host->conns[place];
	memset(conn, 0, sizeof(*conn));
	conn->host = host;
	conn->peer = peer;
	icm_machine_init(&conn->m, cpu_to_be32(first_id(host) + place));
	return conn;
}

/* The connection that has or had this id since the last boot, or NULL. */
struct conn *host_recall(const struct host *host, __be32 id)
{
	return host_conn(host, be32_to_cpu(id) - first_id(host));
}

static struct conn *unless_freed(struct conn *conn)
{
	return conn && !conn->freed ? conn : NULL;
}

struct conn *host_find(const struct host *host, __be32 id)
{
	return unless_freed(host_recall(host, id));
}

static struct bucket *bucket(const struct host *host, u32 peer, u32 key)
{
	return &host->buckets[hash_32(hash_32(peer, 32) ^ key, 24) % host->n_buckets];
}

static struct conn *recall_by_sender(const struct host *host, u32 from, const struct icm_msg *msg)
{
	struct conn *conn = bucket(host, from, be32_to_cpu(msg->sender_id))->by_id;

	while (conn && (conn->peer != from || conn->m.remote_guid != msg->guid ||
			conn->m.remote_id != msg->sender_id))
		conn = conn->older_by_id;
	return conn;
}

struct conn *host_find_by_sender(const struct host *host, u32 from, const struct icm_msg *msg)
{
	return unless_freed(recall_by_sender(host, from, msg));
}

struct conn *host_find_by_qp(const struct host *host, u32 from, u64 guid, u32 qpn)
{
	struct conn *conn = bucket(host, from, qpn)->by_qp;

	while (conn && (conn->peer != from || conn->m.remote_guid != guid ||
			conn->m.remote_qpn != qpn))
		conn = conn->older_by_qp;
	return unless_freed(conn);
}

void host_index_qp(struct conn *conn)
{
	struct bucket *chains = bucket(conn->host, conn->peer, conn->m.remote_qpn);

	conn->older_by_qp = chains->by_qp;
	chains->by_qp = conn;
}

/* A connection for a request that is about to be delivered to the listener. */
struct conn *host_new_request(struct host *host, u32 from, const struct icm_msg *request)
{
	struct bucket *chains = bucket(host, from, be32_to_cpu(request->sender_id));
	struct conn *earlier = recall_by_sender(host, from, request);
	struct conn *conn;

	require(!earlier || earlier->excuses.may_come_again || driver->peers_lie,
		"request %x is delivered twice", be32_to_cpu(request->sender_id));
	conn = host_new_conn(host, from);
	conn->older_by_id = chains->by_id;
	chains->by_id = conn;
	return conn;
}

void host_send(struct host *host, u32 to, const union icm_mad *mad, struct conn *conn)
{
	trace("    sends %s", mad_name(mad));
	driver->send(host, to, mad, conn);
}
