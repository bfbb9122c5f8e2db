// SPDX-License-Identifier: GPL-2.0
/*
 * What may follow a connection's end, and what ending one may wait for.
 *
 *   rxe0 - dummy 10.1.0.1, with a neighbour entry for 10.1.0.9      siw0 - dummy 10.2.0.1
 *
 * lab: ours
 */
#include "../lib/ext.h"
#include "held.h"

#define MUTE		"10.1.0.9"
#define KEEPALIVE_MS	1000

static void move_neighbour(const char *ip, int serial)
{
	topo_ip("neighbour replace %s dev rxe0_net lladdr 2:0:0:0:9:%d", ip, serial);
}

TEST_F(scratch, no_error_follows_a_failed_connect)
{
	struct conn conn = { .client = ucma_new(RDMA_PS_TCP) };

	move_neighbour(MUTE, 1);
	ASSERT_EQ(0,
		  ucma_set_u32(conn.client, RDMA_OPTION_EXT, RDMA_OPTION_EXT_CONNECT_TIMEOUT, 300));
	ASSERT_EQ(0, conn_start(&conn, NO_ADDR, addr_ip(MUTE, 1)));
	ASSERT_EQ(EV_UNREACHABLE, ucma_next(conn.client.fd, NULL));
	move_neighbour(MUTE, 2);
	EXPECT_FALSE(ucma_pending(conn.client.fd, QUIET_MS));
}

TEST_F(scratch, no_error_follows_a_disconnect)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 0);
	struct conn conn = {};

	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
	/* An entry for our own address changes no route, but the id does watch it. */
	move_neighbour(RXE_IP4, 1);
	ASSERT_EQ(EV_UNREACHABLE, ucma_next(conn.client.fd, NULL));
	ASSERT_EQ(0, ucma_disconnect(conn.server));
	while (ucma_next(conn.client.fd, NULL) == EV_UNREACHABLE)
		;
	move_neighbour(RXE_IP4, 2);
	EXPECT_FALSE(ucma_pending(conn.client.fd, QUIET_MS));
	topo_ip("neighbour delete " RXE_IP4 " dev rxe0_net");
}

/* The server is plain TCP and says nothing, so the driver's handshake stays open. */
TEST_F(scratch, disconnect_and_destroy_do_not_wait_for_a_driver)
{
	struct conn conn = {};
	int server = conn_dial_tcp(&conn, addr_ip(SIW_IP4, 0));
	long start = now_ms();

	EXPECT_EQ(0, ucma_disconnect(conn.client));
	EXPECT_LE(0, ucma_destroy(conn.client));
	EXPECT_GT(1000, now_ms() - start);
	EXPECT_EQ(0, listed_ids());
	close(server);
	conn_close(&conn);
}

/* ib_cm's destroy of such an id sleeps until its REP has been repeated to the end. */
static int leave_a_slow_release(struct cm_id listener, int aside)
{
	struct conn conn = {};
	int ret = conn_start(&conn, NO_ADDR, ucma_src(listener));

	if (!ret)
		ret = conn_take(&conn, listener);
	if (!ret)
		ret = ucma_accept(conn.server, ucma_param(fake_qpn(), NULL, 0));
	if (!ret)
		ret = expect_event(conn.client.fd, EV_CONNECT_RESPONSE, NULL);
	if (!ret)
		ret = ucma_notify(conn.server, IBV_EVENT_COMM_EST);
	if (!ret)
		ret = expect_event(listener.fd, EV_ESTABLISHED, NULL);
	/* On a slow machine its timeout comes while later ones are being set up. */
	if (!ret && ucma_migrate(&conn.server, aside) < 0)
		ret = -EBADF;
	return ret ? ret : ucma_disconnect(conn.server);
}

TEST_F(scratch, slow_releases_do_not_stop_keepalive)
{
	struct cm_id slow = listener_new(RDMA_PS_TCP, RXE_IP4, 0), listener;
	struct conn conn = { .client = ucma_new(RDMA_PS_TCP) };
	int aside = ucma_open();
	long start;

	topo_dummy("watched", 6);
	topo_rdma_add("watched", "rxe", "watched");
	listener = listener_new(RDMA_PS_TCP, "10.6.0.1", 0);
	ASSERT_EQ(0, ucma_set_u32(conn.client, RDMA_OPTION_EXT, RDMA_OPTION_EXT_KEEPALIVE,
				  KEEPALIVE_MS));
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));

	ASSERT_EQ(0, ucma_set_u32(slow, RDMA_OPTION_EXT, RDMA_OPTION_EXT_CONNECT_TIMEOUT, 10000));
	for (int i = 0; i < 600; i++)
		ASSERT_EQ(0, leave_a_slow_release(slow, aside));
	sleep(11);

	topo_ip("link set watched carrier off");
	start = now_ms();
	EXPECT_EQ(-ETIMEDOUT, expect_event(conn.client.fd, EV_DISCONNECTED, NULL));
	EXPECT_GT(3 * KEEPALIVE_MS, now_ms() - start);
	topo_ip("link set watched carrier on");
}

static void build(void)
{
	topo_basic();
	topo_ip("link set rxe0_net arp on");
}

TEST_MAIN_WITH(build)
