/* SPDX-License-Identifier: GPL-2.0 */
/* Running rdmacm, and looking into what it prints. */
#ifndef SELFTESTS_RDMA_CM_TOOL_H
#define SELFTESTS_RDMA_CM_TOOL_H

#include <json-c/json.h>
#include <string.h>

#include "conn.h"
#include "topo.h"

#define USER	1000

/* The exit status of the last run. */
extern int tool_status;

/* The output, with each run of white space as one space, until the next call. */
__printf(1, 2) const char *tool_text(const char *fmt, ...);
/* The output of "rdmacm -j ...". Exits unless that is strictly valid JSON. */
__printf(1, 2) struct json_object *tool_json(const char *fmt, ...);
#define tool_count(...) ((int)json_object_array_length(tool_json(__VA_ARGS__)))

/* The value at a JSON pointer such as "/0/src/port": "(absent)" or -1 if there is none. */
const char *text_at(struct json_object *json, const char *pointer);
long number_at(struct json_object *json, const char *pointer);
#define ABSENT "(absent)"

/* Like strstr(), but prints both when @part is missing. */
bool contains(const char *text, const char *part);

/*
 * Whether the object at @pointer has each of @keys. A key is followed by "#" for a
 * number, by "=" and its exact value, or by nothing for any string.
 */
bool has(struct json_object *json, const char *pointer, const char *keys);

#endif
