// SPDX-License-Identifier: GPL-2.0
/*
 * siw takes its ports from the host's TCP, so a port that the CM picks must be one
 * that TCP can give. Each case narrows the ephemeral range, and lets TCP hold most.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 *
 * lab: short
 */
#include <err.h>

#include "conn.h"
#include "harness.h"

#define PORT_RANGE	"/proc/sys/net/ipv4/ip_local_port_range"
#define TIMESTAMPS	"/proc/sys/net/ipv4/tcp_timestamps"
/* Above the usual range, since TIME_WAIT outlasts the test by a minute. */
#define FIRST_PORT	61000
#define RANGE		48
/* Stock finds only spare ports less than once in a million runs. */
#define SPARE		6
#define HELD		(RANGE - SPARE)

enum holder {
	OWN_TIME_WAIT,		/* as siw leaves it: the same tuple, with SO_REUSEADDR */
	OTHER_TIME_WAIT,	/* of a client without SO_REUSEADDR */
	CONNECTED,		/* the same tuple, with SO_REUSEADDR */
	BOUND,
	LISTENING,
};

static char usual_range[32];

static int tcp_bind(union addr addr, int reuse)
{
	int fd = socket(addr.sa.sa_family, SOCK_STREAM, 0);

	if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof(reuse)))
		err(1, "SO_REUSEADDR");
	if (!bind(fd, &addr.sa, addr_size(addr)))
		return fd;
	close(fd);
	return -1;
}

/* The start of RANGE ports, and one more for a server, that TCP does not use. */
static unsigned int unused_ports(void)
{
	unsigned int first = FIRST_PORT;

	for (unsigned int port = first; port <= first + RANGE; port++) {
		int fd = tcp_bind(addr_ip("::", port), 0);

		if (port > 0xffff)
			errx(1, "TCP holds too many ports; wait a minute");
		if (fd < 0)
			first = port + 1;
		close(fd);
	}
	return first;
}

/* Makes TCP hold @count ports from @first on, until the process ends. */
static void hold(enum holder holder, union addr server, unsigned int first, unsigned int count)
{
	int listener = -1;

	if (holder <= CONNECTED) {
		listener = tcp_bind(server, 1);
		if (listen(listener, 1))
			err(1, "TCP server");
	}
	for (unsigned int port = first; port < first + count; port++) {
		int reuse = holder != OTHER_TIME_WAIT && holder != BOUND;
		int fd = tcp_bind(addr_ip(addr_host(server), port), reuse), peer;

		if (fd < 0 || (holder == LISTENING && listen(fd, 1)))
			err(1, "TCP port %u", port);
		if (holder > CONNECTED)
			continue;
		if (connect(fd, &server.sa, addr_size(server)))
			err(1, "TCP connect");
		peer = accept(listener, NULL, NULL);
		if (holder == CONNECTED)
			continue;
		/* The end that closes first is the one that waits. */
		close(fd);
		if (read(peer, &fd, 1))
			err(1, "TCP close");
		close(peer);
	}
	close(listener);
}

FIXTURE(ports) {
	unsigned int first;
	union addr server;
};

FIXTURE_VARIANT(ports) {
	enum holder holder;
	bool v6;
};

FIXTURE_VARIANT_ADD(ports, own_time_wait) { OWN_TIME_WAIT };
FIXTURE_VARIANT_ADD(ports, own_time_wait6) { OWN_TIME_WAIT, true };
FIXTURE_VARIANT_ADD(ports, other_time_wait) { OTHER_TIME_WAIT };
FIXTURE_VARIANT_ADD(ports, connected) { CONNECTED };
FIXTURE_VARIANT_ADD(ports, bound6) { BOUND, true };
FIXTURE_VARIANT_ADD(ports, listening) { LISTENING };

FIXTURE_SETUP(ports)
{
	self->first = unused_ports();
	self->server = addr_ip(variant->v6 ? SIW_IP6 : SIW_IP4, self->first + RANGE);
	ASSERT_EQ(0, file_write(PORT_RANGE, "%u %u", self->first, self->first + RANGE - 1));
}

FIXTURE_TEARDOWN_PARENT(ports)
{
	EXPECT_EQ(0, file_write(PORT_RANGE, "%s", usual_range));
	EXPECT_EQ(0, file_write(TIMESTAMPS, "0"));
}

static bool is_collision(int ret)
{
	return ret == -EADDRINUSE || ret == -EADDRNOTAVAIL;
}

static int dial(struct conn *conn)
{
	return ucma_connect(conn->client, ucma_param(conn_client_qpn(conn), NULL, 0));
}

static unsigned int port_of(struct cm_id id)
{
	return addr_port(ucma_src(id));
}

/* Every spare port is found, whoever picks, and the id keeps the port that it reported. */
TEST_F(ports, connect)
{
	const union addr own = addr_ip(addr_host(self->server), 0);
	const union addr any = addr_ip(variant->v6 ? "::" : "0.0.0.0", 0);
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conns[SPARE] = {};
	int collisions = 0;

	hold(variant->holder, self->server, self->first, HELD);
	ASSERT_EQ(0, listen_on(listener, self->server, 0));
	for (int i = 0; i < SPARE; i++) {
		struct conn *conn = &conns[i];
		unsigned int port;
		int ret;

		conn->client = ucma_new(RDMA_PS_TCP);
		if (i % 4 >= 2)
			ASSERT_EQ(0, ucma_bind(conn->client, i % 2 ? own : any));
		port = port_of(conn->client);
		ASSERT_EQ(0, resolve_route(conn->client, i % 2 ? own : NO_ADDR, self->server));
		port = port ?: port_of(conn->client);
		ret = dial(conn);
		collisions += is_collision(ret);
		if (is_collision(ret))
			continue;
		ASSERT_EQ(0, ret ?: conn_take(conn, listener) ?: conn_accept(conn));
		EXPECT_EQ(port, port_of(conn->client));
		EXPECT_EQ(port, addr_port(ucma_dst(conn->server)));
	}
	EXPECT_EQ(DIFFERS("picked ports avoid TCP's", false, true), collisions > 0);
	for (int i = 0; i < SPARE; i++)
		conn_close(&conns[i]);
}

