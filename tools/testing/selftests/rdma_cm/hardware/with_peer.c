// SPDX-License-Identifier: GPL-2.0
/* The lab's cases for two guests, on two machines; pair.c here takes the place of interop's. */
#include "interop/wire_test.c"
