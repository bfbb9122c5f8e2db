// SPDX-License-Identifier: GPL-2.0
/*
 * A device that uses the IW CM without being iWARP, through raw commands.
 *
 *   client, listener or plain TCP socket -- siw0, less its iWARP bit -- 10.2.0.1
 *
 * lab: reloads
 */
#include <err.h>

#include "harness.h"
#include "conn.h"

#define PORT 7471

static void unload(void)
{
	topo_end();
	run("rmmod cm_not_iwarp");
}

static void build(void)
{
	if (run("lab-cm none && insmod $MODULES/cm_not_iwarp.ko device=siw0 && lab-cm $CM"))
		errx(1, "cannot load cm_not_iwarp");
	at_program_exit(unload);
	topo_dummy("siw0_net", 2);
	topo_rdma_add("siw0", "siw", "siw0_net");
}

TEST(resolves)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_query_route_resp route;

	ASSERT_EQ(DIFFERS("the IW CM needs no iWARP bit", 0, -ENOSYS),
		  resolve_route(id, NO_ADDR, addr_ip(SIW_IP4, PORT)));
	EXPECT_EQ(topo_rdma_index("siw0"), ucma_device_index(id));
	ASSERT_EQ(0, ucma_query_route(id, &route));
	EXPECT_EQ(0, route.num_paths);
	EXPECT_EQ(PORT, ntohs(route.dst_addr.sin6_port));
}

FIXTURE(dialled) {
	struct conn conn;
	int peer;
};

FIXTURE_SETUP(dialled)
{
	if (differs_on_stock("the IW CM needs no iWARP bit"))
		SKIP(return, "stock cannot resolve a route on this device");
}

FIXTURE_TEARDOWN(dialled)
{
	if (self->peer)
		close(self->peer);
	conn_close(&self->conn);
}

TEST_F(dialled, data_moves)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, listen_on(listener, addr_ip("0.0.0.0", PORT), 1));
	ASSERT_EQ(0, conn_open(&self->conn, listener, NO_ADDR, addr_ip(SIW_IP4, PORT)));
	EXPECT_EQ(ucma_device_index(self->conn.client), ucma_device_index(self->conn.server));
	EXPECT_EQ(0, conn_transfer(&self->conn));
}

static void expect_one_error(struct __test_metadata *_metadata, struct conn *conn, int type,
			     int status)
{
	struct rdma_ucm_event_resp event;

	ASSERT_EQ(type, ucma_next(conn->client.fd, &event));
	EXPECT_EQ(status, (int)event.status);
	EXPECT_EQ(0, event.param.conn.private_data_len);
	EXPECT_FALSE(ucma_pending(conn->client.fd, QUIET_MS));
	EXPECT_EQ(3, ucma_destroy(conn->client));
}

TEST_F(dialled, foreign_server_answers)
{
	/*
	 * siw reads bytes 18 and 19 as a length, and above 512 it oopses before any CM
	 * hears of it. So this greeting is padded with zeroes.
	 */
	static const char answer[20] = "SSH-2.0-example\r\n";

	self->peer = conn_dial_tcp(&self->conn, addr_ip(SIW_IP4, PORT + 1));
	ASSERT_EQ(sizeof(answer), write(self->peer, answer, sizeof(answer)));
	expect_one_error(_metadata, &self->conn, EV_CONNECT_ERROR, -EINVAL);
}

TEST_F(dialled, foreign_server_is_silent)
{
	self->peer = conn_dial_tcp(&self->conn, addr_ip(SIW_IP4, PORT + 2));
	expect_one_error(_metadata, &self->conn, EV_UNREACHABLE, -ETIMEDOUT);
}

TEST_F(dialled, foreign_server_hangs_up)
{
	self->peer = conn_dial_tcp(&self->conn, addr_ip(SIW_IP4, PORT + 3));
	ASSERT_EQ(0, shutdown(self->peer, SHUT_WR));
	expect_one_error(_metadata, &self->conn, EV_REJECTED, -ECONNRESET);
}

TEST_F(dialled, foreign_client_raises_no_event)
{
	static const char request[] = "GET / HTTP/1.1\r\nHost: example.org\r\n\r\n";
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	union addr addr = addr_ip(SIW_IP4, PORT + 4);
	char byte;

	ASSERT_EQ(0, listen_on(listener, addr, 1));
	self->peer = socket(AF_INET, SOCK_STREAM, 0);
	ASSERT_EQ(0, connect(self->peer, &addr.sa, addr_size(addr)));
	ASSERT_EQ(sizeof(request), write(self->peer, request, sizeof(request)));
	EXPECT_GE(0, read(self->peer, &byte, 1));
	EXPECT_FALSE(ucma_pending(listener.fd, QUIET_MS));
	EXPECT_EQ(0, conn_open(&self->conn, listener, NO_ADDR, addr));
}

TEST_MAIN_WITH(build)
