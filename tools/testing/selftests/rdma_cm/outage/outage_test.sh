#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Breaks NVMe-oF between two guests in many ways, and checks what "rdmacm why" and
# "rdmacm closed" say on each: all that an operator needs, and nothing false.
#
#	nvme-rdma (the host)                              nvmet-rdma (the target)
#	rxe0 - rxe0_net 10.1.0.1 -+- eth0 = eth0 -+- 10.1.0.2 rxe0_net - rxe0
#	siw0 - siw0_net 10.2.0.1 -+               +- 10.2.0.2 siw0_net - siw0
#
# Only the rows in QUICK run, unless LONG=1 is set or CASE chooses some. TRACE=1 shows
# what an operator would read.
#
# lab: peer=ours ours engine timeout=600 sample=disconnect full
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/outage/steps.sh
. "$SELFTESTS/outage/steps.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/outage/guests.sh
. "$SELFTESTS/outage/guests.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/outage/scenes.sh
. "$SELFTESTS/outage/scenes.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/outage/judge.sh
. "$SELFTESTS/outage/judge.sh"

QUICK='rxe: @(wrong port|the host drops the replies|the target kills the connection)'
PATIENCE=${PATIENCE:-40}

# play SCENE HOST_WORDS TARGET_WORDS
play() {
	local status=0 scene

	if [[ ${SINCE:-} ]] && ! kernel_is_at_least "$SINCE"; then
		skip "this fault can be caused only on Linux $SINCE or later"
		return
	fi
	SAID=([host]='' [target]='')
	read -ra scene <<<"$1"
	if at_once set_up set_up_target && "${scene[@]}"; then
		judge "$2" "$3" || status=1
	else
		echo "the scene did not play as written"
		ask
		status=1
	fi
	if ((status)); then
		transcript
	elif [[ ${TRACE:-} ]]; then
		transcript | sed 's/^/# /'
	fi
	at_once clean_up clean_up && return "$status"
}

# row NAME SCENE HOST_WORDS TARGET_WORDS: the words are what that side must say, or
# with a "?" may say; judge.sh has their forms. Anything else that it says fails the row.
# With SINCE=VERSION before it, the row is skipped on older kernels.
row() {
	local name="$FABRIC: $1"

	# shellcheck disable=SC2053
	if [[ $LONG || ${CASE:-} || $name == $QUICK ]]; then
		ktap_case "$name" play "${@:2}"
	else
		left_out=$((left_out + 1))
	fi
}

need_modules nvmet-rdma nvme-rdma
reach_peer && start_judge || exit 1
HOST_IS=here left_out=0
# shellcheck source=tools/testing/selftests/rdma_cm/outage/table.sh
. "$SELFTESTS/outage/table.sh"
((!left_out)) || ktap_skip "$left_out more outages" "needs LONG=1"
ktap_done
