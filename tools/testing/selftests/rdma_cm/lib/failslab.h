/* SPDX-License-Identifier: GPL-2.0 */
/* Failing one module's allocations, on the debug kernel. These exit on failure. */
#ifndef SELFTESTS_RDMA_CM_FAILSLAB_H
#define SELFTESTS_RDMA_CM_FAILSLAB_H

#include <stdbool.h>

/* Stack frames: the allocator, a helper and its caller; or all the way up. */
#define FAILSLAB_SHALLOW	6
#define FAILSLAB_DEEP		32

void failslab_set(const char *name, unsigned long value);
/* Limits failures to stacks with a function of @module in their top @depth frames. */
void failslab_only_in(const char *module, int depth);
/* Spares stacks with a function of @module there. */
void failslab_not_in(const char *module);
/* Whether "times" has been used up. */
bool failslab_has_failed(void);
void failslab_reset(void);

#endif
