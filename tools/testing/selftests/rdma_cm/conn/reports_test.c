// SPDX-License-Identifier: GPL-2.0
/*
 * Trouble in a connection's life that users have reported, and the results
 * they rely on. Each test names its report.
 *
 *   rxe0 - dummy 10.1.0.1                   siw0 - dummy 10.2.0.1
 *   rxe1 - veth 10.4.0.1 ---- 10.4.0.2      siw1 - veth 10.5.0.1 ---- 10.5.0.2
 */
#include "../lib/transports.h"

#include <signal.h>
#include <sys/prctl.h>

/* How many DISCONNECTED events come, the first within the deadline. */
static int count_disconnects(int fd)
{
	int count = 0, type = ucma_next(fd, NULL);

	for (; type >= 0; type = ucma_wait(fd, NULL, QUIET_MS))
		count += type == EV_DISCONNECTED;
	return count;
}

/* https://github.com/spdk/spdk/issues/1124 */
TEST_F(each, link_down_is_not_reported)
{
	struct conn *conn = &self->conn;
	struct cm_id listener;

	topo_dummy("flaps", 6);
	topo_rdma_add("flaps", variant->type, "flaps");
	listener = listener_new(RDMA_PS_TCP, "10.6.0.1", 0);
	conn->qp_type = IBV_QPT_RC;
	ASSERT_EQ(0, conn_open(conn, listener, NO_ADDR, ucma_src(listener)));

	topo_ip("link set flaps carrier off");
	EXPECT_FALSE(ucma_pending(conn->client.fd, 1000));
	topo_ip("link set flaps carrier on");
	EXPECT_EQ(0, conn_transfer(conn));
	/* On 6.1, siw itself ends the connections of a netdev that is set down. */
	if (variant->iwarp)
		return;
	topo_ip("link set flaps down");
	EXPECT_FALSE(ucma_pending(conn->client.fd, 1000));
	EXPECT_FALSE(ucma_pending(conn->server.fd, 0));
}

/* https://github.com/valkey-io/valkey/pull/916 */
TEST_F(each, peer_process_is_killed)
{
	struct conn *conn = &self->conn;
	pid_t peer = fork();
	__u32 qpn;
	int status;

	ASSERT_GE(peer, 0);
	if (!peer) {
		if (prctl(PR_SET_PDEATHSIG, SIGKILL) || conn_start(conn, NO_ADDR, self->dst))
			_exit(1);
		if (variant->iwarp ? expect_event(conn->client.fd, EV_ESTABLISHED, NULL) :
		    expect_event(conn->client.fd, EV_CONNECT_RESPONSE, NULL) ?:
		    ucma_establish(conn->client))
			_exit(1);
		pause();
	}
	ASSERT_EQ(0, conn_take(conn, self->listener));
	qpn = conn_server_qpn(conn);
	EXPECT_EQ(0, ucma_accept(conn->server, ucma_param(qpn, NULL, 0)));
	EXPECT_EQ(EV_ESTABLISHED, ucma_next(conn->server.fd, NULL));
	ASSERT_EQ(0, kill(peer, SIGKILL));
	ASSERT_EQ(peer, waitpid(peer, &status, 0));
	EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
	EXPECT_EQ(1, count_disconnects(conn->server.fd));
	/* https://github.com/spdk/spdk/issues/1704 */
	EXPECT_EQ(0, ucma_disconnect(conn->server));
}

/* QEMU commit c5e76115ccb4 */
TEST_F(each, both_ends_disconnect)
{
	struct conn *conn = &self->conn;

	for (int at_once = 0; at_once < 2; at_once++) {
		ASSERT_EQ(0, conn_open(conn, self->listener, NO_ADDR, self->dst));
		ASSERT_EQ(0, ucma_disconnect(conn->client));
		ASSERT_TRUE(at_once || ucma_pending(conn->server.fd, DEADLINE_MS));
		ASSERT_EQ(0, ucma_disconnect(conn->server));
		EXPECT_EQ(1, count_disconnects(conn->client.fd));
		EXPECT_EQ(1, count_disconnects(conn->server.fd));
		conn_close(conn);
	}
}

/* siw cannot abandon a connect, so the client that gives up is a bare socket. */
static int abandon_mpa_request(struct conn *conn, struct cm_id listener, union addr dst)
{
	static const char request[20] = "MPA ID Req Frame\0\1";
	int sock = socket(AF_INET, SOCK_STREAM, 0), ret;
	char byte;

	if (connect(sock, &dst.sa, addr_size(dst)) || write(sock, request, sizeof(request)) < 0)
		return -errno;
	ret = conn_take(conn, listener);
	/* siw closes its end once it has noticed. */
	if (!ret && (shutdown(sock, SHUT_WR) || read(sock, &byte, 1)))
		ret = -EPROTO;
	close(sock);
	return ret;
}

