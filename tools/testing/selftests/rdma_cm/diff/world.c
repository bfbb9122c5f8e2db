// SPDX-License-Identifier: GPL-2.0
/* The sets of devices on which sequences run, and the addresses that they use. */
#include <err.h>
#include <limits.h>
#include <string.h>

#include "sequence.h"

#define LINKS(...)	((const struct link[]){ __VA_ARGS__, {} })
#define HOSTS(...)	((const char * const []){ __VA_ARGS__, NULL })

int rxe_index = INT_MIN, siw_index = INT_MIN;

bool is_wildcard(union addr addr)
{
	return !strcmp(addr_host(addr), "0.0.0.0") || !strcmp(addr_host(addr), "::");
}

bool is_loopback(union addr addr)
{
	return !strncmp(addr_host(addr), "127.", 4) || !strcmp(addr_host(addr), "::1");
}

static int add_ethernet(const char *type, unsigned int net)
{
	char name[8], netdev[16], last[32];
	int index;

	snprintf(name, sizeof(name), "%s0", type);
	snprintf(netdev, sizeof(netdev), "%s0_net", type);
	snprintf(last, sizeof(last), "fe80::%u:1", net);
	topo_dummy(netdev, net);
	topo_ip("address add 10.%2$u.0.2/24 dev %1$s\n"
		"address add %3$s/64 dev %1$s nodad", netdev, net, last);
	index = topo_rdma_add(name, type, netdev);
	if (!strcmp(type, "rxe") && !WAIT_FOR(topo_has_gid(name, last)))
		errx(1, "%s has no GID for %s", name, last);
	return index;
}

static void build_rxe(void)
{
	rxe_index = add_ethernet("rxe", 1);
	topo_dummy("plain0", 3);
}

static void build_siw(void)
{
	siw_index = add_ethernet("siw", 2);
	topo_dummy("plain0", 3);
}

static void build_mixed(void)
{
	build_rxe();
	siw_index = add_ethernet("siw", 2);
	ibsim_load();
}

/* IPoIB may drop a first solicitation, and the next comes from a timer, at no certain step. */
static void pin_neighbour(const char *ip, const char *near, const char *far)
{
	const char *link = run_output("ip netns exec %s cat /sys/class/net/%s/address",
				      IBSIM_FAR, far);

	if (!link)
		errx(1, "cannot read the address of %s", far);
	topo_ip("neighbour replace %s dev %s lladdr %s", ip, near, link);
}

static void build_ipoib(void)
{
	ibsim_load_ipoib();
	pin_neighbour(IB_FAR_IP4, "ib0", "ib2");
	pin_neighbour(IB_FAR_IP6, "ib0", "ib2");
	pin_neighbour("fe80::8:2", "ib0", "ib2");
	pin_neighbour("10.9.0.2", "ib0.8001", "ib2.8001");
	pin_neighbour("10.10.0.2", "ib1", "ib3");
}

const struct world worlds[] = {
	{
		.name = "rxe",
		.build = build_rxe,
		.has_rxe = true,
		.links = LINKS({ RXE_IP4, RXE_IP4, "0.0.0.0" }, { "10.1.0.2", RXE_IP4, "::" },
			       { RXE_IP6, RXE_IP6, "::" },
			       { "fe80::1:1%rxe0_net", "fe80::1:1%rxe0_net", "::" }),
		.other_hosts = HOSTS("10.1.0.99", "fd00:1::99", PLAIN_IP4, PLAIN_IP6, "fe80::1:1",
				     "fe80::1:1%plain0", "::ffff:10.1.0.1", "@::ffff:10.1.0.1"),
	}, {
		.name = "siw",
		.build = build_siw,
		.has_siw = true,
		.links = LINKS({ SIW_IP4, SIW_IP4, "0.0.0.0" }, { "10.2.0.2", SIW_IP4, "0.0.0.0" },
			       { SIW_IP6, SIW_IP6, "::" }),
		.other_hosts = HOSTS("10.2.0.99", "fd00:2::99", PLAIN_IP4, PLAIN_IP6, "fe80::2:1",
				     "fe80::2:1%siw0_net", "::ffff:10.2.0.1"),
	}, {
		.name = "gid",
		.build = ibsim_load,
		.simulated = true,
		.replug = true,
		.links = LINKS({ "@" IBSIM_GID(0, 1), "@" IBSIM_GID(1, 1), "@::" },
			       { "@" IBSIM_GID(1, 2), "@" IBSIM_GID(0, 2), "@::" },
			       { "@" IBSIM_GID(1, 1), "@" IBSIM_GID(1, 2), "@::" }),
		.other_hosts = HOSTS("@fe80::200:0:9:9", "@fec0::1", "@fe80::200:0:2:101"),
	}, {
		.name = "ipoib",
		.build = build_ipoib,
		.simulated = true,
		.links = LINKS({ IB_NEAR_IP4, IB_FAR_IP4, "0.0.0.0", true },
			       { IB_NEAR_IP6, IB_FAR_IP6, "::", true },
			       { "10.9.0.1", "10.9.0.2", "::", true },
			       { IB_NEAR_IP4, IB_NEAR_IP4, "0.0.0.0" },
			       { "@" IBSIM_GID(0, 1), "@" IBSIM_GID(1, 1), "@::" }),
		.other_hosts = HOSTS("10.8.0.99", "10.10.0.2", "fe80::8:1%ib0", "fe80::8:2%ib0",
				     "@" IBSIM_GID(0, 2)),
	}, {
		.name = "mixed",
		.build = build_mixed,
		.has_rxe = true,
		.has_siw = true,
		.simulated = true,
		.replug = true,
		.links = LINKS({ RXE_IP4, RXE_IP4, "0.0.0.0" }, { SIW_IP4, SIW_IP4, "0.0.0.0" },
			       { RXE_IP6, RXE_IP6, "::" }, { SIW_IP6, SIW_IP6, "::" },
			       { "@" IBSIM_GID(0, 1), "@" IBSIM_GID(1, 1), "@::" }),
		.other_hosts = HOSTS(PLAIN_IP4, "10.1.0.99", "@fe80::200:0:9:9"),
	},
	{}
};
