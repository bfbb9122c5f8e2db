/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_ARRIVAL_H
#define ICM_ARRIVAL_H

#include <net/neighbour.h>
#include <rdma/ib_cm_ext.h>

#include "way.h"

/* A message that has been received and checked. */
struct icm_arrival {
	struct icm_port *port;
	struct ib_mad_recv_wc *wc;	/* NULL once something has taken it, and @mad with it */
	const union icm_mad *mad;
	struct icm_msg msg;
	enum rdma_network_type network;
	union ib_gid sgid, dgid;	/* of the packet; zero if it has no GRH */
	u32 slid;
	struct icm_sender sender;
	bool has_waited;		/* for its sender's neighbour entry */
};

int icm_arrival_read(struct icm_arrival *in, struct icm_port *port, struct ib_mad_recv_wc *wc);
bool icm_arrival_is_from(const struct icm_arrival *in, const struct icm_way *way);
int icm_arrival_reply_address(const struct icm_arrival *in, struct rdma_ah_attr *attr,
			      struct neighbour **awaited);
void icm_arrival_answer(const struct icm_arrival *in, const struct rdma_ah_attr *attr,
			const union icm_mad *mad);
void icm_arrival_drop(const struct icm_arrival *in, enum icm_stat why);
void icm_arrival_report(const struct icm_arrival *in, enum ib_cm_refusal_cause cause,
			enum ib_cm_rej_reason reason);
void icm_arrival_turn_away(const struct icm_arrival *in, enum ib_cm_refusal_cause cause);

#endif /* ICM_ARRIVAL_H */
