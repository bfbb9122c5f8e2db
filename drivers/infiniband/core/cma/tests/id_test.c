// SPDX-License-Identifier: GPL-2.0-only
/* An id's end, in orders that only a preempted client would bring about. */
#include <kunit/test.h>

#include "../core.h"

struct destroyer {
	struct work_struct work;
	struct completion done;
	struct rdma_cm_id *cm_id;
};

static int ignore(struct rdma_cm_id *cm_id, struct rdma_cm_event *event)
{
	return 0;
}

static void destroy(struct work_struct *work)
{
	struct destroyer *d = container_of(work, struct destroyer, work);

	rdma_destroy_id(d->cm_id);
	complete(&d->done);
}

static void destroy_waits_for_every_call(struct kunit *test)
{
	struct destroyer d = {};
	struct cma_id *id;
	int calls;

	d.cm_id = rdma_create_id(&init_net, ignore, NULL, RDMA_PS_TCP, IB_QPT_RC);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, d.cm_id);
	id = to_cma_id(d.cm_id);
	init_completion(&d.done);
	INIT_WORK_ONSTACK(&d.work, destroy);

	for (calls = 0; calls < 2; calls++)
		cma_call_begin(id);
	queue_work(cma_slow_wq, &d.work);
	while (calls--) {
		KUNIT_EXPECT_EQ(test, wait_for_completion_timeout(&d.done, HZ / 20), 0);
		cma_call_end(id);
	}
	KUNIT_EXPECT_NE(test, wait_for_completion_timeout(&d.done, 20 * HZ), 0);
	flush_work(&d.work);
	destroy_work_on_stack(&d.work);
}

static struct kunit_case cma_id_cases[] = {
	KUNIT_CASE(destroy_waits_for_every_call),
	{}
};

static struct kunit_suite cma_id_suite = {
	.name = "rdma_cm_id",
	.test_cases = cma_id_cases,
};

kunit_test_suite(cma_id_suite);
