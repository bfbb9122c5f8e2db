/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMACM_H
#define RDMACM_H

#include <assert.h>
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <netinet/in.h>

#include <json.h>
#include <libmnl/libmnl.h>
#include <rdma/rdma_cm_netlink.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

enum exit_status {
	EXIT_USAGE = 1,
	EXIT_SYSTEM,
	EXIT_NOT_LOADED,
	EXIT_PROBE_STOPPED,
};

/* A message or nest from the kernel, valid while its handler runs. */
struct record {
	const struct nlattr *attr[RDMA_CM_A_MAX + 1];
	const void *payload;
	size_t len;
};

/* rdmacm.c */
extern bool json_output;
uintmax_t parse_number(const char *what, const char *text, uintmax_t min, uintmax_t max);
const char *keyword_value(char **args);

/* The commands take the rest of the command line and return the exit status. */
int cmd_ids(char **args);
int cmd_why(char **args);
int cmd_explain(char **args);
int cmd_stats(char **args);
int cmd_monitor(char **args);
int cmd_probe(char **args);

/* netlink.c */
typedef void record_handler(const struct record *rec, void *data);
bool family_open(void);
void family_require(void);
void family_request(enum rdma_cm_genl_cmd cmd, record_handler *handler, void *data);
void family_subscribe(void);
bool family_receive(record_handler *handler, void *data);

/* record.c */
struct endpoint {
	int family;
	struct in6_addr addr;	/* IPv4 in the first four bytes; or a GID */
	uint16_t port;
	uint32_t scope;
};

void record_parse(struct record *rec, const void *payload, size_t len);
uint64_t record_number(const struct record *rec, int type);
bool record_endpoint(const struct record *rec, int type, struct endpoint *ep);
const char *record_text(const struct record *rec, int type);
const char *record_column(const struct record *rec, int type);
const char *record_host(const struct record *rec, int type);
const char *record_device(const struct record *rec);
const char *record_owner(const struct record *rec);
struct json_object *record_json(const struct record *rec);

/* names.c */
const char *state_name(unsigned int state);
const char *port_space_name(unsigned int ps);
const char *qp_type_name(unsigned int type);
const char *counter_name(unsigned int counter);
const char *latency_name(unsigned int latency);

/* reasons.c */
struct reason {
	const char *name;
	const char *text;
	const char *check;
};

const struct reason *reason_find(unsigned int number);
const char *reason_name(unsigned int number);
unsigned int reason_parse(const char *name);

/* describe.c */
struct json_object *describe(unsigned int reason, const struct record *rec);
void print_explanation(struct json_object *failure);

/* filter.c */
struct filter {
	const char *arg[RDMA_CM_A_MAX + 1];	/* NULL matches anything */
	uint64_t number[RDMA_CM_A_MAX + 1];
	struct endpoint src, dst;
	uint16_t port;
	uint64_t count;
};

void filter_parse(struct filter *filter, char **args, const char *allowed);
bool filter_match(const struct filter *filter, const struct record *rec);

/* output.c */
[[gnu::format(printf, 1, 2)]] const char *format(const char *fmt, ...);
const char *escape(const char *raw);
const char *format_time(uint64_t ns, const char *layout);
void print_wrapped(const char *label, const char *text);
void json_add_string(struct json_object *obj, const char *key, const char *raw);
void json_add_number(struct json_object *obj, const char *key, uint64_t value);
const char *json_string(struct json_object *obj, const char *key);
void json_print(struct json_object *obj);
void json_print_item(struct json_object *obj);
void json_end_items(void);
extern int json_flags;

#endif
