/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling the ids on a bond that a failover has changed its address. */
#ifndef CMA_BOND_H
#define CMA_BOND_H

int cma_bond_init(void);
void cma_bond_exit(void);

#endif /* CMA_BOND_H */
