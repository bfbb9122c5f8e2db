/* SPDX-License-Identifier: GPL-2.0 */
/* Loading rules with rdmacm, and seeing what they have done to an id. */
#ifndef SELFTESTS_RDMA_CM_RULES_H
#define SELFTESTS_RDMA_CM_RULES_H

#include "tool/tool.h"

/* Replaces all rules with what is written to the stream. rules_end() exits on failure. */
FILE *rules_begin(void);
void rules_end(FILE *stream);
/* The same for one text. */
__printf(1, 2) void rules_set(const char *fmt, ...);
/* This also happens when the program ends. */
void rules_flush(void);
/* The hit counts in the rules' order, as in "2 0 1". */
const char *rules_hits(void);

/* The entry of "rdmacm -j ids" with the addresses of @id; exits if there is none. */
struct json_object *listing_of(struct cm_id id);
/* The prefs in that entry, as in "10 30". */
const char *prefs_in(struct json_object *listing);

#endif
