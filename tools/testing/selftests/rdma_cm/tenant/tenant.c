// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tenant.h"

static pid_t tenants[16];
static unsigned int nr_tenants;

long tenant(long (*act)(long arg), long arg)
{
	int answer[2];
	long result;
	pid_t pid;

	fflush(stdout);
	if (nr_tenants == ARRAY_SIZE(tenants) || pipe(answer))
		errx(1, "cannot start another child");
	pid = fork();
	if (!pid) {
		result = act(arg);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (write(answer[1], &result, sizeof(result)) > 0)
			pause();
		_exit(1);
	}
	close(answer[1]);
	if (pid < 0 || read(answer[0], &result, sizeof(result)) != sizeof(result))
		errx(1, "a child has died");
	close(answer[0]);
	tenants[nr_tenants++] = pid;
	return result;
}

void tenants_end(void)
{
	while (nr_tenants) {
		kill(tenants[--nr_tenants], SIGKILL);
		waitpid(tenants[nr_tenants], NULL, 0);
	}
	rmdir(CGROUP);
}

bool cgroup_make(const char *limit, long bytes)
{
	char path[128];

	if (file_write("/sys/fs/cgroup/cgroup.subtree_control", "+memory"))
		return false;
	snprintf(path, sizeof(path), CGROUP "/%s", limit);
	if (mkdir(CGROUP, 0755) || file_write(path, "%ld", bytes))
		err(1, "%s", path);
	return true;
}

void cgroup_enter(void)
{
	if (file_write(CGROUP "/cgroup.procs", "0"))
		errx(1, "cannot enter " CGROUP);
}

long meminfo(const char *name)
{
	return atol(run_output("awk '/^%s:/ { print $2 }' %s", name, "/proc/meminfo") ?: "-1");
}
