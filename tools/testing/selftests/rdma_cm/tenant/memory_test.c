// SPDX-License-Identifier: GPL-2.0
/*
 * What a tenant's listeners hold is bounded, and its cgroup's limits delay nobody else.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 *
 * lab: ours
 */
#include "fixture.h"
#include "held.h"

#define MIB		(1024 * 1024L)
#define USER		1000
#define PORT		7000
#define REQUESTS	200
/* What iw_cm sets aside for a backlog of 1024. */
#define BACKLOG_KIB	512

/* Returns how many listeners it got, if it was then refused with @expected. */
static long listen_until(int expected, int most, int backlog)
{
	int fd = ucma_open(), count = 0, ret = 0;

	while (count < most && !(ret = ucma_listen(ucma_new_on(fd, RDMA_PS_TCP), backlog)))
		count++;
	return ret == expected ? count : -1;
}

static long fill_cgroup(long unused)
{
	cgroup_enter();
	become_user(USER);
	return listen_until(-ENOMEM, 1000, 1024);
}

static long fill_account(long unused)
{
	become_user(USER);
	return listen_until(-EMFILE, 1000, 1024);
}

static long make_short_backlogs(long count)
{
	become_user(USER);
	return listen_until(0, count, 8);
}

TEST_F(host, backlogs_count_against_the_cgroup)
{
	long count;

	if (!cgroup_make("memory.max", 16 * MIB))
		SKIP(return, "this kernel has no memory cgroup");
	count = tenant(fill_cgroup, 0);
	EXPECT_LT(0, count);
	EXPECT_GE(16 * 1024 / 2, count * BACKLOG_KIB);
	EXPECT_LE(0, round_trip(SIW_IP4));
}

TEST_F(host, backlogs_count_against_the_user)
{
	long cap_kib = file_read_long(UCM_SYSCTL "max_user_listeners") * 128, count;

	if (cap_kib > 1000 * BACKLOG_KIB)
		SKIP(return, "this machine allows more than the test would make");
	count = tenant(fill_account, 0);
	EXPECT_LT(cap_kib / 2, count * BACKLOG_KIB);
	EXPECT_GE(cap_kib, count * BACKLOG_KIB);
}

TEST_F(host, short_backlogs_pin_little)
{
	long before = meminfo("SUnreclaim"), each;

	ASSERT_EQ(200, tenant(make_short_backlogs, 200));
	each = (meminfo("SUnreclaim") - before) / 200;
	TH_LOG("%ld KiB for each listener", each);
	EXPECT_GT(64, each);
}

/* Its requests make the kernel allocate for it, in ib_cm's worker or in iw_cm's. */
static long listen_in_cgroup(long with_cache)
{
	struct cm_id listener;

	cgroup_enter();
	listener = ucma_new(RDMA_PS_UDP);
	if (listen_on(listener, addr_ip(RXE_IP4, PORT), REQUESTS))
		return -1;
	/* Clean page cache, which the kernel can take back. */
	return with_cache ? run("exec cat /usr/bin/perl /usr/bin/python3 >/dev/null") : 0;
}

static int send_requests(void)
{
	for (int i = 0; i < REQUESTS; i++) {
		struct conn conn = { .client = ucma_new(RDMA_PS_UDP) };
		int ret = conn_start(&conn, NO_ADDR, addr_ip(RXE_IP4, PORT));

		close(conn.client.fd);
		if (ret)
			return ret;
		usleep(1000);
	}
	return 0;
}

/* Far above memory.high, every allocation that may block is made to sleep. */
TEST_F(host, a_throttled_cgroup_delays_no_other_connect)
{
	long start;

	if (!cgroup_make("memory.high", 64 * MIB))
		SKIP(return, "this kernel has no memory cgroup");
	ASSERT_EQ(0, tenant(listen_in_cgroup, 0));
	ASSERT_EQ(0, file_write(CGROUP "/memory.high", "4096"));
	ASSERT_EQ(0, send_requests());
	start = now_ms();
	EXPECT_LE(0, round_trip(RXE_IP4));
	EXPECT_GT(1000, now_ms() - start);
	EXPECT_TRUE(WAIT_FOR(listed_ids() == 1 + REQUESTS));
	ASSERT_EQ(0, file_write(CGROUP "/memory.high", "max"));
}

/* The worker must not reclaim, and yet no request may be lost for that. */
TEST_F(host, a_cgroup_full_of_cache_gets_every_request)
{
	if (!cgroup_make("memory.max", 64 * MIB))
		SKIP(return, "this kernel has no memory cgroup");
	ASSERT_EQ(0, file_write("/proc/sys/vm/drop_caches", "1"));
	ASSERT_EQ(0, tenant(listen_in_cgroup, true));
	ASSERT_EQ(0, file_write(CGROUP "/memory.max", "%ld",
				file_read_long(CGROUP "/memory.current")));
	ASSERT_EQ(0, send_requests());
	EXPECT_TRUE(WAIT_FOR(listed_ids() == 1 + REQUESTS));
}

TEST_MAIN_WITH(topo_basic)
