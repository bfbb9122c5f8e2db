// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the parameter "cases" lists them. Writing a name runs that case, between
 * ibsim0/1 and ibsim1/1; the write fails if the case does, and the log says where.
 */
#include <linux/delay.h>
#include <linux/module.h>

#include "check.h"

#define DEADLINE	(30 * HZ)
#define QUEUE_SIZE	4
#define RC_ONLY		(IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER | IB_QP_TIMEOUT | \
			 IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MAX_QP_RD_ATOMIC)

static struct ib_device *devices[2];
static bool failed;

void expect_eq(long got, long want, const char *what, int line)
{
	if (got == want)
		return;
	pr_info("ibsim_check: line %d: %s is %ld, not %ld\n", line, what, got, want);
	failed = true;
}

void move_to(struct end *end, enum ib_qp_state state)
{
	static const int masks[] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS,
		[IB_QPS_RTR] = IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
			       IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER | IB_QP_ALT_PATH,
		[IB_QPS_RTS] = IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_SQ_PSN |
			       IB_QP_MAX_QP_RD_ATOMIC | IB_QP_PATH_MIG_STATE,
		[IB_QPS_ERR] = 0,
	};
	int allowed = end->qp->qp_type == IB_QPT_RC ? ~0 : ~RC_ONLY;
	struct ib_qp_attr *attr = &end->attr;

	while (attr->qp_state < state) {
		attr->qp_state = state == IB_QPS_ERR ? state : attr->qp_state + 1;
		EXPECT_EQ(ib_modify_qp(end->qp, attr,
				       IB_QP_STATE | (masks[attr->qp_state] & allowed)), 0);
	}
}

void post_recv(struct end *end, u32 len)
{
	struct ib_sge sge = { (uintptr_t)end->buf, len, end->pd->local_dma_lkey };
	struct ib_recv_wr wr = { .sg_list = &sge, .num_sge = 1 };

	EXPECT_EQ(end->srq ? ib_post_srq_recv(end->srq, &wr, NULL) :
			     ib_post_recv(end->qp, &wr, NULL), 0);
}

void post_send(struct end *end, struct ib_send_wr *wr, u32 len)
{
	struct ib_sge sge[] = {
		{ (uintptr_t)end->buf, len / 2, end->pd->local_dma_lkey },
		{ (uintptr_t)end->buf + len / 2, len - len / 2, end->pd->local_dma_lkey },
	};

	wr->sg_list = sge;
	wr->num_sge = len ? ARRAY_SIZE(sge) : 0;
	EXPECT_EQ(ib_post_send(end->qp, wr, NULL), 0);
	wr->sg_list = NULL;
}

int next_status(struct end *end)
{
	unsigned long deadline = jiffies + DEADLINE;
	struct ib_wc wc;

	while (ib_poll_cq(end->cq, 1, &wc) < 1) {
		if (time_after(jiffies, deadline))
			return -ETIME;
		fsleep(1000);
	}
	return wc.status;
}

bool gets_event(struct end *end, enum ib_event_type type)
{
	unsigned long deadline = jiffies + DEADLINE;

	while (!test_bit(type, &end->events) && time_before(jiffies, deadline))
		fsleep(1000);
	return test_and_clear_bit(type, &end->events);
}

static void note_event(struct ib_event *event, void *context)
{
	struct end *end = context;

	set_bit(event->event, &end->events);
}

static int open_end(struct end *end, struct ib_device *device, bool uc, bool srq)
{
	struct ib_srq_init_attr srq_attr = { .attr = { .max_wr = QUEUE_SIZE, .max_sge = 1 } };
	struct ib_cq_init_attr cq_attr = { .cqe = 2 * QUEUE_SIZE };
	struct ib_qp_init_attr init = {
		.event_handler = note_event,
		.qp_context = end,
		.cap = { QUEUE_SIZE, QUEUE_SIZE, .max_send_sge = 2, .max_recv_sge = 1 },
		.sq_sig_type = IB_SIGNAL_ALL_WR,
		.qp_type = uc ? IB_QPT_UC : IB_QPT_RC,
	};

	end->buf = (void *)__get_free_pages(GFP_KERNEL, get_order(BUF_SIZE));
	if (!end->buf)
		return -ENOMEM;
	get_random_bytes(end->buf, BUF_SIZE);
	end->pd = ib_alloc_pd(device, 0);
	end->cq = ib_create_cq(device, NULL, NULL, NULL, &cq_attr);
	if (IS_ERR(end->pd) || IS_ERR(end->cq))
		return -ENOMEM;
	end->mr = ib_alloc_mr(end->pd, IB_MR_TYPE_MEM_REG, BUF_SIZE / PAGE_SIZE);
	end->srq = srq ? ib_create_srq(end->pd, &srq_attr) : NULL;
	if (IS_ERR(end->mr) || IS_ERR(end->srq))
		return -ENOMEM;
	init.send_cq = end->cq;
	init.recv_cq = end->cq;
	init.srq = end->srq;
	end->qp = ib_create_qp(end->pd, &init);
	return PTR_ERR_OR_ZERO(end->qp);
}

