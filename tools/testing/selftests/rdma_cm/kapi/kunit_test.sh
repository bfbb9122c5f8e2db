#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The KUnit suites in rdma_cm.ko ran when it was loaded; this reports their cases.
#
# lab: ours kernels=debug sample

. "$SELFTESTS/lib/ktap.sh"

passed() {
	[[ $1 == ok ]] && return
	cat "$2"
	return 1
}

for suite in rdma_cm_state rdma_cm_portspace rdma_cm_header rdma_cm_conn rdma_cm_diag; do
	results=/sys/kernel/debug/kunit/$suite/results
	while read -r verdict name; do
		ktap_case "$suite.$name" passed "$verdict" "$results"
	done < <(sed -n 's/^    \(not\)\? \?ok [0-9]* /\1ok /p' "$results")
	ktap_case "$suite ran to its end" grep -x "ok [0-9]* $suite" "$results"
done
ktap_done
