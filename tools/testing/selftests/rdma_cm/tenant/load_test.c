// SPDX-License-Identifier: GPL-2.0
/*
 * What one tenant does again and again, or in bulk, costs the others nothing.
 *
 *   rxe0 - dummy 10.1.0.1, where nobody answers ARP for 10.1.0.8
 *
 * lab: ours
 */
#include <linux/genetlink.h>
#include <linux/netlink.h>
#include <sys/resource.h>

#include "fixture.h"

#define USER		1000
#define REFUSALS	300
#define MONITORS	1000
#define WAITERS		20000
#define SILENT		"10.1.0.8"

/* Each failure names another port, or they would all fold into one record. */
static long fail_often(long uid)
{
	struct cm_id id;

	become_user(uid);
	id = ucma_new(RDMA_PS_TCP);
	for (int i = 0; i < 1000; i++)
		if (ucma_bind(id, addr_ip("10.98.0.1", 2000 + i)) != -EADDRNOTAVAIL)
			return -1;
	return 0;
}

/* The server's record of each of these belongs to whoever owns the listener. */
static long be_refused_often(long first_port)
{
	become_user(USER);
	for (int i = 0; i < REFUSALS; i++) {
		struct conn conn = {};

		if (conn_start(&conn, NO_ADDR, addr_ip(RXE_IP4, first_port + i)) ||
		    ucma_next(conn.client.fd, NULL) != EV_REJECTED)
			return -1;
		close(conn.client.fd);
	}
	return 0;
}

static bool history_has(const char *text)
{
	return !run("rdmacm why | grep -q %s", text);
}

TEST_F(host, failures_of_others_erase_no_record)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP), listener;

	ASSERT_EQ(-EADDRNOTAVAIL, ucma_bind(id, addr_ip("10.99.0.1", 0)));
	ASSERT_EQ(0, tenant(fail_often, USER));
	ASSERT_EQ(0, tenant(fail_often, USER + 1));
	EXPECT_TRUE(history_has("10.98.0.1"));
	EXPECT_TRUE(history_has("10.99.0.1"));

	/* A UC listener refuses RC requests. */
	for (int i = 0; i < REFUSALS; i++) {
		ASSERT_EQ(0, ucma_create(id.fd, 1, RDMA_PS_TCP, IBV_QPT_UC, &listener));
		ASSERT_EQ(0, listen_on(listener, addr_ip(RXE_IP4, 7000 + i), 0));
	}
	ASSERT_EQ(0, tenant(be_refused_often, 7000));
	EXPECT_TRUE(history_has("10.99.0.1"));
}

static long open_idle_monitors(long group)
{
	struct sockaddr_nl self = { .nl_family = AF_NETLINK };
	struct rlimit files = { 2 * MONITORS, 2 * MONITORS };
	int number = group;

	if (setrlimit(RLIMIT_NOFILE, &files))
		return -errno;
	become_user(USER);
	for (int i = 0; i < MONITORS; i++) {
		int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);

		if (bind(fd, (struct sockaddr *)&self, sizeof(self)) ||
		    setsockopt(fd, SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, &number, sizeof(number)))
			return -errno;
	}
	return 0;
}

/* The least of three, since a host that is busy only ever adds time. */
static long state_changes_ms(void)
{
	long least = DEADLINE_MS;
	int fd = ucma_open();

	for (int round = 0; round < 3; round++) {
		long start = now_ms();

		for (int i = 0; i < 2000; i++) {
			struct cm_id id = ucma_new_on(fd, RDMA_PS_UDP);

			if (ucma_bind(id, addr_ip("0.0.0.0", 0)) || ucma_destroy(id))
				return -1;
		}
		if (now_ms() - start < least)
			least = now_ms() - start;
	}
	return least;
}

TEST_F(host, idle_monitors_do_not_slow_state_changes)
{
	const char *group = run_output("genl ctrl get name rdma_cm | sed -n '%s'",
				       "s/.*ID-\\(.*\\) *name: monitor/\\1/p");
	long alone = state_changes_ms(), watched;

	ASSERT_LT(0, alone);
	ASSERT_NE(NULL, group);
	ASSERT_EQ(0, tenant(open_idle_monitors, strtol(group, NULL, 0)));
	watched = state_changes_ms();
	ASSERT_LT(0, watched);
	TH_LOG("%ld ms alone, %ld ms with %d monitors", alone, watched, MONITORS);
	EXPECT_GT(3 * alone, watched);
}

static long wait_for_dead_neighbour(long count)
{
	int fd = ucma_open(), ret = 0;

	for (int i = 0; i < count && !ret; i++)
		ret = ucma_resolve_addr(ucma_new_on(fd, RDMA_PS_TCP), NO_ADDR,
					addr_ip(SILENT, 1 + i), 86400000);
	return ret;
}

/* In hundredths of a second, over all CPUs. */
static long busy_time(void)
{
	return atol(run_output("awk '/^cpu / { print $2 + $3 + $4 + $7 + $8 }' /proc/stat"));
}

TEST_F(host, ids_that_wait_for_one_neighbour_are_idle)
{
	long before, spent;

	/* On the real clock, a busy host's delays count as the guest's CPU time. */
	if (!has_one_cpu())
		SKIP(return, "needs the guest with one CPU, whose timing is exact");
	ASSERT_EQ(0, tenant(wait_for_dead_neighbour, WAITERS));
	before = busy_time();
	sleep(10);
	spent = busy_time() - before;
	TH_LOG("%ld ms of CPU time in 10 s", 10 * spent);
	EXPECT_GT(50, spent);
}

TEST_F(host, the_last_of_many_waiters_hears_of_the_neighbour)
{
	struct cm_id patient = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, tenant(wait_for_dead_neighbour, WAITERS));
	ASSERT_EQ(0, ucma_resolve_addr(patient, NO_ADDR, addr_ip(SILENT, 1), 86400000));
	/* Long enough for ARP to give up and start again. */
	ASSERT_FALSE(ucma_pending(patient.fd, 10000));
	topo_ip("neighbour replace " SILENT " dev rxe0_net lladdr 2:0:0:0:0:8");
	EXPECT_EQ(EV_ADDR_RESOLVED, ucma_next(patient.fd, NULL));
	topo_ip("neighbour delete " SILENT " dev rxe0_net");
}

/* Only one waiter at a time is woken to look, so it must tell the rest. */
TEST_F(host, all_waiters_notice_that_their_route_is_gone)
{
	int fd = ucma_open();
	long start;

	topo_ip("route add 10.77.0.0/24 via " SILENT);
	for (int i = 1; i <= 100; i++)
		ASSERT_EQ(0, ucma_resolve_addr(ucma_new_on(fd, RDMA_PS_TCP), NO_ADDR,
					       addr_net(AF_INET, 77, i, 1), 86400000));
	topo_ip("route delete 10.77.0.0/24");
	start = now_ms();
	for (int i = 1; i <= 100; i++)
		ASSERT_EQ(-ENETUNREACH, expect_event(fd, EV_ADDR_ERROR, NULL));
	EXPECT_GT(5000, now_ms() - start);
}

static void build(void)
{
	topo_basic();
	topo_ip("link set rxe0_net arp on");
}

TEST_MAIN_WITH(build)
