/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Calls, events and messages are all lines of the form "NAME key=value ...".
 * Strings returned here are never freed: each case is a process of its own.
 */
#ifndef SELFTESTS_RDMA_CM_ENGINE_TEXT_H
#define SELFTESTS_RDMA_CM_ENGINE_TEXT_H

#include <linux/types.h>
#include <stdarg.h>

#include "util.h"

struct pair {
	char key[40];
	const char *value;	/* ends at a space */
};

/* Newlines become spaces, so that a long format can be split. */
__printf(1, 2) char *text(const char *fmt, ...);
char *vtext(const char *fmt, va_list args);
/* @a, a space and @b; or just the one that is not empty. */
const char *join(const char *a, const char *b);
char *first_word(const char *line);

/* Reads the next pair at *@line, and moves on. Words without "=" are skipped. */
bool next_pair(const char **line, struct pair *pair);
/* The last value of @key, or NULL. */
char *value_of(const char *line, const char *key);
/* Exits if there is no @key. */
__u64 number_of(const char *line, const char *key);
/* The pairs of @wanted that @line has otherwise, with both values; "" if none. */
const char *mismatches(const char *line, const char *wanted);

/* Bytes are written as "x" and their hex digits, without the zeros at their end. */
char *bytes_text(const void *bytes, size_t len);
void bytes_parse(const char *value, void *bytes, size_t size);
/* @len bytes, none of which is zero. */
char *some_bytes(size_t len, unsigned int seed);

char *gid_text(const void *gid);
void gid_parse(const char *value, void *gid);

#endif
