// SPDX-License-Identifier: GPL-2.0
/* rdmacm -b: a file of rule commands, one on each line, as any editor may have saved it. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "rule.h"

#define LINE_SIZE	4096
#define BLANKS		" \t\f\v"
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

/* A line ends in LF, CRLF or CR, or with the file. Returns false if there is none left. */
static bool read_line(FILE *file, char line[LINE_SIZE])
{
	bool in_comment = false;
	size_t len = 0;
	int c;

	while ((c = getc(file)) != EOF && c != '\n' && c != '\r') {
		if (!c)
			usage_error("a NUL byte: this is not text in ASCII or UTF-8");
		if (in_comment)
			continue;
		if (len == LINE_SIZE - 1)
			usage_error("the line has more than %d bytes", LINE_SIZE - 1);
		/* A comment begins with a word. */
		in_comment = c == '#' && (!len || strchr(BLANKS, line[len - 1]));
		line[len++] = in_comment ? ' ' : c;
		/* Files that were joined can have one on any line. */
		if (len == strlen(BYTE_ORDER_MARK) && !memcmp(line, BYTE_ORDER_MARK, len))
			len = 0;
	}
	line[len] = '\0';
	if (c == '\r') {
		int next = getc(file);

		if (next != '\n')
			ungetc(next, file);
	}
	return !ferror(file) && (len || c != EOF);
}

static void parse_line(struct edits *edits, char *line)
{
	char *words[LINE_SIZE / 2 + 1], **args = words;
	enum rdma_cm_rule_op op;

	for (*args = strtok(line, BLANKS); *args;)
		*++args = strtok(NULL, BLANKS);
	args = words;
	if (!*args)
		return;
	if (!strcasecmp(*args, "rdmacm") && args[1])
		args++;
	if (strcasecmp(args[0], "rule") || !args[1] || !rule_parse_op(args[1], &op))
		usage_error("a line begins with rule add, del or flush, not \"%s%s\"",
			    escape(args[0]), args[1] ? format(" %s", escape(args[1])) : "");
	edits_add(edits, op, args + 2);
}

int run_batch(const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	FILE *file = is_stdin ? stdin : fopen(path, "re");
	char line[LINE_SIZE], place[512];
	struct edits edits = {};

	if (!file)
		err(EXIT_SYSTEM, "cannot open %s", escape(path));
	error_place = place;
	for (unsigned long number = 1;; number++) {
		snprintf(place, sizeof(place), "%s:%lu", is_stdin ? "stdin" : escape(path), number);
		if (!read_line(file, line))
			break;
		parse_line(&edits, line);
	}
	error_place = NULL;
	if (ferror(file))
		err(EXIT_SYSTEM, "cannot read %s", escape(path));
	fclose(file);
	return edits_send(&edits);
}
