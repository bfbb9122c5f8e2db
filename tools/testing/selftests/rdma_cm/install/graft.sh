#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What "make test-graft" runs on a kernel whose own CM is ours. The devices are
# those of lib/topo.h, and /results/kselftest is what the tree has installed.

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/clients/common.sh"
. "$SELFTESTS/clients/nvme.sh"

# Stock has no version, and only a loaded module has an initstate.
is_ours() {
	local form=y
	modprobe rdma_ucm || return
	[[ ! -e /sys/module/$1/initstate ]] || form=m
	expect_eq "$(<"/sys/module/$1/version") graft-$form" "ng $KERNEL"
}

# without_lab COMMAND...: in the installed folder, with nothing of the lab's in sight.
without_lab() {
	# shellcheck disable=SC2016
	env -i PATH=/usr/bin unshare --mount sh -ec '
		for dir in /src /out /results /run /layers; do mount -t tmpfs hidden $dir; done
		cd /opt/kselftest
		exec "$@"' sh "$@"
}

# kselftest NAME RESULT PATTERN: RESULT ends the runner's line; the output matches PATTERN.
kselftest() {
	local output

	output=$(without_lab ./run_kselftest.sh -t "rdma_cm:$1" 2>&1)$'\n'
	[[ $output == *"# on ours "*$3*$'\n'"ok 1 selftests: rdma_cm: $1$2"$'\n' ]] && return
	echo "$output"
	return 1
}

passes() { kselftest "$1" "" "ok 1 "; }
skips() { kselftest "$1" " # SKIP" "1..0 # SKIP needs $2"; }

lists_every_test() {
	local wanted

	wanted=$(cd "$SELFTESTS" && printf 'rdma_cm:%s\n' */*_test.{c,sh} | sed 's/\.[a-z]*$//; s|/|.|')
	expect_eq "$(without_lab ./run_kselftest.sh -l | sort)" "$(sort <<<"$wanted")"
}

checks_hardware() {
	make_devices rxe &&
		without_lab rdma_cm/hardware/check.sh -o /tmp/report -p ucma/legacy_test "${IP4[rxe]}" &&
		grep -x "[1-9][0-9]* passed, 0 failed, 0 skipped on rxe0 (RoCE), CM ours" /tmp/report
}

cp -r /results/kselftest /opt || exit
ktap_case "kselftest lists every test" lists_every_test
for name in smoke.rping_test conn.connect_test ucma.abi_test; do
	ktap_case "kselftest $name passes" passes "$name"
done
ktap_case "kselftest skips without a peer" skips interop.wire_test "the lab's second guest"
ktap_case "kselftest skips without test modules" skips kapi.rxe_test "the lab's test modules"
ktap_case "kselftest skips without a second CM" skips diff.replay_test "the lab's two CMs"
ktap_case "kselftest skips without the tool" skips tool.ids_test "the program rdmacm"
ktap_case "kselftest has the hardware check" checks_hardware
topo_cleanup

ktap_case "rdma_cm is ours, in the form asked for" is_ours rdma_cm
ktap_case "rdma_ucm is ours, in the form asked for" is_ours rdma_ucm
ktap_case "ib_cm is ours, in the form asked for" is_ours ib_cm
need_modules nvmet-rdma nvme-rdma
for type in rxe siw; do
	make_devices "$type"
	ktap_case "rping over $type" rping_to "${IP4[$type]}"
	ktap_case "NVMe-oF over $type" nvme_round_trip "$type" "${IP4[$type]}"
	topo_cleanup
done
ktap_done
