// SPDX-License-Identifier: GPL-2.0
/* Text and JSON. Names are chosen by other users, so none is printed raw. */
#include <arpa/inet.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

#include "rdmacm.h"

#define LINE_WIDTH	79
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

/* A GID is written as an IPv6 address. */
const char *format_address(int family, const void *addr)
{
	char text[INET6_ADDRSTRLEN];

	inet_ntop(family == AF_INET ? AF_INET : AF_INET6, addr, text, sizeof(text));
	return format("%s", text);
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

/* As one word, such as 2.5s or 3h05m. */
const char *format_duration(uint64_t ms)
{
	uintmax_t s = ms / 1000;

	if (!s)
		return format("%jums", (uintmax_t)ms);
	if (s < 60)
		return format("%ju.%ds", s, (int)(ms % 1000 / 100));
	if (s < 3600)
		return format("%jum%02jus", s / 60, s % 60);
	if (s < 86400)
		return format("%juh%02jum", s / 3600, s / 60 % 60);
	return format("%jud%02juh", s / 86400, s / 3600 % 24);
}

const char *format_latency(uint64_t us)
{
	if (us < 1000)
		return format("%ju us", (uintmax_t)us);
	return us < 999500 ? format("%.3g ms", us / 1e3) : format("%.3g s", us / 1e6);
}

/* Continues a line with the owner, the addresses and the device, as far as they are known. */
void print_parties(const struct record *rec)
{
	if (strcmp(record_owner(rec), "-"))
		printf(" %s", record_owner(rec));
	if (record_text(rec, RDMA_CM_A_SRC_ADDR))
		printf(" local=%s", record_text(rec, RDMA_CM_A_SRC_ADDR));
	if (record_host(rec, RDMA_CM_A_DST_ADDR))
		printf(" peer=%s", record_text(rec, RDMA_CM_A_DST_ADDR));
	if (rec->attr[RDMA_CM_A_DEVICE])
		printf(" dev=%s", record_device(rec));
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

/* The bytes in the first character of @text; negative if it is not printable UTF-8. */
int printable_length(const char *text)
{
	mbstate_t state = {};
	wchar_t wc;
	int len = mbrtowc(&wc, text, strnlen(text, MB_CUR_MAX), &state);

	if (len <= 0)
		return -1;
	return iswprint(wc) ? len : -len;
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
		int len = (unsigned char)*raw > '~' ? printable_length(raw) : 1;

		end = len < 0 ? stpcpy(end, REPLACEMENT) : mempcpy(end, raw, len);
		raw += abs(len);
	}
	json_object_object_add(obj, key, json_object_new_string_len(clean, end - clean));
	free(clean);
}

void json_add_number(struct json_object *obj, const char *key, uint64_t value)
{
	json_object_object_add(obj, key, json_object_new_uint64(value));
}

/* The object at @key, which is made if it is absent. */
struct json_object *json_member(struct json_object *obj, const char *key)
{
	if (!json_object_object_get(obj, key))
		json_object_object_add(obj, key, json_object_new_object());
	return json_object_object_get(obj, key);
}

/* The number at @key, or 0. */
uint64_t json_count(struct json_object *obj, const char *key)
{
	return json_object_get_uint64(json_object_object_get(obj, key));
}

void json_add_count(struct json_object *obj, const char *key, uint64_t more)
{
	json_add_number(obj, key, json_count(obj, key) + more);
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
