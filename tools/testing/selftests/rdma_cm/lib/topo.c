// SPDX-License-Identifier: GPL-2.0
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <arpa/inet.h>
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <infiniband/verbs.h>

#include "topo.h"

#define GIDS_SEARCHED 32

/* What topo_end() removes, in this order. */
static struct kind {
	const char *dir;
	const char *tool;
	const char *verb;
	struct dirent **before;
	int nr_before;
} kinds[] = {
	{ "/sys/class/infiniband", "rdma", "link delete" },
	{ "/sys/class/net", "ip", "link delete" },
	{ "/run/netns", "ip", "netns delete" },
	{}
};

static struct {
	const char *path;
	long value;
} old_sysctls[8];
static size_t nr_sysctls;

static pid_t owner;

static bool existed(const struct kind *kind, const char *name)
{
	/* Loading the bonding module adds a file of this name among the netdevs. */
	if (name[0] == '.' || !strcmp(name, "bonding_masters"))
		return true;
	for (int i = 0; i < kind->nr_before; i++)
		if (!strcmp(kind->before[i]->d_name, name))
			return true;
	return false;
}

static void remove_new(const struct kind *kind)
{
	struct dirent **now;
	int count = scandir(kind->dir, &now, NULL, NULL);
	char command[64];
	FILE *batch = NULL;

	/* Deleting one netdev may take others with it, so errors are expected. */
	snprintf(command, sizeof(command), "%s --force --batch - 2>/dev/null", kind->tool);
	for (int i = 0; i < count; i++) {
		if (!existed(kind, now[i]->d_name)) {
			batch = batch ?: popen(command, "w");
			if (!batch)
				err(1, "%s", command);
			fprintf(batch, "%s %s\n", kind->verb, now[i]->d_name);
		}
		free(now[i]);
	}
	if (count >= 0)
		free(now);
	if (batch)
		pclose(batch);
}

void topo_end(void)
{
	if (owner != getpid())
		return;
	owner = 0;
	topo_enter(NULL);
	while (nr_sysctls--)
		file_write(old_sysctls[nr_sysctls].path, "%ld", old_sysctls[nr_sysctls].value);
	for (const struct kind *kind = kinds; kind->dir; kind++)
		remove_new(kind);
}

void topo_begin(void)
{
	if (!owner)
		atexit(topo_end);
	owner = getpid();
	nr_sysctls = 0;
	for (struct kind *kind = kinds; kind->dir; kind++)
		kind->nr_before = scandir(kind->dir, &kind->before, NULL, NULL);
}

void topo_sysctl(const char *path, long value)
{
	long old = file_read_long(path);

	if (nr_sysctls == ARRAY_SIZE(old_sysctls) || file_write(path, "%ld", value))
		errx(1, "cannot set %s", path);
	old_sysctls[nr_sysctls].path = path;
	old_sysctls[nr_sysctls++].value = old;
}

static __printf(2, 0) void ip_batch(const char *netns, const char *fmt, va_list args)
{
	char command[128];
	FILE *batch;

	snprintf(command, sizeof(command), "exec ip %s %s -batch -",
		 netns ? "-n" : "", netns ?: "");
	batch = popen(command, "w");
	if (!batch)
		err(1, "%s", command);
	vfprintf(batch, fmt, args);
	fputc('\n', batch);
	if (pclose(batch))
		errx(1, "ip(8) failed in:\n%s", fmt);
}

void topo_ip(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	ip_batch(NULL, fmt, args);
	va_end(args);
}

void topo_ip_in(const char *netns, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	ip_batch(netns, fmt, args);
	va_end(args);
}

static void add_netdev(const char *netdev, const char *type, unsigned int net)
{
	topo_ip("link add %1$s type %2$s\n"
		"link set %1$s up\n"
		"link set lo up\n"
		"address add 10.%3$u.0.1/24 dev %1$s\n"
		"address add fd00:%3$u::1/64 dev %1$s nodad", netdev, type, net);
}

