/* SPDX-License-Identifier: GPL-2.0-only */
/* The generic netlink family behind the rdmacm tool. */
#ifndef CMA_DIAG_NETLINK_H
#define CMA_DIAG_NETLINK_H

#include <net/genetlink.h>

enum cma_mcgrp {
	CMA_MCGRP_MONITOR,
	CMA_MCGRP_HISTORY,
};

extern struct genl_family cma_family;

int cma_netlink_init(void);
void cma_netlink_exit(void);

#endif /* CMA_DIAG_NETLINK_H */
