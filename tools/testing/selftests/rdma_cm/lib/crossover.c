// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "crossover.h"
#include "topo.h"

/* The addresses' local routes, which only packets that have crossed the link may find. */
#define TABLE	"88"

static bool losing;

static void change_rules(const char *verb)
{
	if (run("for family in -4 -6; do for netdev in near far; do %s%s%s; done; done",
		"ip $family rule ", verb, " iif $netdev lookup " TABLE " || exit"))
		warnx("cannot %s the link's rules", verb);
}

static void remove_rules(void)
{
	change_rules("delete");
}

void crossover_address(const char *netdev, const char *ip)
{
	bool near = !strcmp(netdev, "near");
	const char *other = near ? "far" : "near";

	topo_ip("address add %s dev %s noprefixroute %s", ip, netdev,
		strchr(ip, ':') ? "nodad" : "");
	if (!WAIT_FOR(topo_has_gid(near ? "rxe_near" : "rxe_far", ip)))
		errx(1, "no GID for %s", ip);
	topo_ip("route delete local %1$s dev %2$s table local\n"
		"route add local %1$s dev %2$s table " TABLE "\n"
		"route add %1$s dev %3$s\n"
		"neighbour replace %1$s dev %3$s lladdr 02:00:00:00:08:0%4$d",
		ip, netdev, other, near ? 1 : 2);
}

void crossover_remove_address(const char *netdev, const char *ip)
{
	bool near = !strcmp(netdev, "near");

	topo_ip("route delete local %1$s dev %2$s table " TABLE "\n"
		"route delete %1$s dev %3$s\n"
		"address delete %1$s/%4$d dev %2$s",
		ip, netdev, near ? "far" : "near", strchr(ip, ':') ? 128 : 32);
	if (!WAIT_FOR(!topo_has_gid(near ? "rxe_near" : "rxe_far", ip)))
		errx(1, "%s keeps its GID", ip);
}

void crossover_build(void)
{
	topo_modprobe("veth", NULL);
	topo_ip("link add near address 02:00:00:00:08:01 up type veth %s\nlink set far up",
		"peer name far address 02:00:00:00:08:02");
	topo_wait_running("near");
	topo_wait_running("far");
	topo_rdma_add("rxe_near", "rxe", "near");
	topo_rdma_add("rxe_far", "rxe", "far");
	change_rules("add");
	at_program_exit(remove_rules);
	crossover_address("near", NEAR_IP4);
	crossover_address("near", NEAR_IP6);
	crossover_address("far", FAR_IP4);
	crossover_address("far", FAR_IP6);
}

/*
 * The offset is in bits from the UDP header, and the set remembers that a packet has
 * been dropped. A drop on output would break rxe's QP1.
 */
int crossover_lose(enum cm_message message)
{
	losing = true;
	return run("exec nft 'table inet crossover { %s; chain c { %s; %s %d %s; }; }'",
		   "set done { type inet_service; flags dynamic; }",
		   "type filter hook input priority 0", "udp dport 4791 @th,352,16", message,
		   "udp dport != @done add @done { udp dport } counter drop");
}

int crossover_count_lost(void)
{
	const char *text;

	if (!losing)
		return -1;
	losing = false;
	text = run_output("nft list table inet crossover && nft delete table inet crossover");
	text = text ? strstr(text, "packets ") : NULL;
	return text ? atoi(text + strlen("packets ")) : -1;
}
