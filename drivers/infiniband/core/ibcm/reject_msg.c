// SPDX-License-Identifier: GPL-2.0-only
/* Clients log these phrases and people search for them, so they are what stock returns. */
#include <rdma/ib_cm.h>

/* From reason 1 on, three to a line. */
static const char *const icm_reject_phrases[] = {
	/*  1 */ "no QP", "no EEC", "no resources",
	/*  4 */ "timeout", "unsupported", "invalid comm ID",
	/*  7 */ "invalid comm instance", "invalid service ID", "invalid transport type",
	/* 10 */ "stale conn", "RDC not exist", "invalid GID",
	/* 13 */ "invalid LID", "invalid SL", "invalid traffic class",
	/* 16 */ "invalid hop limit", "invalid packet rate", "invalid alt GID",
	/* 19 */ "invalid alt LID", "invalid alt SL", "invalid alt traffic class",
	/* 22 */ "invalid alt hop limit", "invalid alt packet rate", "port CM redirect",
	/* 25 */ "port redirect", "invalid MTU", "insufficient resp resources",
	/* 28 */ "consumer defined", "invalid RNR retry", "duplicate local comm ID",
	/* 31 */ "invalid class version", "invalid flow label", "invalid alt flow label",
	/* 34 */ NULL, "vendor option is not supported",
};

const char *__attribute_const__ ibcm_reject_msg(int reason)
{
	unsigned int index = reason - 1U;

	if (index >= ARRAY_SIZE(icm_reject_phrases) || !icm_reject_phrases[index])
		return "unrecognized reason";
	return icm_reject_phrases[index];
}
EXPORT_SYMBOL(ibcm_reject_msg);
