// SPDX-License-Identifier: GPL-2.0
/*
 * Runs cases for a script, through the debugfs file cm_kapi.
 *
 *   script writes       and then reads
 *   list                one "SUITE.CASE" a line, then "end"
 *   run SUITE.CASE      "# note" and "hook ACTION" lines, then one of
 *                       "pass", "differs", "fail" or "skip REASON"
 *   done STATUS         (its answer to a "hook" line)
 */
#include <linux/debugfs.h>
#include <linux/kfifo.h>
#include <linux/kthread.h>

#include "kapi.h"

#define HOOK_RUNNING	(-1)
#define HOOK_MISSING	127

static DEFINE_KFIFO(output, char, 16384);
static DEFINE_SPINLOCK(output_lock);
static DECLARE_WAIT_QUEUE_HEAD(wakeup);
static DEFINE_MUTEX(control_lock);	/* the suites, starting a case, reading */
static LIST_HEAD(suites);
static struct dentry *control_file;

static struct {
	struct task_struct *task;
	const char *skipped;
	int hook_status;
	bool busy, failed, differs;
} now;

static __printf(2, 0) void vsay(const char *prefix, const char *fmt, va_list args)
{
	char line[256];
	int len;

	len = scnprintf(line, sizeof(line), "%s", prefix);
	len += vscnprintf(line + len, sizeof(line) - len, fmt, args);
	line[len++] = '\n';
	kfifo_in_spinlocked(&output, line, len, &output_lock);
	wake_up_all(&wakeup);
}

static __printf(1, 2) void say(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsay("", fmt, args);
	va_end(args);
}

void kt_fail(const char *fmt, ...)
{
	va_list args;

	WRITE_ONCE(now.failed, true);
	va_start(args, fmt);
	vsay("# ", fmt, args);
	va_end(args);
}

bool kt_in_case_thread(void)
{
	return current == READ_ONCE(now.task);
}

static struct module *case_owner;

/* Ends the case; does not return. */
void kt_abort(void)
{
	const char *verdict;

	if (WARN_ON(!kt_in_case_thread()))
		return;
	kt_destroy_all();
	if (now.failed)
		verdict = "fail";
	else if (now.skipped)
		verdict = "skip ";
	else
		verdict = now.differs ? "differs" : "pass";

	mutex_lock(&control_lock);
	say("%s%s", verdict, now.skipped && !now.failed ? now.skipped : "");
	module_put(case_owner);
	WRITE_ONCE(now.task, NULL);
	now.busy = false;
	mutex_unlock(&control_lock);
	module_put_and_kthread_exit(0);
}

void kt_skip(const char *why)
{
	now.skipped = why;
	kt_abort();
}

/* Marks the case as an expected difference, and picks the value to expect. */
long kt_differs(long ours, long stock)
{
	now.differs = true;
	return kt_env.ours ? ours : stock;
}

void kt_check(s64 got, s64 want, bool fatal, const char *what, const char *func, int line)
{
	if (got == want)
		return;
	kt_fail("%s:%d: %s is %lld, not %lld", func, line, what, got, want);
	if (fatal)
		kt_abort();
}
EXPORT_SYMBOL_GPL(kt_check);

void kt_hook_start(const char *action)
{
	WRITE_ONCE(now.hook_status, HOOK_RUNNING);
	say("hook %s", action);
}
EXPORT_SYMBOL_GPL(kt_hook_start);

bool kt_hook_running(void)
{
	return READ_ONCE(now.hook_status) == HOOK_RUNNING;
}

void kt_hook_wait(void)
{
	ASSERT(wait_event_timeout(wakeup, !kt_hook_running(),
				  msecs_to_jiffies(2 * KT_DEADLINE_MS)));
	if (now.hook_status == HOOK_MISSING)
		kt_skip("this set-up lacks a hook that the case needs");
	ASSERT_EQ(now.hook_status, 0);
}
EXPORT_SYMBOL_GPL(kt_hook_wait);

void kt_hook(const char *action)
{
	kt_hook_start(action);
	kt_hook_wait();
}
EXPORT_SYMBOL_GPL(kt_hook);

