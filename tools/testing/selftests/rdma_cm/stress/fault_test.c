// SPDX-License-Identifier: GPL-2.0
/*
 * Each allocation of a scenario fails in turn, until a run passes untouched.
 *
 *   in_system_calls:  fail-nth, for all that is allocated under our write(),
 *                     by the layers below too, except siw
 *   in_MODULE:        failslab, for what that module allocates, in any thread
 *
 * A refused command must work when repeated, and an accepted one must end in an
 * event. Leaks are left to kmemleak. The devices are those of stress_topo().
 *
 * lab: ours kernels=debug timeout=900
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>

#include "harness.h"
#include "stress.h"

#include <rdma/rdma_cm_ext.h>

#define FAILSLAB	"/sys/kernel/debug/failslab/"
#define FAIL_NTH	"/proc/thread-self/fail-nth"
#define TEXT_SIZE	\
	"size -A $(ls $MODULES/%1$s.ko 2>&- || modinfo -n %1$s) | sed -n 's/^.text  *//p'"
#define SHALLOW		6	/* frames: the allocator, a helper and its caller */
#define DEEP		32
#define SWEEP_S		900

#define SET(name, value) MUST(file_write(FAILSLAB name, "%lu", (unsigned long)(value)))

/* Only one allocation fails, so a second try cannot. */
#define TWICE(command) ({					\
	int __ret = -1;						\
								\
	for (int __try = 0; __try < 2 && __ret < 0; __try++)	\
		__ret = (command);				\
	MUST(__ret < 0 ? __ret : 0);				\
})

static int open_file(void)
{
	int fd;

	TWICE(fd = open(UCMA_PATH, O_RDWR | O_NONBLOCK));
	return fd;
}

static struct cm_id create(__u16 ps)
{
	int fd = open_file();
	struct cm_id id;

	TWICE(ucma_create(fd, TEST_UID, ps, 0, &id));
	return id;
}

/* Whether the step succeeded. It may fail, but not silently. */
static bool ends(int ret)
{
	MUST(ret == -ETIME || ret == -EPROTO);
	return !ret;
}

static void route(struct cm_id id, union addr dst)
{
	if (!ends(resolve_addr(id, NO_ADDR, dst)))
		MUST(resolve_addr(id, NO_ADDR, dst));
	TWICE(ucma_resolve_route(id, DEADLINE_MS));
	MUST(expect_event(id.fd, EV_ROUTE_RESOLVED, NULL));
}

/* Returns the listener, once @conn's client has sent it a request. */
static struct cm_id dial(struct conn *conn, __u16 ps, const char *listen_ip, const char *ip)
{
	struct cm_id listener = create(ps);
	__u32 qpn;

	TWICE(ucma_bind(listener, addr_ip(listen_ip, 0)));
	TWICE(ucma_listen(listener, 1));
	conn->client = create(ps);
	/* A message that the layers below drop must not cost their whole timeout. */
	TWICE(ucma_set_u32(conn->client, RDMA_OPTION_EXT, RDMA_OPTION_EXT_CONNECT_TIMEOUT, 15000));
	TWICE(ucma_set_u32(conn->client, RDMA_OPTION_EXT, RDMA_OPTION_EXT_KEEPALIVE, 60000));
	route(conn->client, addr_ip(ip, addr_port(ucma_src(listener))));
	qpn = conn_client_qpn(conn);
	TWICE(ucma_connect(conn->client, ucma_param(qpn, "data", 4)));
	return listener;
}

static void finish(struct conn *conn, struct cm_id listener)
{
	close(listener.fd);
	conn->server.fd = 0;
	conn_close(conn);
}

static void connection(const char *listen_ip, const char *ip)
{
	struct conn conn = {};
	struct cm_id listener = dial(&conn, RDMA_PS_TCP, listen_ip, ip);

	if (ends(conn_take(&conn, listener)) && ends(conn_accept(&conn)) &&
	    !ucma_disconnect(conn.client)) {
		/* If the request was dropped, only this side can find out. */
		if (ucma_wait(conn.server.fd, NULL, 5000) == EV_DISCONNECTED)
			ucma_disconnect(conn.server);
		ends(expect_event(conn.client.fd, EV_DISCONNECTED, NULL));
	}
	finish(&conn, listener);
}

static void rxe_connection(void)
{
	connection("0.0.0.0", RXE_IP4);
}

static void siw_connection(void)
{
	connection(SIW_IP4, SIW_IP4);
}

static void lookup(void)
{
	struct conn conn = {};
	struct cm_id listener = dial(&conn, RDMA_PS_UDP, RXE_IP6, RXE_IP6);

	if (ends(conn_take(&conn, listener))) {
		ucma_accept(conn.server, ucma_param(fake_qpn(), NULL, 0));
		ends(expect_event(conn.client.fd, EV_ESTABLISHED, NULL));
	}
	finish(&conn, listener);
}

static void multicast(void)
{
	struct cm_id id = create(RDMA_PS_UDP);
	int old = id.fd, new = open_file();

	TWICE(ucma_bind(id, addr_ip(RXE_IP4, 0)));
	TWICE(ucma_join(id, addr_ip(GROUP, 0), 0, TEST_UID));
	TWICE(ucma_migrate(&id, new));
	ends(expect_event(id.fd, EV_MULTICAST_JOIN, NULL));
	close(old);
	close(new);
}

