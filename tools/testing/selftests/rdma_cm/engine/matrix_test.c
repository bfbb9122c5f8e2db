// SPDX-License-Identifier: GPL-2.0
/*
 * Each message and call, in each state, on our engine and then on stock's. They must differ
 * exactly as the manual's table says. TRACE=1 prints every outcome.
 *
 * lab: engine apart
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "matrix.h"

#define TABLE	"/src/Documentation/infiniband/rdma_cm/engine-differences.rst"

/* Two engines that did nothing would agree too. */
static const struct cell anchors[] = {
	{ "LISTEN", "REQ", "REQ_RECEIVED(new)" },
	{ "REQ_RCVD", "REQ", "" },
	{ "REQ_SENT", "nothing", "later:REQ*2 later:REQ_ERROR later:->IDLE" },
	{ "REP_SENT", "RTU", "RTU_RECEIVED ->ESTABLISHED" },
	{ "active DREQ_RCVD", "drep()", "DREP ->TIMEWAIT later:TIMEWAIT_EXIT later:->IDLE" },
	{ "IDLE", "rtu()", "EINVAL" },
};

static bool has_anchors(const struct cell *cell)
{
	size_t found = 0;

	for (; cell->state; cell++)
		for (size_t i = 0; i < ARRAY_SIZE(anchors); i++)
			found += !strcmp(cell->state, anchors[i].state) &&
				 !strcmp(cell->input, anchors[i].input) &&
				 !strcmp(cell->outcome, anchors[i].outcome);
	return found == ARRAY_SIZE(anchors);
}

static void load_engine(const char *engine)
{
	if (run("lab-cm $CM %1$s && [ $(lab-cm engine) = %1$s ]", engine))
		errx(1, "cannot load the engine '%s'", engine);
}

static struct cell *run_on_loaded_engine(void)
{
	struct cell *cells;

	client_load();
	cells = matrix_run();
	client_unload();
	return cells;
}

static unsigned int count_unlisted(const struct cell *stock, const struct cell *ours)
{
	unsigned int cells = 0, different = 0, unlisted = 0;

	for (; stock->state; stock++, ours++, cells++) {
		bool allowed = differences_allow(stock, ours);

		different += !!strcmp(stock->outcome, ours->outcome);
		unlisted += !allowed;
		if (!allowed || getenv("TRACE"))
			ksft_print_msg("%s%s | %s | stock: %s | ours: %s\n",
				       allowed ? "" : "WRONG ", stock->state, stock->input,
				       stock->outcome, ours->outcome);
	}
	ksft_print_msg("%u cases compared, %u differ\n", cells, different);
	return unlisted;
}

/* It then holds back all but 128 unanswered messages, and the matrix has more at once. */
static bool stock_has_a_window(void)
{
	return kernel_is_at_least("7.3");
}

int main(void)
{
	const char *complete = "every difference is in the table", *obstacle = NULL;
	struct cell *stock = NULL, *ours;

	differences_read(TABLE);
	dialogs_prepare();
	ibsim_load();
	ksft_print_header();
	ksft_set_plan(4);

	set_parameter("fast_repeats", false);
	ours = run_on_loaded_engine();
	ksft_test_result(has_anchors(ours), "ours does what the protocol says\n");

	if (getenv("KMEMLEAK")) {
		obstacle = "stock's leaks would be taken for ours; set KMEMLEAK=0";
		ksft_test_result_skip("stock does what the protocol says: %s\n", obstacle);
		set_parameter("fast_repeats", true);
	} else {
		load_engine("stock");
		stock = run_on_loaded_engine();
		load_engine("ours");
		ksft_test_result(has_anchors(stock), "stock does what the protocol says\n");
		if (stock_has_a_window())
			obstacle = "stock's window delays first sends here";
	}

	if (obstacle) {
		ksft_test_result_skip("%s: %s\n", complete, obstacle);
		ksft_test_result_skip("the table has nothing else: likewise\n");
	} else {
		ksft_test_result(!count_unlisted(stock, ours), "%s\n", complete);
		ksft_test_result(!differences_unused(), "the table has nothing else\n");
	}
	ksft_finished();
}
