// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <net/if.h>
#include <sched.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "topo.h"

#define GIDS_SEARCHED 32

const struct topo_fabric topo_fabrics[TOPO_NR_FABRICS] = {
	[TOPO_RXE] = { "rxe", "RXE", "rxe0", "rxe0_net", 1 },
	[TOPO_SIW] = { "siw", "SIW", "siw0", "siw0_net", 2 },
	[TOPO_PLAIN] = { "plain", "PLAIN", NULL, "plain0", 3 },
};

/* Without a shell. Returns whether the program succeeded. */
static bool execute(const char * const *argv, int input)
{
	posix_spawn_file_actions_t actions;
	int status = 1;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	errno = posix_spawnp(&pid, argv[0], &actions, NULL, (char **)argv, environ);
	if (errno)
		err(1, "%s", argv[0]);
	posix_spawn_file_actions_destroy(&actions);
	TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	return !status;
}

void topo_modprobe(const char *module, const char *parameter)
{
	char path[PATH_MAX];

	changes_machine("load a module");
	snprintf(path, sizeof(path), "/sys/module/%s", module);
	if (access(path, F_OK) &&
	    !execute((const char *[]){ "modprobe", module, parameter, NULL }, STDIN_FILENO))
		errx(1, "cannot load %s", module);
}

/* A file to print lines of ip(8) commands to. */
static int batch_new(void)
{
	int batch = memfd_create("batch", MFD_CLOEXEC);

	changes_machine("change netdevs, addresses or routes");
	if (batch < 0)
		err(1, "memfd_create");
	return batch;
}

static void batch_run(int batch, const char *netns)
{
	static const char * const here[] = { "ip", "-batch", "-", NULL };
	const char * const there[] = { "ip", "-n", netns, "-batch", "-", NULL };

	if (lseek(batch, 0, SEEK_CUR) && !lseek(batch, 0, SEEK_SET) &&
	    !execute(netns ? there : here, batch))
		errx(1, "ip(8) failed in:\n%s", file_read("/proc/self/fd/%d", batch));
	close(batch);
}

static __printf(2, 0) void ip_lines(const char *netns, const char *fmt, va_list args)
{
	int batch = batch_new();

	vdprintf(batch, fmt, args);
	dprintf(batch, "\n");
	batch_run(batch, netns);
}

void topo_ip(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	ip_lines(NULL, fmt, args);
	va_end(args);
}

FILE *topo_ip_pipe(void)
{
	changes_machine("change netdevs, addresses or routes");
	return popen("exec ip -batch -", "w");
}

void topo_ip_in(const char *netns, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	ip_lines(netns, fmt, args);
	va_end(args);
}

static void put_address(int batch, const char *netdev, unsigned int net, unsigned int host)
{
	dprintf(batch, "link set %1$s up\n"
		"link set lo up\n"
		"address add 10.%2$u.0.%3$u/24 dev %1$s\n"
		"address add fd00:%2$u::%3$u/64 dev %1$s nodad\n", netdev, net, host);
}

static void put_dummy(int batch, const char *netdev, unsigned int net)
{
	topo_modprobe("dummy", "numdummies=0");
	dprintf(batch, "link add %s type dummy\n", netdev);
	put_address(batch, netdev, net, 1);
}

static void put_veth(int batch, const char *netdev, unsigned int net)
{
	dprintf(batch, "netns add %1$s\nlink add %1$s type veth peer name peer netns %1$s\n",
		netdev);
	put_address(batch, netdev, net, 1);
}

/* The kernel adds the route to an IPv6 address of its own from a work queue. */
static void wait_local_route(unsigned int net, unsigned int host)
{
	char route[40];

	snprintf(route, sizeof(route), "fd00%04u%024u 80 ", net, host);
	if (!WAIT_FOR(strstr(file_read("/proc/thread-self/net/ipv6_route") ?: "", route)))
		errx(1, "fd00:%u::%u gets no route", net, host);
}

