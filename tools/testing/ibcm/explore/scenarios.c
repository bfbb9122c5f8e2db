// SPDX-License-Identifier: GPL-2.0-only
/* Everything at once would be too many states, so each scenario allows a part. */
#include "explore/world.h"

#define DO(call)	BIT(ICM_DO_##call)
#define CONNECT		(DO(REP) | DO(RTU))
#define PLAIN		(CONNECT | DO(DREQ) | DO(DREP) | DO(DESTROY))
#define MOST		(PLAIN | DO(REJ) | DO(ESTABLISH))
#define BOTH(calls)	{ [CLIENT ... SERVER] = (calls) }
#define NETWORK		(DELAY | DUPLICATE)
#define COUNTED		(LOSS | LATE_CALL)

/* Name, service, calls, connects, the client's QPs, mishaps, and their two bounds. */
const struct scenario scenarios[] = {
	{ "rc", SERVICE_RC, BOTH(MOST), 1, 1, NETWORK | LATE_CALL, { 1, 3 } },
	{ "any-time", SERVICE_RC, BOTH(MOST), 1, 1, NETWORK, { 0, 1 } },
	{ "xrc", SERVICE_XRC, BOTH(PLAIN), 1, 1, NETWORK | LATE_CALL, { 1, 2 } },
	{ "sidr", SERVICE_SIDR, BOTH(DO(SIDR_REP) | DO(DESTROY)), 1, 1,
	  NETWORK | RESTART | EVICT | SEND_ERROR | CROWD, { 2, 4 } },
	{ "mra", SERVICE_RC, BOTH(CONNECT | DO(MRA) | DO(DESTROY)), 1, 1,
	  NETWORK | LATE_CALL, { 1, 2 } },
	{ "decline", SERVICE_RC, BOTH(CONNECT | DO(DECLINE) | DO(DESTROY)), 1, 1,
	  NETWORK | LATE_CALL, { 1, 2 } },
	{ "restart", SERVICE_RC, BOTH(PLAIN), 1, 1, RESTART | DUPLICATE | LATE_CALL, { 1, 2 } },
	{ "trouble", SERVICE_RC, BOTH(MOST), 1, 1,
	  EVICT | SEND_ERROR | CROWD | LATE_CALL, { 1, 2 } },
	/* The client uses its QP again: after it has destroyed its id, or has restarted. */
	{ "same-qp", SERVICE_RC, { DO(RTU) | DO(DESTROY), DO(REP) | DO(DREP) }, 2, 1,
	  NETWORK | COUNTED, { 1, 2 } },
	{ "stale-req", SERVICE_RC, BOTH(CONNECT | DO(DREP)), 2, 1,
	  NETWORK | RESTART | COUNTED, { 2, 3 } },
	/* The server does, while the client still has the older connection. */
	{ "stale-rep", SERVICE_RC, BOTH(CONNECT | DO(DREP)), 2, 2, RESTART | COUNTED, { 1, 2 } },
	{ "stock-server", SERVICE_RC, BOTH(MOST), 1, 1, NETWORK | COUNTED, { 1, 2 }, BIT(SERVER) },
	{ "stock-client", SERVICE_RC, BOTH(MOST | DO(MRA)), 1, 1, NETWORK | LATE_CALL, { 1, 2 },
	  BIT(CLIENT) },
	{}
};
