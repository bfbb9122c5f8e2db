/* SPDX-License-Identifier: GPL-2.0-only */
/* A way is a connection's path, with all that has been looked up for it. */
#ifndef ICM_WAY_H
#define ICM_WAY_H

#include <rdma/ib_sa.h>

#include "peer.h"

/* A host as packets show it: by its LID within an InfiniBand subnet, and otherwise by its GID. */
struct icm_sender {
	union ib_gid gid;
	u32 lid;
	u32 port_num;		/* ours, at which its packets arrive */
};

struct icm_way {
	struct icm_peer *peer;	/* NULL until the way is set */
	struct sa_path_rec path;
	struct icm_sender other_end;
	u16 qp_dlid;		/* if not 0, the QP uses it in place of the path's */
	u16 pkey_index;
	u8 ack_timeout;		/* of an alternate path */
};

int icm_way_set(struct icm_way *way, struct icm_device *dev, const struct ib_gid_attr *sgid_attr);
void icm_way_clear(struct icm_way *way);
void icm_way_free(struct icm_way *way);
void icm_way_qp_address(const struct icm_way *way, struct rdma_ah_attr *attr);

static inline bool icm_is_routed(const union ib_gid *a, const union ib_gid *b)
{
	return a->global.subnet_prefix != b->global.subnet_prefix;
}

#endif /* ICM_WAY_H */
