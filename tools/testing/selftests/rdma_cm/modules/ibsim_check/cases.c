// SPDX-License-Identifier: GPL-2.0
/* End a sends, and end b responds. */
#include "check.h"

/* A region begins and ends inside a page. */
#define REGION_START	100
#define REGION_SIZE	(BUF_SIZE - 2 * REGION_START)
#define MESSAGE_SIZE	5000

static void connect(struct end *a, struct end *b)
{
	move_to(a, IB_QPS_RTS);
	move_to(b, IB_QPS_RTS);
}

static void send(struct end *a)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND };

	post_send(a, &wr, MESSAGE_SIZE);
}

static void expect_arrival(struct end *a, struct end *b)
{
	EXPECT_EQ(next_status(a), IB_WC_SUCCESS);
	EXPECT_EQ(next_status(b), IB_WC_SUCCESS);
	EXPECT_EQ(memcmp(a->buf, b->buf, MESSAGE_SIZE), 0);
}

static void exchange(struct end *a, struct end *b)
{
	get_random_bytes(a->buf, MESSAGE_SIZE);
	post_recv(b, BUF_SIZE);
	send(a);
	expect_arrival(a, b);
}

static void sends(struct end *a, struct end *b)
{
	connect(a, b);
	exchange(a, b);
	exchange(b, a);
	exchange(a, b);
}

static void expect_loss(struct end *a, struct end *b, enum ib_qp_state b_state)
{
	struct ib_wc wc;

	move_to(a, IB_QPS_RTS);
	move_to(b, b_state);
	post_recv(b, BUF_SIZE);
	send(a);
	send(a);
	EXPECT_EQ(next_status(a), IB_WC_RETRY_EXC_ERR);
	EXPECT_EQ(next_status(a), IB_WC_WR_FLUSH_ERR);
	EXPECT_EQ(ib_poll_cq(b->cq, 1, &wc), 0);
}

#define LOST_WITH(name, spoil)					\
	static void name(struct end *a, struct end *b)		\
	{							\
		(spoil);					\
		expect_loss(a, b, IB_QPS_RTS);			\
	}

LOST_WITH(wrong_qpn, a->attr.dest_qp_num++)
LOST_WITH(wrong_qpn_back, b->attr.dest_qp_num++)
LOST_WITH(wrong_lid, a->attr.ah_attr.ib.dlid++)
LOST_WITH(wrong_lid_back, b->attr.ah_attr.ib.dlid++)
LOST_WITH(wrong_gid, rdma_ah_set_ah_flags(&a->attr.ah_attr, IB_AH_GRH))
LOST_WITH(wrong_port, a->attr.ah_attr.port_num++)
LOST_WITH(wrong_pkey, a->attr.pkey_index++)
LOST_WITH(wrong_psn, b->attr.rq_psn--)
LOST_WITH(wrong_mtu, b->attr.path_mtu--)

static void peer_not_ready(struct end *a, struct end *b)
{
	expect_loss(a, b, IB_QPS_INIT);
}

static void peer_gets_ready(struct end *a, struct end *b)
{
	a->attr.timeout = 16;
	a->attr.retry_cnt = 7;
	move_to(a, IB_QPS_RTS);
	move_to(b, IB_QPS_INIT);
	post_recv(b, BUF_SIZE);
	send(a);
	move_to(b, IB_QPS_RTR);
	expect_arrival(a, b);
	EXPECT_EQ(gets_event(b, IB_EVENT_COMM_EST), true);
}

static void no_buffer(struct end *a, struct end *b)
{
	a->attr.rnr_retry = 2;
	connect(a, b);
	send(a);
	EXPECT_EQ(next_status(a), IB_WC_RNR_RETRY_EXC_ERR);
}

static void late_buffer(struct end *a, struct end *b)
{
	a->attr.rnr_retry = 7;
	connect(a, b);
	send(a);
	post_recv(b, BUF_SIZE);
	expect_arrival(a, b);
	/* This one still waits when its QP is destroyed. */
	send(a);
}

static void short_buffer(struct end *a, struct end *b)
{
	connect(a, b);
	post_recv(b, MESSAGE_SIZE - 1);
	post_recv(b, BUF_SIZE);
	send(a);
	EXPECT_EQ(next_status(a), IB_WC_REM_INV_REQ_ERR);
	EXPECT_EQ(next_status(b), IB_WC_LOC_LEN_ERR);
	EXPECT_EQ(next_status(b), IB_WC_WR_FLUSH_ERR);
}

static void shared_queue(struct end *a, struct end *b)
{
	struct ib_wc wc;

	connect(a, b);
	exchange(a, b);
	post_recv(b, BUF_SIZE);
	move_to(b, IB_QPS_ERR);
	EXPECT_EQ(gets_event(b, IB_EVENT_QP_LAST_WQE_REACHED), true);
	EXPECT_EQ(ib_poll_cq(b->cq, 1, &wc), 0);
}

static void alternate_path(struct end *a, struct end *b)
{
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	connect(a, b);
	EXPECT_EQ(ib_query_qp(a->qp, &attr, ~0, &init), 0);
	EXPECT_EQ(attr.alt_port_num, 2);
	EXPECT_EQ(rdma_ah_get_dlid(&attr.alt_ah_attr), 0x22);
	EXPECT_EQ(attr.path_mig_state, IB_MIG_REARM);
	attr.alt_port_num = 3;
	EXPECT_EQ(ib_modify_qp(a->qp, &attr, IB_QP_ALT_PATH), -EINVAL);
}

