// SPDX-License-Identifier: GPL-2.0
#include "sequence.h"

const struct intended *find_intended(const struct mismatch *mismatch)
{
	return NULL;
}
