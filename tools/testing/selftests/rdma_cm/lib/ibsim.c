// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#include "ibsim.h"

#define SWITCHES "/sys/kernel/debug/ibsim/"

static pid_t owner;

static int unload(const char *module)
{
	return syscall(SYS_delete_module, module, O_NONBLOCK) && errno != ENOENT ? -1 : 0;
}

int ibsim_remove(void)
{
	return unload("ibsim") ?: unload("ib_ipoib");
}

void ibsim_unload(void)
{
	if (owner != getpid())
		return;
	owner = 0;
	if (ibsim_remove())
		warn("cannot unload ibsim");
}

static void load_with(const char *parameters)
{
	char path[PATH_MAX];
	int fd;

	needs_test_modules();
	snprintf(path, sizeof(path), "%s/ibsim.ko", getenv("MODULES"));
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		err(1, "%s", path);
	if (!access("/sys/module/ibsim", F_OK))
		errx(1, "ibsim is loaded already");
	if (unload("ib_ipoib"))
		err(1, "cannot unload ib_ipoib");
	topo_modprobe("ib_core", NULL);
	if (syscall(SYS_finit_module, fd, parameters, 0))
		err(1, "cannot load %s", path);
	close(fd);
	if (!owner)
		atexit(ibsim_unload);
	owner = getpid();
}

void ibsim_load(void)
{
	load_with("");
}

void ibsim_load_opa(bool extended_lids)
{
	load_with(extended_lids ? "opa=1 extended_lids=1" : "opa=1");
	/* ib_sa asks for OPA path records once it knows, on each port, that the SA has them. */
	if (!WAIT_FOR(ibsim_get("info/queries") >= 4))
		errx(1, "ib_sa does not ask for the SA's capabilities");
}

/* A netdev has carrier once it has joined its broadcast group. */
static void wait_joined(const char *netns, const char *port1, const char *child, const char *port2)
{
	topo_enter(netns);
	topo_wait_running(port1);
	topo_wait_running(child);
	topo_wait_running(port2);
	topo_enter(NULL);
}

static void configure(const char *netns, const char *port1, const char *port2, int host)
{
	char path[64];

	/* Both ports share a broadcast group; only the owner of an address may answer. */
	topo_enter(netns);
	for (int i = 0; i < 3; i++) {
		snprintf(path, sizeof(path), "/proc/sys/net/ipv4/conf/%s%s/arp_ignore",
			 i ? port1 : port2, i == 2 ? ".8001" : "");
		if (file_write(path, "1"))
			err(1, "%s", path);
	}
	topo_enter(NULL);
	topo_ip_in(netns,
		   "link set lo up\n"
		   "link set %1$s addrgenmode none up\n"
		   "link set %1$s.8001 addrgenmode none up\n"
		   "link set %2$s addrgenmode none up\n"
		   "address add 10.8.0.%3$d/24 dev %1$s\n"
		   "address add fd00:8::%3$d/64 dev %1$s nodad\n"
		   "address add fe80::8:%3$d/64 dev %1$s nodad\n"
		   "address add 10.9.0.%3$d/24 dev %1$s.8001\n"
		   "address add 10.10.0.%3$d/24 dev %2$s", port1, port2, host);
}

void ibsim_load_ipoib(void)
{
	ibsim_load();
	topo_modprobe("ib_ipoib", NULL);
	topo_ip("netns add %1$s\n"
		"link add link ib0 name ib0.8001 type ipoib pkey 0x8001\n"
		"link add link ib2 name ib2.8001 type ipoib pkey 0x8001\n"
		"link set ib2.8001 netns %1$s\n"
		"link set ib2 netns %1$s\n"
		"link set ib3 netns %1$s", IBSIM_FAR);
	configure(NULL, "ib0", "ib1", 1);
	configure(IBSIM_FAR, "ib2", "ib3", 2);
	wait_joined(NULL, "ib0", "ib0.8001", "ib1");
	wait_joined(IBSIM_FAR, "ib2", "ib2.8001", "ib3");
}

long ibsim_get(const char *name)
{
	const char *text = file_read(SWITCHES "%s", name);

	if (!text)
		err(1, SWITCHES "%s", name);
	return strtol(text, NULL, 0);
}

void ibsim_set(const char *name, long value)
{
	char path[128];

	snprintf(path, sizeof(path), SWITCHES "%s", name);
	if (file_write(path, "%ld", value))
		err(1, "%s", path);
}

void ibsim_set_port(unsigned int dev, unsigned int port, bool up)
{
	long asked = ibsim_get("info/queries");
	char name[32];

	snprintf(name, sizeof(name), "ibsim%u/port%u/up", dev, port);
	if (ibsim_get(name) == up)
		return;
	ibsim_set(name, up);
	/* ib_sa asks for the SA's capabilities once it can use the port again. */
	if (up && !WAIT_FOR(ibsim_get("info/queries") > asked))
		errx(1, "ib_sa does not use ibsim%u/%u again", dev, port);
}

int ibsim_join_state(const char *mgid, const char *port)
{
	const char *members = file_read(SWITCHES "mcast/members");
	char prefix[96];
	int len = snprintf(prefix, sizeof(prefix), "%s %s state ", mgid, port);

	members = members ? strstr(members, prefix) : NULL;
	return members ? strtol(members + len, NULL, 0) : 0;
}

void ibsim_reset(void)
{
	static const char * const names[] = {
		"path/delay_ms", "path/fail", "path/sl", "path/hop_limit", "path/queries",
		"mcast/delay_ms", "mcast/fail", "mcast/queries",
		"service/delay_ms", "service/fail", "service/queries", NULL
	};

	for (int i = 0; names[i]; i++)
		ibsim_set(names[i], 0);
}
