// SPDX-License-Identifier: GPL-2.0
/*
 * Making a kworker can sleep for a tick, and holds up the work that it is made for. A test
 * would take that pause for the end of its step. So enough workers are made beforehand.
 */
#include "client.h"

#define NR_WORKERS	16

static struct work_struct works[NR_WORKERS];
static atomic_t missing;
static DECLARE_COMPLETION(all_here);

static void wait_for_the_others(struct work_struct *work)
{
	if (atomic_dec_and_test(&missing))
		complete_all(&all_here);
	wait_for_completion(&all_here);
}

static void make_workers(struct workqueue_struct *wq)
{
	atomic_set(&missing, NR_WORKERS);
	reinit_completion(&all_here);
	for (int i = 0; i < NR_WORKERS; i++) {
		INIT_WORK(&works[i], wait_for_the_others);
		queue_work(wq, &works[i]);
	}
	for (int i = 0; i < NR_WORKERS; i++)
		flush_work(&works[i]);
}

static int make_unbound_workers(unsigned int flags)
{
	struct workqueue_struct *wq = alloc_workqueue("cm_client", WQ_UNBOUND | flags, 0);

	if (!wq)
		return -ENOMEM;
	make_workers(wq);
	destroy_workqueue(wq);
	return 0;
}

/* Workqueues of one kind share their workers, which stay for five idle minutes. */
int client_make_workers(void)
{
	make_workers(system_long_wq);
	return make_unbound_workers(0) ?: make_unbound_workers(WQ_HIGHPRI);
}
