// SPDX-License-Identifier: GPL-2.0
/*
 * Requests beyond a listener's backlog wait in a bounded queue.
 * backlog_test.c shows what happens without one.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 *
 * lab: sample
 */
#include "../lib/transports.h"
#include "held.h"

#define MAX_OVERFLOW	"/proc/sys/net/rdma_ucm/max_overflow"
#define BOUND		4
#define STORM		40

static struct conn conns[STORM];

static bool stock_has_no_queue(struct __test_metadata *_metadata)
{
	if (!differs_on_stock("there is an overflow queue"))
		return false;
	EXPECT_NE(0, access(MAX_OVERFLOW, F_OK));
	return true;
}

/* A listener with a backlog of 1, which client 0 fills; clients 1 to @held wait. */
static struct cm_id crowded(struct __test_metadata *_metadata, const char *host, const char *to,
			    __u8 held)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, host, 1);

	for (__u8 i = 0; i <= held; i++) {
		ASSERT_EQ(0, conn_start_with(&conns[i], addr_at(to, listener), &i, 1));
		ASSERT_TRUE(ucma_pending(listener.fd, DEADLINE_MS));
		ASSERT_TRUE(WAIT_FOR(held_requests() == i));
	}
	return listener;
}

TEST_F(each, delivered_in_order)
{
	struct cm_id listener;

	if (stock_has_no_queue(_metadata))
		return;
	listener = crowded(_metadata, variant->ip4, variant->ip4, BOUND);
	for (int i = 0; i <= BOUND; i++)
		ASSERT_EQ(i, conn_serve(conns, listener));
	EXPECT_EQ(0, held_requests());
	EXPECT_EQ(BOUND + 1, ucma_destroy(listener));
}

TEST_F(each, beyond_the_bound)
{
	const char *received = "/sys/class/infiniband/rxe0/ports/1/cm_rx_msgs/req";
	const __u8 extra = BOUND + 1;
	struct cm_id listener;
	long before;

	if (stock_has_no_queue(_metadata))
		return;
	topo_sysctl(MAX_OVERFLOW, BOUND);
	listener = crowded(_metadata, variant->ip4, variant->ip4, BOUND);
	before = file_read_long(received);
	ASSERT_EQ(0, conn_start_with(&conns[extra], ucma_src(listener), &extra, 1));
	ASSERT_TRUE(variant->iwarp ? ucma_next(conns[extra].client.fd, NULL) == EV_REJECTED :
				     WAIT_FOR(file_read_long(received) > before));
	EXPECT_FALSE(ucma_pending(conns[extra].client.fd, QUIET_MS));
	EXPECT_EQ(BOUND, held_requests());
	for (int i = 0; i <= BOUND + !variant->iwarp; i++)
		ASSERT_EQ(i, conn_serve(conns, listener));
}

TEST(peer_gives_up)
{
	struct cm_id listener;

	if (stock_has_no_queue(_metadata))
		return;
	listener = crowded(_metadata, RXE_IP4, RXE_IP4, 3);
	conn_close(&conns[2]);
	ASSERT_TRUE(WAIT_FOR(held_requests() == 2));
	EXPECT_EQ(0, conn_serve(conns, listener));
	EXPECT_EQ(1, conn_serve(conns, listener));
	EXPECT_EQ(3, conn_serve(conns, listener));
	EXPECT_FALSE(ucma_pending(listener.fd, QUIET_MS));
	EXPECT_EQ(3, ucma_destroy(listener));
}

/* A siw client cannot leave before it is answered, so a TCP socket plays one. */
TEST(peer_gives_up_on_siw)
{
	static const char mpa_request[20] = "MPA ID Req Frame\0\1";
	int quitter = socket(AF_INET, SOCK_STREAM, 0);
	struct cm_id listener;
	const __u8 next = 1;
	union addr dst;

	if (stock_has_no_queue(_metadata))
		return;
	listener = crowded(_metadata, SIW_IP4, SIW_IP4, 0);
	dst = ucma_src(listener);
	ASSERT_EQ(0, connect(quitter, &dst.sa, addr_size(dst)));
	ASSERT_EQ(sizeof(mpa_request), write(quitter, mpa_request, sizeof(mpa_request)));
	ASSERT_TRUE(WAIT_FOR(held_requests() == 1));
	close(quitter);
	ASSERT_EQ(0, conn_start_with(&conns[next], dst, &next, 1));
	ASSERT_TRUE(WAIT_FOR(held_requests() == 2));
	EXPECT_EQ(0, conn_serve(conns, listener));
	EXPECT_EQ(next, conn_serve(conns, listener));
	EXPECT_EQ(2, ucma_destroy(listener));
}

TEST_F(each, listener_goes_away)
{
	if (stock_has_no_queue(_metadata))
		return;
	EXPECT_EQ(0, ucma_destroy(crowded(_metadata, variant->ip4, variant->ip4, 2)));
	for (int i = 0; i <= 2; i++)
		EXPECT_EQ(variant->refused, expect_event(conns[i].client.fd, EV_REJECTED, NULL));
}

TEST_F(each, listener_migrates)
{
	struct cm_id listener;
	int old;

	if (stock_has_no_queue(_metadata))
		return;
	listener = crowded(_metadata, variant->ip4, variant->ip4, 2);
	old = listener.fd;
	ASSERT_EQ(0, ucma_migrate(&listener, ucma_open()));
	close(old);
	for (int i = 0; i <= 2; i++)
		ASSERT_EQ(i, conn_serve(conns, listener));
}

TEST_F(scratch, device_goes_away)
{
	struct cm_id listener;
	const __u8 next = 3;
	struct conn dead = {};

	if (stock_has_no_queue(_metadata))
		return;
	topo_rdma_add("hot", "rxe", "plain0");
	listener = crowded(_metadata, "0.0.0.0", PLAIN_IP4, 2);
	topo_rdma_del("hot");
	EXPECT_EQ(0, held_requests());
	ASSERT_EQ(0, conn_take(&dead, listener));
	ASSERT_EQ(0, conn_start_with(&conns[next], addr_at(RXE_IP4, listener), &next, 1));
	EXPECT_EQ(next, conn_serve(conns, listener));
}

TEST_F(each, storm)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, variant->ip4, 8);
	const int clients = variant->iwarp && !long_run() ? 16 : STORM;

	if (stock_has_no_queue(_metadata))
		return;
	/* QPs come first, so that the requests go out together. */
	for (int i = 0; i < clients; i++) {
		conns[i].client = ucma_new(RDMA_PS_TCP);
		ASSERT_EQ(0, resolve_route(conns[i].client, NO_ADDR, ucma_src(listener)));
		conn_client_qpn(&conns[i]);
	}
	for (__u8 i = 0; i < clients; i++)
		ASSERT_EQ(0, ucma_connect(conns[i].client,
					  ucma_param(conn_client_qpn(&conns[i]), &i, 1)));
	ASSERT_TRUE(WAIT_FOR(held_requests() == clients - 8));
	for (int i = 0; i < clients; i++)
		ASSERT_GE(conn_serve(conns, listener), 0);
}

TEST(sysctl_refuses_nonsense)
{
	if (stock_has_no_queue(_metadata))
		return;
	EXPECT_EQ(-EINVAL, file_write(MAX_OVERFLOW, "-1"));
	EXPECT_GE(file_read_long(MAX_OVERFLOW), 200);
}

TEST_MAIN_WITH(topo_basic)