static void silent_neighbour(void)
{
	struct cm_id id = create(RDMA_PS_TCP);

	TWICE(ucma_resolve_addr(id, NO_ADDR, addr_ip(RXE_SILENT, 1), 20));
	MUST(ucma_next(id.fd, NULL) != EV_ADDR_ERROR);
	close(id.fd);
}

static void new_mac(void)
{
	struct cm_id id = create(RDMA_PS_TCP);
	__u32 qpn = fake_qpn();

	set_neighbour(1);
	route(id, addr_ip(RXE_MUTE, 1));
	TWICE(ucma_connect(id, ucma_param(qpn, NULL, 0)));
	set_neighbour(2);
	MUST(ucma_next(id.fd, NULL) != EV_UNREACHABLE);
	close(id.fd);
}

static void hotplug(void)
{
	struct cm_id wildcard = create(RDMA_PS_TCP), id = create(RDMA_PS_TCP);
	bool bound;

	TWICE(ucma_listen(wildcard, 1));
	plug("siw1");
	bound = !ucma_bind(id, addr_ip("10.4.0.1", 0));
	topo_rdma_del("siw1");
	MUST(bound && ucma_next(id.fd, NULL) != EV_DEVICE_REMOVAL);
	close(id.fd);
	close(wildcard.fd);
}

static const struct scenario {
	const char *name;
	void (*run)(void);
} scenarios[] = {
	{ "a connection on rxe", rxe_connection },
	{ "a connection on siw", siw_connection },
	{ "a service lookup", lookup },
	{ "multicast", multicast },
	{ "a silent neighbour", silent_neighbour },
	{ "a neighbour's new MAC", new_mac },
	{ "hotplug", hotplug },
};

/* Sets failslab's range @which, "require" or "reject", to the code of @module. */
static void set_range(const char *which, const char *module)
{
	const char *size = run_output(TEXT_SIZE, module);
	const char *text = file_read("/sys/module/%s/sections/.text", module);
	unsigned long start = strtoul(text ?: "", NULL, 0);

	if (!start || !size)
		errx(1, "cannot find the text of %s", module);
	MUST(run("cd %2$s && echo %3$lu >%1$s-start && echo %4$lu >%1$s-end", which, FAILSLAB,
		 start, start + atol(size)));
}

/* Limits failures to stacks with a function of @module in their top @depth frames. */
static void filter(const char *module, int depth)
{
	set_range("require", module);
	/* A siw connect that fails halfway can free the peer's listener; see known-limits.rst. */
	set_range("reject", "siw");
	SET("stacktrace-depth", depth);
	SET("ignore-gfp-wait", 0);
	SET("verbose", 0);
}

static bool fail_in_this_thread(const struct scenario *scenario, unsigned int nth)
{
	long left;

	MUST(file_write(FAIL_NTH, "%u", nth));
	scenario->run();
	left = file_read_long(FAIL_NTH);
	MUST(file_write(FAIL_NTH, "0"));
	return !left;
}

static bool fail_in_any_thread(const struct scenario *scenario, unsigned int nth)
{
	bool failed;

	/* failslab's count cannot be reset, but a failure leaves it at a multiple of @nth. */
	SET("interval", nth);
	SET("times", 1);
	SET("probability", 100);
	while (file_read_long(FAILSLAB "times"))
		close(create(RDMA_PS_TCP).fd);

	SET("times", 1);
	scenario->run();
	failed = !file_read_long(FAILSLAB "times");
	SET("probability", 0);
	return failed;
}

static void sweep(bool (*inject)(const struct scenario *scenario, unsigned int nth))
{
	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++) {
		long start = now_ms();
		unsigned int nth = 1;

		while (inject(&scenarios[i], nth))
			nth++;
		printf("# %s: %u allocations failed in turn, in %ld ms\n", scenarios[i].name,
		       nth - 1, now_ms() - start);
		fflush(stdout);
		MUST(nth == 1);
	}
	MUST(!no_ids_left());
}

FIXTURE(fault) {};

FIXTURE_SETUP(fault) {}

FIXTURE_TEARDOWN_PARENT(fault)
{
	SET("probability", 0);
	SET("reject-end", 0);
	SET("reject-start", 0);
	SET("require-start", 0);
	SET("require-end", ULONG_MAX);
}

TEST_F_TIMEOUT(fault, in_system_calls, SWEEP_S)
{
	if (!long_run())
		SKIP(return, "takes minutes, for the allocations of other modules; set LONG=1");
	filter("rdma_ucm", DEEP);
	sweep(fail_in_this_thread);
}

TEST_F_TIMEOUT(fault, in_rdma_cm, SWEEP_S)
{
	filter("rdma_cm", SHALLOW);
	sweep(fail_in_any_thread);
}

TEST_F_TIMEOUT(fault, in_rdma_ucm, SWEEP_S)
{
	filter("rdma_ucm", SHALLOW);
	sweep(fail_in_any_thread);
}

static void build(void)
{
	/* fail-nth also counts these, unless a filter that matches nothing keeps them out. */
	MUST(run("cd /sys/kernel/debug && echo 0 | tee %s >/dev/null",
		 "fail_*/require-end fail_*/stacktrace-depth"));
	/* iw_cm makes one allocation for each request that a listener may hold. */
	topo_sysctl("/proc/sys/net/rdma_ucm/max_overflow", 1);
	stress_topo();
	topo_dummy("siw1_net", 4);
}

TEST_MAIN_WITH(build)
