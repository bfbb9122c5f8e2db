/* SPDX-License-Identifier: GPL-2.0-only */
/* Port defaults in configfs. */
#ifndef CMA_CONFIGFS_H
#define CMA_CONFIGFS_H

#include <linux/kconfig.h>

#if IS_ENABLED(CONFIG_INFINIBAND_ADDR_TRANS_CONFIGFS)
int cma_configfs_init(void);
void cma_configfs_exit(void);
#else
static inline int cma_configfs_init(void) { return 0; }
static inline void cma_configfs_exit(void) { }
#endif

#endif /* CMA_CONFIGFS_H */