TEST_F(ports, listen)
{
	const char *own = variant->v6 ? SIW_IP6 : SIW_IP4, *any = variant->v6 ? "::" : "0.0.0.0";
	/* SO_REUSEADDR lets a listener share with these. */
	bool harmless = variant->holder == OWN_TIME_WAIT || variant->holder == CONNECTED;
	int collisions = 0;

	hold(variant->holder, self->server, self->first, HELD);
	for (int i = 0; i < SPARE; i++) {
		struct cm_id id = ucma_new(RDMA_PS_TCP);
		unsigned int port;
		int ret;

		/* A listen binds a new id to the IPv4 wildcard. */
		if (i % 3 < 2 || variant->v6)
			ASSERT_EQ(0, ucma_bind(id, addr_ip(i % 2 ? any : own, 0)));
		port = port_of(id);
		ret = ucma_listen(id, 0);
		collisions += is_collision(ret);
		EXPECT_TRUE(!ret || is_collision(ret));
		if (port)
			EXPECT_EQ(port, port_of(id));
	}
	EXPECT_EQ(DIFFERS("picked ports avoid TCP's", false, !harmless), collisions > 0);
}

/* Only a port that came with the route may change, and only rather than fail. */
TEST_F(ports, taken_after_the_pick)
{
	const int error = variant->holder == OWN_TIME_WAIT || variant->holder == CONNECTED ?
			  -EADDRNOTAVAIL : -EADDRINUSE;
	const char *host = variant->v6 ? SIW_IP6 : SIW_IP4;
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	enum { CHOSEN, BOUND_TO_ANY, ROUTED, KINDS };
	struct conn conns[KINDS] = {}, *routed = &conns[ROUTED];
	unsigned int ports[KINDS];
	int ret;

	for (int i = 0; i < KINDS; i++) {
		conns[i].client = ucma_new(RDMA_PS_TCP);
		if (i == BOUND_TO_ANY)
			ASSERT_EQ(0, ucma_bind(conns[i].client, addr_ip(host, 0)));
		ASSERT_EQ(0, resolve_route(conns[i].client,
					   addr_ip(host, i == CHOSEN ? self->first : 0),
					   self->server));
		ports[i] = port_of(conns[i].client);
		hold(variant->holder, self->server, ports[i], 1);
	}
	ASSERT_EQ(0, listen_on(listener, self->server, 0));
	for (int i = 0; i < ROUTED; i++) {
		EXPECT_EQ(error, dial(&conns[i]));
		EXPECT_EQ(ports[i], port_of(conns[i].client));
	}

	ret = dial(routed);
	ASSERT_EQ(DIFFERS("a connect moves from a port that TCP has taken", 0, error), ret);
	if (ret)
		return;
	ASSERT_EQ(0, conn_take(routed, listener) ?: conn_accept(routed));
	EXPECT_NE(ports[ROUTED], port_of(routed->client));
	EXPECT_EQ(port_of(routed->client), addr_port(ucma_dst(routed->server)));
	EXPECT_EQ(0, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip(host, ports[ROUTED])));
	EXPECT_EQ(-EADDRINUSE, ucma_bind(ucma_new(RDMA_PS_TCP), ucma_src(routed->client)));
	conn_close(routed);
}

/* With every port held, siw's error comes through, and RoCE is none the worse. */
TEST_F(ports, none_left)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};

	hold(variant->holder, self->server, self->first, RANGE);
	ASSERT_EQ(0, listen_on(listener, self->server, 0));
	EXPECT_TRUE(is_collision(conn_start(&conn, NO_ADDR, self->server)));
	conn_close(&conn);
	EXPECT_GE(round_trip(RXE_IP4), 0);
}

/* A busy client has all its ports in TIME_WAIT, but those with timestamps still work. */
TEST_F(ports, time_wait_with_timestamps_is_no_obstacle)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conns[SPARE] = {};
	int collisions = 0;

	hold(variant->holder, self->server, self->first, HELD);
	ASSERT_EQ(0, file_write(TIMESTAMPS, "1"));
	hold(OWN_TIME_WAIT, self->server, self->first + HELD, SPARE);
	ASSERT_EQ(0, listen_on(listener, self->server, 0));
	for (int i = 0; i < SPARE; i++) {
		int ret = conn_open(&conns[i], listener, NO_ADDR, self->server);

		collisions += is_collision(ret);
		EXPECT_TRUE(!ret || is_collision(ret));
	}
	EXPECT_EQ(DIFFERS("picked ports avoid TCP's", false, true), collisions > 0);
}

static void build(void)
{
	snprintf(usual_range, sizeof(usual_range), "%s", file_read(PORT_RANGE));
	topo_sysctl("/proc/sys/net/ipv4/tcp_max_tw_buckets", 4096);
	/* As with a peer that has none. With them, TCP lets a connect reuse its tuple. */
	topo_sysctl(TIMESTAMPS, 0);
	topo_basic();
}

TEST_MAIN_WITH(build)
