// SPDX-License-Identifier: GPL-2.0
/*
 * Which addresses bind, and who may share a port.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1      dummy 10.3.0.1
 */
#include "../lib/transports.h"

#include <sched.h>

#define PORT		7000
#define PORT_RANGE	"/proc/sys/net/ipv4/ip_local_port_range"

enum { REUSE = 1, V6ONLY = 2, DUAL = 4 };

static struct cm_id id_with(int flags)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	if (flags & REUSE && ucma_set_u32(id, RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, 1))
		ksft_exit_fail_msg("cannot set REUSEADDR\n");
	if (flags & (V6ONLY | DUAL) &&
	    ucma_set_u32(id, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, !!(flags & V6ONLY)))
		ksft_exit_fail_msg("cannot set AFONLY\n");
	return id;
}

TEST_F(each, address_selects_the_device)
{
	const char * const *hosts = variant->hosts;
	int index = topo_rdma_index(variant->device);

	for (size_t i = 0; hosts[i]; i++) {
		struct cm_id id = ucma_new(RDMA_PS_TCP);

		ASSERT_EQ(0, ucma_bind(id, addr_ip(hosts[i], PORT)));
		EXPECT_EQ(index, ucma_device_index(id));
		EXPECT_STREQ(hosts[i], addr_host(ucma_src(id)));
		EXPECT_EQ(PORT, addr_port(ucma_src(id)));
		EXPECT_EQ(ucma_src(id).sa.sa_family, ucma_dst(id).sa.sa_family);
	}
}

TEST(wildcard_and_loopback_take_no_device)
{
	static const char * const hosts[] = { "0.0.0.0", "::", "127.0.0.1", "127.9.9.9", "::1" };

	for (size_t i = 0; i < ARRAY_SIZE(hosts); i++) {
		struct cm_id id = ucma_new(RDMA_PS_TCP);

		ASSERT_EQ(0, ucma_bind(id, addr_ip(hosts[i], 0)));
		EXPECT_EQ(-ENODEV, ucma_device_index(id));
		EXPECT_STREQ(hosts[i], addr_host(ucma_src(id)));
		EXPECT_NE(0, addr_port(ucma_src(id)));
	}
}

TEST(refusals_can_be_retried)
{
	static const struct {
		const char *host;
		int error;
	} cases[] = {
		{ "10.1.0.9", -EADDRNOTAVAIL },
		{ "fd00:1::9", -EADDRNOTAVAIL },
		{ "10.1.0.255", -EADDRNOTAVAIL },
		{ "239.1.2.3", -EADDRNOTAVAIL },
		{ "::ffff:" RXE_IP4, -EADDRNOTAVAIL },
		{ PLAIN_IP4, -ENODEV },
		{ PLAIN_IP6, -ENODEV },
		{ "fe80::1", -EINVAL },
		{ "fe80::1%9999", -ENODEV },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cm_id id = ucma_new(RDMA_PS_TCP);
		int retry = 0;

		EXPECT_EQ(cases[i].error, ucma_bind(id, addr_ip(cases[i].host, PORT)))
			TH_LOG("%s", cases[i].host);
		EXPECT_EQ(-ENODEV, ucma_device_index(id));
		if (cases[i].error == -ENODEV)
			retry = DIFFERS("a failed bind leaves no netdev behind", 0, -ENODEV);
		EXPECT_EQ(retry, ucma_bind(id, addr_ip(RXE_IP4, PORT)))
			TH_LOG("after %s", cases[i].host);
		close(id.fd);
	}
}

TEST_F(each, ipoib_space_needs_infiniband)
{
	EXPECT_EQ(existing && existing->infiniband ? 0 : -EINVAL,
		  ucma_bind(ucma_new(RDMA_PS_IPOIB), addr_ip(variant->ip4, 0)));
}

