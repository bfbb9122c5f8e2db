// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <grp.h>
#include <ifaddrs.h>
#include <limits.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "topo.h"
#include "ucma.h"

#define DEVICES		"/sys/class/infiniband"
#define RXE_PORT	DEVICES "/rxe0/ports/1/"
#define NOBODY		65534

const struct existing *existing;

static bool is_plain_unicast(union addr addr)
{
	const struct in6_addr *ip6 = &addr.in6.sin6_addr;
	__u32 ip4 = ntohl(addr.in.sin_addr.s_addr);

	if (addr.sa.sa_family == AF_INET)
		return ip4 && ip4 >> 24 != IN_LOOPBACKNET && !IN_MULTICAST(ip4) &&
		       ip4 != INADDR_BROADCAST;
	return !IN6_IS_ADDR_UNSPECIFIED(ip6) && !IN6_IS_ADDR_LOOPBACK(ip6) &&
	       !IN6_IS_ADDR_MULTICAST(ip6) && !IN6_IS_ADDR_LINKLOCAL(ip6) &&
	       !IN6_IS_ADDR_V4MAPPED(ip6);
}

union addr existing_parse(const char *text)
{
	union addr addr = {};

	if (inet_pton(AF_INET, text, &addr.in.sin_addr) == 1)
		addr.sa.sa_family = AF_INET;
	else if (inet_pton(AF_INET6, text, &addr.in6.sin6_addr) == 1)
		addr.sa.sa_family = AF_INET6;
	else
		errx(2, "'%s' is not an IP address; give one without a port, prefix or scope",
		     text);
	if (!is_plain_unicast(addr))
		errx(2, "%s is a wildcard, loopback, link-local, multicast or mapped address",
		     text);
	return addr;
}

/* Binds an id to @addr, to see where it lands. */
static int locate(union addr addr, struct rdma_ucm_query_addr_resp *where)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	int ret = ucma_bind(id, addr) ?:
		  ucma_query(id, RDMA_USER_CM_QUERY_ADDR, where, sizeof(*where));

	close(id.fd);
	return ret;
}

static void name_device(struct existing *found, int index)
{
	DIR *dir = opendir(DEVICES);
	struct dirent *entry;

	while (dir && (entry = readdir(dir)) && topo_rdma_index(entry->d_name) != index)
		;
	if (!dir || !entry)
		errx(2, "RDMA device %d is not in " DEVICES, index);
	snprintf(found->device, sizeof(found->device), "%.63s", entry->d_name);
	closedir(dir);

	found->iwarp = strstr(file_read(DEVICES "/%s/node_type", found->device) ?: "", "RNIC");
	found->infiniband = !strcmp(file_read(DEVICES "/%s/ports/%u/link_layer", found->device,
					      found->port) ?: "", "InfiniBand");
}

static union addr address_of(const struct ifaddrs *entry)
{
	union addr addr = {};

	if (entry->ifa_addr && entry->ifa_addr->sa_family == AF_INET)
		addr.in = *(struct sockaddr_in *)entry->ifa_addr;
	else if (entry->ifa_addr && entry->ifa_addr->sa_family == AF_INET6)
		addr.in6 = *(struct sockaddr_in6 *)entry->ifa_addr;
	return addr;
}

static char *slot_for(struct existing *found, union addr addr)
{
	return addr.sa.sa_family == AF_INET ? found->ip4 : found->ip6;
}

static const char *keep(struct existing *found, union addr addr)
{
	snprintf(slot_for(found, addr), INET6_ADDRSTRLEN, "%s", addr_host(addr));
	return slot_for(found, addr);
}

