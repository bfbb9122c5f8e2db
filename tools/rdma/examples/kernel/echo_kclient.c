// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel client for "echo_rdma server". Loading it sends one message:
 *
 *	insmod echo_kclient.ko host=192.0.2.1 port=7471 message=hello
 *	cat /sys/module/echo_kclient/parameters/reply
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/inet.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <rdma/ib_verbs.h>
#include <rdma/rdma_cm.h>

#define MAX_MESSAGE	256
#define RESOLVE_MS	5000
#define REPLY_MS	30000

static char *host = "";
module_param(host, charp, 0444);
MODULE_PARM_DESC(host, "The server's IP address");

static char *port = "7471";
module_param(port, charp, 0444);
MODULE_PARM_DESC(port, "The server's port");

static char message[MAX_MESSAGE] = "hello";
module_param_string(message, message, sizeof(message), 0444);
MODULE_PARM_DESC(message, "What to send");

static char reply[MAX_MESSAGE];
module_param_string(reply, reply, sizeof(reply), 0444);
MODULE_PARM_DESC(reply, "What came back");

struct echo {
	struct rdma_cm_id *id;
	struct completion step;	/* one step ended, well or with @error */
	int error;
	struct ib_cqe sent, received;
	u32 reply_len;
};

static void echo_step_done(struct echo *e, int error)
{
	if (error)
		cmpxchg(&e->error, 0, error);
	complete(&e->step);
}

/* The CM ends each of its steps with an event; only the server can keep us waiting. */
static int echo_wait(struct echo *e, long timeout)
{
	long left = wait_for_completion_killable_timeout(&e->step, timeout);

	if (left <= 0)
		return left ?: -ETIMEDOUT;
	return READ_ONCE(e->error);
}

static int echo_cm_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct echo *e = id->context;

	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
	case RDMA_CM_EVENT_ESTABLISHED:
		echo_step_done(e, 0);
		break;
	case RDMA_CM_EVENT_REJECTED:
		pr_info("rejected: %s\n", rdma_reject_msg(id, event->status));
		echo_step_done(e, -ECONNREFUSED);
		break;
	default:
		/* Also DEVICE_REMOVAL, which waits until the id is destroyed. */
		echo_step_done(e, event->status < 0 ? event->status : -ECONNRESET);
	}
	/* Anything else would destroy the id under echo_init(). */
	return 0;
}

static void echo_completed(struct ib_cq *cq, struct ib_wc *wc)
{
	/* A reject flushes the QP before its event comes, and the event says why. */
	if (wc->status != IB_WC_WR_FLUSH_ERR)
		echo_step_done(cq->cq_context, wc->status == IB_WC_SUCCESS ? 0 : -EIO);
}

static void echo_received(struct ib_cq *cq, struct ib_wc *wc)
{
	struct echo *e = cq->cq_context;

	e->reply_len = wc->byte_len;
	echo_completed(cq, wc);
}

/* @dma maps room for the reply, followed by the message. */
static int echo_exchange(struct echo *e, u64 dma)
{
	struct rdma_conn_param param = { .retry_count = 7, .rnr_retry_count = 7 };
	struct ib_qp *qp = e->id->qp;
	u32 lkey = qp->pd->local_dma_lkey;
	struct ib_sge in = { .addr = dma, .length = MAX_MESSAGE - 1, .lkey = lkey };
	struct ib_sge out = { .addr = dma + MAX_MESSAGE, .length = strlen(message), .lkey = lkey };
	struct ib_recv_wr recv = { .wr_cqe = &e->received, .sg_list = &in, .num_sge = 1 };
	struct ib_send_wr send = {
		.wr_cqe = &e->sent, .sg_list = &out, .num_sge = 1, .opcode = IB_WR_SEND,
	};
	int ret;

	ret = ib_post_recv(qp, &recv, NULL);
	if (ret)
		return ret;
	ret = rdma_connect(e->id, &param) ?: echo_wait(e, MAX_SCHEDULE_TIMEOUT);
	if (ret)
		return ret;

	/* Two completions, in either order. */
	ret = ib_post_send(qp, &send, NULL) ?:
	      echo_wait(e, msecs_to_jiffies(REPLY_MS)) ?:
	      echo_wait(e, msecs_to_jiffies(REPLY_MS));
	rdma_disconnect(e->id);
	return ret;
}

