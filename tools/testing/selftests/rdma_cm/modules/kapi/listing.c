// SPDX-License-Identifier: GPL-2.0
/* For "rdma resource show cm_id", a driver may look into an id's iw_cm id. */
#include <rdma/iw_cm.h>

#include "kapi.h"

static struct rdma_cm_id *watched;
static DECLARE_COMPLETION(looking);
static DECLARE_COMPLETION(done_looking);

/* Sleeps with the lower id in hand, as cxgb4 can. */
static int describe(struct sk_buff *msg, struct rdma_cm_id *id)
{
	struct iw_cm_id *lower = id == watched ? rdma_iw_cm_id(id) : NULL;

	if (lower) {
		complete(&looking);
		wait_for_completion_timeout(&done_looking, msecs_to_jiffies(KT_DEADLINE_MS));
		EXPECT(lower->device == id->device);
	}
	return 0;
}

static void refused_request_waits_for_the_driver(void)
{
	struct ib_device *device;
	struct kt_conn c;

	kt_not_on_stock("a driver could use freed memory");
	kt_prepare(&c, IB_QPT_RC);
	c.listener->rules.hold_on = ON(CONNECT_REQUEST);
	c.listener->rules.fail_on = ON(CONNECT_REQUEST);
	kt_request(&c);
	watched = c.passive->id;
	device = watched->device;
	reinit_completion(&looking);
	reinit_completion(&done_looking);

	device->ops.fill_res_cm_id_entry = describe;
	kt_hook_start("list_ids");
	EXPECT(wait_for_completion_timeout(&looking, msecs_to_jiffies(KT_DEADLINE_MS)));
	kt_release(c.passive);
	/* iw_cm sends the refusal as it destroys its id. */
	EXPECT(!kt_next(c.active, 5 * KT_QUIET_MS));
	complete_all(&done_looking);
	while (kt_hook_running())
		msleep(20);
	device->ops.fill_res_cm_id_entry = NULL;
	kt_hook_wait();
	kt_wait_refused(c.active);
}

static const struct kt_case cases[] = {
	KT_CASE(refused_request_waits_for_the_driver, KT_IW),
	{}
};

KT_SUITE(listing, cases);
