/* SPDX-License-Identifier: GPL-2.0 */
/* Deadlines, small files, commands, and the marker for differences from stock. */
#ifndef SELFTESTS_RDMA_CM_UTIL_H
#define SELFTESTS_RDMA_CM_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <unistd.h>

#include "kselftest.h"

/* How long to wait for what must happen, and to watch for what must not. */
#define DEADLINE_MS	30000
#define QUIET_MS	200

long now_ms(void);
/* A timeout in jiffies counts from here, which a stalled CPU can leave far behind. */
long last_tick_ms(void);

/* A lone guest with one CPU has the clock that counts instructions, whose timing is exact. */
static inline bool has_one_cpu(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN) == 1;
}

/*
 * Every device here is software, so a step's consequences are a chain of
 * runnable tasks. On one CPU it has ended exactly when no other task can run.
 */
void wait_until_idle(void);

/* Polls @cond until it holds (true) or DEADLINE_MS has passed (false). */
#define WAIT_FOR(cond) ({					\
	long __end = now_ms() + DEADLINE_MS;			\
	bool __held;						\
								\
	while (!(__held = (cond)) && now_ms() < __end)		\
		usleep(10000);					\
	__held;							\
})

/*
 * The marker for an expected difference: logs @what, and returns true when the
 * stock modules are loaded, so that the caller can assert stock's result.
 */
bool differs_on_stock(const char *what);
#define DIFFERS(what, ours, stock) (differs_on_stock(what) ? (stock) : (ours))

/* The same for a difference between the two ib_cm modules. */
bool engine_is_stock(void);
#define ENGINE_DIFFERS(ours, stock) (engine_is_stock() ? (stock) : (ours))

/* Whether the running kernel is that @version, such as "6.12", or a later one. */
bool kernel_is_at_least(const char *version);

/* Ends the running case as skipped, unless it has failed; outside a case, the program. */
__printf(1, 2) __noreturn void skip_test(const char *fmt, ...);
/* Set by harness.h. Returns the exit status for the running case, or -1 if there is none. */
extern int (*skip_running_case)(const char *reason);
/* Skips where the lab's test modules, in $MODULES, are not at hand. */
void needs_test_modules(void);

/* Like atexit(), but the cases' processes, which inherit the handler, do not call it. */
void at_program_exit(void (*call)(void));

/* True when the slow tests are wanted (LONG=1). */
bool long_run(void);

/* The text without its final newline, valid until the next call; NULL on error. */
__printf(1, 2) const char *file_read(const char *path_fmt, ...);
/* The number in a file, or -1. */
long file_read_long(const char *path);
/* Returns 0 or -errno. */
__printf(2, 3) int file_write(const char *path, const char *fmt, ...);

/* Runs a shell command and returns its exit status. */
__printf(1, 2) int run(const char *fmt, ...);
/* Likewise, but returns its output until the next call; NULL if it failed. */
__printf(1, 2) const char *run_output(const char *fmt, ...);

/* klog_count() prints and counts what the kernel has logged since klog_open(). */
int klog_open(void);
int klog_count(int fd);

/* Becomes an ordinary user, for good; exits on failure. */
void become_user(uid_t uid);
/* Likewise, but act_as(0) undoes it. */
void act_as(uid_t uid);

/* Fills @buf with bytes that depend on @seed and on their position. */
void fill_pattern(void *buf, size_t len, unsigned int seed);

#endif