/* Only now that the address is resolved is there a device to allocate on. */
static int echo_on_device(struct echo *e, char *buf)
{
	struct ib_device *dev = e->id->device;
	struct ib_qp_init_attr attr = {
		.qp_type = IB_QPT_RC,
		.sq_sig_type = IB_SIGNAL_ALL_WR,
		/* One more of each for ib_drain_qp(). */
		.cap = { .max_send_wr = 2, .max_recv_wr = 2, .max_send_sge = 1, .max_recv_sge = 1 },
	};
	struct ib_pd *pd;
	struct ib_cq *cq;
	u64 dma;
	int ret;

	pd = ib_alloc_pd(dev, 0);
	if (IS_ERR(pd))
		return PTR_ERR(pd);
	cq = ib_alloc_cq_any(dev, e, 4, IB_POLL_WORKQUEUE);
	ret = PTR_ERR_OR_ZERO(cq);
	if (ret)
		goto free_pd;
	dma = ib_dma_map_single(dev, buf, 2 * MAX_MESSAGE, DMA_BIDIRECTIONAL);
	ret = ib_dma_mapping_error(dev, dma);
	if (ret)
		goto free_cq;
	attr.send_cq = cq;
	attr.recv_cq = cq;
	ret = rdma_create_qp(e->id, pd, &attr);
	if (ret)
		goto unmap;

	ret = echo_exchange(e, dma);

	ib_drain_qp(e->id->qp);
	rdma_destroy_qp(e->id);
unmap:
	ib_dma_unmap_single(dev, dma, 2 * MAX_MESSAGE, DMA_BIDIRECTIONAL);
free_cq:
	ib_free_cq(cq);
free_pd:
	ib_dealloc_pd(pd);
	return ret;
}

static int __init echo_init(void)
{
	struct echo e = { .sent.done = echo_completed, .received.done = echo_received };
	struct sockaddr_storage server = {};
	char *buf;
	int ret;

	if (inet_pton_with_scope(&init_net, AF_UNSPEC, host, port, &server)) {
		pr_err("host must be an IP address, and port a number\n");
		return -EINVAL;
	}
	buf = kzalloc(2 * MAX_MESSAGE, GFP_KERNEL);
	if (!buf)
		return -ENOMEM;
	strscpy(buf + MAX_MESSAGE, message, MAX_MESSAGE);
	init_completion(&e.step);

	e.id = rdma_create_id(&init_net, echo_cm_event, &e, RDMA_PS_TCP, IB_QPT_RC);
	ret = PTR_ERR_OR_ZERO(e.id);
	if (ret)
		goto free_buf;

	ret = rdma_resolve_addr(e.id, NULL, (struct sockaddr *)&server, RESOLVE_MS) ?:
	      echo_wait(&e, MAX_SCHEDULE_TIMEOUT) ?:
	      rdma_resolve_route(e.id, RESOLVE_MS) ?:
	      echo_wait(&e, MAX_SCHEDULE_TIMEOUT) ?:
	      echo_on_device(&e, buf);
	if (!ret)
		strscpy(reply, buf, e.reply_len + 1);

	/* No handler runs after this, so the context may live on the stack. */
	rdma_destroy_id(e.id);
free_buf:
	kfree(buf);
	return ret;
}
module_init(echo_init);

static void __exit echo_exit(void)
{
}
module_exit(echo_exit);

MODULE_DESCRIPTION("Example of an RDMA CM client");
MODULE_LICENSE("GPL");
