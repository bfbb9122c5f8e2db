// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "tool.h"

int tool_status;

static __printf(2, 0) char *run_tool(const char *options, const char *fmt, va_list ap)
{
	static char *output;
	static size_t size;
	char args[256], command[300];
	FILE *pipe;

	vsnprintf(args, sizeof(args), fmt, ap);
	snprintf(command, sizeof(command), "exec rdmacm %s %s", options, args);
	pipe = popen(command, "r");
	if (!pipe)
		err(1, "%s", command);
	if (getdelim(&output, &size, '\0', pipe) < 0)
		*output = '\0';
	tool_status = WEXITSTATUS(pclose(pipe));
	return output;
}

const char *tool_text(const char *fmt, ...)
{
	char *text, *to;
	va_list ap;

	va_start(ap, fmt);
	text = run_tool("", fmt, ap);
	va_end(ap);

	to = text;
	for (const char *from = text; *from; from++)
		if (!isspace(*from))
			*to++ = *from;
		else if (to > text && to[-1] != ' ')
			*to++ = ' ';
	*to = '\0';
	return text;
}

struct json_object *tool_json(const char *fmt, ...)
{
	int flags = JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8;
	struct json_tokener *tokener = json_tokener_new();
	struct json_object *json;
	const char *text;
	va_list ap;

	va_start(ap, fmt);
	text = run_tool("-j", fmt, ap);
	va_end(ap);

	/* In strict mode json-c 0.18 takes every byte above 127 for a control character. */
	for (const char *c = text; *c; c++)
		if (*c & 0x80)
			flags &= ~JSON_TOKENER_STRICT;
	json_tokener_set_flags(tokener, flags);
	json = json_tokener_parse_ex(tokener, text, -1);
	if (!json)
		errx(1, "\"rdmacm -j %s\" gave status %d and no JSON: %s", fmt, tool_status, text);
	json_tokener_free(tokener);
	return json;
}

const char *text_at(struct json_object *json, const char *pointer)
{
	return json_pointer_get(json, pointer, &json) ? ABSENT : json_object_get_string(json);
}

long number_at(struct json_object *json, const char *pointer)
{
	if (json_pointer_get(json, pointer, &json) || !json_object_is_type(json, json_type_int))
		return -1;
	return json_object_get_int64(json);
}

bool contains(const char *text, const char *part)
{
	if (strstr(text, part))
		return true;
	printf("# \"%s\" is not in \"%s\"\n", part, text);
	fflush(stdout);
	return false;
}