void topo_dummy(const char *netdev, unsigned int net)
{
	add_netdev(netdev, "dummy", net);
}

void topo_veth(const char *netdev, unsigned int net)
{
	char type[64];

	snprintf(type, sizeof(type), "veth peer name peer netns %s", netdev);
	topo_ip("netns add %s", netdev);
	add_netdev(netdev, type, net);
	topo_ip_in(netdev, "link set peer up\nlink set lo up");
}

/* Whether a TCP reset comes back from a closed port. */
static bool answers(const char *netdev, union addr addr)
{
	const struct timeval patience = { .tv_usec = 500000 };
	int sock = socket(addr.sa.sa_family, SOCK_STREAM, 0);
	bool refused;

	setsockopt(sock, SOL_SOCKET, SO_BINDTODEVICE, netdev, strlen(netdev));
	setsockopt(sock, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	refused = connect(sock, &addr.sa, addr_size(addr)) && errno == ECONNREFUSED;
	close(sock);
	return refused;
}

void topo_wait_peer(const char *netdev, const char *ip)
{
	if (!WAIT_FOR(answers(netdev, addr_ip(ip, 1))))
		errx(1, "%s does not answer on %s", ip, netdev);
	topo_ip("neighbour flush dev %s", netdev);
}

void topo_enter(const char *netns)
{
	char path[PATH_MAX] = "/proc/1/ns/net";
	int fd;

	if (netns)
		snprintf(path, sizeof(path), "/run/netns/%s", netns);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || setns(fd, CLONE_NEWNET))
		err(1, "%s", path);
	close(fd);
}

int topo_rdma_index(const char *name)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	int index = -ENODEV;

	if (!list)
		return index;
	for (int i = 0; list[i]; i++)
		if (!strcmp(ibv_get_device_name(list[i]), name))
			index = ibv_get_device_index(list[i]);
	ibv_free_device_list(list);
	return index;
}

int topo_rdma_add(const char *name, const char *type, const char *netdev)
{
	if (run("exec rdma link add %s type %s netdev %s", name, type, netdev))
		errx(1, "cannot add %s device %s on %s", type, name, netdev);
	return topo_rdma_index(name);
}

void topo_rdma_del(const char *name)
{
	if (run("exec rdma link delete %s", name))
		errx(1, "cannot delete %s", name);
}

bool topo_has_gid(const char *name, const char *ip)
{
	struct in6_addr wanted = { .s6_addr = { [10] = 0xff, [11] = 0xff } }, gid;

	if (inet_pton(AF_INET, ip, &wanted.s6_addr[12]) != 1 &&
	    inet_pton(AF_INET6, ip, &wanted) != 1)
		errx(1, "bad IP address %s", ip);

	for (int i = 0; i < GIDS_SEARCHED; i++) {
		const char *text = file_read("/sys/class/infiniband/%s/ports/1/gids/%d", name, i);

		if (text && inet_pton(AF_INET6, text, &gid) == 1 &&
		    IN6_ARE_ADDR_EQUAL(&gid, &wanted))
			return true;
	}
	return false;
}

void topo_basic(void)
{
	topo_dummy("rxe0_net", 1);
	topo_dummy("siw0_net", 2);
	topo_dummy("plain0", 3);
	topo_rdma_add("rxe0", "rxe", "rxe0_net");
	topo_rdma_add("siw0", "siw", "siw0_net");
}

static void add_wired(const char *name, const char *type, const char *netdev, unsigned int net)
{
	topo_veth(netdev, net);
	topo_ip_in(netdev, "address add 10.%1$u.0.2/24 dev peer\n"
		   "address add fd00:%1$u::2/64 dev peer nodad", net);
	topo_rdma_add(name, type, netdev);
}

void topo_wired(void)
{
	topo_basic();
	add_wired("rxe1", "rxe", "rxe1_net", 4);
	add_wired("siw1", "siw", "siw1_net", 5);
	topo_wait_peer("rxe1_net", "fd00:4::2");
	topo_wait_peer("siw1_net", "fd00:5::2");
}
