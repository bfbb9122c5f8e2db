// SPDX-License-Identifier: GPL-2.0
/* Numbers, prefixes and times on the command line. A bad one ends the program. */
#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "rdmacm.h"

/* "FILE:LINE" while the words come from a file. */
const char *error_place;

void usage_error(const char *fmt, ...)
{
	va_list ap;

	fprintf(stderr, "%s: ", program_invocation_short_name);
	if (error_place)
		fprintf(stderr, "%s: ", error_place);
	va_start(ap, fmt);
	vfprintf(stderr, fmt, ap);
	va_end(ap);
	fputc('\n', stderr);
	exit(EXIT_USAGE);
}

uintmax_t parse_number(const char *what, const char *text, uintmax_t min, uintmax_t max)
{
	uintmax_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value < min || value > max)
		usage_error("%s must be a number from %ju to %ju, not \"%s\"",
			    what, min, max, escape(text));
	return value;
}

const char *keyword_value(char **args)
{
	if (!args[1])
		usage_error("\"%s\" needs a value", args[0]);
	return args[1];
}

/* ADDRESS or ADDRESS/LENGTH. */
void parse_prefix(struct prefix *prefix, const char *text)
{
	const char *slash = strchrnul(text, '/');

	*prefix = (struct prefix){ .family = strchr(text, ':') ? AF_INET6 : AF_INET };
	prefix->len = prefix->family == AF_INET ? 32 : 128;
	if (inet_pton(prefix->family, format("%.*s", (int)(slash - text), text),
		      &prefix->addr) != 1)
		usage_error("\"%s\" is not an IP address, GID or prefix", escape(text));
	if (*slash)
		prefix->len = parse_number("the prefix length", slash + 1, 0, prefix->len);
}

/* In nanoseconds, as the kernel stamps its records. */
uint64_t wall_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static uint64_t to_ns(time_t seconds, uint64_t ns)
{
	if (seconds < 0)
		return 0;
	return (uint64_t)seconds < UINT64_MAX / NSEC_PER_SEC ? seconds * NSEC_PER_SEC + ns :
							       UINT64_MAX;
}

/* 90s, 10m, 1h30m or 2d before now. */
static bool read_duration(const char *text, uint64_t *ns)
{
	static const unsigned int seconds_in[] = { 1, 60, 3600, 86400 };
	static const char units[] = "smhd";
	uint64_t now = wall_clock();
	time_t seconds = now / NSEC_PER_SEC;

	do {
		char *end;
		uint64_t number = strtoull(text, &end, 10);
		const char *unit = strchrnul(units, *end);

		if (!isdigit((unsigned char)*text) || !*unit || number > UINT32_MAX)
			return false;
		if (seconds >= 0)
			seconds -= number * seconds_in[unit - units];
		text = end + 1;
	} while (*text);
	*ns = to_ns(seconds, now % NSEC_PER_SEC);
	return true;
}

/* HH:MM[:SS[.FRACTION]]. Returns what follows it, or NULL. */
static const char *read_clock(const char *text, struct tm *tm, uint64_t *fraction)
{
	text = strptime(text, "%H:%M", tm);
	if (!text || *text != ':')
		return text;
	text = strptime(text, ":%S", tm);
	if (!text || *text != '.')
		return text;
	for (uint64_t weight = NSEC_PER_SEC / 10; isdigit((unsigned char)*++text); weight /= 10)
		*fraction += (*text - '0') * weight;
	return text;
}

/* The last time that the clock showed this: at 00:10, 23:50 means yesterday. */
static bool read_time_of_day(const char *text, uint64_t *ns)
{
	time_t now = wall_clock() / NSEC_PER_SEC, then;
	uint64_t fraction = 0;
	struct tm tm;

	localtime_r(&now, &tm);
	tm.tm_sec = 0;
	tm.tm_isdst = -1;
	text = read_clock(text, &tm, &fraction);
	if (!text || *text)
		return false;
	do {
		struct tm day = tm;

		then = mktime(&day);
		tm.tm_mday--;
	} while (then > now);
	*ns = to_ns(then, fraction);
	return true;
}

/* YYYY-MM-DD, then perhaps a time and a zone: all that rdmacm itself prints. */
static bool read_date(const char *text, uint64_t *ns)
{
	struct tm tm = { .tm_isdst = -1 }, zone = {}, day;
	uint64_t fraction = 0;

	if (strspn(text, "0123456789") != strlen("YYYY"))
		return false;
	text = strptime(text, "%F", &tm);
	day = tm;
	timegm(&day);
	/* strptime() takes the 31st of any month. */
	if (!text || day.tm_mday != tm.tm_mday)
		return false;

	if (*text)
		text = strchr("T ", *text) ? read_clock(text + 1, &tm, &fraction) : NULL;
	if (!text)
		return false;
	if (!*text) {
		*ns = to_ns(mktime(&tm), fraction);
		return true;
	}
	text = strptime(text, "%z", &zone);
	*ns = to_ns(timegm(&tm) - zone.tm_gmtoff, fraction);
	return text && !*text;
}

/* Returns the time as wall_clock() would have. */
uint64_t parse_time(const char *text)
{
	uint64_t ns;

	if (!read_duration(text, &ns) && !read_time_of_day(text, &ns) && !read_date(text, &ns))
		usage_error("\"%s\" is not a time such as 90s, 10m, 2h, 03:15 or 2025-01-31T03:15",
			    escape(text));
	return ns;
}
