// SPDX-License-Identifier: GPL-2.0
/* Runs all cells side by side, each with a peer of its own, so that they wait only once. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "matrix.h"

#define MAX_CELLS	4096

struct input {
	const char *name, *line;
};

static const struct input messages[] = {
	{ "REQ", "REQ" },
	{ "MRA of REQ", "MRA about=0" },
	{ "MRA of REP", "MRA about=1" },
	{ "MRA of LAP", "MRA about=2" },
	{ "REJ 28 of REQ", "REJ about=0" },
	{ "REJ 28 of REP", "REJ about=1" },
	{ "REJ 10 of REQ", "REJ about=0 reason=10" },
	{ "REJ 10 of REP", "REJ about=1 reason=10" },
	{ "REJ 4", "REJ about=2 reason=4 ari_length=8 remote_id=0" },
	{ "REP", "REP" },
	{ "RTU", "RTU" },
	{ "DREQ", "DREQ" },
	{ "DREP", "DREP" },
	{ "SIDR_REQ", "SIDR_REQ" },
	{ "SIDR_REP", "SIDR_REP" },
	{ "LAP", "LAP" },
	{ "APR", "APR" },
	{}
};

/* Each is applied to every message that has the field; the last two only with LONG=1. */
static const struct input variants[] = {
	{ "%s", "" },
	{ "%s from a stranger", "slid=+1" },
	{ "%s from another id", "local_id=+1" },
	{ "%s to another id", "remote_id=+0x404000" },
	{}
};

static const struct input others[] = {
	{ "stale REQ", "REQ local_id=+1" },
	{ "REQ for another QP", "REQ qpn=+1" },
	{ "DREQ for another QP", "DREQ qpn=+1" },
	{ "REJ 28 of neither", "REJ about=2" },
	{ "REJ 4 with both ids", "REJ about=2 reason=4 ari_length=8" },
	{ "REJ 4 with another GUID", "REJ about=2 reason=4 ari_length=8 ari=x07" },
	{ "malformed REQ (id 0)", "REQ local_id=0 qpn=+1" },
	{ "malformed REP (id 0)", "REP local_id=0" },
	{ "malformed MRA (of type 3)", "MRA about=3" },
	{ "REJ 28 of type 3", "REJ about=3" },
	{ "malformed REJ (long ARI)", "REJ about=0 ari_length=73" },
	{ "REJ 4 without its length", "REJ about=2 reason=4" },
	{ "malformed SIDR_REP (long info)", "SIDR_REP info_length=73" },
	{ "malformed APR (long info)", "APR info_length=73" },
	{ "malformed attribute", "RTU attr_id=0x1b" },
	{ "malformed class version", "RTU class_version=1" },

	{ "listen()", "listen" },
	{ "req()", "req" },
	{ "rep()", "rep" },
	{ "rtu()", "rtu" },
	{ "dreq()", "dreq" },
	{ "drep()", "drep" },
	{ "rej()", "rej" },
	{ "mra()", "mra" },
	{ "prepare_mra()", "prepare_mra" },
	{ "sidr_req()", "sidr_req" },
	{ "sidr_rep()", "sidr_rep" },
	{ "notify(COMM_EST)", NOTIFY_COMM_EST },
	{ "notify(PATH_MIG)", NOTIFY_PATH_MIG },
	{ "destroy()", "destroy" },
	{}
};

static struct cell *cells;
static unsigned int nr_cells;
static struct {
	struct dialog *dialog;
	const char *cm_state;
} running[MAX_CELLS];

/* What has happened since the last look. */
static const char *look(unsigned int index)
{
	const char *now = state_of(running[index].dialog), *words = seen(running[index].dialog);

	if (strcmp(now, running[index].cm_state))
		words = join(words, text("->%s", now));
	running[index].cm_state = now;
	return words;
}

static void start(const struct state *state, const char *name, const char *line)
{
	struct dialog *d = in_state(state->name);
	int ret = line ? step(d, line) : 0;

	if (nr_cells == MAX_CELLS)
		errx(1, "the matrix has outgrown MAX_CELLS");
	running[nr_cells].dialog = d;
	running[nr_cells].cm_state = state->cm_state;
	cells[nr_cells] = (struct cell) {
		.state = state->name,
		.input = name,
		.outcome = join(ret ? strerrorname_np(-ret) : "", look(nr_cells)),
	};
	nr_cells++;
}

static bool applies(const char *change, const char *line)
{
	if (strstr(change, "_id") && !long_run())
		return false;
	if (strstr(change, "remote_id"))
		return strncmp(line, "REQ", 3) && strncmp(line, "SIDR_REQ", 8);
	/* A REQ from another id is the stale one. */
	return !strstr(change, "local_id") || (strcmp(line, "SIDR_REP") && strcmp(line, "REQ"));
}

static bool can_call(const struct state *state, const char *line)
{
	return strcmp(state->cm_state, "gone") && (strcmp(line, "mra") || has_mra_call());
}

static void start_state(const struct state *state)
{
	start(state, "nothing", NULL);
	for (const struct input *msg = messages; msg->name; msg++)
		for (const struct input *variant = variants; variant->name; variant++)
			if (applies(variant->line, msg->line))
				start(state, text(variant->name, msg->name),
				      join(msg->line, variant->line));
	for (const struct input *input = others; input->name; input++)
		if (*input->line < 'a' || can_call(state, input->line))
			start(state, input->name, input->line);
}

static void finish(unsigned int index)
{
	char *rest = strdup(look(index)), *word;

	while ((word = strsep(&rest, " ")) && *word)
		cells[index].outcome = join(cells[index].outcome, text("later:%s", word));
}

struct cell *matrix_run(void)
{
	const char *without_input = NULL;

	cells = calloc(MAX_CELLS, sizeof(*cells));
	nr_cells = 0;
	dialogs_open();
	for (const struct state *state = states; state->name; state++)
		start_state(state);
	pass_ms(ALL_OVER_MS);
	for (unsigned int i = 0; i < nr_cells; i++) {
		finish(i);
		if (!strcmp(cells[i].input, "nothing"))
			without_input = cells[i].outcome;
		cells[i].ignored = !strcmp(cells[i].outcome, without_input);
	}
	dialogs_close();
	return cells;
}
