// SPDX-License-Identifier: GPL-2.0
/* Failures between the two ends of a connection, both in this process. */
#include "provoke.h"

static union addr rxe_gid(unsigned int ps, unsigned int port)
{
	return addr_ib("::ffff:" RXE_IP4, ps, port);
}

/*
 * A client that connects by GID writes the IP header itself, so it can stand in
 * for a host elsewhere whose request arrives on rxe0.
 */
static void request_from(const char *src, const char *dst)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	__u32 header[9] = { htonl(4 << 20 | 50000) };

	header[4] = addr_ip(src, 0).in.sin_addr.s_addr;
	header[8] = addr_ip(dst, 0).in.sin_addr.s_addr;
	step(0, resolve_route(id, rxe_gid(RDMA_PS_TCP, 0), rxe_gid(RDMA_PS_TCP, PORT)));
	step(0, ucma_connect(id, ucma_param(fake_qpn(), header, sizeof(header))));
	step(REJ_CONSUMER, expect_event(id.fd, EV_REJECTED, NULL));
}

static void request_to_multicast(void)
{
	new_listener(RXE_IP4, 1);
	request_from("10.1.0.9", "224.0.0.1");
}

static void request_to_other_netdev(void)
{
	new_listener("0.0.0.0", 1);
	request_from("10.1.0.9", PLAIN_IP4);
}

static void request_from_other_netdev(void)
{
	new_listener(RXE_IP4, 1);
	request_from("10.3.0.9", RXE_IP4);
}

static void request_to_loopback_listener(void)
{
	new_listener("127.0.0.1", 1);
	request_from("10.1.0.9", RXE_IP4);
}

static void request_to_ipv6_listener(void)
{
	struct cm_id listener = new_listener(RXE_IP6, 1);
	struct conn conn = {};

	start(&conn, RXE_IP4);
	step(REJ_CONSUMER, conn_take(&conn, listener));
}

static void request_uc(void)
{
	struct cm_id listener = new_listener(RXE_IP4, 1);
	struct conn conn = { .client = new_uc_id() };

	start(&conn, RXE_IP4);
	step(REJ_CONSUMER, conn_take(&conn, listener));
}

static void overflow_backlog(void)
{
	struct conn conns[2] = {};

	step(0, file_write(UCM_SYSCTL "max_overflow", "0"));
	new_listener(RXE_IP4, 1);
	start(&conns[0], RXE_IP4);
	start(&conns[1], RXE_IP4);
	step(true, WAIT_FOR(tool_count("why reason backlog_overflow pid %d", getpid())));
}

static void reject(void)
{
	struct cm_id listener = new_listener(RXE_IP4, 1);
	struct conn conn = {};

	start(&conn, RXE_IP4);
	step(0, conn_take(&conn, listener));
	step(0, ucma_reject(conn.server, 0, NULL, 0));
	step(REJ_CONSUMER, expect_event(conn.client.fd, EV_REJECTED, NULL));
}

/* Asking for the QP's attributes gives the id the default Q_Key. */
static void accept_with_other_qkey(void)
{
	struct rdma_ucm_conn_param param = ucma_param(fake_qpn(), NULL, 0);
	union addr dst = addr_ib(IBSIM_GID(1, 1), RDMA_PS_UDP, PORT);
	struct conn conn = { .client = ucma_new(RDMA_PS_UDP) };
	struct cm_id listener = ucma_new(RDMA_PS_UDP);
	struct ib_uverbs_qp_attr attr;

	step(0, listen_on(listener, dst, 1));
	step(0, conn_start(&conn, NO_ADDR, dst));
	step(0, conn_take(&conn, listener));
	step(0, ucma_init_qp_attr(conn.server, IBV_QPS_INIT, &attr));
	param.qkey = attr.qkey + 1;
	step(-EINVAL, ucma_accept(conn.server, param));
}

static void connect_to_closed_port(void)
{
	struct conn conn = {};

	start(&conn, RXE_IP4);
	step(REJ_INVALID_SERVICE_ID, expect_event(conn.client.fd, EV_REJECTED, NULL));
}

static void connect_to_nobody(void)
{
	times_out(impatient_request("10.1.0.9", WAIT_MS));
}

static void flood_listener(void)
{
	struct conn conns[3] = {};

	/* A listener always gets two. */
	step(0, file_write(MAX_REQUESTS, "1"));
	new_listener(RXE_IP4, 8);
	for (int i = 0; i < ARRAY_SIZE(conns); i++)
		start(&conns[i], RXE_IP4);
	await_record();
}

