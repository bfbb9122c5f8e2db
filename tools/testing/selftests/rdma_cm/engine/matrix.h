/* SPDX-License-Identifier: GPL-2.0 */
/* Each input in each state: what an engine does, and where the two are meant to differ. */
#ifndef SELFTESTS_RDMA_CM_ENGINE_MATRIX_H
#define SELFTESTS_RDMA_CM_ENGINE_MATRIX_H

#include "check.h"

struct cell {
	const char *state, *input;
	/* An errno, what seen() gives, and "->STATE"; then what follows, after "later:". */
	const char *outcome;
	/* The outcome is that of no input at all. */
	bool ignored;
};

/* matrix.c: returns the cells, in a fixed order, up to one without a state. */
struct cell *matrix_run(void);

/* differences.c */
void differences_read(const char *path);
/* Whether the table lists how this cell differs, and lists no difference if it does not. */
bool differences_allow(const struct cell *stock, const struct cell *ours);
/* Prints and counts the rows, and the states and inputs in them, that no cell has needed. */
unsigned int differences_unused(void);

#endif
