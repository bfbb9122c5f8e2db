// SPDX-License-Identifier: GPL-2.0
/* The way to each state of an id. */
#include <ctype.h>
#include <err.h>
#include <string.h>

#include "dialog.h"

const struct state states[] = {
	{ "IDLE", "IDLE", NULL, "create" },
	{ "LISTEN", "LISTEN", "IDLE", "listen" },

	{ "REQ_SENT", "REQ_SENT", "IDLE", "req" },
	{ "MRA_REQ_RCVD", "MRA_REQ_RCVD", "REQ_SENT", "MRA about=0" },
	{ "REP_RCVD", "REP_RCVD", "REQ_SENT", "REP" },
	{ "MRA_REP_SENT", "MRA_REP_SENT", "REP_RCVD", "prepare_mra" },
	{ "active ESTABLISHED", "ESTABLISHED", "REP_RCVD", "rtu" },
	{ "active DREQ_SENT", "DREQ_SENT", "active ESTABLISHED", "dreq" },
	{ "active DREQ_RCVD", "DREQ_RCVD", "active ESTABLISHED", "DREQ" },
	{ "active TIMEWAIT", "TIMEWAIT", "active DREQ_SENT", "DREP" },
	{ "active refused", "IDLE", "REQ_SENT", "REJ about=0" },
	{ "active refusing", "IDLE", "REP_RCVD", "rej" },
	{ "active destroyed", "gone", "active ESTABLISHED", "destroy" },

	{ "REQ_RCVD", "REQ_RCVD", "LISTEN", "REQ" },
	{ "MRA_REQ_SENT", "MRA_REQ_SENT", "REQ_RCVD", "prepare_mra" },
	{ "REP_SENT", "REP_SENT", "REQ_RCVD", "rep" },
	{ "MRA_REP_RCVD", "MRA_REP_RCVD", "REP_SENT", "MRA about=1" },
	{ "passive ESTABLISHED", "ESTABLISHED", "REP_SENT", "RTU" },
	{ "ESTABLISHED after LAP", "ESTABLISHED", "passive ESTABLISHED", "LAP" },
	{ "passive DREQ_SENT", "DREQ_SENT", "passive ESTABLISHED", "dreq" },
	{ "passive DREQ_RCVD", "DREQ_RCVD", "passive ESTABLISHED", "DREQ" },
	{ "passive TIMEWAIT", "TIMEWAIT", "passive DREQ_RCVD", "drep" },
	{ "passive refusing", "IDLE", "REQ_RCVD", "rej" },
	{ "passive destroyed", "gone", "passive TIMEWAIT", "destroy" },

	{ "SIDR_REQ_SENT", "SIDR_REQ_SENT", "IDLE", "sidr_req" },
	{ "SIDR_REQ_RCVD", "SIDR_REQ_RCVD", "LISTEN", "SIDR_REQ" },
	{ "SIDR answered", "IDLE", "SIDR_REQ_RCVD", "sidr_rep" },
	{}
};

int step(struct dialog *d, const char *line)
{
	if (islower(*line))
		return call(d, "%s", line);
	send_msg(d, "%s", line);
	return 0;
}

static const struct state *walk_to(struct dialog *d, const char *name)
{
	const struct state *state = states;
	const char *line;

	while (strcmp(state->name, name))
		if (!(++state)->name)
			errx(1, "there is no state '%s'", name);
	if (state->from && strcmp(state->from, "LISTEN")) {
		walk_to(d, state->from);
	} else if (state->from && !d->listener) {
		/* The dialog's id will be that of the request. */
		walk_to(d, state->from);
		d->listener = d->id;
		d->id = 0;
	}
	line = state->step;
	if (!strcmp(line, "req") || !strcmp(line, "REQ"))
		line = join(line, *line == 'r' ? d->req_call : d->req_msg);
	if (step(d, line))
		errx(1, "on the way to %s: %s", name, d->reply);
	return state;
}

struct dialog *reach(struct dialog *d, const char *name)
{
	const struct state *state = walk_to(d, name);
	const char *cm_state = state_of(d), *log = seen(d);

	if (strcmp(cm_state, state->cm_state))
		errx(1, "the way to %s ends in %s, after: %s", name, cm_state, log);
	return d;
}
