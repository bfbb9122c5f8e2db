// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <limits.h>
#include <stdlib.h>

#include "failslab.h"
#include "util.h"

#define FAILSLAB	"/sys/kernel/debug/failslab/"
#define TEXT_SIZE	\
	"size -A $(ls $MODULES/%1$s.ko 2>&- || modinfo -n %1$s) | sed -n 's/^.text  *//p'"

void failslab_set(const char *name, unsigned long value)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), FAILSLAB "%s", name);
	if (file_write(path, "%lu", value))
		errx(1, "cannot set %s", path);
}

static void set_range(const char *start_file, const char *end_file, const char *module)
{
	const char *size = run_output(TEXT_SIZE, module);
	const char *text = file_read("/sys/module/%s/sections/.text", module);
	unsigned long start = strtoul(text ?: "", NULL, 0);

	if (!start || !size)
		errx(1, "cannot find the text of %s", module);
	failslab_set(start_file, start);
	failslab_set(end_file, start + atol(size));
}

void failslab_only_in(const char *module, int depth)
{
	set_range("require-start", "require-end", module);
	failslab_set("stacktrace-depth", depth);
	failslab_set("ignore-gfp-wait", 0);
	failslab_set("verbose", 0);
}

void failslab_not_in(const char *module)
{
	set_range("reject-start", "reject-end", module);
}

bool failslab_has_failed(void)
{
	return !file_read_long(FAILSLAB "times");
}

void failslab_reset(void)
{
	failslab_set("probability", 0);
	failslab_set("reject-end", 0);
	failslab_set("reject-start", 0);
	failslab_set("require-start", 0);
	failslab_set("require-end", ULONG_MAX);
}
