// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel client whose QP fails, since the CM sees only the QPs of kernel ids.
 * Loading connects. Unloading puts the QP in the error state, and disconnects.
 */
#include <linux/module.h>
#include <rdma/rdma_cm.h>

#define RXE_ADDR	0x0a010001	/* as in lib/topo.h */
#define PORT		7000		/* as in tool/provoke.h */
#define TIMEOUT_MS	10000

static DECLARE_COMPLETION(answered);
static struct rdma_cm_id *id;
static struct ib_pd *pd;
static struct ib_cq *cq;

static int handler(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	complete(&answered);
	return 0;
}

/* After a step that failed, the next call fails. */
static int await(int ret)
{
	return ret ?: wait_for_completion_killable(&answered);
}

static int connect(void)
{
	struct sockaddr_in addr = { AF_INET, htons(PORT), { htonl(RXE_ADDR) } };
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_RC, .cap = { 1, 1, 1, 1 } };
	struct rdma_conn_param param = {};
	int ret;

	ret = await(rdma_resolve_addr(id, NULL, (struct sockaddr *)&addr, TIMEOUT_MS));
	if (!ret)
		ret = await(rdma_resolve_route(id, TIMEOUT_MS));
	if (ret)
		return ret;
	pd = ib_alloc_pd(id->device, 0);
	if (IS_ERR(pd))
		return PTR_ERR(pd);
	cq = ib_alloc_cq(id->device, NULL, 2, 0, IB_POLL_DIRECT);
	if (IS_ERR(cq))
		return PTR_ERR(cq);
	attr.send_cq = cq;
	attr.recv_cq = cq;
	ret = rdma_create_qp(id, pd, &attr);
	return ret ?: rdma_connect(id, &param);
}

static void release(void)
{
	if (id->qp)
		rdma_destroy_qp(id);
	if (!IS_ERR_OR_NULL(cq))
		ib_free_cq(cq);
	if (!IS_ERR_OR_NULL(pd))
		ib_dealloc_pd(pd);
	rdma_destroy_id(id);
}

static int __init cm_failed_qp_init(void)
{
	int ret;

	id = rdma_create_id(&init_net, handler, NULL, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(id))
		return PTR_ERR(id);
	ret = connect();
	if (ret)
		release();
	return ret;
}
module_init(cm_failed_qp_init);

static void __exit cm_failed_qp_exit(void)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };

	if (!ib_modify_qp(id->qp, &attr, IB_QP_STATE))
		rdma_disconnect(id);
	release();
}
module_exit(cm_failed_qp_exit);

MODULE_DESCRIPTION("Closes a connection of the RDMA CM whose QP has failed");
MODULE_LICENSE("GPL");
