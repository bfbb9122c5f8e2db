// SPDX-License-Identifier: GPL-2.0
/*
 * A job start overflows the listen backlog (Linux commit 97cb7e40c696). With no
 * room in the overflow queue, the IB CM drops the excess, which comes again,
 * and the IW CM rejects it.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 */
#include "../lib/transports.h"

#define BACKLOG		4
#define MAX_CLIENTS	64
#define MAX_BACKLOG	"/proc/sys/net/rdma_ucm/max_backlog"
#define MAX_OVERFLOW	"/proc/sys/net/rdma_ucm/max_overflow"
#define REQS_RECEIVED	"/sys/class/infiniband/rxe0/ports/1/cm_rx_msgs/req"

static struct conn conns[MAX_CLIENTS];

static int fetch_rejects(int clients)
{
	int count = 0;

	for (int i = 0; i < clients; i++)
		count += ucma_wait(conns[i].client.fd, NULL, 0) == EV_REJECTED;
	return count;
}

/* siw forgets a TCP client that comes while a whole backlog of them waits for its worker. */
static bool siw_took_all(struct cm_id listener)
{
	const char *line = run_output("exec ss -Hltn 'sport = %u'", addr_port(ucma_src(listener)));
	int waiting;

	return line && sscanf(line, "LISTEN %d", &waiting) == 1 && !waiting;
}

static void overflow(struct __test_metadata *_metadata, struct cm_id listener, bool iwarp,
		     int clients)
{
	long before = file_read_long(REQS_RECEIVED);
	int rejected = 0;

	for (__u8 i = 0; i < clients; i++) {
		ASSERT_EQ(0, conn_start_with(&conns[i], ucma_src(listener), &i, 1));
		ASSERT_TRUE(!iwarp || WAIT_FOR(siw_took_all(listener)));
	}
	ASSERT_TRUE(WAIT_FOR(iwarp ? (rejected += fetch_rejects(clients)) == clients - BACKLOG :
				     file_read_long(REQS_RECEIVED) > before + clients));
	for (int i = rejected; i < clients; i++)
		ASSERT_GE(conn_serve(conns, listener), 0);
	EXPECT_FALSE(ucma_pending(listener.fd, QUIET_MS));
}

TEST_F(each, excess_requests)
{
	overflow(_metadata, listener_new(RDMA_PS_TCP, variant->ip4, BACKLOG), variant->iwarp,
		 long_run() ? MAX_CLIENTS : BACKLOG + 2);
}

TEST(sysctl_caps_the_backlog)
{
	for (__u32 backlog = 0; backlog <= 100; backlog += 100) {
		struct cm_id listener;

		ASSERT_EQ(0, file_write(MAX_BACKLOG, "%d", BACKLOG));
		listener = listener_new(RDMA_PS_TCP, SIW_IP4, backlog);
		ASSERT_EQ(0, file_write(MAX_BACKLOG, "1024"));
		memset(conns, 0, sizeof(conns));
		overflow(_metadata, listener, true, BACKLOG + 1);
	}
}

static void topology(void)
{
	topo_basic();
	if (!differs_on_stock("there is an overflow queue, which this test turns off"))
		topo_sysctl(MAX_OVERFLOW, 0);
}

TEST_MAIN_WITH(topology)
