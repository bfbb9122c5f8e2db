/* SPDX-License-Identifier: GPL-2.0-only */
/* Two hosts and the packets between them, and the moves that lead from one state to the next. */
#ifndef SIM_WORLD_H
#define SIM_WORLD_H

#include "model/model.h"

#define MAX_CONNS	12
#define MAX_PACKETS	24
#define MAX_MOVES	160

enum side { CLIENT, SERVER, SIDES };

/* Mishaps, of which a run has a bounded number. */
enum mishap {
	DELAY		= BIT(0),	/* a packet stays in the network while timers fire */
	DUPLICATE	= BIT(1),	/* it arrives, and a copy stays */
	RESTART		= BIT(2),
	EVICT		= BIT(3),
	SEND_ERROR	= BIT(4),
	CROWD		= BIT(5),	/* a host's windows are full for a while */
	/* A scenario that does not name these two has any number of them. */
	LOSS		= BIT(6),
	LATE_CALL	= BIT(7),	/* while timers run, and not in answer to an event */
};

struct scenario {
	const char *name;
	enum service service;
	u32 calls[SIDES];	/* a bit for each enum icm_input that owners may use */
	u8 connects;		/* each as soon as one of the client's QPs is free */
	u8 qps;
	u8 mishaps;		/* which kinds */
	u8 bound[2];		/* how many, in a usual and in a long run */
	u8 stock;		/* a bit for the side that runs the stock imitation */
};

struct packet {
	ktime_t deadline;	/* by which it arrives, unless it is lost */
	u16 mad;		/* an index in the table of all messages seen */
	u8 to;
	u8 sender;		/* its place among its host's connections, or NO_SENDER */
	bool delayed;
};

#define NO_SENDER	U8_MAX

struct world {
	struct host hosts[SIDES];
	struct packet packets[MAX_PACKETS];
	u8 n_packets;
	u8 connects;
	u8 mishaps;
	u8 setbacks;		/* up to the number of tries, which excuses a timeout */
	bool crowded[SIDES];
	bool asleep[SIDES];	/* a call by that side's owners would be a LATE_CALL */
};

enum move_kind {
	MOVE_CONNECT, MOVE_CALL, MOVE_CALL_WITHHELD, MOVE_DELIVER, MOVE_DUPLICATE, MOVE_SEND_ERROR,
	MOVE_TICK, MOVE_WAIT, MOVE_RESTART, MOVE_LISTEN, MOVE_EVICT, MOVE_CROWD,
};

struct move {
	u8 kind;
	u8 side;
	u8 index;	/* of the connection or the packet */
	u32 detail;	/* the call; for a wait, a bit for each packet that is lost */
};

/* Enough to go back to a state. */
struct snapshot {
	ktime_t now;
	struct world world;
	struct peer peers[SIDES];
	struct bucket buckets[SIDES];
	struct conn conns[SIDES][MAX_CONNS];
};

extern const struct scenario scenarios[];
extern struct world world;

/* world.c */
void world_start(const struct scenario *scenario, bool fast, bool deep);
void world_end(void);
int world_moves(struct move *moves);
void world_make(const struct move *move);
void world_send(struct host *from, u32 to, const union icm_mad *mad, struct conn *conn);
void world_event(struct conn *conn, enum ib_cm_event_type event);

/* state.c */
u16 mad_intern(const union icm_mad *mad);
const union icm_mad *mad_interned(u16 index);
void state_save(struct snapshot *snapshot);
void state_restore(const struct snapshot *snapshot);
u64 state_hash(void);

#endif /* SIM_WORLD_H */
