/* SPDX-License-Identifier: GPL-2.0-only */
/* Many hosts, a network with seeded faults, and a clock that jumps from event to event. */
#ifndef SIM_NET_H
#define SIM_NET_H

#include "model/model.h"

#define US		NSEC_PER_USEC
#define RECEIVE_QUEUE	512

struct net_settings {
	u32 loss;		/* in a thousand */
	u32 duplicates;		/* likewise */
	u32 jitter_us;		/* on top of 20 us; it reorders packets */
	u32 receive_us;		/* what a host needs for one message */
};

struct net_counts {
	u64 sent, overflowed;
};

extern struct net_counts net_counts;

void net_start(const struct net_settings *settings, u32 n_hosts, u64 seed);
void net_end(void);
struct host *net_host(u32 address);
void net_set_down(u32 address, bool down);
u32 net_random(u32 limit);
void net_later(ktime_t delay, void (*action)(u32 address, u32 value), u32 address, u32 value);
void net_run(void);

void net_send(struct host *from, u32 to, const union icm_mad *mad, struct conn *conn);
void net_timer_set(struct conn *conn);

#endif /* SIM_NET_H */
