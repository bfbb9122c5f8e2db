/* SPDX-License-Identifier: GPL-2.0 */
/* kselftest_harness.h, for tests that build a topology once and run emulated. */
#ifndef SELFTESTS_RDMA_CM_HARNESS_H
#define SELFTESTS_RDMA_CM_HARNESS_H

#include "kselftest_harness.h"

#include "topo.h"

/* Leave the limit to the program's "lab: timeout", which grows with LONG=1 and KASAN. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 86400

/* Replaces TEST_HARNESS_MAIN: calls @build first, and removes what it made at exit. */
#define TEST_MAIN_WITH(build)				\
	int main(int argc, char **argv)			\
	{						\
		topo_begin();				\
		build();				\
		exit(test_harness_run(argc, argv));	\
	}

#endif
