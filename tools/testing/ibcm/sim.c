// SPDX-License-Identifier: GPL-2.0-only
/* Runs the cases whose names match a pattern; see engine-testing.rst in the manual. */
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "model/model.h"
#include "sim.h"

static const char *pattern = "*";
static clock_t started;
static int n_passed;

bool starting(const char *format, ...)
{
	char name[64];
	va_list args;

	va_start(args, format);
	vsnprintf(name, sizeof(name), format, args);
	va_end(args);
	if (fnmatch(pattern, name, 0))
		return false;
	printf("%-30s", name);
	fflush(stdout);
	started = clock();
	return true;
}

void passed(const char *format, ...)
{
	va_list args;

	printf("ok %6.1f s  ", (double)(clock() - started) / CLOCKS_PER_SEC);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	n_passed++;
}

int main(int argc, char **argv)
{
	bool deep = false;
	int option;

	while ((option = getopt(argc, argv, "lv")) != -1) {
		if (option == '?') {
			fputs("usage: sim [-l (long)] [-v (trace)] [PATTERN]\n", stderr);
			return 2;
		}
		deep |= option == 'l';
		tracing |= option == 'v';
	}
	if (optind < argc)
		pattern = argv[optind];

	run_explorer(deep);
	run_storms(deep);
	if (!n_passed)
		fprintf(stderr, "error: no case matches '%s'\n", pattern);
	return n_passed ? 0 : 2;
}
