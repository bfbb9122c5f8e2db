/* SPDX-License-Identifier: GPL-2.0 */
/* kselftest_harness.h, for tests that build a topology once and run emulated. */
#ifndef SELFTESTS_RDMA_CM_HARNESS_H
#define SELFTESTS_RDMA_CM_HARNESS_H

#include "kselftest_harness.h"

#include "topo.h"

/* Leave the limit to the program's "lab: timeout", which grows with LONG=1 and KASAN. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 86400

/* The harness lends its results to one case at a time. */
static int skip_if_passing(const char *reason)
{
	struct __test_metadata *_metadata;

	for (struct __fixture_metadata *f = __fixture_list; f; f = f->next) {
		for (_metadata = f->tests; _metadata; _metadata = _metadata->next) {
			if (!_metadata->results)
				continue;
			if (!__test_passed(_metadata))
				return KSFT_FAIL;
			SKIP(return KSFT_SKIP, "%s", reason);
		}
	}
	return -1;
}

static __attribute__((constructor)) void let_helpers_skip(void)
{
	skip_running_case = skip_if_passing;
}

/* Set by transports.h. */
static void (*vary_for_existing)(void);

static inline void prepare_cases(void (*build)(void))
{
	if (!existing_adopt()) {
		topo_begin();
		build();
		return;
	}
	if (vary_for_existing)
		vary_for_existing();
	/* No lab watches the clock here. */
	for (struct __fixture_metadata *f = __fixture_list; f; f = f->next)
		for (struct __test_metadata *t = f->tests; t; t = t->next)
			t->timeout = 10 * DEADLINE_MS / 1000;
}

/*
 * Replaces TEST_HARNESS_MAIN: calls @build first, and removes what it made at exit.
 * On an existing device it does neither.
 */
#define TEST_MAIN_WITH(build)				\
	int main(int argc, char **argv)			\
	{						\
		prepare_cases(build);			\
		exit(test_harness_run(argc, argv));	\
	}

#endif
