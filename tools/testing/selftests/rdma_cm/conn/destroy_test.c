// SPDX-License-Identifier: GPL-2.0
/*
 * How long it takes to destroy either end, at each stage of a connection.
 *
 *   rxe0 - dummy 10.1.0.1
 */
#include "../lib/harness.h"
#include "stages.h"

#define PROMPT_MS	100
/* Stock waits until the REP has been sent 16 times, 4 s apart. */
#define STOCK_MS	30000

TEST(every_stage)
{
	for (const struct stage *stage = stages; stage->name; stage++) {
		for (int server = 0; server < 2; server++) {
			long ms = time_destroy(stage, RXE_IP4, server);

			TH_LOG("%s, %s: %ld ms", stage->name, server ? "server" : "client", ms);
			if (!engine_is_stock() || !server || stage->stock == STOCK_IS_PROMPT)
				EXPECT_GT(PROMPT_MS, ms);
			if (engine_is_stock() && server && stage->stock == STOCK_SLEEPS)
				EXPECT_LT(STOCK_MS, ms);
		}
	}
}

TEST_MAIN_WITH(topo_basic)
