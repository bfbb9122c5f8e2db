// SPDX-License-Identifier: GPL-2.0
/*
 * Each allocation of a scenario fails in turn, until a run passes untouched.
 *
 *   in_system_calls:  fail-nth, for all that is allocated under our write(),
 *                     by the layers below too, except siw
 *   in_MODULE:        failslab, for what that module allocates, in any thread
 *
 * The scenarios are in scenario.c. Leaks are left to kmemleak.
 *
 * lab: ours kernels=debug sample
 */
#include "failslab.h"
#include "harness.h"
#include "ibsim.h"
#include "scenario.h"

#define FAIL_NTH	"/proc/thread-self/fail-nth"

static void filter(const char *module, int depth)
{
	failslab_only_in(module, depth);
	/* A siw connect that fails halfway can free the peer's listener; see known-limits.rst. */
	failslab_not_in("siw");
}

static bool failed_in_this_thread(void)
{
	return !file_read_long(FAIL_NTH);
}

static bool fail_in_this_thread(const struct scenario *scenario, unsigned int nth)
{
	bool failed;

	fault_injected = failed_in_this_thread;
	MUST_SUCCEED(file_write(FAIL_NTH, "%u", nth));
	scenario->run();
	failed = fault_injected();
	MUST_SUCCEED(file_write(FAIL_NTH, "0"));
	return failed;
}

static bool fail_in_any_thread(const struct scenario *scenario, unsigned int nth)
{
	bool failed;

	fault_injected = failslab_has_failed;
	/* failslab's count cannot be reset, but a failure leaves it at a multiple of @nth. */
	failslab_set("interval", nth);
	failslab_set("times", 1);
	failslab_set("probability", 100);
	while (!fault_injected())
		close(create_id(RDMA_PS_TCP).fd);

	failslab_set("times", 1);
	scenario->run();
	failed = fault_injected();
	failslab_set("probability", 0);
	return failed;
}

static void sweep(bool (*inject)(const struct scenario *scenario, unsigned int nth))
{
	unsigned int total = 0;

	for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
		long start = now_ms();
		unsigned int nth = 1;

		while (inject(scenario, nth))
			nth++;
		printf("# %s: %u allocations failed in turn, in %ld ms\n", scenario->name,
		       nth - 1, now_ms() - start);
		fflush(stdout);
		total += nth - 1;
	}
	MUST_SUCCEED(!total);
	MUST_SUCCEED(!no_ids_left());
}

FIXTURE(fault) {};

FIXTURE_SETUP(fault) {}

FIXTURE_TEARDOWN_PARENT(fault)
{
	failslab_reset();
}

TEST_F(fault, in_system_calls)
{
	if (!long_run())
		SKIP(return, "takes minutes, for the allocations of other modules; set LONG=1");
	filter("rdma_ucm", FAILSLAB_DEEP);
	sweep(fail_in_this_thread);
}

TEST_F(fault, in_rdma_cm)
{
	filter("rdma_cm", FAILSLAB_SHALLOW);
	sweep(fail_in_any_thread);
}

TEST_F(fault, in_rdma_ucm)
{
	filter("rdma_ucm", FAILSLAB_SHALLOW);
	sweep(fail_in_any_thread);
}

static void build(void)
{
	/* fail-nth also counts these, unless a filter that matches nothing keeps them out. */
	MUST_SUCCEED(run("cd /sys/kernel/debug && echo 0 | tee %s >/dev/null",
			 "fail_*/require-end fail_*/stacktrace-depth"));
	/* iw_cm makes one allocation for each request that a listener may hold. */
	topo_sysctl("/proc/sys/net/rdma_ucm/max_overflow", 1);
	stress_topo();
	topo_dummy("siw1_net", 4);
	ibsim_load_ipoib();
}

TEST_MAIN_WITH(build)
