#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kernel's own tools/testing/selftests/rdma, unmodified. Each script makes
# its own namespaces, veth pairs and rxe devices.
#
# lab: short alone kernels=7.3 timeout=600 sample

. "$SELFTESTS/lib/ktap.sh"

has_listener() {
	{ rdma resource show cm_id; ip -all netns exec rdma resource show cm_id; } | grep -q LISTEN
}

# The scripts give their server a second to listen, and no time to close before
# they compare counters. This runs in their shell, whose child that server is.
rping() {
	[[ $1 == -c ]] || exec rping "$@"
	# One of them would pass without any connection.
	wait_for 60 has_listener && command rping "$@" || exit 1
	wait
}
export -f rping has_listener wait_for

passes() {
	# Without udev, /dev/net/tun needs its module, which some scripts unload.
	modprobe tun || return
	bash "$1"
	case $? in
	0) ran=$((ran + 1)) && expect_eq "$(lab-cm which)" "$CM" ;;
	"$KSFT_SKIP") skip "the script skips itself on this kernel" ;;
	*) return 1 ;;
	esac
}

ran=0
for script in /src/linux-selftests/rdma/*.sh; do
	ktap_case "${script##*/}" passes "$script"
done
ktap_case "not every script skipped itself" test $ran -gt 0
ktap_done
