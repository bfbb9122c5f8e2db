// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "filter.h"
#include "util.h"

#define TABLE "table inet rdma_cm_test"

static bool filtering;

int filter_drop(const char *hook, const char *match)
{
	filtering = true;
	return run("exec nft '%s { chain %s { type filter hook %s priority 0; %s %s; }; }'",
		   TABLE, hook, hook, match, "counter drop");
}

int filter_count(void)
{
	const char *text = run_output("exec nft list " TABLE);

	text = text ? strstr(text, "packets ") : NULL;
	return text ? atoi(text + strlen("packets ")) : -1;
}

int filter_end(void)
{
	if (!filtering)
		return 0;
	filtering = false;
	return run("exec nft delete " TABLE);
}