TEST(sharing)
{
	static const struct {
		const char *first;
		int first_flags;
		const char *second;
		int second_flags;
		int result;
	} cases[] = {
		{ RXE_IP4, 0, RXE_IP4, 0, -EADDRINUSE },
		{ SIW_IP6, 0, SIW_IP6, 0, -EADDRINUSE },
		{ RXE_IP4, 0, SIW_IP4, 0, 0 },
		{ RXE_IP4, 0, RXE_IP6, 0, 0 },
		{ RXE_IP4, 0, "0.0.0.0", 0, -EADDRNOTAVAIL },
		{ "0.0.0.0", 0, RXE_IP4, 0, -EADDRNOTAVAIL },
		{ "0.0.0.0", 0, "0.0.0.0", 0, -EADDRNOTAVAIL },
		{ "127.0.0.1", 0, RXE_IP4, 0, -EADDRNOTAVAIL },
		{ "127.0.0.1", 0, "127.0.0.2", 0, -EADDRNOTAVAIL },
		{ "::", 0, "0.0.0.0", 0, -EADDRNOTAVAIL },
		{ "::", 0, RXE_IP4, 0, -EADDRNOTAVAIL },
		{ "::", V6ONLY, "0.0.0.0", 0, 0 },
		{ "::", V6ONLY, "0.0.0.0", DUAL, -EADDRNOTAVAIL },
		{ "::", V6ONLY, RXE_IP6, V6ONLY, -EADDRNOTAVAIL },
		{ RXE_IP4, REUSE, RXE_IP4, REUSE, 0 },
		{ "0.0.0.0", REUSE, RXE_IP4, REUSE, 0 },
		{ RXE_IP4, REUSE, RXE_IP4, 0, -EADDRINUSE },
		{ RXE_IP4, 0, RXE_IP4, REUSE, -EADDRINUSE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cm_id first = id_with(cases[i].first_flags);
		struct cm_id second = id_with(cases[i].second_flags);

		ASSERT_EQ(0, ucma_bind(first, addr_ip(cases[i].first, PORT)));
		EXPECT_EQ(cases[i].result, ucma_bind(second, addr_ip(cases[i].second, PORT)))
			TH_LOG("case %zu: %s, then %s", i, cases[i].first, cases[i].second);
		/* Destroying frees the port before it returns. */
		ASSERT_EQ(0, ucma_destroy(first));
		if (cases[i].result)
			EXPECT_EQ(0, ucma_bind(second, addr_ip(cases[i].second, PORT)));
		close(first.fd);
		close(second.fd);
	}
}

TEST_F(each, listen_ends_reuse)
{
	struct cm_id first = id_with(REUSE), second = id_with(REUSE);
	union addr addr = addr_ip(variant->ip4, PORT);

	ASSERT_EQ(0, ucma_bind(first, addr));
	ASSERT_EQ(0, ucma_bind(second, addr));
	EXPECT_EQ(-EADDRINUSE, ucma_listen(first, 0));
	ASSERT_EQ(0, ucma_destroy(second));
	ASSERT_EQ(0, ucma_listen(first, 0));
	EXPECT_EQ(-EADDRINUSE, ucma_bind(id_with(REUSE), addr));
	EXPECT_EQ(0, conn_open(&self->conn, first, NO_ADDR, addr));
}

TEST(port_spaces_are_separate)
{
	static const __u16 spaces[] = { RDMA_PS_TCP, RDMA_PS_UDP, RDMA_PS_IB, RDMA_PS_IPOIB };
	union addr addr = addr_ip("0.0.0.0", PORT);

	ASSERT_EQ(0, bind(socket(AF_INET, SOCK_STREAM, 0), &addr.sa, addr_size(addr)));
	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++)
		EXPECT_EQ(0, ucma_bind(ucma_new(spaces[i]), addr));
	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++)
		EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(ucma_new(spaces[i]), addr));
}

TEST(privileged_ports)
{
	struct cm_id id;

	needs_own_machine("root");
	EXPECT_EQ(0, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip(RXE_IP4, 1)));
	become_user(1000);
	id = ucma_new(RDMA_PS_TCP);
	EXPECT_EQ(-EACCES, ucma_bind(id, addr_ip(RXE_IP4, 1023)));
	EXPECT_EQ(0, ucma_bind(id, addr_ip(RXE_IP4, 1024)));
}

TEST(listen_binds_an_idle_id)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, ucma_listen(id, 0));
	EXPECT_STREQ("0.0.0.0", addr_host(ucma_src(id)));
	EXPECT_NE(0, addr_port(ucma_src(id)));
}

