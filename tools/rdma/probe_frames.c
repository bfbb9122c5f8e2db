// SPDX-License-Identifier: GPL-2.0
/*
 * Checks that frames of the path's size reach the peer, which a handshake of
 * small messages does not show.
 *
 * Each frame is an RDMA WRITE whose packet sequence number (PSN) lies before the
 * one that the peer's QP expects. An RC responder takes that for a repeat: it
 * acknowledges the packet and does not execute it, so its program sees nothing.
 * The next PSN might be executed, so the QP is reset before every frame.
 */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <time.h>

#include "probe.h"

#define LARGEST_MTU	4096
#define SMALLEST_MTU	256
#define TINY		4
/* The path's size twice, five smaller ones and a pause share the timeout. */
#define SHARES		8

#define PSN_MASK	0xffffff
#define RXE_VENDOR	0xffffff
#define ACK_TIMEOUT	14		/* 67 ms between the QP's own repeats */
#define RETRY_COUNT	7

struct sender {
	struct rdma_cm_id *id;
	struct ibv_mr *mr;
	struct ibv_qp_attr attr[IBV_QPS_RTS + 1];
	int mask[IBV_QPS_RTS + 1];
	uint32_t wait_ms;
	const char *obstacle;		/* once set, nothing more is sent */
};

uint64_t probe_now_us(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000000ULL + ts.tv_nsec / 1000;
}

/*
 * A responder acknowledges a repeat with the PSN before the expected one. But an
 * rxe that has executed nothing yet uses PSN_MASK. rxe as the sender accepts any
 * acknowledgment from its own PSN on, so there the earlier of the two suits both.
 */
static uint32_t repeated_psn(struct ibv_context *verbs, uint32_t expected)
{
	struct ibv_device_attr device;

	if (expected < PSN_MASK / 2 && !ibv_query_device(verbs, &device) &&
	    device.vendor_id == RXE_VENDOR)
		return PSN_MASK;
	return (expected - 1) & PSN_MASK;
}

static bool read_attributes(struct sender *sender)
{
	struct ibv_qp_attr *rts = &sender->attr[IBV_QPS_RTS];

	sender->mask[IBV_QPS_RESET] = IBV_QP_STATE;
	for (int state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++) {
		sender->attr[state].qp_state = state;
		if (rdma_init_qp_attr(sender->id, &sender->attr[state], &sender->mask[state]))
			return false;
	}
	/* The CM offers the protocol's most, which the device may not have. */
	sender->attr[IBV_QPS_RTR].max_dest_rd_atomic = 1;
	rts->max_rd_atomic = 0;
	rts->sq_psn = repeated_psn(sender->id->verbs, rts->sq_psn);
	rts->timeout = ACK_TIMEOUT;
	rts->retry_cnt = RETRY_COUNT;
	return true;
}

/* Returns an errno. */
static int post_frame(struct sender *sender, unsigned int size)
{
	struct ibv_sge sge = { (uintptr_t)sender->mr->addr, size, sender->mr->lkey };
	struct ibv_send_wr *bad, wr = {
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.sg_list = &sge,
		.num_sge = 1,
		/* No memory is there, should a faulty responder execute it after all. */
		.wr.rdma = { .remote_addr = 1ULL << 63, .rkey = UINT32_MAX },
	};

	for (int state = IBV_QPS_RESET; state <= IBV_QPS_RTS; state++) {
		int ret = ibv_modify_qp(sender->id->qp, &sender->attr[state], sender->mask[state]);

		if (ret)
			return ret;
	}
	return ibv_post_send(sender->id->qp, &wr, &bad);
}

/* Sleeps, unless the connection ends: a frame lost to that says nothing about its size. */
static bool stays_connected(struct sender *sender, int ms)
{
	struct pollfd fd = { .fd = sender->id->channel->fd, .events = POLLIN };

	if (poll(&fd, 1, ms) > 0)
		sender->obstacle = "the connection ended first";
	return !sender->obstacle;
}

static bool await_completion(struct sender *sender, struct ibv_wc *wc)
{
	uint64_t end = probe_now_us() + sender->wait_ms * 1000ULL;

	do {
		if (ibv_poll_cq(sender->id->send_cq, 1, wc) > 0)
			return true;
	} while (probe_now_us() < end && stays_connected(sender, 1));
	return false;
}

static bool gets_through(struct sender *sender, unsigned int size)
{
	struct ibv_qp_attr stop = { .qp_state = IBV_QPS_ERR };
	struct ibv_wc wc;
	int ret;

	if (!stays_connected(sender, 0))
		return false;
	ret = post_frame(sender, size);
	if (ret) {
		sender->obstacle = format("cannot send: %s", strerror(ret));
		return false;
	}
	if (!await_completion(sender, &wc) &&
	    (ibv_modify_qp(sender->id->qp, &stop, IBV_QP_STATE) ||
	     !await_completion(sender, &wc))) {
		if (!sender->obstacle)
			sender->obstacle = "the QP did not stop in time";
		return false;
	}
	if (wc.status != IBV_WC_SUCCESS && wc.status != IBV_WC_WR_FLUSH_ERR &&
	    wc.status != IBV_WC_RETRY_EXC_ERR)
		sender->obstacle = format("the frame ended with \"%s\"",
					  ibv_wc_status_str(wc.status));
	return wc.status == IBV_WC_SUCCESS;
}

/*
 * All acknowledgments look alike, so sizes go downwards: a late one then never
 * vouches for a larger frame than it answers.
 */
static unsigned int find_largest(struct sender *sender, unsigned int mtu)
{
	unsigned int size = mtu;

	while (!gets_through(sender, size)) {
		if (size == TINY && !sender->obstacle)
			sender->obstacle = "the peer acknowledged no frame, not even a tiny one";
		if (sender->obstacle)
			return 0;
		size = size > SMALLEST_MTU ? size / 2 : TINY;
	}
	/* The larger ones may have met a short outage. Let late answers pass, and try again. */
	if (size < mtu && stays_connected(sender, sender->wait_ms) && gets_through(sender, mtu))
		return mtu;
	return size;
}

/* @id is connected and has sent nothing. Afterwards its QP is fit only to be disconnected. */
struct frames check_frames(struct rdma_cm_id *id, uint32_t timeout_ms)
{
	struct sender sender = { .id = id, .wait_ms = (timeout_ms + SHARES - 1) / SHARES };
	static char zeros[LARGEST_MTU];
	struct frames frames = {};

	if (id->verbs->device->transport_type != IBV_TRANSPORT_IB)
		return (struct frames){ .unchecked = "on iWARP, TCP chooses their size" };
	if (!read_attributes(&sender))
		return (struct frames){ .unchecked = "the connection ended first" };

	/* Not the route's MTU: the kernel may have dialled again with a smaller one. */
	frames.mtu = 128 << sender.attr[IBV_QPS_RTR].path_mtu;
	sender.mr = ibv_reg_mr(id->qp->pd, zeros, sizeof(zeros), 0);
	if (!sender.mr) {
		frames.unchecked = format("cannot register memory: %s", strerror(errno));
		return frames;
	}
	frames.largest = find_largest(&sender, frames.mtu);
	if (frames.largest < frames.mtu)
		frames.unchecked = sender.obstacle;
	ibv_dereg_mr(sender.mr);
	return frames;
}
