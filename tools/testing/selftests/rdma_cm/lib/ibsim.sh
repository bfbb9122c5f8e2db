# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The simulated InfiniBand subnet for shell tests; ibsim.h has its picture.

IBSIM=/sys/kernel/debug/ibsim

# The ports are active when this returns.
ibsim_load() { modprobe ib_core && insmod "$MODULES/ibsim.ko" "$@"; }
ibsim_unload() { rmmod ibsim && modprobe -qr ib_ipoib; }

# ibsim_get NAME, ibsim_set NAME VALUE: a switch or counter, such as path/queries.
ibsim_get() { cat "$IBSIM/$1"; }
ibsim_set() { echo "$2" >"$IBSIM/$1"; }
