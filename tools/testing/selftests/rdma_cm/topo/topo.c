// SPDX-License-Identifier: GPL-2.0
/* lib/topo.h and lib/ibsim.h for scripts. A command that fails removes what it made. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ibsim.h"

static const char usage_text[] =
	"Usage: topo up [-l LINK -n HOST] FABRIC...  make ready devices; print NAME=VALUE lines\n"
	"       topo down FABRIC...                  remove them\n"
	"       topo add NAME rxe|siw NETDEV         add an RDMA device, and wait for its port\n"
	"       topo veth NETDEV NET                 add a veth to a namespace of the same name\n"
	"       topo address NETDEV NET              bring a netdev up as 10.NET.0.1, fd00:NET::1\n"
	"       topo del NAME...                     remove RDMA devices, netdevs and namespaces\n"
	"FABRIC: rxe    rxe0 on rxe0_net, " RXE_IP4 "\n"
	"        siw    siw0 on siw0_net, " SIW_IP4 "\n"
	"        plain  plain0, " PLAIN_IP4 ", without an RDMA device\n"
	"        ib     a simulated subnet with IPoIB, " IB_NEAR_IP4 "; needs $MODULES/ibsim.ko\n"
	"        ibsim  its devices alone\n"
	"With -l, rxe and siw reach a second machine through LINK. HOST is 1 on one and 2 on the\n"
	"other, and ends the addresses. The simulated subnet never leaves its machine.\n";

static __noreturn void usage(void)
{
	fputs(usage_text, stderr);
	exit(2);
}

static unsigned int parse_number(const char *text, unsigned int max)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (*end || !value || value > max)
		errx(2, "'%s' is not a number from 1 to %u", text, max);
	return value;
}

/* The fabrics of topo_fabrics[], then these. */
enum { IB = TOPO_NR_FABRICS, IBSIM };

static unsigned int parse_fabrics(char **names)
{
	unsigned int set = 0;

	if (!*names)
		usage();
	for (; *names; names++) {
		int i = 0;

		while (i < TOPO_NR_FABRICS && strcmp(*names, topo_fabrics[i].type))
			i++;
		if (!strcmp(*names, "ibsim"))
			i = IBSIM;
		else if (i == IB && strcmp(*names, "ib"))
			errx(2, "unknown fabric '%s'; there are rxe, siw, plain, ib and ibsim",
			     *names);
		set |= 1 << i;
	}
	return set;
}

static bool is_active(const char *device)
{
	return strstr(file_read("/sys/class/infiniband/%s/ports/1/state", device) ?: "", "ACTIVE");
}

static void wait_active(const char *device)
{
	if (!WAIT_FOR(is_active(device)))
		errx(1, "%s does not become active", device);
}

static void print_addresses(const char *prefix, const char *name, unsigned int net,
			    unsigned int host)
{
	printf("%s%s_ADDR=%s\n", prefix, name, addr_host(addr_net(AF_INET, net, host, 0)));
	printf("%s%s_ADDR6=%s\n", prefix, name, addr_host(addr_net(AF_INET6, net, host, 0)));
}

static void report(const struct topo_fabric *fabric, const char *link, unsigned int host)
{
	bool linked = link && fabric->device;

	if (fabric->device) {
		wait_active(fabric->device);
		printf("%s_DEVICE=%s\n", fabric->label, fabric->device);
	}
	printf("%s_NETDEV=%s\n", fabric->label, fabric->netdev);
	print_addresses("", fabric->label, fabric->net, linked ? host : 1);
	if (linked)
		print_addresses("PEER_", fabric->label, fabric->net, 3 - host);
}

static void up(int argc, char **argv)
{
	unsigned int host = 0, set;
	const char *link = NULL;
	int option;

	while ((option = getopt(argc, argv, "l:n:")) != -1) {
		if (option == 'l')
			link = optarg;
		else if (option == 'n')
			host = parse_number(optarg, 2);
		else
			usage();
	}
	if (!link != !host)
		usage();
	set = parse_fabrics(argv + optind);

	if (link)
		topo_up_linked(set, link, host);
	else
		topo_up(set);
	if (set & 1 << IB) {
		ibsim_load_ipoib();
		printf("IB_DEVICE=ibsim0\nIB_NETDEV=ib0\nIB_ADDR=%s\nIB_ADDR6=%s\n",
		       IB_NEAR_IP4, IB_NEAR_IP6);
	} else if (set & 1 << IBSIM) {
		ibsim_load();
	}
	for (int i = 0; i < TOPO_NR_FABRICS; i++)
		if (set & 1 << i)
			report(&topo_fabrics[i], link, host);
}

/* What has gone already is no error: a test may have removed it. */
static void del(int (*try_del)(const char *name), const char *name)
{
	int ret = name ? try_del(name) : 0;

	if (ret && ret != -ENODEV)
		errx(1, "cannot delete %s: %s", name, strerror(-ret));
}

static void down(unsigned int set)
{
	for (int i = 0; i < TOPO_NR_FABRICS; i++) {
		if (set & 1 << i) {
			del(topo_rdma_try_del, topo_fabrics[i].device);
			del(topo_netdev_try_del, topo_fabrics[i].netdev);
		}
	}
	if (set >> IB && ibsim_remove())
		err(1, "cannot unload ibsim");
	if (set & 1 << IB)
		del(topo_netns_try_del, IBSIM_FAR);
}

static void del_all(char **names)
{
	for (char **name = names; *name; name++)
		del(topo_rdma_try_del, *name);
	for (char **name = names; *name; name++) {
		del(topo_netdev_try_del, *name);
		del(topo_netns_try_del, *name);
	}
}

int main(int argc, char **argv)
{
	const char *command = argv[1] ?: "";

	if (!strcmp(command, "--help"))
		return fputs(usage_text, stdout) < 0;

	topo_begin();
	if (!strcmp(command, "up")) {
		up(argc - 1, argv + 1);
	} else if (!strcmp(command, "down")) {
		down(parse_fabrics(argv + 2));
	} else if (!strcmp(command, "add") && argc == 5) {
		topo_rdma_add(argv[2], argv[3], argv[4]);
		wait_active(argv[2]);
	} else if (!strcmp(command, "veth") && argc == 4) {
		topo_veth(argv[2], parse_number(argv[3], 255));
	} else if (!strcmp(command, "address") && argc == 4) {
		topo_address(argv[2], parse_number(argv[3], 255));
	} else if (!strcmp(command, "del") && argc > 2) {
		del_all(argv + 2);
	} else {
		usage();
	}
	if (fflush(stdout))
		err(1, "standard output");
	/* exit() would remove it all again. */
	_exit(0);
}
