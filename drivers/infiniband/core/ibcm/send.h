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

/* The MAD layer queues sends without limit. Beyond this, answers to duplicates and strays stop. */
static inline bool icm_sends_are_piling_up(const struct icm_port *port)
{
	return atomic_read(&port->sends) >= 1024;
}

#endif /* ICM_SEND_H */
