# SPDX-License-Identifier: GPL-2.0
PROGS += interop/ib_end
