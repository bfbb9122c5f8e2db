// SPDX-License-Identifier: GPL-2.0
/*
 * An endpoint that did not open is tried again. A TCP socket on the listener's port is
 * what keeps siw from listening.
 *
 *   late (siw) - plain0 10.3.0.1
 *
 * lab: ours
 */
#include "ext.h"
#include "tool/tool.h"

/* Each case has a process, and so a port, of its own: TCP may hold the last in TIME_WAIT. */
#define PORT		(7600 + getpid() % 200)
#define TRACING		"/sys/kernel/tracing/"
#define WORK_EVENT	TRACING "events/workqueue/workqueue_execute_start/enable"

static int occupy_tcp(struct __test_metadata *_metadata)
{
	union addr addr = addr_ip("0.0.0.0", PORT);
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	ASSERT_EQ(0, bind(fd, &addr.sa, addr_size(addr)));
	return fd;
}

static long failed_listens(void)
{
	long count = number_at(tool_json("stats"), "/failures/listen_failed");

	return count < 0 ? 0 : count;
}

static bool connects(struct cm_id listener)
{
	struct conn conn = {};
	int ret = conn_open(&conn, listener, NO_ADDR, addr_ip(PLAIN_IP4, PORT));

	conn_close(&conn);
	return !ret;
}

TEST_F(scratch, wildcard_gets_the_port_once_it_is_free)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	int tcp = occupy_tcp(_metadata);
	long before = failed_listens();

	ASSERT_EQ(0, listen_on(id, addr_ip("0.0.0.0", PORT), 0));
	topo_rdma_add("late", "siw", "plain0");
	sleep(30);
	EXPECT_FALSE(connects(id));
	EXPECT_EQ(before + 1, failed_listens());

	close(tcp);
	sleep(5);
	EXPECT_TRUE(connects(id));
}

TEST_F(scratch, the_timer_backs_off)
{
	const char *tries;

	if (!long_run())
		SKIP(return, "tracing is slow to start; set LONG=1");
	occupy_tcp(_metadata);
	ASSERT_EQ(0, listen_on(ucma_new(RDMA_PS_TCP), addr_ip("0.0.0.0", PORT), 0));
	topo_rdma_add("late", "siw", "plain0");
	sleep(30);
	ASSERT_EQ(0, file_write(TRACING "trace", "\n") ?: file_write(WORK_EVENT, "1"));
	sleep(20);
	file_write(WORK_EVENT, "0");
	tries = run_output("exec grep -c cma_listener_retry " TRACING "trace") ?: "0";
	EXPECT_LE(4, atoi(tries));
	EXPECT_GE(6, atoi(tries));
}

TEST_F(scratch, an_event_does_not_wait_for_the_timer)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, listen_on(id, addr_ip("0.0.0.0", PORT), 0));
	/* Twice, as the timer could be due by chance. */
	for (int i = 0; i < 2; i++) {
		int tcp = occupy_tcp(_metadata);

		topo_rdma_add("late", "siw", "plain0");
		sleep(30 + i);
		close(tcp);
		topo_ip("address add 10.3.0.%d/24 dev plain0", 10 + i);
		usleep(QUIET_MS * 1000);
		EXPECT_EQ(0, run("ss -Hltn 'sport = %d' | grep -q .", PORT));
		topo_rdma_del("late");
	}
}

TEST_F(scratch, persistent_listener_reports_a_taken_port_once)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	int tcp = occupy_tcp(_metadata);
	long before;

	topo_rdma_add("late", "siw", "plain0");
	ASSERT_EQ(0, set_persist(id, 1));
	/* What is wrong from the start is the call's error. */
	EXPECT_EQ(-EADDRINUSE, listen_on(id, addr_ip(PLAIN_IP4, PORT), 0));
	topo_ip("address del " PLAIN_IP4 "/24 dev plain0");
	ASSERT_EQ(0, ucma_listen(id, 0));

	before = failed_listens();
	topo_ip("address add " PLAIN_IP4 "/24 dev plain0");
	sleep(5);
	EXPECT_EQ(before + 1, failed_listens());
	close(tcp);
	sleep(2);
	EXPECT_TRUE(connects(id));
}

/* The worker's socket would be in the first namespace, where the tenant has no say. */
TEST_F(scratch, a_tenant_gets_no_socket_on_the_host)
{
	struct cm_id id;

	topo_ip("netns add tenant\nlink add inside netns tenant up type dummy");
	topo_enter("tenant");
	topo_rdma_add("late", "siw", "inside");
	id = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, set_persist(id, 1) ?: listen_on(id, addr_ip(PLAIN_IP4, PORT), 0));
	topo_ip("address add " PLAIN_IP4 "/24 dev inside");
	sleep(1);
	EXPECT_EQ(1, failed_listens());
	topo_enter(NULL);
	EXPECT_NE(0, run("ss -Hltn 'sport = %d' | grep -q .", PORT));
}

static void topology(void)
{
	topo_dummy("plain0", 3);
}

TEST_MAIN_WITH(topology)
