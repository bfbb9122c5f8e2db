// SPDX-License-Identifier: GPL-2.0-only
/* The module's parameters. */
#include <linux/cache.h>
#include <linux/moduleparam.h>

#include "settings.h"

bool icm_fast_repeats __read_mostly = true;
module_param_named(fast_repeats, icm_fast_repeats, bool, 0644);
MODULE_PARM_DESC(fast_repeats,
		 "Repeat messages early and pace them; N waits as long as the client says (default: Y)");

unsigned int icm_max_requests __read_mostly = 16384;
module_param_named(max_requests, icm_max_requests, uint, 0644);
MODULE_PARM_DESC(max_requests,
		 "Peers' requests that a port holds before they are established (default: 16384)");

unsigned int icm_max_closed __read_mostly = 16384;
module_param_named(max_closed, icm_max_closed, uint, 0644);
MODULE_PARM_DESC(max_closed,
		 "Destroyed ids that a port remembers or keeps closing (default: 16384)");
