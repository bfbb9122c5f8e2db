// SPDX-License-Identifier: GPL-2.0
/*
 * Waiting for neighbours. They are played by a packet socket on the far end
 * of the veth, so that the workload decides when each one answers.
 */
#include <net/if.h>
#include <netinet/if_ether.h>
#include <netpacket/packet.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

#define FIRST_STRANGER	256	/* past the permanent neighbour entries */
#define PEER_UP_MS	5000
#define RESOLVE_MS	20000
#define PORT		7471

static int open_far_end(void)
{
	struct sockaddr_ll link = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_ARP),
		.sll_ifindex = if_nametoindex(FAR_NETDEV),
	};
	int fd = socket(AF_PACKET, SOCK_DGRAM, 0);

	must(fd < 0 || !link.sll_ifindex);
	must(bind(fd, (struct sockaddr *)&link, sizeof(link)));
	return fd;
}

struct arp_request {
	struct sockaddr_ll from;
	struct ether_arp arp;
};

static void read_request(int fd, struct arp_request *req)
{
	socklen_t len = sizeof(req->from);

	must(recvfrom(fd, &req->arp, sizeof(req->arp), 0, (struct sockaddr *)&req->from, &len) < 0);
}

/* Tells the sender of @req where @addr is. */
static void answer(int fd, const struct arp_request *req, uint32_t addr)
{
	struct ether_arp reply = { .ea_hdr = req->arp.ea_hdr, .arp_sha = { 0x02 } };

	addr = htonl(addr);
	reply.arp_op = htons(ARPOP_REPLY);
	memcpy(reply.arp_sha + 2, &addr, sizeof(addr));
	memcpy(reply.arp_spa, &addr, sizeof(addr));
	memcpy(reply.arp_tha, req->arp.arp_sha, sizeof(reply.arp_tha));
	memcpy(reply.arp_tpa, req->arp.arp_spa, sizeof(reply.arp_tpa));
	must(sendto(fd, &reply, sizeof(reply), 0, (const struct sockaddr *)&req->from,
		    sizeof(req->from)) < 0);
}

/* The peer ignores ARP for 5 s, and then answers only when it is asked. */
void bench_late_peer(int count)
{
	struct pollfd fds[] = { { open_far_end(), POLLIN }, { channel->fd, POLLIN } };
	uint64_t up = now_ns() + PEER_UP_MS * NSEC_PER_MSEC;
	struct rdma_cm_event *event;
	struct arp_request req;
	struct rdma_cm_id *id;

	create_ids(&id, 1);
	start_resolve(id, NEIGHBOUR(FIRST_STRANGER), PORT, RESOLVE_MS);
	for (;;) {
		if (poll(fds, 2, TIMEOUT_MS) <= 0)
			errx(1, "the resolve never ended");
		if (fds[1].revents)
			break;
		read_request(fds[0].fd, &req);
		if (now_ns() >= up)
			answer(fds[0].fd, &req, NEIGHBOUR(FIRST_STRANGER));
	}

	event = next_event(channel);
	if (now_ns() < up)
		errx(1, "%s before the peer was up", rdma_event_str(event->event));
	report_ms("ms", now_ns() - up);
	report("resolved", event->event == RDMA_CM_EVENT_ADDR_RESOLVED);
	rdma_ack_cm_event(event);
	destroy_ids(&id, 1);
}

/* Every id waits for a neighbour of its own, and these answer one by one. */
void bench_neighbours(int count)
{
	struct rdma_cm_id **ids = alloc_array(count, sizeof(*ids));
	int fd = open_far_end();
	struct arp_request req;
	uint64_t start;

	create_ids(ids, count);
	start = now_ns();
	for (int i = 0; i < count; i++)
		start_resolve(ids[i], NEIGHBOUR(FIRST_STRANGER + i), PORT, TIMEOUT_MS);
	read_request(fd, &req);
	for (int i = 0; i < count; i++) {
		answer(fd, &req, NEIGHBOUR(FIRST_STRANGER + i));
		expect_events(RDMA_CM_EVENT_ADDR_RESOLVED, 1);
	}
	lap("total", &start, count);

	destroy_ids(ids, count);
	free(ids);
}
