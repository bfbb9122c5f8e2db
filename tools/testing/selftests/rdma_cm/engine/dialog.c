// SPDX-License-Identifier: GPL-2.0
/* Makes calls, sends messages, and sorts what comes back into the dialogs' logs. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "dialog.h"
#include "roce.h"

#define MAX_DIALOGS	8192
#define MAX_HANDLES	(4 * MAX_DIALOGS)
#define FIRST_LID	0x1000
#define NR_PEERS	0x5000
/* A dialog's peer has this many communication ids and QP numbers. */
#define VARIANTS	16

static struct dialog dialogs[MAX_DIALOGS];
static struct dialog *by_handle[MAX_HANDLES], *by_lid[NR_PEERS];
static unsigned int nr_dialogs;
/* Counts across cases, so that what one leaves on the wire does not reach the next. */
static unsigned int *serial;
static int client_fd, tap_fd;

void client_load(void)
{
	if (run("insmod $MODULES/cm_client.ko"))
		errx(1, "cannot load cm_client");
}

void client_unload(void)
{
	if (!access("/sys/module/cm_client", F_OK) && run("rmmod cm_client"))
		warnx("cannot unload cm_client");
}

void dialogs_prepare(void)
{
	if (!has_one_cpu())
		skip_test("needs the guest with one CPU, whose timing is exact");
	serial = mmap(NULL, sizeof(*serial), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	/* The clock would run on while a page of this program is read from the host. */
	if (serial == MAP_FAILED || mlockall(MCL_CURRENT))
		err(1, "memory");
}

void dialogs_open(void)
{
	struct ibsim_tap_packet old;

	client_fd = open("/sys/kernel/debug/cm_client", O_RDWR | O_CLOEXEC);
	tap_fd = open("/sys/kernel/debug/ibsim/tap/wire", O_RDWR | O_CLOEXEC);
	if (client_fd < 0 || tap_fd < 0)
		err(1, "cannot open the client and the tap");
	while (roce_receive(&old))
		continue;
	nr_dialogs = 0;
	memset(by_handle, 0, sizeof(by_handle));
	memset(by_lid, 0, sizeof(by_lid));
}

void dialogs_close(void)
{
	close(client_fd);
	close(tap_fd);
}

struct dialog *dialog_new(void)
{
	struct dialog *d = &dialogs[nr_dialogs];
	unsigned int n = ++*serial;

	if (nr_dialogs++ == MAX_DIALOGS)
		errx(1, "too many dialogs");
	*d = (struct dialog) {
		.log_end = &d->log,
		.device = "ibsim0",
		.own_gid = IBSIM_GID(0, 1),
		.peer_gid = text("fe80::9:%x", n % NR_PEERS),
		.own_lid = IBSIM_LID(0, 1),
		.peer_lid = FIRST_LID + 2 * (n % NR_PEERS),
		.peer_id = 0x50000000 + n * VARIANTS,
		.own_qpn = 0x100000 + n,
		.peer_qpn = 0x800000 + n * VARIANTS,
		.peer_guid = 0x0900000000000000ULL + (n << 8) + 1,
		.service_id = 0x1234000000000000ULL + n,
		.tid = 0x7700000000000000ULL + n,
		.req_call = "",
		.req_msg = "",
	};
	by_lid[n % NR_PEERS] = d;
	return d;
}

struct dialog *dialog_beside(const struct dialog *d)
{
	struct dialog *other = dialog_new();

	other->listener = d->listener;
	other->device = d->device;
	other->own_gid = d->own_gid;
	other->peer_gid = d->peer_gid;
	other->own_lid = d->own_lid;
	other->peer_lid = d->peer_lid;
	other->peer_guid = d->peer_guid;
	other->service_id = d->service_id;
	return other;
}

struct dialog *dialog_on_roce(const char *own_gid, const char *peer_gid)
{
	struct dialog *d = dialog_new();

	d->device = ROCE_DEVICE;
	d->own_gid = own_gid;
	d->peer_gid = peer_gid;
	d->own_lid = 0;
	d->peer_lid = 0;
	return d;
}

/* By either communication id; the newest dialog is the likeliest. */
static struct dialog *by_ids(__u32 own_id, __u32 peer_id)
{
	for (struct dialog *d = dialogs + nr_dialogs; d-- > dialogs;)
		if (peer_id - d->peer_id < VARIANTS || (own_id && own_id == d->own_id))
			return d;
	return NULL;
}

static struct record *add_record(struct dialog *d, const char *name, __u64 at_ns)
{
	struct record *record = calloc(1, sizeof(*record));

	record->name = name;
	record->at_ms = at_ns / 1000000;
	*d->log_end = record;
	d->log_end = &record->next;
	return record;
}

static void log_message(const struct ibsim_tap_packet *packet)
{
	struct dialog *d = by_ids(wire_get(packet, "local_id"), wire_get(packet, "remote_id"));
	size_t peer = ((__u16)packet->dlid - FIRST_LID) / 2;

	if (!d && peer < NR_PEERS)
		d = by_lid[peer];
	if (!d)
		return;
	add_record(d, wire_name(packet), packet->sent_ns)->packet = *packet;
	/* The peer's answers carry the transaction id of what they answer. */
	if (strstr(wire_name(packet), "REQ"))
		d->tid = wire_get(packet, "tid");
}

static void log_event(const char *line)
{
	unsigned int handle = number_of(line, "id") % MAX_HANDLES;
	struct dialog *d = by_handle[handle];
	struct record *record;

	if (!d) {
		d = by_ids(0, number_of(line, "remote_id"));
		d = d ?: by_handle[number_of(line, "listen_id")];
		by_handle[handle] = d;
	}
	if (!d->id) {
		d->id = handle;
		d->own_id = number_of(line, "local_id");
	}
	record = add_record(d, first_word(line), number_of(line, "at_ns"));
	record->event = line;
	record->new_id = handle != d->id;
}

static void log_return(struct dialog *d, const char *line)
{
	unsigned int handle = number_of(line, "id") % MAX_HANDLES;

	d->reply = line;
	if (!value_of(line, "local_id"))
		return;
	by_handle[handle] = d;
	d->id = handle;
	d->own_id = number_of(line, "local_id");
}

/* @caller gets the RETURN line. */
static void collect(struct dialog *caller)
{
	struct ibsim_tap_packet packet;
	char line[2048];
	ssize_t len;

	wait_until_idle();
	while ((len = read(client_fd, line, sizeof(line))) > 0) {
		if (!strncmp(line, "RETURN ", 7))
			log_return(caller, strndup(line, len));
		else
			log_event(strndup(line, len));
	}
	while (read(tap_fd, &packet, sizeof(packet)) > 0 || roce_receive(&packet))
		log_message(&packet);
}

static int try_call(struct dialog *d, const char *line)
{
	line = complete_call(d, line);
	if (write(client_fd, line, strlen(line)) < 0)
		return -errno;
	collect(d);
	return 0;
}

int call(struct dialog *d, const char *fmt, ...)
{
	va_list args;
	char *line;

	va_start(args, fmt);
	line = vtext(fmt, args);
	va_end(args);
	if (try_call(d, line))
		err(1, "cm_client refuses '%s'", line);
	return number_of(d->reply, "ret");
}

void send_msg(struct dialog *d, const char *fmt, ...)
{
	struct ibsim_tap_packet packet;
	va_list args;

	va_start(args, fmt);
	wire_build(&packet, complete_msg(d, vtext(fmt, args)));
	va_end(args);
	if (!d->own_lid)
		roce_send(&packet);
	else if (write(tap_fd, &packet, sizeof(packet)) < 0)
		err(1, "tap");
	collect(NULL);
}

bool has_mra_call(void)
{
	return write(client_fd, "mra", 3) < 0 && errno != EOPNOTSUPP;
}

void pass_ms(long ms)
{
	usleep(ms * 1000);
	collect(NULL);
}

const char *state_of(struct dialog *d)
{
	return try_call(d, "set") ? "gone" : value_of(d->reply, "state");
}

struct record *take(struct dialog *d, const char *name)
{
	for (struct record *record = d->log; record; record = record->next) {
		if (!record->taken && !strcmp(record->name, name)) {
			record->taken = true;
			return record;
		}
	}
	return NULL;
}

unsigned int take_all(struct dialog *d, const char *name)
{
	unsigned int count = 0;

	while (take(d, name))
		count++;
	return count;
}

static const char *summary(const struct dialog *d, const struct record *record)
{
	const char *word = record->name;

	if (record->event)
		return record->new_id ? text("%s(new)", word) : word;
	if (!strcmp(word, "REJ"))
		word = text("REJ/%llu", wire_get(&record->packet, "reason"));
	if (!strcmp(word, "SIDR_REP"))
		word = text("SIDR_REP/%llu", wire_get(&record->packet, "status"));
	return record->packet.dlid == d->peer_lid ? word : text("%s(elsewhere)", word);
}

static const char *sum_up(struct dialog *d, bool events)
{
	const char *result = "", *last = "";
	unsigned int count = 0;

	for (struct record *record = d->log; ; record = record->next) {
		const char *word;

		if (record && (record->taken || !!record->event != events))
			continue;
		word = record ? summary(d, record) : "";
		if (strcmp(word, last)) {
			result = join(result, count > 1 ? text("%s*%u", last, count) : last);
			last = word;
			count = 0;
		}
		if (!record)
			return result;
		record->taken = true;
		count++;
	}
}

const char *seen(struct dialog *d)
{
	const char *messages = sum_up(d, false);

	return join(messages, sum_up(d, true));
}
