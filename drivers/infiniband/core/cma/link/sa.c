// SPDX-License-Identifier: GPL-2.0-only
/* One SA client serves path queries, service queries and joins. */
#include "link/sa.h"

struct ib_sa_client cma_sa_client;

int __init cma_sa_init(void)
{
	ib_sa_register_client(&cma_sa_client);
	return 0;
}

/* Waits for the callbacks of cancelled queries. */
void cma_sa_exit(void)
{
	ib_sa_unregister_client(&cma_sa_client);
}
