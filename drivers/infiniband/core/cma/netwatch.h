/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling ids and listeners what happens to netdevs and their addresses. */
#ifndef CMA_NETWATCH_H
#define CMA_NETWATCH_H

int cma_netwatch_init(void);
void cma_netwatch_exit(void);

#endif /* CMA_NETWATCH_H */
