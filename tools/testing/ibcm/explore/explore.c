// SPDX-License-Identifier: GPL-2.0-only
/* Visits every state of a scenario, depth first. */
#include <stdio.h>
#include <stdlib.h>

#include "explore/world.h"
#include "sim.h"

#define MAX_DEPTH	250

/*
 * A state's entry is its hash, but for the low bits: whether it is on the present path, and
 * how many mishaps it took to get there. With fewer, more can follow.
 */
#define ON_PATH		BIT(3)
#define MISHAPS		GENMASK(2, 0)
#define KEY		GENMASK(63, 4)

static u64 *table;
static size_t table_size, n_states, n_moves;

static struct snapshot snapshots[MAX_DEPTH];
static struct move path[MAX_DEPTH];
static int depth;

static u64 *find_entry(u64 key)
{
	size_t i = FIELD_GET(KEY, key) & (table_size - 1);

	while (table[i] && (table[i] & KEY) != key)
		i = (i + 1) & (table_size - 1);
	return &table[i];
}

static void grow_table(void)
{
	size_t old_size = table_size;
	u64 *old = table;

	table_size = old_size ? 4 * old_size : BIT(14);
	table = calloc(table_size, sizeof(*table));
	if (!table)
		abort();
	for (size_t i = 0; i < old_size; i++)
		if (old[i])
			*find_entry(old[i] & KEY) = old[i];
	free(old);
}

/* Returns whether the state is new, or leaves more to explore than it did before. */
static bool mark(u64 key)
{
	u64 *entry;

	if (n_states >= table_size / 4 * 3)
		grow_table();
	entry = find_entry(key);
	if (*entry && (*entry & MISHAPS) <= world.mishaps) {
		require(*entry != (key | ON_PATH | world.mishaps), "this can go on for ever");
		return false;
	}
	n_states += !*entry;
	*entry = key | ON_PATH | world.mishaps;
	return true;
}

static void visit(void)
{
	u64 key = state_hash() & KEY;
	struct move moves[MAX_MOVES];
	int count, here = depth;

	if (!mark(key))
		return;
	require(here < MAX_DEPTH, "this goes on for too long");
	count = world_moves(moves);
	state_save(&snapshots[here]);
	for (int i = 0; i < count; i++) {
		if (i)
			state_restore(&snapshots[here]);
		path[here] = moves[i];
		depth = here + 1;
		n_moves++;
		world_make(&moves[i]);
		visit();
	}
	*find_entry(key) &= ~ON_PATH;
}

static void replay(void)
{
	puts("Host 0 is the client. A message shows its sender's id > its receiver's.");
	tracing = true;
	state_restore(&snapshots[0]);
	for (int i = 0; i < depth; i++)
		world_make(&path[i]);
}

static const struct driver explorer = {
	.send = world_send, .event = world_event, .failed = replay,
};

static void explore(const struct scenario *scenario, bool fast, bool deep)
{
	driver = &explorer;
	world_start(scenario, fast, deep);
	depth = 0;
	n_states = 0;
	n_moves = 0;
	visit();
	passed("%zu states, %zu moves", n_states, n_moves);
	world_end();
	free(table);
	table = NULL;
	table_size = 0;
}

void run_explorer(bool deep)
{
	for (const struct scenario *scenario = scenarios; scenario->name; scenario++)
		for (int fast = 1; fast >= 0; fast--)
			if (starting("explore/%s/%s", scenario->name, fast ? "fast" : "fixed"))
				explore(scenario, fast, deep);
}