static void close_end(struct end *end)
{
	if (!IS_ERR_OR_NULL(end->qp))
		ib_destroy_qp(end->qp);
	if (!IS_ERR_OR_NULL(end->srq))
		ib_destroy_srq(end->srq);
	if (!IS_ERR_OR_NULL(end->mr))
		ib_dereg_mr(end->mr);
	if (!IS_ERR_OR_NULL(end->cq))
		ib_destroy_cq(end->cq);
	if (!IS_ERR_OR_NULL(end->pd))
		ib_dealloc_pd(end->pd);
	free_pages((unsigned long)end->buf, get_order(BUF_SIZE));
}

static void aim(struct end *end, const struct end *other, u32 lid)
{
	const struct rdma_ah_attr ah = { .type = RDMA_AH_ATTR_TYPE_IB, .port_num = 1 };

	end->attr = (struct ib_qp_attr) {
		.qp_access_flags = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE,
		.port_num = 1,
		.ah_attr = ah,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = other->qp->qp_num,
		/* The first message makes them wrap. */
		.rq_psn = 0xffffff,
		.sq_psn = 0xffffff,
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.timeout = 8,
		.retry_cnt = 1,
		.alt_port_num = 2,
		.alt_ah_attr = ah,
		.path_mig_state = IB_MIG_REARM,
	};
	rdma_ah_set_dlid(&end->attr.ah_attr, lid);
	rdma_ah_set_port_num(&end->attr.alt_ah_attr, 2);
	rdma_ah_set_dlid(&end->attr.alt_ah_attr, lid + 1);
}

static int run_case(const struct check_case *c)
{
	struct end a = {}, b = {};
	int ret;

	if (!devices[0] || !devices[1])
		return -ENODEV;
	ret = open_end(&a, devices[0], c->uc, false) ?:
	      open_end(&b, devices[1], c->uc, c->b_has_srq);
	if (!ret) {
		aim(&a, &b, 0x21);
		aim(&b, &a, 0x11);
		failed = false;
		c->run(&a, &b);
		ret = failed ? -EIO : 0;
	}
	close_end(&a);
	close_end(&b);
	return ret;
}

static int cases_set(const char *name, const struct kernel_param *param)
{
	for (const struct check_case *c = check_cases; c->name; c++)
		if (sysfs_streq(name, c->name))
			return run_case(c);
	return -ENOENT;
}

static int cases_get(char *buf, const struct kernel_param *param)
{
	int len = 0;

	for (const struct check_case *c = check_cases; c->name; c++)
		len += sysfs_emit_at(buf, len, "%s\n", c->name);
	return len;
}

static const struct kernel_param_ops cases_ops = { .set = cases_set, .get = cases_get };
module_param_cb(cases, &cases_ops, NULL, 0600);

/* A case runs under the parameters' lock, so its devices stay. */
static void set_device(const char *name, struct ib_device *device)
{
	kernel_param_lock(THIS_MODULE);
	if (!strcmp(name, "ibsim0"))
		devices[0] = device;
	else if (!strcmp(name, "ibsim1"))
		devices[1] = device;
	kernel_param_unlock(THIS_MODULE);
}

static int add_device(struct ib_device *device)
{
	set_device(dev_name(&device->dev), device);
	return 0;
}

static void remove_device(struct ib_device *device, void *data)
{
	set_device(dev_name(&device->dev), NULL);
}

static struct ib_client client = {
	.name = "ibsim_check",
	.add = add_device,
	.remove = remove_device,
};

static int __init ibsim_check_init(void)
{
	return ib_register_client(&client);
}
module_init(ibsim_check_init);

static void __exit ibsim_check_exit(void)
{
	ib_unregister_client(&client);
}
module_exit(ibsim_check_exit);

MODULE_DESCRIPTION("Checks the connected QPs of the simulated InfiniBand subnet");
MODULE_LICENSE("GPL");
