// SPDX-License-Identifier: GPL-2.0
/* Faults between a client on rxe_near and a server on rxe_far. */
#include "crossover.h"
#include "filter.h"
#include "provoke.h"

#define REPLIES		CM_MESSAGES(0x13)
#define DISCONNECTS	CM_MESSAGES(0x15)

static struct conn connected(void)
{
	return connected_to(addr_ip(FAR_IP4, PORT));
}

static void kill_client(void)
{
	struct conn conn = connected();

	tool_text("kill dev rxe_near");
	step(0, tool_status);
	step(EV_DISCONNECTED, ucma_next(conn.client.fd, NULL));
	step(EV_DISCONNECTED, ucma_next(conn.server.fd, NULL));
}

static void connect_with(__u32 qpn, struct conn *conn)
{
	conn->client = ucma_new(RDMA_PS_TCP);
	step(0, resolve_route(conn->client, NO_ADDR, addr_ip(FAR_IP4, PORT)));
	step(0, ucma_connect(conn->client, ucma_param(qpn, NULL, 0)));
}

/* To the server this is a client that has rebooted. */
static void reuse_qp_number(void)
{
	struct cm_id listener = new_listener(FAR_IP4, 1);
	struct conn old = {}, new = {};
	__u32 qpn = fake_qpn();

	connect_with(qpn, &old);
	step(0, conn_take(&old, listener) ?: conn_accept(&old));
	connect_with(qpn, &new);
	step(EV_DISCONNECTED, ucma_next(old.client.fd, NULL));
	/* The server hears of the end only with the answer to its DREQ. */
	step(0, ucma_disconnect(old.client));
	await_record();
}

static void lose_replies(void)
{
	struct cm_id listener = new_listener(FAR_IP4, 1);
	struct conn conn = { .client = ucma_new(RDMA_PS_TCP) };

	step(0, filter_drop("input", REPLIES));
	step(0, ucma_set_u32(conn.client, RDMA_OPTION_EXT, RDMA_OPTION_EXT_CONNECT_TIMEOUT, 2000));
	start(&conn, FAR_IP4);
	step(0, conn_take(&conn, listener));
	step(0, ucma_accept(conn.server, ucma_param(fake_qpn(), NULL, 0)));
	times_out(conn);
	await_record();
	step(0, filter_end());
}

static void jumbo_client(bool begin)
{
	topo_ip("link set near mtu %d", begin ? 9000 : 1500);
}

static void accept_large_mtu(void)
{
	connected();
}

static void refuse_large_mtu(void)
{
	step(0, file_write(STRICT_MTU, "1"));
	connected();
}

static void deaf_client(bool begin)
{
	step(0, file_write("/proc/sys/net/ipv4/conf/near/arp_ignore", begin ? "8" : "0"));
	topo_ip(begin ? "neighbour delete " NEAR_IP4 " dev far" :
			"neighbour replace " NEAR_IP4 " dev far lladdr 02:00:00:00:08:01");
}

static void request_with_no_way_back(void)
{
	struct conn conn = {};

	new_listener(FAR_IP4, 1);
	start(&conn, FAR_IP4);
	sleep(3);
}

/* The engine repeats a disconnect for over a minute after its id has gone. */
static void close_towards_dead_peer(void)
{
	struct conn conn = connected();

	step(0, filter_drop("input", DISCONNECTS));
	step(true, ucma_destroy(conn.client) >= 0);
	sleep(90);
	step(0, filter_end());
}

/* The server loses its device and all that it knew, and no word of it gets out. */
static void restart_server(void)
{
	struct conn conn = connected();

	step(0, ucma_set_u32(conn.client, RDMA_OPTION_EXT, RDMA_OPTION_EXT_KEEPALIVE, 10000));
	sleep(10);
	step(0, filter_drop("input", DISCONNECTS));
	topo_rdma_del("rxe_far");
	topo_rdma_add("rxe_far", "rxe", "far");
	step(0, filter_end());
	step(EV_DISCONNECTED, ucma_next(conn.client.fd, NULL));
}

/* rxe fails its QP1 when the IP stack refuses a packet (6.1 resends). The advice must help. */
static void break_qp1(void)
{
	step(0, filter_drop("output", ROCE_PACKETS));
	times_out(impatient_request(FAR_IP4, WAIT_MS));
	step(0, filter_end());
	times_out(impatient_request(FAR_IP4, WAIT_MS));

	topo_rdma_del("rxe_near");
	topo_rdma_add("rxe_near", "rxe", "near");
	connected();
}

const struct provocation link_cases[] = {
	CASE(KILLED, kill_client, "ended the connection with " FAR_IP4),
	CASE(PEER_ABORTED, kill_client, NEAR_IP4 " ended the connection, and not at"),
	CASE(STALE_CONNECTION, reuse_qp_number, "was refused as stale (code 10)",
	     .needs_our_engine = true),
	CASE(STALE_CONNECTION, reuse_qp_number, "ended as stale: " NEAR_IP4 " offered the same",
	     .needs_our_engine = true),
	CASE(REPLIES_LOST, lose_replies, "accepted a request from " NEAR_IP4 ", but",
	     "ip route get " NEAR_IP4 " from " FAR_IP4),
	CASE(MTU_MISMATCH, accept_large_mtu,
	     NEAR_IP4 " asked for a path MTU of 4096 bytes, but this host's port takes only 1024",
	     .setting = jumbo_client),
	CASE(MTU_MISMATCH, refuse_large_mtu,
	     "(code 26): the client asked for a path MTU of 4096 bytes, and the server's port takes only 1024",
	     .setting = jumbo_client),
	CASE(CANNOT_REPLY, request_with_no_way_back, "from " NEAR_IP4 " arrived on rxe_far, but",
	     .setting = deaf_client, .needs_our_engine = true),
	CASE(DISCONNECT_TIMEOUT, close_towards_dead_peer, "no answer came from " FAR_IP4 " in ",
	     .needs_our_engine = true),
	CASE(QP1_ERROR, break_qp1, "rxe_near on this host cannot send or receive",
	     "\"rdma link add rxe_near type rxe netdev near\"", .needs_kernel = "6.12"),
	CASE(PEER_RESTARTED, restart_server, FAR_IP4 " answers, but no longer knows",
	     .needs_our_engine = true),
	{}
};
