# SPDX-License-Identifier: GPL-2.0
PROGS += engine/each_message
