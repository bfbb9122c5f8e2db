/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which connection a message belongs to. The caller keeps three indexes, and checks that the
 * message comes from the host that the connection has at its other end:
 *
 *   by our id                          every connection
 *   by sender, its GUID and its id     connections that the peer opened; the newest
 *   by sender, its GUID and its QP     connections after their REQ or REP; the newest
 */
#ifndef ICM_PROTO_MATCH_H
#define ICM_PROTO_MATCH_H

#include "proto/machine.h"

/* Whether to try the second index. After a miss there, try the first if there is an id for it. */
static inline bool icm_names_senders_id(const struct icm_msg *msg)
{
	return icm_is_request(msg->type) ||
	       (msg->type == ICM_REJ && msg->reason == IB_CM_REJ_TIMEOUT);
}

enum icm_input icm_match(const struct icm_machine *m, const struct icm_msg *msg);
bool icm_uses_qp(const struct icm_machine *m, u64 guid, u32 qpn);
bool icm_answer_stray(const struct icm_msg *msg, union icm_mad *answer);
void icm_refuse(const struct icm_msg *request, u16 reason, const union ib_gid *gid,
		union icm_mad *answer);

#endif /* ICM_PROTO_MATCH_H */
