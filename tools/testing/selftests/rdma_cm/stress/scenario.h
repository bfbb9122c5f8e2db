/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_RDMA_CM_SCENARIO_H
#define SELFTESTS_RDMA_CM_SCENARIO_H

#include "stress.h"

struct scenario {
	const char *name;
	void (*run)(void);
};

/* Ends with an empty entry. They need stress_topo(), siw1_net and ibsim with IPoIB. */
extern const struct scenario scenarios[];

/* To be set first: whether the one allocation of this run has failed yet. */
extern bool (*fault_injected)(void);

/* An id on a file of its own, though an allocation may fail on the way. */
struct cm_id create_id(__u16 ps);

#endif
