#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The simulator's RC QPs move data only if their attributes are right, so data that
# arrives in the other tests proves the CM's attributes right.
#
#	ibsim0/1 -- ibsim_check.ko (both ends, no CM) -- ibsim1/1

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/topo.sh"

CASES=/sys/module/ibsim_check/parameters/cases

run_case() {
	echo "$1" >"$CASES" && return
	dmesg | grep ibsim_check | tail -n 5
	return 1
}

defer topo_cleanup
make_devices ibsim && insmod "$MODULES/ibsim_check.ko" || exit
defer rmmod ibsim_check

mapfile -t names <$CASES
for name in "${names[@]}"; do
	ktap_case "$name" run_case "$name"
done
ktap_done
