# SPDX-License-Identifier: GPL-2.0
PROGS += netlink/hold_connection
