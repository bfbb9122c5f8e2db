// SPDX-License-Identifier: GPL-2.0-only
/* Saves, restores and hashes the world. Two states that can only go on alike hash alike. */
#include "explore/world.h"

#define MAX_MADS	4096

static union icm_mad mads[MAX_MADS];
static u64 mad_hashes[MAX_MADS];

/* Sanitizers in the hash would double the time of a run. */
#define UNCHECKED	__attribute(no_sanitize("address", "undefined"))

static UNCHECKED u64 mix(u64 hash, u64 word)
{
	unsigned __int128 product = (unsigned __int128)(hash ^ word) * 0x9e3779b97f4a7c15;

	return (product >> 64 ^ product) + 0x632be59bd9b4e019;
}

static UNCHECKED u64 mix_bytes(u64 hash, const void *bytes, size_t size)
{
	const u64 *words = bytes;

	for (size_t i = 0; i < size / sizeof(*words); i++)
		hash = mix(hash, words[i]);
	return hash;
}

u16 mad_intern(const union icm_mad *mad)
{
	u64 hash = mix_bytes(0, mad, sizeof(*mad)) | 1;

	for (u32 tried = 0; tried < MAX_MADS; tried++) {
		u16 index = (hash / 2 + tried) % MAX_MADS;

		if (!mad_hashes[index]) {
			mad_hashes[index] = hash;
			mads[index] = *mad;
		}
		if (mad_hashes[index] == hash)
			return index;
	}
	fail("there are too many different messages");
}

const union icm_mad *mad_interned(u16 index)
{
	return &mads[index];
}

/* Everything goes back to the address that it came from, so pointers stay right. */
void state_save(struct snapshot *snapshot)
{
	snapshot->now = now;
	snapshot->world = world;
	for (int side = 0; side < SIDES; side++) {
		const struct host *host = &world.hosts[side];

		snapshot->peers[side] = *host->peers;
		snapshot->buckets[side] = *host->buckets;
		for (u32 i = 0; i < host->n_conns; i++)
			snapshot->conns[side][i] = *host->conns[i];
	}
}

void state_restore(const struct snapshot *snapshot)
{
	now = snapshot->now;
	world = snapshot->world;
	for (int side = 0; side < SIDES; side++) {
		const struct host *host = &world.hosts[side];

		*host->peers = snapshot->peers[side];
		*host->buckets = snapshot->buckets[side];
		for (u32 i = 0; i < host->n_conns; i++)
			*host->conns[i] = snapshot->conns[side][i];
	}
}

/* Times count from now, and 0 keeps its meaning of "none". */
static ktime_t relative(ktime_t time)
{
	return time ? 2 * (time - now) + 1 : 0;
}

/* The padding that a structure's assignment copies would tell equal states apart. */
static void clear_padding(struct icm_patience *patience)
{
	char *end = (char *)(&patience->tries + 1);

	memset(end, 0, (char *)(patience + 1) - end);
}

static u64 hash_machine(u64 hash, const struct icm_machine *original)
{
	struct icm_machine m;

	memcpy(&m, original, offsetof(struct icm_machine, last));
	m.repeats_until = m.repeats_until ? relative(max(m.repeats_until, now)) : 0;
	m.rest_until = relative(m.rest_until);
	m.retry.started = relative(m.retry.started);
	m.retry.sent_at = relative(m.retry.sent_at);
	m.retry.due = relative(m.retry.due);
	m.retry.give_up = relative(m.retry.give_up);
	clear_padding(&m.patience);
	clear_padding(&m.retry.patience);
	if (m.retry.phase == ICM_RETRY_OFF)
		memset(&m.retry, 0, sizeof(m.retry));
	hash = mix_bytes(hash, &m, offsetof(struct icm_machine, last));
	return mix_bytes(hash, &original->last, sizeof(original->last));
}

static u64 hash_conn(u64 hash, const struct conn *conn)
{
	const struct excuses *excuses = &conn->excuses;
	const struct owner *owner = &conn->owner;

	hash = mix(hash, (u64)conn->m.remote_id << 32 | owner->phase << 8 |
		   excuses->may_come_again << 1 | excuses->may_strand_peer);
	if (conn->m.state == ICM_IDLE)
		return hash;

	hash = mix(hash, owner->qpn << 24 | owner->events << 16 | owner->sent_mra << 1 |
		   owner->got_mra);
	if (!excuses->may_strand_peer)
		hash = mix(hash, excuses->dreqs_lost << 1 | excuses->dreq_was_queued);
	if (owner_is(conn, WAITING))
		hash = mix(mix(hash, relative(owner->since)), relative(owner->deadline));
	if (conn->queued && TAILQ_NEXT(conn, queue_entry))
		hash = mix(hash, TAILQ_NEXT(conn, queue_entry)->m.local_id);
	if (conn->host->engine == &stock_engine)
		hash = mix(mix(hash, conn->m.retry.patience.try_ms), conn->m.retry.patience.tries);
	return hash_machine(hash, &conn->m);
}

static u64 hash_host(u64 hash, const struct host *host)
{
	struct conn *conn;

	hash = mix(hash, host->n_conns << 16 | host->boots << 8 | host->listening << 2 |
		   world.asleep[host->address] << 1 | world.crowded[host->address]);
	for_each_conn(conn, host)
		hash = hash_conn(hash, conn);
	for (int i = 0; i < ICM_LANES; i++) {
		struct icm_lane lane;

		/* world.c has reset a lane that nothing has used since it was last idle. */
		if (!host->peers->lanes[i].sent)
			continue;
		memcpy(&lane, &host->peers->lanes[i], sizeof(lane));
		lane.answered_at = relative(lane.answered_at);
		hash = mix_bytes(mix(hash, i), &lane, sizeof(lane));
	}
	return hash;
}

/* The number of mishaps is left out: explore.c keeps it beside the hash. */
u64 state_hash(void)
{
	u64 hash = mix(0, world.connects << 8 | world.setbacks), packets = 0;

	for (int side = 0; side < SIDES; side++)
		hash = hash_host(hash, &world.hosts[side]);
	/* A sum, since packets have no order. */
	for (int i = 0; i < world.n_packets; i++) {
		const struct packet *packet = &world.packets[i];

		packets += mix(mix(mad_hashes[packet->mad], relative(packet->deadline)),
			       packet->to << 16 | packet->sender << 8 | packet->delayed);
	}
	return mix(hash, packets);
}
