/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_REQ_PATH_H
#define ICM_REQ_PATH_H

#include "arrival.h"

void icm_req_write_path(struct cm_req_msg *req, bool alternate, struct sa_path_rec *path,
			u8 ack_delay);
bool icm_req_has_alternate(const struct cm_req_msg *req);
int icm_req_read_primary(const struct icm_arrival *in, const struct rdma_ah_attr *reply,
			 struct icm_way *way);
struct icm_way *icm_req_read_alternate(const struct icm_arrival *in);
struct icm_way *icm_lap_read_path(const struct icm_arrival *in, __be16 pkey, u8 mtu);

#endif /* ICM_REQ_PATH_H */
