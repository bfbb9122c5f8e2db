// SPDX-License-Identifier: GPL-2.0
/*
 * echo_socket.c, ported to the RDMA CM. The steps are explained in
 * Documentation/infiniband/rdma_cm/porting.rst.
 *
 * HOST is a name, an IP address, gid:GID or guid:PORT_GUID.
 */
#include <endian.h>
#include <err.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <arpa/inet.h>
#include <infiniband/ib.h>
#include <rdma/rdma_verbs.h>

#define MAX_MESSAGE 4096

struct conn {
	struct rdma_cm_id *id;
	struct ibv_mr *mr;
	struct {
		char in[MAX_MESSAGE];
		char out[MAX_MESSAGE];
	} buf;
};

/* A port's first GID is the subnet prefix, fe80:: by default, and its GUID. */
static const char *guid_to_gid(const char *text)
{
	static char gid_text[INET6_ADDRSTRLEN];
	union ibv_gid gid = { .raw = { 0xfe, 0x80 } };
	char *end;

	errno = 0;
	gid.global.interface_id = htobe64(strtoull(text, &end, 16));
	if (errno || end == text || *end)
		errx(1, "%s: a GUID looks like 0x0002c90300a1b2c3", text);
	return inet_ntop(AF_INET6, gid.raw, gid_text, sizeof(gid_text));
}

static struct rdma_addrinfo *lookup(const char *host, const char *port, int flags)
{
	struct rdma_addrinfo hints = { .ai_flags = flags, .ai_port_space = RDMA_PS_TCP };
	struct rdma_addrinfo *ai;
	const char *gid = NULL;
	int ret;

	if (!strncmp(host, "gid:", 4))
		gid = host + 4;
	else if (!strncmp(host, "guid:", 5))
		gid = guid_to_gid(host + 5);
	if (gid) {
		hints.ai_family = AF_IB;
		hints.ai_flags |= RAI_FAMILY | RAI_NUMERICHOST;
	}

	ret = rdma_getaddrinfo(gid ? gid : host, port, &hints, &ai);
	if (ret)
		errx(1, "%s port %s: %s", host, port,
		     ret == -1 ? strerror(errno) : gai_strerror(ret));
	return ai;
}

/* Binds a passive endpoint; resolves address and route for an active one. */
static struct rdma_cm_id *endpoint(const char *host, const char *port, int flags)
{
	struct rdma_addrinfo *ai = lookup(host, port, flags);
	struct ibv_qp_init_attr qp = {
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
		.sq_sig_all = 1,
	};
	struct rdma_cm_id *id;

	if (rdma_create_ep(&id, ai, NULL, &qp))
		err(1, "%s %s", flags & RAI_PASSIVE ? "bind to" : "resolve", host);
	rdma_freeaddrinfo(ai);
	return id;
}

static int post_receive(struct conn *c)
{
	return rdma_post_recv(c->id, NULL, c->buf.in, MAX_MESSAGE, c->mr);
}

/* The first receive must be in place before the peer can send. */
static int prepare(struct conn *c)
{
	c->mr = rdma_reg_msgs(c->id, &c->buf, sizeof(c->buf));
	return c->mr ? post_receive(c) : -1;
}

static void release(struct conn *c)
{
	rdma_destroy_qp(c->id);
	if (c->mr)
		rdma_dereg_mr(c->mr);
	rdma_destroy_ep(c->id);
}

/*
 * Waits for one completion. A disconnect by the peer need not complete
 * anything, so watch the id's event channel too.
 */
static int complete(struct conn *c, struct ibv_cq *cq, struct ibv_wc *wc)
{
	struct pollfd fds[] = {
		{ .fd = cq->channel->fd, .events = POLLIN },
		{ .fd = c->id->channel->fd, .events = POLLIN },
	};
	void *context;
	int found;

	while (!ibv_req_notify_cq(cq, 0)) {
		found = ibv_poll_cq(cq, 1, wc);
		if (found)
			return found > 0 && wc->status == IBV_WC_SUCCESS ? 0 : -1;
		if (fds[1].revents || poll(fds, 2, -1) < 0)
			break;
		if (fds[0].revents && !ibv_get_cq_event(cq->channel, &cq, &context))
			ibv_ack_cq_events(cq, 1);
	}
	return -1;
}

/* Sends the start of buf.out, which belongs to the device until it completes. */
static int send_message(struct conn *c, size_t len)
{
	struct ibv_wc wc;

	if (rdma_post_send(c->id, NULL, c->buf.out, len, c->mr, 0))
		return -1;
	return complete(c, c->id->send_cq, &wc);
}

/* Copies one whole message to @to, and returns its length or -1. */
static int receive_message(struct conn *c, char *to)
{
	struct ibv_wc wc;

	if (complete(c, c->id->recv_cq, &wc))
		return -1;
	memcpy(to, c->buf.in, wc.byte_len);
	return post_receive(c) ? -1 : (int)wc.byte_len;
}

static void echo(struct conn *c)
{
	int len;

	while ((len = receive_message(c, c->buf.out)) >= 0)
		if (send_message(c, len))
			break;
}

static void server(const char *host, const char *port)
{
	struct rdma_cm_id *listener = endpoint(host, port, RAI_PASSIVE);
	struct conn c;

	if (rdma_listen(listener, 16))
		err(1, "listen");
	puts("listening");
	fflush(stdout);

	for (;;) {
		if (rdma_get_request(listener, &c.id))
			err(1, "get request");
		if (prepare(&c) || rdma_accept(c.id, NULL)) {
			warn("accept");
		} else {
			echo(&c);
			rdma_disconnect(c.id);
		}
		release(&c);
	}
}

static void client(const char *host, const char *port, char **messages)
{
	struct conn c = { .id = endpoint(host, port, 0) };
	char reply[MAX_MESSAGE];

	if (prepare(&c) || rdma_connect(c.id, NULL))
		err(1, "connect to %s", host);

	for (; *messages; messages++) {
		size_t len = strlen(*messages);
		int got;

		if (len > MAX_MESSAGE)
			errx(1, "a message holds at most %d bytes", MAX_MESSAGE);
		memcpy(c.buf.out, *messages, len);
		got = send_message(&c, len) ? -1 : receive_message(&c, reply);
		if (got < 0)
			errx(1, "connection lost");
		printf("%.*s\n", got, reply);
	}
	rdma_disconnect(c.id);
	release(&c);
}

int main(int argc, char **argv)
{
	if (argc == 4 && !strcmp(argv[1], "server"))
		server(argv[2], argv[3]);
	else if (argc > 4 && !strcmp(argv[1], "client"))
		client(argv[2], argv[3], argv + 4);
	else
		errx(2, "usage: server HOST PORT | client HOST PORT MESSAGE...");
	return 0;
}