static int case_thread(void *data)
{
	const struct kt_case *c = data;

	WRITE_ONCE(now.task, current);
	c->run();
	kt_abort();
	return 0;
}

static int start_case(const struct kt_suite *suite, const struct kt_case *c)
{
	struct task_struct *task;

	if (now.busy)
		return -EBUSY;
	if (!try_module_get(suite->owner))
		return -ENOENT;
	__module_get(THIS_MODULE);
	memset(&now, 0, sizeof(now));
	case_owner = suite->owner;

	task = kthread_run(case_thread, (void *)c, "cm_kapi");
	if (IS_ERR(task)) {
		module_put(THIS_MODULE);
		module_put(suite->owner);
		return PTR_ERR(task);
	}
	now.busy = true;
	return 0;
}

/* Starts the case called @wanted, or lists this link's cases if that is NULL. */
static int walk_cases(const char *wanted)
{
	const struct kt_suite *suite;
	const struct kt_case *c;
	char name[96];

	list_for_each_entry(suite, &suites, node) {
		for (c = suite->cases; c->name; c++) {
			if (!kt_on(c->links))
				continue;
			snprintf(name, sizeof(name), "%s.%s", suite->name, c->name);
			if (!wanted)
				say("%s", name);
			else if (!strcmp(name, wanted))
				return start_case(suite, c);
		}
	}
	if (wanted)
		return -ENOENT;
	say("end");
	return 0;
}

static ssize_t control_write(struct file *file, const char __user *buf, size_t len, loff_t *pos)
{
	char text[128] = "", *line;
	int ret = -EINVAL;
	u8 status;

	if (len >= sizeof(text))
		return -EINVAL;
	if (copy_from_user(text, buf, len))
		return -EFAULT;
	line = strim(text);

	mutex_lock(&control_lock);
	if (!strcmp(line, "list")) {
		ret = walk_cases(NULL);
	} else if (str_has_prefix(line, "run ")) {
		ret = walk_cases(line + strlen("run "));
	} else if (sscanf(line, "done %hhu", &status) == 1) {
		WRITE_ONCE(now.hook_status, status);
		wake_up_all(&wakeup);
		ret = 0;
	}
	mutex_unlock(&control_lock);
	return ret ?: len;
}

static ssize_t control_read(struct file *file, char __user *buf, size_t len, loff_t *pos)
{
	unsigned int copied;
	int ret;

	ret = wait_event_interruptible(wakeup, !kfifo_is_empty(&output));
	if (ret)
		return ret;
	mutex_lock(&control_lock);
	ret = kfifo_to_user(&output, buf, len, &copied);
	mutex_unlock(&control_lock);
	return ret ?: (ssize_t)copied;
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.open = stream_open,
	.read = control_read,
	.write = control_write,
};

void kt_register(struct kt_suite *suite)
{
	mutex_lock(&control_lock);
	list_add_tail(&suite->node, &suites);
	mutex_unlock(&control_lock);
}
EXPORT_SYMBOL_GPL(kt_register);

void kt_unregister(struct kt_suite *suite)
{
	mutex_lock(&control_lock);
	list_del(&suite->node);
	mutex_unlock(&control_lock);
}
EXPORT_SYMBOL_GPL(kt_unregister);

static int __init kapi_init(void)
{
	kt_register(&kt_bind_suite);
	kt_register(&kt_resolve_suite);
	kt_register(&kt_connect_suite);
	kt_register(&kt_refuse_suite);
	kt_register(&kt_qp_suite);
	kt_register(&kt_datagram_suite);
	kt_register(&kt_handler_suite);
	kt_register(&kt_workers_suite);
	kt_register(&kt_verdict_suite);
	kt_register(&kt_listing_suite);
	kt_register(&kt_hotplug_suite);
	control_file = debugfs_create_file("cm_kapi", 0600, NULL, NULL, &control_fops);
	return PTR_ERR_OR_ZERO(control_file);
}
module_init(kapi_init);

static void __exit kapi_exit(void)
{
	debugfs_remove(control_file);
}
module_exit(kapi_exit);

MODULE_DESCRIPTION("Test client of the RDMA connection manager");
MODULE_LICENSE("GPL");