static void connect_with_region(struct end *a, struct end *b, int access)
{
	struct ib_reg_wr wr = { .wr.opcode = IB_WR_REG_MR, .mr = b->mr, .access = access };
	struct scatterlist sg;

	connect(a, b);
	sg_init_one(&sg, b->buf + REGION_START, REGION_SIZE);
	EXPECT_EQ(ib_dma_map_sg(b->pd->device, &sg, 1, DMA_BIDIRECTIONAL), 1);
	EXPECT_EQ(ib_map_mr_sg(b->mr, &sg, 1, NULL, PAGE_SIZE), 1);
	ib_update_fast_reg_key(b->mr, ib_inc_rkey(b->mr->rkey));
	wr.key = b->mr->rkey;
	post_send(b, &wr.wr, 0);
	EXPECT_EQ(next_status(b), IB_WC_SUCCESS);
}

static int rdma(struct end *a, struct end *b, enum ib_wr_opcode opcode, u32 offset)
{
	struct ib_rdma_wr wr = {
		.wr.opcode = opcode,
		.remote_addr = b->mr->iova + offset,
		.rkey = b->mr->rkey,
	};

	post_send(a, &wr.wr, MESSAGE_SIZE);
	return next_status(a);
}

static void reads_and_writes(struct end *a, struct end *b)
{
	const u32 last = REGION_SIZE - MESSAGE_SIZE;

	connect_with_region(a, b, IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE);
	EXPECT_EQ(rdma(a, b, IB_WR_RDMA_READ, 0), IB_WC_SUCCESS);
	EXPECT_EQ(memcmp(a->buf, b->buf + REGION_START, MESSAGE_SIZE), 0);
	EXPECT_EQ(rdma(a, b, IB_WR_RDMA_WRITE, last), IB_WC_SUCCESS);
	EXPECT_EQ(memcmp(a->buf, b->buf + REGION_START + last, MESSAGE_SIZE), 0);
	EXPECT_EQ(rdma(a, b, IB_WR_RDMA_WRITE, last + 1), IB_WC_REM_ACCESS_ERR);
}

static void read_only_region(struct end *a, struct end *b)
{
	connect_with_region(a, b, IB_ACCESS_REMOTE_READ);
	EXPECT_EQ(rdma(a, b, IB_WR_RDMA_WRITE, 0), IB_WC_REM_ACCESS_ERR);
}

static void invalidated_region(struct end *a, struct end *b)
{
	struct ib_send_wr wr = { .opcode = IB_WR_LOCAL_INV };

	connect_with_region(a, b, IB_ACCESS_REMOTE_READ);
	wr.ex.invalidate_rkey = b->mr->rkey;
	post_send(b, &wr, 0);
	EXPECT_EQ(next_status(b), IB_WC_SUCCESS);
	EXPECT_EQ(rdma(a, b, IB_WR_RDMA_READ, 0), IB_WC_REM_ACCESS_ERR);
}

#define READ_FAILS_WITH(name, spoil, status)				\
	static void name(struct end *a, struct end *b)			\
	{								\
		(spoil);						\
		connect_with_region(a, b, IB_ACCESS_REMOTE_READ);	\
		EXPECT_EQ(rdma(a, b, IB_WR_RDMA_READ, 0), status);	\
	}

READ_FAILS_WITH(no_read_access, b->attr.qp_access_flags = 0, IB_WC_REM_INV_REQ_ERR)
READ_FAILS_WITH(no_responder_resources, b->attr.max_dest_rd_atomic = 0, IB_WC_REM_INV_REQ_ERR)
READ_FAILS_WITH(no_initiator_depth, a->attr.max_rd_atomic = 0, IB_WC_LOC_QP_OP_ERR)

static void unreliable(struct end *a, struct end *b)
{
	/* No PSN is needed, and no loss is reported. */
	b->attr.rq_psn--;
	connect(a, b);
	send(a);
	EXPECT_EQ(next_status(a), IB_WC_SUCCESS);
	exchange(a, b);
}

#define CASE(function, ...) { #function, function, __VA_ARGS__ }

const struct check_case check_cases[] = {
	CASE(sends),
	CASE(wrong_qpn),
	CASE(wrong_qpn_back),
	CASE(wrong_lid),
	CASE(wrong_lid_back),
	CASE(wrong_gid),
	CASE(wrong_port),
	CASE(wrong_pkey),
	CASE(wrong_psn),
	CASE(wrong_mtu),
	CASE(peer_not_ready),
	CASE(peer_gets_ready),
	CASE(no_buffer),
	CASE(late_buffer),
	CASE(short_buffer),
	CASE(shared_queue, .b_has_srq = true),
	CASE(alternate_path),
	CASE(unreliable, .uc = true),
	CASE(reads_and_writes),
	CASE(read_only_region),
	CASE(invalidated_region),
	CASE(no_read_access),
	CASE(no_responder_resources),
	CASE(no_initiator_depth),
	{}
};
