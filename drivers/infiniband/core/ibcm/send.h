/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_SEND_H
#define ICM_SEND_H

#include "peer.h"

struct icm_envelope {
	u32 qpn;
	u16 pkey_index;
	enum icm_track track;
	bool is_repeat;
};

int icm_send(struct icm_peer *peer, const union icm_mad *mad, const struct icm_envelope *to);
void icm_send_backlog(struct icm_peer *peer);
void icm_send_release(struct ib_mad_send_buf *buf);

/* The MAD layer queues sends without limit, so we drop them, the least needed first. */
enum icm_send_limit {
	ICM_LIMIT_STRANGERS	= 1024,		/* answers to messages with no connection */
	ICM_LIMIT_REQUESTS	= 4096,		/* our own requests */
	ICM_LIMIT_CONNECTIONS	= 8192,		/* all else */
};

static inline bool icm_sends_exceed(const struct icm_port *port, enum icm_send_limit limit)
{
	return atomic_read(&port->sends) >= limit;
}

#endif /* ICM_SEND_H */
