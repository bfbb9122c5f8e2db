// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "text.h"

char *vtext(const char *fmt, va_list args)
{
	char *result;

	if (vasprintf(&result, fmt, args) < 0)
		err(1, "vasprintf");
	for (char *at = result; (at = strchr(at, '\n'));)
		*at = ' ';
	return result;
}

char *text(const char *fmt, ...)
{
	va_list args;
	char *result;

	va_start(args, fmt);
	result = vtext(fmt, args);
	va_end(args);
	return result;
}

const char *join(const char *a, const char *b)
{
	if (!*a || !*b)
		return *a ? a : b;
	return text("%s %s", a, b);
}

char *first_word(const char *line)
{
	return strndup(line, strchrnul(line, ' ') - line);
}

bool next_pair(const char **line, struct pair *pair)
{
	const char *equals = strchr(*line, '='), *key = equals;

	if (!equals)
		return false;
	while (key > *line && key[-1] != ' ')
		key--;
	if (equals - key >= (long)sizeof(pair->key))
		errx(1, "the key at '%s' is too long", key);
	*(char *)mempcpy(pair->key, key, equals - key) = '\0';
	pair->value = equals + 1;
	*line = strchrnul(equals, ' ');
	return true;
}

char *value_of(const char *line, const char *key)
{
	size_t len = strlen(key);
	const char *value = NULL;

	for (const char *at = line; (at = strstr(at, key)); at += len)
		if ((at == line || at[-1] == ' ') && at[len] == '=')
			value = at + len + 1;
	return value ? first_word(value) : NULL;
}

__u64 number_of(const char *line, const char *key)
{
	const char *value = value_of(line, key);

	if (!value)
		errx(1, "no %s in: %s", key, line);
	return strtoull(value, NULL, 0);
}

static bool same_value(const char *a, const char *b)
{
	char *a_end, *b_end;

	if (!strcmp(a, b))
		return true;
	return strtoull(a, &a_end, 0) == strtoull(b, &b_end, 0) && !*a_end && !*b_end;
}

const char *mismatches(const char *line, const char *wanted)
{
	const char *result = "";
	struct pair pair;

	for (const char *rest = wanted; next_pair(&rest, &pair);) {
		const char *value = value_of(line, pair.key) ?: "absent";
		const char *expected = value_of(wanted, pair.key);

		if (!same_value(value, expected))
			result = join(result, text("%s is %s, not %s;", pair.key, value, expected));
	}
	return result;
}

char *bytes_text(const void *bytes, size_t len)
{
	char *result = malloc(2 * len + 2), *end = stpcpy(result, "x");
	const __u8 *byte = bytes;

	while (len && !byte[len - 1])
		len--;
	for (size_t i = 0; i < len; i++)
		end += sprintf(end, "%02x", byte[i]);
	return result;
}

static int digit(char c)
{
	return isdigit(c) ? c - '0' : c - 'a' + 10;
}

void bytes_parse(const char *value, void *bytes, size_t size)
{
	size_t len = strspn(value + 1, "0123456789abcdef") / 2;

	if (*value != 'x' || len > size)
		errx(1, "not up to %zu bytes: %s", size, value);
	memset(bytes, 0, size);
	for (size_t i = 0; i < len; i++)
		((__u8 *)bytes)[i] = digit(value[2 * i + 1]) << 4 | digit(value[2 * i + 2]);
}

char *some_bytes(size_t len, unsigned int seed)
{
	__u8 bytes[256];

	fill_pattern(bytes, len, seed);
	return bytes_text(bytes, len);
}

char *gid_text(const void *gid)
{
	char result[INET6_ADDRSTRLEN];

	return strdup(inet_ntop(AF_INET6, gid, result, sizeof(result)));
}

void gid_parse(const char *value, void *gid)
{
	if (inet_pton(AF_INET6, first_word(value), gid) != 1)
		errx(1, "not a GID: %s", value);
}
