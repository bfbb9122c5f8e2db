// SPDX-License-Identifier: GPL-2.0
/*
 * Wildcard listeners, and connections to them, while devices come and go.
 *
 *   rxe0 - 10.1.0.1  stays
 *   rxe1 - 10.4.0.1  deleted and added again, in a loop
 *   siw0 - 10.2.0.1  likewise
 *
 * With LONG=1 the soak makes 100,000 connections.
 *
 * lab: timeout=720 smp full
 */
#include "harness.h"
#include "stress.h"

#define FLAPPING_IP4	"10.4.0.1"
#define KEPT		16

static void build(void)
{
	topo_basic();
	topo_dummy("rxe1_net", 4);
	plug("rxe1");
}

static void replug_both(void *pause_us)
{
	replug("rxe1");
	replug("siw0");
	usleep((long)pause_us);
}

/* Below the ephemeral range, where siw's sockets of other tests may linger. */
static struct cm_id wildcard_listener(void)
{
	static atomic_uint serial;
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	int ret;

	/* The numbers come round again, to those of listeners that are kept. */
	do {
		ret = ucma_bind(id, addr_ip("0.0.0.0", 2000 + serial++ % 20000));
	} while (ret == -EADDRNOTAVAIL);
	MUST_SUCCEED(ret);
	MUST_SUCCEED(ucma_listen(id, 1));
	return id;
}

static void churn(void *unused)
{
	close(wildcard_listener().fd);
}

static int connect_once(struct cm_id listener, const char *ip)
{
	struct conn conn = {};
	int ret;

	ret = conn_open(&conn, listener, NO_ADDR, addr_ip(ip, addr_port(ucma_src(listener))));
	ret = ret ?: ucma_disconnect(conn.client);
	ret = ret ?: expect_event(conn.server.fd, EV_DISCONNECTED, NULL);
	conn_close(&conn);
	return ret;
}

/* Whenever a listener began, it ends up on each device exactly once. */
TEST(listeners_miss_no_device)
{
	struct loop hotplug, others;
	struct cm_id kept[KEPT];

	for (int i = 0; i < KEPT; i++)
		kept[i] = wildcard_listener();
	loop_start(&others, churn, NULL);
	for (unsigned int round = 0; round < rounds(3); round++) {
		loop_start(&hotplug, replug_both, NULL);
		while (!hotplug.steps) {
			int slot = random() % (random() % 16 ? 2 : KEPT);

			close(kept[slot].fd);
			kept[slot] = wildcard_listener();
		}
		loop_stop(&hotplug);

		ASSERT_TRUE(WAIT_FOR(topo_has_gid("rxe1", FLAPPING_IP4)));
		for (int i = 0; i < KEPT; i++) {
			ASSERT_EQ(0, connect_once(kept[i], FLAPPING_IP4));
			ASSERT_EQ(0, connect_once(kept[i], SIW_IP4));
		}
	}
	loop_stop(&others);
	for (int i = 0; i < KEPT; i++)
		close(kept[i].fd);
	EXPECT_TRUE(no_ids_left());
}

static void drop_requests(struct cm_id listener)
{
	struct rdma_ucm_event_resp event;

	while (ucma_wait(listener.fd, &event, 0) == EV_CONNECT_REQUEST)
		ucma_destroy((struct cm_id){ listener.fd, event.id });
}

/* The steady device loses no connection; the other may, but never silently. */
TEST(soak)
{
	struct cm_id steady = wildcard_listener(), flapping = wildcard_listener();
	unsigned int wanted = long_run() ? 100000 : 500, on_steady = 0, on_flapping = 0, failed = 0;
	long start = now_ms();
	struct loop hotplug;
	int ret;

	loop_start(&hotplug, replug_both, (void *)1000000L);
	while (on_steady + on_flapping < wanted || hotplug.steps < 2) {
		ASSERT_EQ(0, connect_once(steady, RXE_IP4));
		on_steady++;
		ret = connect_once(flapping, FLAPPING_IP4);
		ASSERT_NE(-ETIME, ret);
		ASSERT_NE(-EPROTO, ret);
		if (ret) {
			drop_requests(flapping);
			failed++;
		} else {
			on_flapping++;
		}
	}
	loop_stop(&hotplug);
	printf("# %u connections in %ld s, %u of them on a device that was removed %u times\n",
	       on_steady + on_flapping, (now_ms() - start) / 1000, on_flapping, hotplug.steps);
	printf("# %u more attempts on that device failed, each with an error\n", failed);
	EXPECT_GT(on_flapping, 0);
	close(steady.fd);
	close(flapping.fd);
	EXPECT_TRUE(no_ids_left());
}

TEST_MAIN_WITH(build)
