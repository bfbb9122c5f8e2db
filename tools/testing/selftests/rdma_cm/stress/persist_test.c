// SPDX-License-Identifier: GPL-2.0
/*
 * Persistent listeners, while they are destroyed and their addresses, devices and
 * namespaces come and go. The addresses 10.1.0.50 and 10.2.0.50 flap.
 *
 * lab: ours smp full
 */
#include <sched.h>

#include "ext.h"
#include "stress.h"

#define KEPT_PORT	1999

static const char * const ips[] = { "10.1.0.50", "10.2.0.50" };

static struct cm_id persistent_listener(const char *ip, unsigned int port)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	MUST_SUCCEED(set_persist(id, 1));
	if (port % 2)
		MUST_SUCCEED(set_device(id, strcmp(ip, ips[0]) ? "siw0" : "rxe0", 0));
	MUST_SUCCEED(listen_on(id, addr_ip(ip, port), 1));
	return id;
}

static void churn(void *unused)
{
	static atomic_uint serial;
	unsigned int port = 2000 + serial++ % 20000;
	struct cm_id id = persistent_listener(ips[port / 2 % 2], port);

	usleep(random() % 2000);
	close(id.fd);
}

/* Ends with both addresses in place. */
static void flap(void *unused)
{
	FILE *ip = topo_ip_pipe();

	for (int i = 0; i < 21; i++)
		fprintf(ip,
			"address %1$s %2$s/24 dev rxe0_net\naddress %1$s %3$s/24 dev siw0_net\n",
			i % 2 ? "del" : "replace", ips[0], ips[1]);
	MUST_SUCCEED(pclose(ip));
}

static void replug_both(void *unused)
{
	replug("rxe0");
	replug("siw0");
}

static bool connects(struct cm_id listener)
{
	struct conn conn = {};
	int ret = conn_open(&conn, listener, NO_ADDR, ucma_src(listener));

	conn_close(&conn);
	return !ret;
}

/* However the changes overlap, the last one is not missed. */
TEST(destroy_address_and_device)
{
	struct loop listeners, addresses, devices;
	struct cm_id kept[ARRAY_SIZE(ips)];

	for (size_t i = 0; i < ARRAY_SIZE(ips); i++)
		kept[i] = persistent_listener(ips[i], KEPT_PORT);
	loop_start(&listeners, churn, NULL);
	for (unsigned int round = 0; round < rounds(1); round++) {
		loop_start(&addresses, flap, NULL);
		loop_start(&devices, replug_both, NULL);
		while (!devices.steps || !addresses.steps)
			usleep(10000);
		loop_stop(&devices);
		loop_stop(&addresses);
		for (size_t i = 0; i < ARRAY_SIZE(ips); i++)
			ASSERT_TRUE(WAIT_FOR(connects(kept[i])));
	}
	loop_stop(&listeners);
	EXPECT_LT(0, listeners.steps);
	for (size_t i = 0; i < ARRAY_SIZE(ips); i++)
		close(kept[i].fd);
	EXPECT_TRUE(no_ids_left());
}

/*
 * The listeners are the last to hold their namespace. With no carrier their address stays
 * tentative, so each has work or a timer pending.
 */
static void visit_a_namespace(void *unused)
{
	struct cm_id ids[8];

	MUST_SUCCEED(unshare(CLONE_NEWNET));
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		ids[i] = ucma_new(RDMA_PS_TCP);
		MUST_SUCCEED(set_persist(ids[i], 1));
		MUST_SUCCEED(listen_on(ids[i], addr_ip("fd00:50::1", 2000 + i), 1));
	}
	topo_ip("link add inside up type veth\naddress add fd00:50::1/64 dev inside");
	topo_enter(NULL);
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		usleep(random() % 10000);
		close(ids[i].fd);
	}
}

TEST(namespace_exit)
{
	struct loop namespaces, devices;

	loop_start(&namespaces, visit_a_namespace, NULL);
	loop_start(&devices, replug_both, NULL);
	while (namespaces.steps < rounds(3) || !devices.steps)
		usleep(10000);
	loop_stop(&namespaces);
	loop_stop(&devices);
	EXPECT_TRUE(no_ids_left());
}

TEST_MAIN_WITH(topo_basic)
