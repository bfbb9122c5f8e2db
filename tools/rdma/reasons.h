/* SPDX-License-Identifier: GPL-2.0 */
/* What the facts of one failure add to the general text of its reason. */
#ifndef RDMACM_REASONS_H
#define RDMACM_REASONS_H

#include "rdmacm.h"

/* reasons_detail.c */
struct reason reason_for(unsigned int number, const struct record *rec);

/* reject.c */
const char *status_text(const struct record *rec);
const char *status_advice(unsigned int reason, const struct record *rec);

#endif
