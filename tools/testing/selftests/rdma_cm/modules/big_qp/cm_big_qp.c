// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel client that asks for a QP larger than any device has, since only
 * kernel ids have their QP set up by the CM. The id stays until unloading.
 */
#include <linux/module.h>
#include <rdma/rdma_cm.h>

#define RXE_ADDR	0x0a010001	/* as in lib/topo.h */

static struct rdma_cm_id *id;

static int handler(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	return 0;
}

static int ask_for_qp(void)
{
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_RC, .cap.max_send_wr = 1 << 30 };
	struct ib_pd *pd = ib_alloc_pd(id->device, 0);
	int ret = -EEXIST;

	if (IS_ERR(pd))
		return PTR_ERR(pd);
	if (rdma_create_qp(id, pd, &attr))
		ret = 0;
	else
		rdma_destroy_qp(id);
	ib_dealloc_pd(pd);
	return ret;
}

static int __init cm_big_qp_init(void)
{
	struct sockaddr_in addr = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(RXE_ADDR) };
	int ret;

	id = rdma_create_id(&init_net, handler, NULL, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(id))
		return PTR_ERR(id);
	ret = rdma_bind_addr(id, (struct sockaddr *)&addr) ?: ask_for_qp();
	if (ret)
		rdma_destroy_id(id);
	return ret;
}
module_init(cm_big_qp_init);

static void __exit cm_big_qp_exit(void)
{
	rdma_destroy_id(id);
}
module_exit(cm_big_qp_exit);

MODULE_DESCRIPTION("Provokes a failure of QP set-up in the RDMA CM");
MODULE_LICENSE("GPL");
