// SPDX-License-Identifier: GPL-2.0
/*
 * each_message RUN FILE: for tshark_test.sh. Makes the loaded ib_cm send each kind of
 * message, over IPv4 and IPv6, and appends the packets to a pcap file. In place of its
 * time a packet has RUN as the seconds, and its exchange's number as the microseconds.
 * All that a program can choose is the same in every run. The topology is in crossover.h.
 */
#include <err.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>

#include "../lib/conn.h"
#include "../lib/crossover.h"
#include "../lib/topo.h"

/* Each exchange adds its number to these. tshark_test.sh knows them too. */
#define SERVER_PORT	0x1000
#define CLIENT_PORT	0x2000
#define CLIENT_QPN	0xc10000
#define SERVER_QPN	0x5e0000
#define IPV6_EXCHANGES	16

#define TOS		0x60
#define MRAS		"/sys/class/infiniband/rxe_near/ports/1/cm_rx_msgs/mra"

#define must(call)						\
	do {							\
		if (call)					\
			errx(1, "exchange %d: %s", number, #call);	\
	} while (0)

static int number;
static struct cm_id listener;
static struct conn conn;

static void send_request(void)
{
	struct rdma_ucm_connect cmd = {
		.id = conn.client.handle,
		.conn_param = ucma_param(CLIENT_QPN + number, "request", 7),
		.ece = { 0x123456, 0x89abcdef },
	};

	cmd.conn_param.responder_resources = 2;
	cmd.conn_param.initiator_depth = 3;
	cmd.conn_param.retry_count = 4;
	cmd.conn_param.rnr_retry_count = 5;
	cmd.conn_param.flow_control = 1;
	must(ucma_cmd(conn.client.fd, RDMA_USER_CM_CMD_CONNECT, &cmd, sizeof(cmd), 0));
}

static void request(void)
{
	send_request();
	must(conn_take(&conn, listener));
}

static void reply(int event)
{
	struct rdma_ucm_accept cmd = {
		.id = conn.server.handle,
		.uid = TEST_UID,
		.conn_param = ucma_param(SERVER_QPN + number, "reply", 5),
		.ece = { 0x654321, 0x76543210 },
	};

	cmd.conn_param.responder_resources = 3;
	cmd.conn_param.initiator_depth = 2;
	cmd.conn_param.rnr_retry_count = 6;
	cmd.conn_param.srq = 1;
	must(ucma_cmd(conn.server.fd, RDMA_USER_CM_CMD_ACCEPT, &cmd, sizeof(cmd), 0));
	must(ucma_next(conn.client.fd, NULL) != event);
}

static void accept_and_end(struct cm_id first, struct cm_id second)
{
	reply(EV_CONNECT_RESPONSE);
	must(ucma_establish(conn.client) || ucma_next(conn.server.fd, NULL) != EV_ESTABLISHED);
	must(ucma_disconnect(first) || ucma_next(second.fd, NULL) != EV_DISCONNECTED);
	must(ucma_disconnect(second) || ucma_next(first.fd, NULL) != EV_DISCONNECTED);
}

static void slow_accept(void)
{
	long mras = file_read_long(MRAS);

	request();
	must(!WAIT_FOR(file_read_long(MRAS) > mras));
	accept_and_end(conn.client, conn.server);
}

static void server_disconnects(void)
{
	request();
	accept_and_end(conn.server, conn.client);
}

static void await_refusal(void)
{
	int event = ucma_next(conn.client.fd, NULL);

	must(event != EV_REJECTED && event != EV_UNREACHABLE);
}

static void server_rejects(void)
{
	request();
	must(ucma_reject(conn.server, 0, "no", 2));
	await_refusal();
}

static void nobody_listens(void)
{
	must(ucma_destroy(listener));
	send_request();
	await_refusal();
}

static void client_rejects(void)
{
	request();
	reply(EV_CONNECT_RESPONSE);
	must(ucma_reject(conn.client, 0, "no", 2));
	must(ucma_next(conn.server.fd, NULL) != EV_REJECTED);
}

static void client_gives_up(void)
{
	struct ib_uverbs_qp_attr attr;

	request();
	must(ucma_destroy(conn.client) < 0);
	/* A request that has not been accepted gets no events. */
	must(!WAIT_FOR(ucma_init_qp_attr(conn.server, IBV_QPS_RTR, &attr)));
}

static void sidr_accept(void)
{
	request();
	reply(EV_ESTABLISHED);
}

static const struct exchange {
	__u16 ps;
	void (*run)(void);
} exchanges[] = {
	{ RDMA_PS_TCP, slow_accept },
	{ RDMA_PS_TCP, server_disconnects },
	{ RDMA_PS_TCP, server_rejects },
	{ RDMA_PS_TCP, nobody_listens },
	{ RDMA_PS_TCP, client_rejects },
	{ RDMA_PS_TCP, client_gives_up },
	{ RDMA_PS_UDP, sidr_accept },
	{ RDMA_PS_UDP, server_rejects },
	{ RDMA_PS_UDP, nobody_listens },
};

static void run_exchange(const struct exchange *exchange, const char *near, const char *far)
{
	union addr server = addr_ip(far, SERVER_PORT + number);

	listener = ucma_new(exchange->ps);
	conn.client = ucma_new(exchange->ps);
	must(listen_on(listener, server, 1));
	must(ucma_set_u8(conn.client, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, TOS));
	must(resolve_route(conn.client, addr_ip(near, CLIENT_PORT + number), server));
	exchange->run();
	conn_close(&conn);
	close(listener.fd);
	/* Whatever the end of the ids sends belongs to this exchange too. */
	usleep(QUIET_MS * 1000);
}

static int start_capture(FILE *pcap)
{
	/* Version 2.4, with Ethernet frames. */
	static const __u32 header[] = { 0xa1b2c3d4, 4 << 16 | 2, 0, 0, ETH_FRAME_LEN, 1 };
	struct sockaddr_ll link = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_ALL),
		.sll_ifindex = if_nametoindex("near"),
	};
	int fd = socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK, 0);

	must(bind(fd, (struct sockaddr *)&link, sizeof(link)));
	if (!ftell(pcap))
		fwrite(header, sizeof(header), 1, pcap);
	return fd;
}

static void save_packets(int capture, FILE *pcap, int run)
{
	char frame[ETH_FRAME_LEN];
	ssize_t len;

	while ((len = read(capture, frame, sizeof(frame))) > 0) {
		__u32 header[] = { run, number, len, len };

		fwrite(header, sizeof(header), 1, pcap);
		fwrite(frame, len, 1, pcap);
	}
}

int main(int argc, char **argv)
{
	FILE *pcap = argc == 3 ? fopen(argv[2], "ae") : NULL;
	int capture;

	if (!pcap)
		errx(2, "usage: each_message RUN FILE");
	topo_begin();
	crossover_build();
	capture = start_capture(pcap);
	for (int ipv6 = 0; ipv6 < 2; ipv6++) {
		for (size_t i = 0; i < ARRAY_SIZE(exchanges); i++) {
			number = ipv6 * IPV6_EXCHANGES + i;
			run_exchange(&exchanges[i], ipv6 ? NEAR_IP6 : NEAR_IP4,
				     ipv6 ? FAR_IP6 : FAR_IP4);
			save_packets(capture, pcap, atoi(argv[1]));
		}
	}
	must(fclose(pcap));
	return 0;
}
