/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's registration with the subnet administrator's client layer. */
#ifndef CMA_LINK_SA_H
#define CMA_LINK_SA_H

#include <rdma/ib_sa.h>

extern struct ib_sa_client cma_sa_client;

int cma_sa_init(void);
void cma_sa_exit(void);

#endif /* CMA_LINK_SA_H */