void topo_dummy(const char *netdev, unsigned int net)
{
	int batch = batch_new();

	put_dummy(batch, netdev, net);
	batch_run(batch, NULL);
	wait_local_route(net, 1);
}

void topo_veth(const char *netdev, unsigned int net)
{
	int batch = batch_new();

	put_veth(batch, netdev, net);
	batch_run(batch, NULL);
	topo_ip_in(netdev, "link set peer up\nlink set lo up");
}

void topo_macvlan(const char *netdev, const char *link, unsigned int net, unsigned int host)
{
	/* Every macvlan sees every ARP request; only the owner should answer. */
	if (file_write("/proc/sys/net/ipv4/conf/all/arp_ignore", "1"))
		errx(1, "cannot set arp_ignore");
	topo_ip("link add %1$s link %2$s address 02:00:00:00:0%3$u:0%4$u type macvlan\n"
		"link set %1$s addrgenmode none\n"
		"link set %1$s up\n"
		"address add 10.%3$u.0.%4$u/24 dev %1$s metric %4$u\n"
		"address add fd00:%3$u::%4$u/64 dev %1$s nodad\n"
		"address add fe80::%3$u:%4$u/64 dev %1$s nodad", netdev, link, net, host);
	wait_local_route(net, host);
}

void topo_wait_running(const char *netdev)
{
	int sock = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = {};

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", netdev);
	if (!WAIT_FOR(!ioctl(sock, SIOCGIFFLAGS, &request) && request.ifr_flags & IFF_RUNNING))
		errx(1, "%s has no carrier", netdev);
	close(sock);
}

void topo_address(const char *netdev, unsigned int net)
{
	int batch = batch_new();

	put_address(batch, netdev, net, 1);
	batch_run(batch, NULL);
	topo_wait_running(netdev);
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

	needs_own_machine("a namespace of its own");
	if (netns)
		snprintf(path, sizeof(path), "/run/netns/%s", netns);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || setns(fd, CLONE_NEWNET))
		err(1, "%s", path);
	close(fd);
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

void topo_up(unsigned int set)
{
	int batch = batch_new();

	for (int i = 0; i < TOPO_NR_FABRICS; i++)
		if (set & 1 << i)
			put_dummy(batch, topo_fabrics[i].netdev, topo_fabrics[i].net);
	batch_run(batch, NULL);
	for (int i = 0; i < TOPO_NR_FABRICS; i++) {
		const struct topo_fabric *fabric = &topo_fabrics[i];

		if (!(set & 1 << i))
			continue;
		wait_local_route(fabric->net, 1);
		if (fabric->device)
			topo_rdma_add(fabric->device, fabric->type, fabric->netdev);
	}
}

void topo_up_linked(unsigned int set, const char *link, unsigned int host)
{
	for (int i = TOPO_RXE; i <= TOPO_SIW; i++) {
		const struct topo_fabric *fabric = &topo_fabrics[i];

		if (!(set & 1 << i))
			continue;
		topo_macvlan(fabric->netdev, link, fabric->net, host);
		topo_rdma_add(fabric->device, fabric->type, fabric->netdev);
	}
	topo_up(set & 1 << TOPO_PLAIN);
}

void topo_basic(void)
{
	topo_up(~0U);
}

static void finish_wired(const char *name, const char *type, const char *netdev, unsigned int net)
{
	topo_ip_in(netdev, "link set peer up\n"
		   "link set lo up\n"
		   "address add 10.%1$u.0.2/24 dev peer\n"
		   "address add fd00:%1$u::2/64 dev peer nodad", net);
	topo_rdma_add(name, type, netdev);
}

void topo_wired(void)
{
	int batch = batch_new();

	topo_basic();
	put_veth(batch, "rxe1_net", 4);
	put_veth(batch, "siw1_net", 5);
	batch_run(batch, NULL);
	finish_wired("rxe1", "rxe", "rxe1_net", 4);
	finish_wired("siw1", "siw", "siw1_net", 5);
	topo_wait_peer("rxe1_net", "fd00:4::2");
	topo_wait_peer("siw1_net", "fd00:5::2");
}