static int abandon_req(struct conn *conn, struct cm_id listener, union addr dst)
{
	int ret = conn_start(conn, NO_ADDR, dst) ?: conn_take(conn, listener);
	struct ib_uverbs_qp_attr attr;

	if (ret)
		return ret;
	if (ucma_destroy(conn->client) < 0)
		return -EPROTO;
	return WAIT_FOR(ucma_init_qp_attr(conn->server, IBV_QPS_RTR, &attr) == -EINVAL) ?
	       0 : -ETIME;
}

/* https://github.com/spdk/spdk/issues/1704, https://github.com/ofiwg/libfabric/issues/10359 */
TEST_F(each, answer_after_the_client_gave_up)
{
	struct conn *conn = &self->conn;

	for (int accept = 0; accept < 2; accept++) {
		int ret;

		ASSERT_EQ(0, (variant->iwarp ? abandon_mpa_request : abandon_req)
			  (conn, self->listener, self->dst));
		ret = accept ? ucma_accept(conn->server, ucma_param(conn_server_qpn(conn), "", 0)) :
			       ucma_reject(conn->server, 0, NULL, 0);
		EXPECT_EQ(variant->iwarp ? -ECONNRESET : -EINVAL, ret);
		EXPECT_EQ(0, ucma_destroy(conn->server));
		conn_close(conn);
	}
}

/* https://github.com/NVIDIA/daqiri/pull/138 */
TEST(default_rnr_wait)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 0);
	const char *naks = "/sys/class/infiniband/rxe0/ports/1/hw_counters/rcvd_rnr_err";
	struct conn conn = { .qp_type = IBV_QPT_RC };
	long before = file_read_long(naks), start;
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
	ASSERT_EQ(0, ibv_query_qp(conn.server_qp->qp, &attr, IBV_QP_MIN_RNR_TIMER, &init));
	/* Code 0 is the longest, 655 ms. */
	EXPECT_EQ(0, attr.min_rnr_timer);
	start = last_tick_ms();
	ASSERT_EQ(0, qp_post_send(conn.client_qp));
	ASSERT_TRUE(WAIT_FOR(file_read_long(naks) > before));
	ASSERT_EQ(0, qp_post_recv(conn.server_qp));
	ASSERT_EQ(0, qp_complete(conn.client_qp));
	EXPECT_GE(now_ms() - start, 600);
}

/* https://github.com/ofiwg/libfabric/issues/12362 */
TEST(neighbour_flips_during_destroy)
{
	FILE *ip = topo_ip_pipe();
	int fd = ucma_open();

	ASSERT_NE(NULL, ip);
	for (int i = 0; i < 100; i++) {
		struct cm_id id = ucma_new_on(fd, RDMA_PS_TCP);
		int type;

		ASSERT_EQ(0, resolve_addr(id, NO_ADDR, addr_ip("10.4.0.2", 7000)));
		ASSERT_EQ(0, ucma_resolve_route(id, 2000));
		/* The previous round's flips may still be under way. */
		do {
			type = ucma_next(fd, NULL);
		} while (type == EV_UNREACHABLE);
		ASSERT_EQ(EV_ROUTE_RESOLVED, type);
		for (int flip = 0; flip < 10; flip++)
			fprintf(ip, "neigh replace %s dev rxe1_net lladdr 2:0:0:0:%x:%x\n",
				"10.4.0.2", i, flip);
		fflush(ip);
		ASSERT_EQ(0, ucma_connect(id, ucma_param(fake_qpn(), NULL, 0)));
		ASSERT_EQ(EV_UNREACHABLE, ucma_next(fd, NULL));
		ASSERT_GE(ucma_destroy(id), 3);
		ASSERT_FALSE(ucma_pending(fd, 0));
	}
	EXPECT_EQ(0, pclose(ip));
}

/* Linux commit 58030c76cce4 */
TEST_F(scratch, connect_during_link_churn)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 0);
	FILE *ip = topo_ip_pipe();

	ASSERT_NE(NULL, ip);
	for (int i = 0; i < 200; i++) {
		struct conn conn = {};

		if (i % 20 == 0) {
			fputs("link add churn up type dummy\nlink delete churn\n", ip);
			fflush(ip);
		}
		ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
		conn_close(&conn);
	}
	EXPECT_EQ(0, pclose(ip));
}

TEST_MAIN_WITH(topo_wired)
