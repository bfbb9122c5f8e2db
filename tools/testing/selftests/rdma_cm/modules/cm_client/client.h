/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A client of <rdma/ib_cm.h> that a test drives through /sys/kernel/debug/cm_client.
 *
 * A write is one call, such as "rep id=3 qp_num=0x51 private_data=x0102". A read is
 * one line: the RETURN of a call, or an event. Names are those of the header's
 * structures, numbers are in host order, and bytes are "x" and their hex digits.
 * Closing the file destroys all ids.
 */
#ifndef CM_CLIENT_H
#define CM_CLIENT_H

#include <rdma/ib_cm.h>

#define CLIENT_LINE	2048
#define CLIENT_MAX_ARGS	96

/* What the handler does besides reporting. A request's id inherits its listener's. */
struct client_reaction {
	char event[24];
	char call[256];
	unsigned int sleep_ms;
	int ret;
};

/* Lasts until the file is closed. client_mutex protects it. */
struct client_id {
	u32 handle;
	struct ib_cm_id *cm_id;		/* NULL once destroyed */
	struct ib_device *device;	/* its memory is held while there is a cm_id */
	bool outlives_device;
	struct client_reaction reaction;
};

struct client_args {
	const char *verb;
	unsigned int count;
	bool bad;
	struct {
		const char *key, *value;
		bool used;
	} pairs[CLIENT_MAX_ARGS];
};

struct client_line {
	struct list_head link;
	size_t len;
	char text[CLIENT_LINE];
};

/* main.c */
struct client_id *client_find(u32 handle);
struct ib_device *client_device(const char *name);
struct client_id *client_adopt(struct ib_cm_id *cm_id);
void client_destroy(struct client_id *id);
int client_handler(struct ib_cm_id *cm_id, const struct ib_cm_event *event);
int client_other_handler(struct ib_cm_id *cm_id, const struct ib_cm_event *event);
void client_queue(struct client_line *line);

/* args.c: an absent argument is NULL or 0, and the last of two with one name counts. */
void args_split(struct client_args *args, char *text);
const char *arg_text(struct client_args *args, const char *key);
u64 arg_number(struct client_args *args, const char *key);
u8 arg_bytes(struct client_args *args, const char *key, u8 bytes[U8_MAX]);
struct sa_path_rec *arg_path(struct client_args *args, const char *name, struct sa_path_rec *path);
bool args_understood(const struct client_args *args);

/* calls.c */
int client_call(char *text, struct client_id *self);

/* workers.c */
int client_make_workers(void);

/* report.c */
struct client_line *line_new(const char *name, u32 handle);
__printf(2, 3) void line_add(struct client_line *line, const char *fmt, ...);
void line_add_id(struct client_line *line, const struct ib_cm_id *cm_id);
void line_add_event(struct client_line *line, const struct ib_cm_event *event);
void line_add_qp_attr(struct client_line *line, const struct ib_qp_attr *attr, int mask);
const char *client_event_name(enum ib_cm_event_type type);

#endif
