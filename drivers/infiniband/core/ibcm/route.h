/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ICM_ROUTE_H
#define ICM_ROUTE_H

#include <net/neighbour.h>
#include <rdma/ib_verbs.h>

int icm_route_resolve(struct rdma_ah_attr *attr, struct neighbour **awaited);
bool icm_route_exists(const struct rdma_ah_attr *attr);
bool icm_link_is_up(const struct rdma_ah_attr *attr);

#endif /* ICM_ROUTE_H */