static void reject_on_siw(void)
{
	struct cm_id listener = new_listener(SIW_IP4, 1);
	struct conn conn = {};

	start(&conn, SIW_IP4);
	step(0, conn_take(&conn, listener));
	step(0, ucma_reject(conn.server, 0, "no", 2));
	step(-ECONNRESET, expect_event(conn.client.fd, EV_REJECTED, NULL));
}

static void accept_too_late(void)
{
	struct cm_id listener = new_listener(RXE_IP4, 1);
	struct conn conn = {};

	start(&conn, RXE_IP4);
	step(0, conn_take(&conn, listener));
	step(true, ucma_destroy(conn.client) >= 0);
	step(true, WAIT_FOR(tool_count("ids state failed pid %d", getpid())));
	step(-EINVAL, ucma_accept(conn.server, ucma_param(fake_qpn(), NULL, 0)));
}

static void leave_disconnect_unanswered(void)
{
	struct cm_id id = connected_to(addr_ip(RXE_IP4, PORT)).client;

	set_wait(id, RDMA_OPTION_EXT_CONNECT_TIMEOUT);
	step(0, ucma_disconnect(id));
	step(-ETIMEDOUT, expect_event(id.fd, EV_DISCONNECTED, NULL));
}

static void lose_carrier(void)
{
	struct cm_id id;

	topo_dummy("cut0", 9);
	topo_rdma_add("rxe_cut", "rxe", "cut0");
	id = connected_to(addr_ip("10.9.0.1", PORT)).client;
	topo_ip("link set cut0 carrier off");
	set_wait(id, RDMA_OPTION_EXT_KEEPALIVE);
	step(-ETIMEDOUT, expect_event(id.fd, EV_DISCONNECTED, NULL));
}

static void silence_peer(void)
{
	struct cm_id id = connected_to(addr_ib(IBSIM_GID(1, 1), RDMA_PS_TCP, PORT)).client;

	set_wait(id, RDMA_OPTION_EXT_KEEPALIVE);
	ibsim_set("ibsim1/port1/blackhole", 1);
	step(-ETIMEDOUT, expect_event(id.fd, EV_DISCONNECTED, NULL));
	ibsim_set("ibsim1/port1/blackhole", 0);
}

const struct provocation peer_cases[] = {
	CASE(BAD_HEADER, request_to_multicast, "A request on rxe0 was refused"),
	CASE(NO_LISTENER, request_to_ipv6_listener,
	     "port 7000 is open, but nothing listens on " RXE_IP4),
	CASE(WRONG_DEVICE, request_to_other_netdev,
	     "from 10.1.0.9 arrived on rxe0_net, but 10.3.0.1 belongs to plain0"),
	CASE(RETURN_ROUTE, request_from_other_netdev,
	     "from 10.3.0.9 arrived on rxe0_net, but the way back leaves by plain0"),
	CASE(LOOPBACK_ONLY, request_to_loopback_listener,
	     "from 10.1.0.9 was refused: the listener on port 7000"),
	CASE(QP_TYPE_MISMATCH, request_uc, "it is for UC"),
	CASE(BACKLOG_OVERFLOW, overflow_backlog, "backlog of 1 and"),
	CASE(LOCAL_REJECT, reject, "refused a request from " RXE_IP4),
	CASE(QKEY_MISMATCH, accept_with_other_qkey, "disagree on the Q_Key"),
	CASE(PEER_NO_LISTENER, connect_to_closed_port, "nothing listens there on port 7000"),
	CASE(PEER_REJECTED, reject, RXE_IP4 " rejected the connection (code 28: ",
	     "comes from its program"),
	CASE(PEER_REJECTED, reject_on_siw, "(Connection reset by peer)", "On iWARP"),
	CASE(PEER_TIMEOUT, connect_to_nobody, "handshake came from 10.1.0.9 in 300 ms"),
	CASE(PEER_LEFT, accept_too_late, RXE_IP4 " had already left"),
	CASE(PEER_LEFT, accept_too_late, "(code 4: it stopped waiting)"),
	CASE(DISCONNECT_TIMEOUT, leave_disconnect_unanswered, "no answer came from " RXE_IP4),
	CASE(LINK_DOWN, lose_carrier, "connection: on this host, cut0 was down for 300 ms"),
	CASE(PEER_SILENT, silence_peer, "nothing came from " IBSIM_GID(1, 1) " for 300 ms"),
	CASE(PORT_CLOSED, connect_to_closed_port,
	     "from " RXE_IP4 " was refused: nothing listens on port 7000 on rxe0",
	     .needs_our_engine = true),
	CASE(REQUEST_FLOOD, flood_listener, "from " RXE_IP4 " was dropped: rxe0 holds",
	     .needs_our_engine = true),
	{}
};
