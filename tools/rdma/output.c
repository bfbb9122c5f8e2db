// SPDX-License-Identifier: GPL-2.0
/* Text and JSON. Names are chosen by other users, so none is printed raw. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

#include "rdmacm.h"

#define LINE_WIDTH	79
#define NSEC_PER_SEC	1000000000
#define REPLACEMENT	"\xef\xbf\xbd"	/* U+FFFD */

int json_flags = JSON_C_TO_STRING_NOSLASHESCAPE;

static bool items_begun;

/* The result lasts for the next 63 calls, which is several lines of output. */
const char *format(const char *fmt, ...)
{
	static char ring[64][512];
	static unsigned int next;
	char *buf = ring[next++ % ARRAY_SIZE(ring)];
	va_list ap;

	va_start(ap, fmt);
	vsnprintf(buf, sizeof(ring[0]), fmt, ap);
	va_end(ap);
	return buf;
}

/* Spaces are escaped too, so that a name stays one column. */
const char *escape(const char *raw)
{
	char buf[320];
	size_t len = 0;

	for (; *raw && len < sizeof(buf) - sizeof("\\xff"); raw++) {
		unsigned char c = *raw;

		if (c > ' ' && c <= '~' && c != '\\')
			buf[len++] = c;
		else
			len += sprintf(buf + len, "\\x%02x", c);
	}
	return format("%.*s", (int)len, buf);
}

/* @layout is for strftime(), with one '#' where the microseconds go. */
const char *format_time(uint64_t ns, const char *layout)
{
	time_t seconds = ns / NSEC_PER_SEC;
	char buf[64], *mark;
	struct tm tm;

	strftime(buf, sizeof(buf), layout, localtime_r(&seconds, &tm));
	mark = strchr(buf, '#');
	*mark = '\0';
	return format("%s%06u%s", buf, (unsigned int)(ns % NSEC_PER_SEC / 1000), mark + 1);
}

/* A quoted command is kept on one line, so that it can be pasted. */
static int word_length(const char *text)
{
	bool quoted = false;
	int len;

	for (len = 0; text[len] && (quoted || text[len] != ' '); len++)
		quoted ^= text[len] == '"';
	return len;
}

void print_wrapped(const char *label, const char *text)
{
	int indent = printf("%s", label), column = indent;

	while (*text) {
		int len = word_length(text);

		if (column > indent && column + 1 + len > LINE_WIDTH)
			column = printf("\n%*s", indent, "") - 1;
		column += printf(" %.*s", len, text);
		text += len + strspn(text + len, " ");
	}
	putchar('\n');
}

/*
 * json-c escapes quotes and ASCII controls, and passes all else through.
 * What is not printable UTF-8 is replaced here.
 */
void json_add_string(struct json_object *obj, const char *key, const char *raw)
{
	char *clean = malloc(strlen(raw) * strlen(REPLACEMENT) + 1), *end = clean;

	if (!clean || !obj)
		errx(EXIT_SYSTEM, "out of memory");
	while (*raw) {
		mbstate_t state = {};
		int len = 1;
		wchar_t wc;

		if ((unsigned char)*raw > '~') {
			len = mbrtowc(&wc, raw, strnlen(raw, MB_CUR_MAX), &state);
			if (len < 0 || !iswprint(wc)) {
				end = stpcpy(end, REPLACEMENT);
				raw += len < 0 ? 1 : len;
				continue;
			}
		}
		end = mempcpy(end, raw, len);
		raw += len;
	}
	json_object_object_add(obj, key, json_object_new_string_len(clean, end - clean));
	free(clean);
}

void json_add_number(struct json_object *obj, const char *key, uint64_t value)
{
	json_object_object_add(obj, key, json_object_new_uint64(value));
}

const char *json_string(struct json_object *obj, const char *key)
{
	return json_object_get_string(json_object_object_get(obj, key));
}

/* Prints and frees @obj. */
void json_print(struct json_object *obj)
{
	puts(json_object_to_json_string_ext(obj, json_flags));
	json_object_put(obj);
}

/* A list is printed as it arrives, since it may be very long. */
void json_print_item(struct json_object *obj)
{
	putchar(items_begun ? ',' : '[');
	items_begun = true;
	json_print(obj);
}

void json_end_items(void)
{
	puts(items_begun ? "]" : "[]");
}
