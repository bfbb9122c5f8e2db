// SPDX-License-Identifier: GPL-2.0-only
/* The IB CM engine: loading and unloading. See Documentation/infiniband/rdma_cm/engine.rst. */
#include <linux/module.h>

#include "../cma/compat/kernel.h"
#include "device.h"
#include "id.h"
#include "receive.h"
#include "waiting.h"

static int __init icm_init(void)
{
	int err = icm_ids_init();

	if (err)
		return err;
	err = -ENOMEM;
	/* A callback that does not sleep runs where its message came in, and wakes no other CPU. */
	icm_event_wq = alloc_workqueue("ib_cm", CMA_WQ_PERCPU, WQ_MAX_ACTIVE);
	if (!icm_event_wq)
		goto exit_ids;
	icm_wq = alloc_workqueue("ib_cm_peer", WQ_UNBOUND, 0);
	if (!icm_wq)
		goto destroy_event_wq;
	err = icm_waiting_init(icm_dispatch);
	if (err)
		goto destroy_wq;
	err = icm_client_register();
	if (!err)
		return 0;

	icm_waiting_exit();
destroy_wq:
	destroy_workqueue(icm_wq);
destroy_event_wq:
	destroy_workqueue(icm_event_wq);
exit_ids:
	icm_ids_exit();
	return err;
}
module_init(icm_init);

static void __exit icm_exit(void)
{
	icm_client_unregister();
	icm_waiting_exit();
	destroy_workqueue(icm_event_wq);
	destroy_workqueue(icm_wq);
	icm_ids_exit();
}
module_exit(icm_exit);

MODULE_DESCRIPTION("InfiniBand communication manager (rdma-cm-ng)");
MODULE_VERSION("ng");
MODULE_LICENSE("GPL");
