// SPDX-License-Identifier: GPL-2.0
/*
 * Generated command sequences must do on $CM what they do on the stock modules,
 * apart from the differences in intended.c. With CM=stock this checks that the
 * comparison itself is deterministic.
 *
 *   rxe | siw | ibsim by GID | ibsim with IPoIB | rxe + siw + ibsim
 *
 * The environment can set WORLD or CASE, SEED (the first), COUNT (for each world)
 * and TRACE (print every step). LONG=1 runs more, and mutates lengths and fields.
 */
// lab: alone timeout=600 apart sample=mixed
#include "kselftest.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "sequence.h"

#define BATCH 1000

static unsigned long setting(const char *name, unsigned long otherwise)
{
	const char *text = getenv(name);
	unsigned long value;
	char *end;

	if (!text || !*text)
		return otherwise;
	value = strtoul(text, &end, 0);
	if (*end)
		errx(1, "%s must be a number, not '%s'", name, text);
	return value;
}

static void test_world(const struct world *world, const char *cm)
{
	unsigned long seed = setting("SEED", 1);
	unsigned long end = seed + setting("COUNT", long_run() ? 2000 : 100);
	static struct sequence seqs[BATCH];
	struct totals totals = {};
	bool thorough;

	if (world->has_siw && run("modprobe -q siw")) {
		ksft_test_result_skip("%s: this kernel has no siw\n", world->name);
		return;
	}
	topo_begin();
	world->build();
	while (seed < end && !totals.mismatches) {
		unsigned int count = 0;

		while (seed < end && count < BATCH)
			generate(&seqs[count++], world, seed++, long_run());
		compare(world, cm, seqs, count, &totals);
	}
	ibsim_unload();
	topo_end();

	ksft_print_msg("%s: %lu of %lu steps compared, %lu succeeded, %lu established\n",
		       world->name, totals.compared, totals.steps, totals.succeeded,
		       totals.established);
	ksft_print_msg("%s: %lu intended differences, %lu others\n", world->name, totals.intended,
		       totals.mismatches);
	/* Two CMs that refuse everything would agree too, as would two that are hardly compared. */
	thorough = totals.established && totals.compared >= totals.steps * 3 / 4;
	ksft_test_result(!totals.mismatches && (thorough || setting("COUNT", 0)),
			 "%s: %s agrees with stock\n", world->name, cm);
}

static const char *wanted_world(void)
{
	return getenv("WORLD") ?: getenv("CASE") ?: "";
}

static bool chosen(const struct world *world)
{
	return !*wanted_world() || !strcmp(wanted_world(), world->name);
}

int main(void)
{
	const char *cm = getenv("CM");
	int count = 0;

	if (!cm)
		errx(1, "set CM to the modules to compare with stock");
	if (!has_one_cpu())
		skip_test("needs the guest with one CPU, where the end of a step can be seen");
	for (const struct world *world = worlds; world->name; world++)
		count += chosen(world);
	if (!count)
		errx(1, "there is no world '%s'", wanted_world());

	ksft_print_header();
	ksft_set_plan(count);
	for (const struct world *world = worlds; world->name; world++)
		if (chosen(world))
			test_world(world, cm);
	ksft_finished();
}
