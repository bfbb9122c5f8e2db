/* SPDX-License-Identifier: GPL-2.0 */
/* What the rules for intended differences share. */
#ifndef SELFTESTS_RDMA_CM_DIFF_INTENDED_H
#define SELFTESTS_RDMA_CM_DIFF_INTENDED_H

#include <string.h>

#include "sequence.h"

static inline const struct step *last(const struct mismatch *m)
{
	return &m->seq->steps[m->at];
}

static inline bool stock_says(const struct mismatch *m, const char *word)
{
	return strstr(m->stock->lines[m->at], word);
}

static inline bool ours_says(const struct mismatch *m, const char *word)
{
	return strstr(m->ours->lines[m->at], word);
}

static inline bool binds(const struct step *step)
{
	return step->op == OP_BIND || step->op == OP_BIND_IP;
}

static inline bool resolves(const struct step *step)
{
	return step->op == OP_RESOLVE_ADDR || step->op == OP_RESOLVE_IP;
}

/* addresses.c: whether @cause brings the difference about, and our result is right. */
bool scope_is_carried(const struct mismatch *m, const struct step *cause);
bool loopback_works(const struct mismatch *m, const struct step *cause);
bool loopback_is_private(const struct mismatch *m, const struct step *cause);
bool mapped_works(const struct mismatch *m, const struct step *cause);
bool gid_works_on_roce(const struct mismatch *m, const struct step *cause);
bool gid_avoids_roce(const struct mismatch *m, const struct step *cause);

#endif
