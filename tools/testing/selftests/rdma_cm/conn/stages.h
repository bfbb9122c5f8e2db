/* SPDX-License-Identifier: GPL-2.0 */
/* Each point at which an end of an IB CM exchange can be destroyed. Also for the benchmark. */
#ifndef SELFTESTS_RDMA_CM_STAGES_H
#define SELFTESTS_RDMA_CM_STAGES_H

#include "../lib/conn.h"

struct stage {
	const char *name;
	__u16 ps;
	/* What follows the server's CONNECT_REQUEST: a letter for each step of stages.c. */
	const char *steps;
	/* Whether stock's ib_cm goes on repeating the REP, and the server's destroy waits. */
	enum { STOCK_IS_PROMPT, STOCK_SLEEPS, STOCK_MAY_SLEEP } stock;
};

/* Ends with a stage that has no name. */
extern const struct stage stages[];

/*
 * Takes a connection to @host as far as @stage, and destroys one end. Returns the
 * milliseconds that this took. Exits if a step fails.
 */
double time_destroy(const struct stage *stage, const char *host, bool server);

#endif
