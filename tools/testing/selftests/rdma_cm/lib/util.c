// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>

#include "existing.h"
#include "util.h"

static long clock_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

long now_ms(void)
{
	return clock_ms(CLOCK_MONOTONIC);
}

long last_tick_ms(void)
{
	return clock_ms(CLOCK_MONOTONIC_COARSE);
}

void wait_until_idle(void)
{
	static int fd;
	long end = now_ms() + DEADLINE_MS;
	char text[64] = "";

	fd = fd ?: open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
	for (int tries = 0; pread(fd, text, sizeof(text) - 1, 0) > 0; tries++) {
		if (strstr(text, " 1/"))
			return;
		if (now_ms() > end)
			break;
		if (tries < 50)
			sched_yield();
		else
			usleep(100);
	}
	errx(1, "the guest does not come to rest: %s", text);
}

/* Asks the environment's @variable, or else sysfs: stock has no @version file. */
static bool is_stock(const char *variable, const char *version)
{
	const char *kind = getenv(variable) ?: access(version, F_OK) ? "stock" : "ours";

	if (strcmp(kind, "ours") && strcmp(kind, "stock"))
		errx(1, "%s must name the loaded modules: \"ours\" or \"stock\"", variable);
	return !strcmp(kind, "stock");
}

bool differs_on_stock(const char *what)
{
	printf("# expected difference from stock: %s\n", what);
	fflush(stdout);
	return is_stock("CM", "/sys/module/rdma_cm/version");
}

bool kernel_is_at_least(const char *version)
{
	struct utsname kernel;

	return !uname(&kernel) && strverscmp(kernel.release, version) >= 0;
}

bool engine_is_stock(void)
{
	return is_stock("ENGINE", "/sys/module/ib_cm/version");
}

int (*skip_running_case)(const char *reason);

void skip_test(const char *fmt, ...)
{
	char reason[256];
	va_list args;
	int status;

	va_start(args, fmt);
	vsnprintf(reason, sizeof(reason), fmt, args);
	va_end(args);

	status = skip_running_case ? skip_running_case(reason) : -1;
	if (status >= 0)
		exit(status);
	printf("1..0 # SKIP %s\n", reason);
	exit(KSFT_SKIP);
}

void needs_test_modules(void)
{
	if (!getenv("MODULES"))
		skip_test("needs the lab's test modules");
}

struct exit_handler {
	void (*call)(void);
	pid_t owner;
};

static void call_in_owner(int status, void *arg)
{
	struct exit_handler *handler = arg;

	if (getpid() == handler->owner)
		handler->call();
}

void at_program_exit(void (*call)(void))
{
	struct exit_handler *handler = malloc(sizeof(*handler));

	if (!handler)
		err(1, "malloc");
	*handler = (struct exit_handler){ call, getpid() };
	on_exit(call_in_owner, handler);
}

bool long_run(void)
{
	const char *value = getenv("LONG");

	return value && !strcmp(value, "1");
}

static const char *read_text(FILE *file, char *buf, size_t size)
{
	size_t len = fread(buf, 1, size - 1, file);

	if (len && buf[len - 1] == '\n')
		len--;
	buf[len] = '\0';
	return ferror(file) ? NULL : buf;
}

const char *file_read(const char *path_fmt, ...)
{
	static char buf[1 << 17];
	char path[PATH_MAX];
	const char *text;
	va_list args;
	FILE *file;

	va_start(args, path_fmt);
	vsnprintf(path, sizeof(path), path_fmt, args);
	va_end(args);

	existing_path(path, sizeof(path));
	file = fopen(path, "re");
	if (!file)
		return NULL;
	text = read_text(file, buf, sizeof(buf));
	fclose(file);
	return text;
}

long file_read_long(const char *path)
{
	const char *text = file_read("%s", path);

	return text ? strtol(text, NULL, 0) : -1;
}

int file_write(const char *path, const char *fmt, ...)
{
	char text[256];
	va_list args;
	int fd, ret;

	changes_machine("change a setting");
	fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	ret = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return ret;
}

int run(const char *fmt, ...)
{
	char command[4096];
	va_list args;
	int status;

	changes_machine("start another program");
	va_start(args, fmt);
	vsnprintf(command, sizeof(command), fmt, args);
	va_end(args);

	status = system(command);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

const char *run_output(const char *fmt, ...)
{
	static char buf[1 << 17];
	char command[4096];
	const char *text;
	va_list args;
	FILE *pipe;

	changes_machine("start another program");
	va_start(args, fmt);
	vsnprintf(command, sizeof(command), fmt, args);
	va_end(args);

	pipe = popen(command, "r");
	if (!pipe)
		return NULL;
	text = read_text(pipe, buf, sizeof(buf));
	return pclose(pipe) ? NULL : text;
}

int klog_open(void)
{
	int fd;

	/* Others write to a real machine's log. check.sh reads it, and looks for warnings. */
	if (existing)
		return -1;
	fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || lseek(fd, 0, SEEK_END) < 0)
		err(1, "/dev/kmsg");
	return fd;
}

/* What the kernel says, once, when the host has held up one of its CPUs. */
static bool is_about_a_stall(const char *record)
{
	return strstr(record, "hrtimer: interrupt took") || strstr(record, "DL replenish lagged");
}

int klog_count(int fd)
{
	char record[8192];
	int count = 0;
	ssize_t len;

	if (existing)
		return 0;
	while ((len = read(fd, record, sizeof(record) - 1)) > 0) {
		record[len] = '\0';
		printf("# kernel log: %s", record);
		count += !is_about_a_stall(record);
	}
	/* EPIPE: so much was logged that the start of it is gone. */
	if (errno != EAGAIN) {
		printf("# kernel log: %s\n", strerror(errno));
		count++;
	}
	fflush(stdout);
	return count;
}

void become_user(uid_t uid)
{
	needs_own_machine("root");
	if (setgid(uid) || setuid(uid))
		err(1, "cannot become user %u", uid);
}

void act_as(uid_t uid)
{
	needs_own_machine("root");
	if (setresuid(0, 0, 0) || setresuid(uid, uid, 0))
		err(1, "setresuid");
}

void fill_pattern(void *buf, size_t len, unsigned int seed)
{
	unsigned char *byte = buf;

	for (size_t i = 0; i < len; i++)
		byte[i] = 1 + (seed * 37 + i) % 251;
}
