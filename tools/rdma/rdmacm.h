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
#define NSEC_PER_SEC		1000000000ULL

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
extern bool json_output, show_details;

/* parse.c */
struct prefix {
	int family;
	struct in6_addr addr;	/* as typed; IPv4 in the first four bytes */
	unsigned int len;
};

extern const char *error_place;
[[gnu::noreturn, gnu::format(printf, 1, 2)]] void usage_error(const char *fmt, ...);
uintmax_t parse_number(const char *what, const char *text, uintmax_t min, uintmax_t max);
const char *keyword_value(char **args);
void parse_prefix(struct prefix *prefix, const char *text);
uint64_t parse_time(const char *text);
uint64_t wall_clock(void);

/* The commands take the rest of the command line and return the exit status. */
int cmd_ids(char **args);
int cmd_why(char **args);
int cmd_explain(char **args);
int cmd_stats(char **args);
int cmd_monitor(char **args);
int cmd_probe(char **args);
int cmd_closed(char **args);
int cmd_peers(char **args);
int cmd_metrics(char **args);
int cmd_kill(char **args);

/* netlink.c */
#define TOO_OLD	"the loaded rdma_cm is older than this rdmacm, and lacks this command"

typedef void record_handler(const struct record *rec, void *data);

/* What the kernel adds to an error code. */
struct refusal {
	char text[256];		/* empty if it gave none */
	uint32_t offset;	/* of the bad attribute in the request, or 0 */
};

struct mnl_socket *netlink_open(int bus);
void netlink_set_buffer(struct mnl_socket *of, int forced, int plain, int size);
int netlink_receive(struct mnl_socket *from, mnl_cb_t callback, void *data);
int netlink_call(struct mnl_socket *to, const struct nlmsghdr *nlh, mnl_cb_t callback, void *data);
uint16_t family_find(const char *group_name, uint32_t *group);
bool family_open(void);
void family_require(void);
struct nlmsghdr *family_message(void *buf, enum rdma_cm_genl_cmd cmd);
int family_call(struct nlmsghdr *nlh, record_handler *handler, void *data, struct refusal *refusal);
int family_dump(enum rdma_cm_genl_cmd cmd, record_handler *handler, void *data);
void family_check(int error);
void family_request(enum rdma_cm_genl_cmd cmd, record_handler *handler, void *data);

/* watch.c */
enum watch_result {
	WATCH_DELIVERED,
	WATCH_OVERRUN,		/* notifications were lost */
	WATCH_RELOADED,		/* the modules are back, with an empty history */
};

void watch_start(const char *group_name, int buffer_size);
enum watch_result watch_wait(record_handler *handler, void *data);

/* device.c */
bool device_exists(const char *name);

/* endpoint.c */
struct endpoint {
	int family;
	struct in6_addr addr;	/* IPv4 in the first four bytes; or a GID */
	uint16_t port;
	uint32_t scope;
};

bool record_endpoint(const struct record *rec, int type, struct endpoint *ep);
const char *record_host(const struct record *rec, int type);
const char *record_scoped_host(const struct record *rec, int type);
const char *endpoint_text(const struct endpoint *ep);
struct json_object *endpoint_json(const struct endpoint *ep);

/* record.c */
void record_parse(struct record *rec, const void *payload, size_t len);
void record_parse_nest(struct record *rec, const struct nlattr *nest);
void record_parse_message(struct record *rec, const struct nlmsghdr *nlh);
uint64_t record_number(const struct record *rec, int type);
const char *record_text(const struct record *rec, int type);
const char *record_column(const struct record *rec, int type);
const char *record_device(const struct record *rec);
const char *record_owner(const struct record *rec);
struct json_object *record_json(const struct record *rec);

/* names.c */
const char *state_name(unsigned int state);
const char *reason_name(unsigned int reason);
unsigned int reason_parse(const char *name);
const char *port_space_name(unsigned int ps);
const char *qp_type_name(unsigned int type);
const char *counter_name(unsigned int counter);
const char *latency_name(unsigned int latency);
const char *qp_state_name(unsigned int state);
const char *side_name(unsigned int side);
const char *ending_name(unsigned int ending);
const char *net_event_name(unsigned int event);

/* reasons.c */
struct reason {
	const char *text;
	const char *check;
};

const struct reason *reason_find(unsigned int number);

/* describe.c */
struct json_object *describe(unsigned int reason, const struct record *rec);
void print_explanation(struct json_object *failure);

/* ending.c */
const char *describe_ending(const struct record *rec);

/* filter.c */
#define FILTER_WORDS	"id dev netdev src dst port"
#define OWNER_WORDS	"pid uid module"

struct filter {
	const char *arg[RDMA_CM_A_MAX + 1];	/* NULL matches anything */
	uint64_t number[RDMA_CM_A_MAX + 1];
	struct prefix src, dst;
	uint16_t port;
	uint64_t last, count;			/* 0 if not given */
	bool follow;
};

/* Where a filter's "dev" or "netdev" may still be found after it has gone. */
enum name_source { NAMES_OF_IDS, NAMES_OF_HISTORY };

void filter_parse(struct filter *filter, char **args, const char *allowed);
void filter_check_names(const struct filter *filter, enum name_source source);
bool filter_match(const struct filter *filter, const struct record *rec);

/* list.c */
struct record_list {
	struct record *records;
	size_t count;
};

int list_fetch(struct record_list *list, enum rdma_cm_genl_cmd cmd, const struct filter *filter);
size_t list_first(const struct record_list *list, uint64_t last);
void list_free(struct record_list *list);

/* stats.c */
struct json_object *stats_fetch(bool by_device);

/* output.c */
[[gnu::format(printf, 1, 2)]] const char *format(const char *fmt, ...);
const char *escape(const char *raw);
const char *format_address(int family, const void *addr);
const char *format_time(uint64_t ns, const char *layout);
const char *format_duration(uint64_t ms);
const char *format_latency(uint64_t us);
int printable_length(const char *text);
void print_parties(const struct record *rec);
void print_wrapped(const char *label, const char *text);
void json_add_string(struct json_object *obj, const char *key, const char *raw);
void json_add_number(struct json_object *obj, const char *key, uint64_t value);
const char *json_string(struct json_object *obj, const char *key);
struct json_object *json_member(struct json_object *obj, const char *key);
uint64_t json_count(struct json_object *obj, const char *key);
void json_add_count(struct json_object *obj, const char *key, uint64_t more);
void json_print(struct json_object *obj);
void json_print_item(struct json_object *obj);
void json_end_items(void);
extern int json_flags;

#endif
