// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

#define PARAMETERS	"/sys/module/ib_cm/parameters/"
#define TID_OFFSET	8

static struct {
	const char *name;
	char *value;
} saved[] = { { "fast_repeats" }, { "max_requests" }, { "max_closed" }, {} };

static const char *missing(struct dialog *d, const char *name)
{
	return text("no %s, but: %s", name, seen(d));
}

const char *check_record(struct dialog *d, const char *name, const char *wanted)
{
	struct record *record = take(d, name);

	if (!record)
		return missing(d, name);
	return mismatches(record->event ?: wire_describe(&record->packet), wanted);
}

const char *check_whole_msg(struct dialog *d, const char *wanted)
{
	struct record *record = take(d, first_word(wanted));
	struct ibsim_tap_packet expected;
	const char *wrong;

	if (!record)
		return missing(d, first_word(wanted));
	wire_build(&expected, wanted);
	memcpy(expected.mad + TID_OFFSET, record->packet.mad + TID_OFFSET, sizeof(__u64));
	if (!memcmp(expected.mad, record->packet.mad, sizeof(expected.mad)))
		return "";
	wrong = mismatches(wire_describe(&record->packet),
			   strstr(wire_describe(&expected), "base_version"));
	return *wrong ? wrong : "a reserved bit is set";
}

const char *own_ids(const struct dialog *d)
{
	return text("local_id=%u remote_id=%u", d->own_id, d->peer_id);
}

unsigned int times_of(struct dialog *d, const char *name, long *times, unsigned int max)
{
	struct record *record;
	unsigned int count;

	for (count = 0; (record = take(d, name)); count++)
		if (count < max)
			times[count] = record->at_ms;
	return count;
}

long counter(const struct dialog *d, const char *name)
{
	long value = file_read_long(text("/sys/class/infiniband/%s/ports/1/%s", d->device, name));

	if (value < 0)
		errx(1, "%s has no file %s", d->device, name);
	return value;
}

long live_handles(void)
{
	return ibsim_get("tap/ahs_made") - ibsim_get("tap/ahs_destroyed");
}

void set_parameter(const char *name, long value)
{
	if (file_write(text(PARAMETERS "%s", name), "%ld", value))
		errx(1, "cannot set %s to %ld", name, value);
}

void save_parameters(void)
{
	for (int i = 0; saved[i].name; i++)
		saved[i].value = strdup(file_read(PARAMETERS "%s", saved[i].name) ?: "");
}

void restore_parameters(void)
{
	for (int i = 0; saved[i].name; i++)
		if (*saved[i].value)
			file_write(text(PARAMETERS "%s", saved[i].name), "%s", saved[i].value);
}

void replug(void)
{
	ibsim_set("ibsim0/present", 0);
	ibsim_set("ibsim0/present", 1);
	wait_until_idle();
}
