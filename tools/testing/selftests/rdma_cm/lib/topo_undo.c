// SPDX-License-Identifier: GPL-2.0
/* Puts the machine back as topo_begin() found it. */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>

#include "topo.h"

int topo_netns_try_del(const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/run/netns/%s", name);
	if (umount2(path, MNT_DETACH) || unlink(path))
		return errno == ENOENT ? -ENODEV : -errno;
	return 0;
}

/* What topo_end() removes, in this order. */
static struct kind {
	const char *dir;
	int (*try_del)(const char *name);
	struct dirent **before;
	int nr_before;
} kinds[] = {
	{ "/sys/class/infiniband", topo_rdma_try_del },
	{ "/sys/class/net", topo_netdev_try_del },
	{ "/run/netns", topo_netns_try_del },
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
	for (int i = 0; i < kind->nr_before; i++)
		if (!strcmp(kind->before[i]->d_name, name))
			return true;
	return name[0] == '.';
}

static void remove_new(const struct kind *kind)
{
	struct dirent **now;
	int count = scandir(kind->dir, &now, NULL, NULL);

	for (int i = 0; i < count; i++) {
		/* Deleting one netdev may take others with it, so errors are expected. */
		if (!existed(kind, now[i]->d_name))
			kind->try_del(now[i]->d_name);
		free(now[i]);
	}
	if (count >= 0)
		free(now);
}

void topo_end(void)
{
	if (owner != getpid())
		return;
	owner = 0;
	topo_enter(NULL);
	while (nr_sysctls) {
		nr_sysctls--;
		file_write(old_sysctls[nr_sysctls].path, "%ld", old_sysctls[nr_sysctls].value);
	}
	for (const struct kind *kind = kinds; kind->dir; kind++)
		remove_new(kind);
}

void topo_begin(void)
{
	if (existing)
		return;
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
