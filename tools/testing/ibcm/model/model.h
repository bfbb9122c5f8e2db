/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hosts that run the protocol files, and the owners of their connections. A driver (the
 * explorer, the storms or the fuzzer) supplies the network and the clock, and decides what
 * the owners do.
 */
#ifndef SIM_MODEL_H
#define SIM_MODEL_H

#include <sys/queue.h>

#include "proto/match.h"

#define MS		NSEC_PER_MSEC

enum service { SERVICE_RC, SERVICE_XRC, SERVICE_SIDR };

/* What a client asks for. Times are in the wire's notation. */
struct terms {
	enum service service;
	u8 response_time;
	u8 packet_life;
	u8 retries;
	u8 mra_time;
};

/* What an owner believes, from its own calls and its events alone. */
enum phase {
	NEW,
	REQUESTING,	/* has sent a REQ */
	ASKED,		/* has received one */
	ACCEPTING,	/* has sent a REP */
	ACCEPTED,	/* has received one */
	CONNECTED,
	LEAVING,	/* has sent a DREQ */
	TOLD_TO_LEAVE,	/* has received one */
	QUERYING,	/* has sent a SIDR_REQ */
	QUERIED,	/* has received one */
	DRAINING,	/* waits for TIMEWAIT_EXIT */
	DONE,
	GONE,		/* has destroyed its id */
	PHASES
};

#define IN(phase)	BIT(phase)
#define WAITING		(IN(REQUESTING) | IN(ACCEPTING) | IN(LEAVING) | IN(QUERYING))
#define OWING_ANSWER	(IN(ASKED) | IN(ACCEPTED) | IN(TOLD_TO_LEAVE) | IN(QUERIED))

struct owner {
	ktime_t since;		/* while WAITING: the call */
	ktime_t deadline;	/* likewise: when it is to hear of a timeout */
	struct icm_patience patience;
	u32 qpn;
	u8 phase;
	u8 events;
	bool sent_mra;		/* in this phase */
	bool got_mra;		/* likewise; the timeout may then come after @deadline */
};

/* Why a promise does not hold for a connection. The manual has the same list. */
struct excuses {
	bool may_come_again;	/* its request may be delivered once more */
	bool may_strand_peer;	/* the other end may stay connected */
	bool dreq_was_queued;
	u8 dreqs_lost;
};

struct conn {
	struct icm_machine m;
	struct owner owner;
	struct excuses excuses;
	struct host *host;
	u32 peer;
	bool freed;		/* the rest stays, for the checks */
	bool queued;
	u8 queued_lane;
	struct conn *older_by_id, *older_by_qp;

	TAILQ_ENTRY(conn) queue_entry;
};

struct peer {
	struct icm_lane lanes[ICM_LANES];

	TAILQ_HEAD(, conn) queues[ICM_LANES];
};

struct bucket {
	struct conn *by_id, *by_qp;
};

struct host {
	const struct engine *engine;
	u32 address;
	u32 boots;
	bool fast;
	bool listening;
	u32 n_conns;		/* since the last boot; a freed one keeps its place */
	u32 max_conns, n_peers, n_buckets;
	struct conn **conns;
	struct peer *peers;
	struct bucket *buckets;
};

/* An ib_cm: ours.c around the protocol files, or the imitation in stock.c. */
struct engine {
	void (*receive)(struct host *host, u32 from, const union icm_mad *mad);
	int (*call)(struct conn *conn, enum icm_input call, const struct icm_context *ctx);
	void (*tick)(struct conn *conn);
};

struct driver {
	/* @conn is NULL for an answer that belongs to no connection. */
	void (*send)(struct host *from, u32 to, const union icm_mad *mad, struct conn *conn);
	void (*event)(struct conn *conn, enum ib_cm_event_type event);
	void (*timer_set)(struct conn *conn);	/* optional */
	void (*failed)(void);			/* optional: may run it all again, traced */
	bool peers_lie;				/* so nothing is promised about both ends */
};

extern const struct engine our_engine, stock_engine;
extern const struct driver *driver;
extern ktime_t now;
extern bool tracing;

/* host.c */
void host_init(struct host *host, u32 address, u32 max_conns, u32 n_peers);
void host_restart(struct host *host);
void host_free(struct host *host);
u64 host_guid(const struct host *host);
struct peer *host_peer(const struct host *host, u32 address);
struct conn *host_new_conn(struct host *host, u32 peer);
struct conn *host_new_request(struct host *host, u32 from, const struct icm_msg *request);
void host_index_qp(struct conn *conn);
struct conn *host_recall(const struct host *host, __be32 id);
struct conn *host_find(const struct host *host, __be32 id);
struct conn *host_find_by_sender(const struct host *host, u32 from, const struct icm_msg *msg);
struct conn *host_find_by_qp(const struct host *host, u32 from, u64 guid, u32 qpn);
void host_send(struct host *host, u32 to, const union icm_mad *mad, struct conn *conn);

static inline struct conn *host_conn(const struct host *host, u32 place)
{
	return place < host->n_conns ? host->conns[place] : NULL;
}

#define for_each_conn(conn, host)	for (u32 i_ = 0; ((conn) = host_conn(host, i_)); i_++)

/* ours.c */
void ours_send_failed(struct conn *conn, enum icm_type type);
void ours_evict(struct conn *conn);
void ours_crowd(struct host *host, u32 peer, bool crowded);

/* owner.c */
void owner_connect(struct host *host, u32 peer, u32 qpn, const struct terms *terms);
bool owner_may(const struct conn *conn, enum icm_input call);
int owner_try(struct conn *conn, enum icm_input call, const union icm_mad *mad, bool withhold);
void owner_call(struct conn *conn, enum icm_input call, const struct terms *terms, bool withhold);
void owner_hear(struct conn *conn, enum ib_cm_event_type event, const struct icm_msg *msg);
void owner_superseded(struct conn *conn);

static inline bool owner_is(const struct conn *conn, u32 phases)
{
	return IN(conn->owner.phase) & phases;
}

/* check.c */
void check_conn(const struct conn *conn);
void check_lanes(const struct host *host, u32 crowd);
void check_no_stale(const struct host *host);
void check_agreement(const struct conn *conn, const struct host *other);
void check_at_rest(const struct host *host);
void excuse_loss(struct conn *sender, enum icm_type type);

/* report.c */
extern const char *const input_names[], *const event_names[], *const phase_names[];
const char *conn_name(const struct conn *conn);
const char *mad_name(const union icm_mad *mad);
__printf(1, 2) void trace_line(const char *format, ...);
__noreturn __printf(1, 2) void fail(const char *format, ...);

#define trace(...)		(tracing ? trace_line(__VA_ARGS__) : (void)0)
#define require(truth, ...)	((truth) ? (void)0 : fail(__VA_ARGS__))

#endif /* SIM_MODEL_H */
