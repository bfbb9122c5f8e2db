// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "../lib/filter.h"
#include "../lib/topo.h"
#include "pair.h"

#define SECOND_HOST 3

/* What links_restore() has to undo: a transport, or 0. */
static enum transport lossy, down, pinned;
static bool has_second;

static unsigned int my_host(void)
{
	return on_peer ? 2 : 1;
}

static const struct topo_fabric *fabric_of(enum transport transport)
{
	return &topo_fabrics[transport == RXE ? TOPO_RXE : TOPO_SIW];
}

const char *link_netdev(enum transport transport)
{
	return fabric_of(transport)->netdev;
}

static union addr host_addr(enum transport transport, enum family family, unsigned int host,
			    unsigned int port)
{
	char text[64];

	if (family == LINK_LOCAL)
		snprintf(text, sizeof(text), "fe80::%u:%u%%%s", transport, host,
			 link_netdev(transport));
	else if (family == IPV6)
		snprintf(text, sizeof(text), "fd00:%u::%u", transport, host);
	else
		snprintf(text, sizeof(text), "%s10.%u.0.%u", family == IPV4 ? "" : "::ffff:",
			 transport, host);
	return addr_ip(text, port);
}

union addr my_addr(enum transport transport, enum family family, unsigned int port)
{
	return host_addr(transport, family, my_host(), port);
}

union addr other_addr(enum transport transport, enum family family, unsigned int port)
{
	return host_addr(transport, family, 3 - my_host(), port);
}

int link_loss(enum transport transport, unsigned int percent)
{
	lossy = percent ? transport : 0;
	return run("exec tc qdisc change dev %s root netem delay 0 loss %u%%",
		   link_netdev(transport), percent);
}

int link_delay(enum transport transport, unsigned int ms)
{
	lossy = transport;
	return run("exec tc qdisc change dev %s root netem delay %ums", link_netdev(transport), ms);
}

/*
 * After a lost SYN-ACK, TCP takes the round trip for a second, and has only two
 * tries in the 5 s that siw waits for a request. netem cannot spare those.
 */
int link_patchy(enum transport transport, bool on)
{
	if (transport == RXE)
		return link_loss(RXE, on ? 10 : 0);
	if (!on)
		return filter_end();
	return filter_drop("input",
			   "iif siw0_net tcp flags & (syn|ack) != syn|ack meta random & 255 < 26");
}

int link_set(enum transport transport, bool up)
{
	struct ifreq request = { .ifr_name = "eth0" };
	int ret, fd = socket(AF_INET, SOCK_DGRAM, 0);

	/* Not through ip(8), whose start-up would stretch a short flap. */
	ret = ioctl(fd, SIOCGIFFLAGS, &request);
	request.ifr_flags = (request.ifr_flags & ~IFF_UP) | (up ? IFF_UP : 0);
	ret = ret ?: ioctl(fd, SIOCSIFFLAGS, &request);
	close(fd);
	down = transport;
	return ret;
}

bool link_is_up(enum transport transport)
{
	const char *state = file_read("/sys/class/net/%s/operstate", link_netdev(transport));

	return state && !strcmp(state, "up");
}

void link_pin_neighbour(enum transport transport)
{
	pinned = transport;
	topo_ip("neighbour replace 10.%1$u.0.%2$u lladdr 02:00:00:00:0%1$u:0%2$u dev %3$s",
		transport, 3 - my_host(), link_netdev(transport));
}

union addr second_addr(enum transport transport)
{
	return host_addr(transport, IPV4, SECOND_HOST, 0);
}

void link_add_second(enum transport transport)
{
	has_second = true;
	topo_macvlan("second", "eth0", transport, SECOND_HOST);
	topo_rdma_add("second", fabric_of(transport)->type, "second");
	/* As multi-homed hosts do, send from its address through it. */
	topo_ip("route add 10.%1$u.0.0/24 dev second table 3\n"
		"rule add from 10.%1$u.0.%2$u table 3", transport, SECOND_HOST);
}

void link_add_vlan(unsigned int vlan, const char *ip)
{
	topo_ip("link add vlan%1$u link rxe0_net up type vlan id %1$u\n"
		"address add %2$s/24 dev vlan%1$u", vlan, ip);
	if (!WAIT_FOR(topo_has_gid("rxe0", ip)))
		errx(1, "no GID for %s", ip);
}

void links_build(void)
{
	topo_up_linked(1 << TOPO_RXE | 1 << TOPO_SIW, "eth0", my_host());
	/* Once and for all: while a qdisc is replaced, transmissions fail. */
	if (run("tc qdisc add dev rxe0_net root netem && tc qdisc add dev siw0_net root netem"))
		errx(1, "cannot add netem");
}

void links_restore(void)
{
	if (lossy)
		link_loss(lossy, 0);
	filter_end();
	if (down && (link_set(down, true) || !WAIT_FOR(link_is_up(RXE) && link_is_up(SIW))))
		errx(1, "the link does not come back");
	/* rxe's QP1 stays in error once it has failed to transmit; see known-limits.rst. */
	if (down == RXE) {
		topo_rdma_del("rxe0");
		topo_rdma_add("rxe0", "rxe", "rxe0_net");
	}
	if (pinned)
		topo_ip("neighbour flush dev %s nud all", link_netdev(pinned));
	if (has_second) {
		topo_rdma_del("second");
		topo_ip("rule delete table 3\nlink delete second");
	}
}