static void discover(struct existing *found, union addr given)
{
	const char *host = keep(found, given);
	struct rdma_ucm_query_addr_resp where, other;
	struct ifaddrs *all, *entry;
	int ret;

	if (getifaddrs(&all))
		err(2, "getifaddrs");
	for (entry = all; entry && strcmp(addr_host(address_of(entry)), host);)
		entry = entry->ifa_next;
	if (!entry)
		errx(2, "%s is not an address of this machine", host);
	/* Without the label of an alias. */
	snprintf(found->netdev, sizeof(found->netdev), "%.*s", (int)strcspn(entry->ifa_name, ":"),
		 entry->ifa_name);

	ret = locate(given, &where);
	if (ret == -ENODEV)
		errx(2, "%s is on %s, which has no RDMA device", host, found->netdev);
	if (ret)
		errx(2, "cannot bind to %s on %s: %s", host, found->netdev, strerror(-ret));
	found->port = where.port_num;
	name_device(found, where.ibdev_index);

	for (entry = all; entry; entry = entry->ifa_next) {
		union addr addr = address_of(entry);

		if (addr.sa.sa_family && !*slot_for(found, addr) && is_plain_unicast(addr) &&
		    !strcmp(entry->ifa_name, found->netdev) && !locate(addr, &other) &&
		    other.ibdev_index == where.ibdev_index && other.port_num == where.port_num)
			keep(found, addr);
	}
	freeifaddrs(all);
}

/* So that the kernel refuses any change that no guard has turned into a skip. */
static void drop_privileges(void)
{
	const struct rlimit unlimited = { RLIM_INFINITY, RLIM_INFINITY };
	struct __user_cap_header_struct self = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

	/* A user who may not raise it keeps the limit. */
	setrlimit(RLIMIT_MEMLOCK, &unlimited);
	if (!geteuid() && (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY)))
		err(2, "cannot become user %d", NOBODY);
	if (syscall(SYS_capset, &self, none) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		err(2, "cannot drop capabilities");
	if (access(UCMA_PATH, R_OK | W_OK))
		err(2, "user %u cannot use " UCMA_PATH, getuid());
}

bool existing_adopt(void)
{
	const char *text = getenv("EXISTING_ADDR");
	static struct existing found;
	union addr given;

	if (!text)
		return false;
	given = existing_parse(text);
	drop_privileges();
	discover(&found, given);
	existing = &found;
	return true;
}

void changes_machine(const char *action)
{
	if (existing)
		skip_test("it would %s", action);
}

void needs_own_machine(const char *what)
{
	if (existing)
		skip_test("needs %s", what);
}

void needs_roce(void)
{
	if (existing && existing->infiniband)
		skip_test("needs RoCE");
}

static void needs_transport(bool iwarp)
{
	if (iwarp != existing->iwarp)
		skip_test("needs %s", iwarp ? "iWARP" : "RoCE or InfiniBand");
}

static bool is_given(const char *host)
{
	return *host && (!strcmp(host, existing->ip4) || !strcmp(host, existing->ip6));
}

/* Any other address could be somebody's, on a real network. */
const char *existing_host(const char *host)
{
	static const char * const made[] = { RXE_IP4, RXE_IP6, SIW_IP4, SIW_IP6 };
	static const char * const local[] = { "0.0.0.0", "::", "::1", TEST_GROUP };
	const char *bare = strncmp(host, "::ffff:", 7) ? host : host + 7;

	/* By pointer first: the real address may be spelled like a made one. */
	if (!existing || host == existing->ip4 || host == existing->ip6)
		return host;
	for (size_t i = 0; i < ARRAY_SIZE(made); i++) {
		const char *real = i % 2 ? existing->ip6 : existing->ip4;

		if (strcmp(host, made[i]))
			continue;
		needs_transport(i / 2);
		if (!*real)
			skip_test("needs an IPv%d address on %s", i % 2 ? 6 : 4, existing->netdev);
		return real;
	}
	for (size_t i = 0; i < ARRAY_SIZE(local); i++)
		if (!strcmp(bare, local[i]))
			return host;
	if (!is_given(bare) && strncmp(bare, "127.", 4))
		skip_test("needs a network of its own, with %s", host);
	return host;
}

const char *existing_device(const char *name)
{
	if (!existing || name == existing->device)
		return name;
	if (strcmp(name, "rxe0") && strcmp(name, "siw0"))
		skip_test("needs a device of its own, %s", name);
	needs_transport(*name == 's');
	return existing->device;
}

void existing_path(char *path, size_t size)
{
	char file[NAME_MAX];

	if (!existing || sscanf(path, RXE_PORT "%254s", file) != 1)
		return;
	snprintf(path, size, DEVICES "/%s/ports/%u/%s", existing_device("rxe0"), existing->port,
		 file);
	if (access(path, R_OK))
		skip_test("needs %s", path);
}
