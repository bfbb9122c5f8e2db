// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "tool.h"

int tool_status;

#define MAX_WORDS 40

/* Without a shell, which would double the cost. */
static FILE *start_tool(char *line, pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	char *words[MAX_WORDS + 1] = { strtok(line, " ") };
	int fds[2];

	for (int i = 1; i < MAX_WORDS; i++)
		words[i] = strtok(NULL, " ");
	if (pipe2(fds, O_CLOEXEC) || posix_spawn_file_actions_init(&actions) ||
	    posix_spawn_file_actions_adddup2(&actions, fds[1], STDOUT_FILENO) ||
	    posix_spawnp(pid, words[0], &actions, NULL, words, environ))
		errx(1, "cannot run %s", words[0]);
	posix_spawn_file_actions_destroy(&actions);
	close(fds[1]);
	return fdopen(fds[0], "r");
}

static __printf(2, 0) char *run_tool(const char *options, const char *fmt, va_list ap)
{
	static char *output;
	static size_t size;
	char args[256], command[300];
	FILE *pipe;
	int status;
	pid_t pid;

	vsnprintf(args, sizeof(args), fmt, ap);
	snprintf(command, sizeof(command), "rdmacm %s %s", options, args);
	pipe = start_tool(command, &pid);
	if (getdelim(&output, &size, '\0', pipe) < 0)
		*output = '\0';
	fclose(pipe);
	if (waitpid(pid, &status, 0) != pid || !WIFEXITED(status))
		errx(1, "\"rdmacm %s %s\" crashed", options, args);
	tool_status = WEXITSTATUS(status);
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

bool has(struct json_object *json, const char *pointer, const char *keys)
{
	char *rest = strdupa(keys), *key, path[64];
	bool all = true;

	while ((key = strsep(&rest, " "))) {
		int len = strcspn(key, "#=");
		struct json_object *value;

		snprintf(path, sizeof(path), "%s/%.*s", pointer, len, key);
		if (!json_pointer_get(json, path, &value) &&
		    (key[len] == '=' ? !strcmp(json_object_get_string(value), key + len + 1) :
		     json_object_is_type(value, key[len] ? json_type_int : json_type_string)))
			continue;
		ksft_print_msg("no %s/%s in %s\n", pointer, key, json_object_get_string(json));
		all = false;
	}
	return all;
}