TEST(af_ib_wildcard)
{
	static const struct {
		__u16 ps, sid_ps;
		int result;
	} cases[] = {
		{ RDMA_PS_IB, RDMA_PS_IB, 0 },
		{ RDMA_PS_IB, RDMA_PS_TCP, 0 },
		{ RDMA_PS_IB, RDMA_PS_UDP, 0 },
		{ RDMA_PS_IB, RDMA_PS_IPOIB, -EPROTONOSUPPORT },
		{ RDMA_PS_TCP, RDMA_PS_TCP, 0 },
		{ RDMA_PS_TCP, RDMA_PS_IB, -EPROTONOSUPPORT },
		{ RDMA_PS_UDP, RDMA_PS_UDP, 0 },
		{ RDMA_PS_UDP, RDMA_PS_TCP, -EPROTONOSUPPORT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cm_id id = ucma_new(cases[i].ps);
		union addr bound;

		EXPECT_EQ(cases[i].result, ucma_bind(id, addr_ib("::", cases[i].sid_ps, 0)))
			TH_LOG("case %zu", i);
		if (cases[i].result)
			continue;
		bound = ucma_src(id);
		EXPECT_EQ(cases[i].sid_ps, be64toh(bound.ib.sib_sid) >> 16);
		EXPECT_EQ(~0ULL, bound.ib.sib_sid_mask);
		ASSERT_NE(0, addr_port(bound));
		/* The port comes from the table of the service ID's space. */
		EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(ucma_new(cases[i].sid_ps),
						    addr_ip("0.0.0.0", addr_port(bound))));
	}
}

TEST(bindv6only_is_the_default_for_afonly)
{
	changes_machine("make a namespace");
	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	ASSERT_EQ(0, file_write("/proc/sys/net/ipv6/bindv6only", "1"));
	ASSERT_EQ(0, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip("::", PORT)));
	EXPECT_EQ(0, ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip("0.0.0.0", PORT)));
}

/* No other test uses these, so TCP holds none of them in TIME_WAIT. */
#define NARROW_PORT	7900

FIXTURE(narrow) {
	char range[32];
};

FIXTURE_SETUP(narrow)
{
	changes_machine("change a setting");
	snprintf(self->range, sizeof(self->range), "%s", file_read(PORT_RANGE));
	ASSERT_EQ(0, file_write(PORT_RANGE, "%d %d", NARROW_PORT, NARROW_PORT + 7));
}

FIXTURE_TEARDOWN(narrow)
{
	EXPECT_EQ(0, file_write(PORT_RANGE, "%s", self->range));
}

TEST_F(narrow, exhaustion)
{
	unsigned int seen = 0;
	struct cm_id id;

	for (int i = 0; i < 8; i++) {
		id = ucma_new(RDMA_PS_TCP);
		ASSERT_EQ(0, ucma_bind(id, addr_ip("0.0.0.0", 0)));
		ASSERT_LT(addr_port(ucma_src(id)) - NARROW_PORT, 8);
		seen |= 1 << (addr_port(ucma_src(id)) - NARROW_PORT);
	}
	EXPECT_EQ(0xff, seen);
	id = ucma_new(RDMA_PS_TCP);
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_bind(id, addr_ip(RXE_IP4, 0)));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_resolve_addr(id, NO_ADDR, addr_ip(RXE_IP4, 1), 2000));
	EXPECT_EQ(-EADDRNOTAVAIL, ucma_listen(id, 0));
	EXPECT_EQ(0, ucma_bind(id, addr_ip(RXE_IP4, NARROW_PORT + 8)));
}

TEST_F(narrow, previous_port_is_avoided)
{
	unsigned int previous = 0;

	for (int i = 0; i < 64; i++) {
		struct cm_id id = ucma_new(RDMA_PS_TCP);

		ASSERT_EQ(0, ucma_bind(id, addr_ip("0.0.0.0", 0)));
		ASSERT_NE(previous, addr_port(ucma_src(id)));
		previous = addr_port(ucma_src(id));
		close(id.fd);
	}
}

TEST_F(narrow, destinations_share_ports)
{
	for (int i = 1; i <= 32; i++)
		ASSERT_EQ(0, resolve_addr(ucma_new(RDMA_PS_TCP), NO_ADDR, addr_ip(RXE_IP4, i)));
}

TEST_F(narrow, one_destination_does_not)
{
	union addr dst = addr_ip(RXE_IP4, 1);

	for (int i = 0; i < 8; i++)
		ASSERT_EQ(0, resolve_addr(ucma_new(RDMA_PS_TCP), NO_ADDR, dst));
	EXPECT_EQ(-EADDRNOTAVAIL, resolve_addr(ucma_new(RDMA_PS_TCP), NO_ADDR, dst));
}

TEST_MAIN_WITH(topo_basic)
