// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "rules.h"

FILE *rules_begin(void)
{
	FILE *stream = popen("exec rdmacm -b -", "we");

	if (!stream)
		err(1, "cannot run rdmacm");
	fputs("rule flush\n", stream);
	return stream;
}

void rules_end(FILE *stream)
{
	if (pclose(stream))
		errx(1, "the rules were refused");
}

void rules_set(const char *fmt, ...)
{
	FILE *stream = rules_begin();
	va_list ap;

	va_start(ap, fmt);
	vfprintf(stream, fmt, ap);
	va_end(ap);
	rules_end(stream);
}

void rules_flush(void)
{
	rules_end(rules_begin());
}

static __attribute__((constructor)) void leave_no_rules(void)
{
	at_program_exit(rules_flush);
}

static const char *join_numbers(struct json_object *array, const char *pointer)
{
	static char text[256];
	int len = 0;

	*text = '\0';
	for (size_t i = 0; array && i < json_object_array_length(array) && len < 200; i++)
		len += sprintf(text + len, "%s%ld", i ? " " : "",
			       number_at(json_object_array_get_idx(array, i), pointer));
	return text;
}

const char *rules_hits(void)
{
	return join_numbers(tool_json("rule show"), "/hits");
}

const char *prefs_in(struct json_object *listing)
{
	return join_numbers(json_object_object_get(listing, "rules"), "");
}

static long port_at(struct json_object *entry, const char *pointer)
{
	return number_at(entry, pointer) < 0 ? 0 : number_at(entry, pointer);
}

struct json_object *listing_of(struct cm_id id)
{
	unsigned int src = addr_port(ucma_src(id)), dst = addr_port(ucma_dst(id));
	struct json_object *ids = tool_json("ids port %u", src);

	for (size_t i = 0; i < json_object_array_length(ids); i++) {
		struct json_object *entry = json_object_array_get_idx(ids, i);

		if (port_at(entry, "/src/port") == src && port_at(entry, "/dst/port") == dst)
			return entry;
	}
	errx(1, "no id from port %u to %u is listed", src, dst);
}
