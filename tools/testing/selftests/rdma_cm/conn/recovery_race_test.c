// SPDX-License-Identifier: GPL-2.0
/*
 * A second try, or the loss of an address, against a destroy, a device's removal and the end
 * of a namespace. Each round interrupts a little later. The topology is in crossover.h.
 *
 * lab: ours kernels=debug
 */
#include <sched.h>

#include "../lib/crossover.h"
#include "recovery.h"

#define ROUNDS		12
#define STEP_US		2500

/* The request is refused for its MTU and as stale, so it takes up to three tries. */
static void interrupt_redial(struct __test_metadata *_metadata, int round, bool remove)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, FAR_IP4, 0);
	union addr src = addr_ip(NEAR_IP4, 0), dst = ucma_src(listener);
	struct conn old = {}, conn = {};
	__u32 qpn = fake_qpn();

	ASSERT_EQ(0, dial_with(&old, src, dst, qpn));
	ASSERT_EQ(0, conn_take(&old, listener));
	ASSERT_EQ(0, conn_accept(&old));
	ASSERT_EQ(0, dial_with(&conn, src, dst, qpn));
	usleep(round * STEP_US);
	if (remove) {
		topo_rdma_del("rxe_near");
		EXPECT_EQ(EV_DEVICE_REMOVAL, ucma_next(conn.client.fd, NULL));
		topo_rdma_add("rxe_near", "rxe", "near");
	} else {
		EXPECT_LE(0, ucma_destroy(conn.client));
		EXPECT_FALSE(ucma_pending(conn.client.fd, QUIET_MS));
	}
	conn_close(&conn);
	conn_close(&old);
	close(listener.fd);
}

TEST_F(scratch, redial_against_destroy_and_removal)
{
	topo_sysctl("/proc/sys/net/rdma_cm/strict_mtu", 1);
	topo_ip("link set near mtu 9000");
	for (int round = 0; round < ROUNDS; round++)
		interrupt_redial(_metadata, round, round % 3 == 1);
	topo_ip("link set near mtu 1500");
}

/* The process is all that holds its namespace, and its ids go with it. */
static int lose_address_and_exit(int round)
{
	struct conn conn = {};
	struct cm_id listener;

	/* siw's sockets hold the namespace too, for as long as TCP repeats their close. */
	if (unshare(CLONE_NEWNET) || file_write("/proc/sys/net/ipv4/tcp_orphan_retries", "1"))
		return 1;
	topo_ip("link set lo up");
	topo_dummy("brief", 7);
	topo_rdma_add("siw_brief", "siw", "brief");
	listener = listener_new(RDMA_PS_TCP, "10.7.0.1", 0);
	if (set_keepalive(listener, RDMA_EXT_KEEPALIVE_MIN_MS) ||
	    conn_open(&conn, listener, NO_ADDR, ucma_src(listener)))
		return 2;
	topo_ip("address flush dev brief");
	usleep(round * 40000);
	return 0;
}

TEST_F(scratch, lost_address_against_namespace_exit)
{
	for (int round = 0; round < ROUNDS / 3; round++) {
		pid_t child = fork();
		int status;

		if (!child)
			_exit(lose_address_and_exit(round));
		ASSERT_EQ(child, waitpid(child, &status, 0));
		ASSERT_EQ(0, status);
		/* The device goes with its netdev, so the namespace has ended. */
		ASSERT_TRUE(WAIT_FOR(topo_rdma_index("siw_brief") == -ENODEV));
	}
}

TEST_MAIN_WITH(crossover_build)
